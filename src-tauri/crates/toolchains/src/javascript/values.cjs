// @ts-check
// Turns values into the JSON that Darner varies, and that JSON into values and source code.
"use strict";

const { types } = require("node:util");

const MOST_PARTS = 400;
const LONGEST_TEXT = 2000;
/** @type {Record<string, unknown>} */
const CONSTANTS = { undefined, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
/** @type {Record<string, (argument: any) => unknown>} */
const MAKERS = {
  BigInt,
  Date: (text) => new Date(text),
  Map: (pairs) => new Map(pairs),
  Set: (items) => new Set(items),
};

/** The value cannot be written down as source code. */
class Opaque extends Error {}

/** Also holds for an object of another context, as Jest's tests make. @param {any} value */
function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype !== null && Object.getPrototypeOf(prototype) === null;
}

/** @param {any} value @returns {any} */
function encode(value, budget = { parts: MOST_PARTS }) {
  if (budget.parts-- === 0) throw new Opaque();
  const inner = (/** @type {unknown} */ part) => encode(part, budget);
  /** @param {string} maker @param {unknown} argument */
  const made = (maker, argument) => ({
    module: "",
    maker,
    arguments: [inner(argument)],
    named: [],
  });
  const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
  if (constant) return { module: "", constant };
  if (value === null || typeof value === "boolean" || typeof value === "number") return value;
  if (typeof value === "string" && value.length <= LONGEST_TEXT) return value;
  if (typeof value === "bigint") return made("BigInt", String(value));
  if (Array.isArray(value) && Object.keys(value).length === value.length) {
    return Array.from(value, inner);
  }
  if (types.isDate(value)) return made("Date", value.toISOString());
  if (types.isMap(value)) return made("Map", [...value]);
  if (types.isSet(value)) return made("Set", [...value]);
  if (typeof value !== "object" || !isPlain(value)) throw new Opaque();
  return { entries: Object.entries(value).map(([key, part]) => [key, inner(part)]) };
}

/** @param {any} datum @returns {any} */
function decode(datum) {
  if (Array.isArray(datum)) return datum.map(decode);
  if (datum === null || typeof datum !== "object") return datum;
  if (datum.entries) return Object.fromEntries(decode(datum.entries));
  if (datum.digits) return Number(datum.digits);
  if (datum.constant) return CONSTANTS[datum.constant];
  return MAKERS[datum.maker](decode(datum.arguments[0]));
}

/** The same for values that are equal, or that differ only by rounding. @param {any} datum @returns {string} */
function gist(datum) {
  if (Array.isArray(datum)) return `[${datum.map(gist)}]`;
  if (typeof datum === "number" && !Number.isInteger(datum)) return `${+datum.toPrecision(12)}`;
  if (datum === null || typeof datum !== "object") return JSON.stringify(datum);
  if (datum.entries) return `{${datum.entries.map(gist).sort()}}`;
  if (datum.constant) return datum.constant === "-0" ? "0" : datum.constant;
  const [argument] = datum.arguments;
  return `${datum.maker}(${Array.isArray(argument) ? argument.map(gist).sort() : argument})`;
}

const isName = (/** @type {string} */ text) => /^[A-Za-z_$][\w$]*$/.test(text);

/** @param {any} datum @param {string} quote @returns {string} */
function spell(datum, quote) {
  const inner = (/** @type {unknown} */ part) => spell(part, quote);
  if (Array.isArray(datum)) return `[${datum.map(inner).join(", ")}]`;
  if (typeof datum === "string" && !/['"]/.test(datum)) {
    return quote + JSON.stringify(datum).slice(1, -1) + quote;
  }
  if (datum === null || typeof datum !== "object") return JSON.stringify(datum);
  if (datum.entries) {
    /** @param {[string, unknown]} entry */
    const field = ([key, part]) => `${isName(key) ? key : inner(key)}: ${inner(part)}`;
    return datum.entries.length > 0 ? `{ ${datum.entries.map(field).join(", ")} }` : "{}";
  }
  if (datum.digits) return String(Number(datum.digits));
  if (datum.constant) return datum.constant;
  return `${datum.maker === "BigInt" ? "" : "new "}${datum.maker}(${inner(datum.arguments[0])})`;
}

module.exports = { MOST_PARTS, decode, encode, gist, isName, isPlain, spell };

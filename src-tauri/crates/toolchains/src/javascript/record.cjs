// @ts-check
// Loaded before the runner. Writes down the calls that tests make to the functions that are watched.
"use strict";

// Held from the start, since tests replace such functions with mocks.
const { openSync, readFileSync, writeSync } = require("node:fs");
const { stringify } = JSON;
const { encode } = require("./values.cjs");

const MOST_CALLS_OF_A_FUNCTION = 200;
const MOST_STEPS = 8;

/**
 * Null when an argument cannot be written down.
 * @typedef {{ method: string | null, is_property: boolean, arguments: unknown } | null} Step
 */

/** @type {{ log: string }} */
const request = JSON.parse(readFileSync(`${__dirname}/record.json`, "utf8"));
/** @type {Map<string, number>} */
const counts = new Map();
/** @type {WeakMap<object, Step[]>} The calls that made each object what it is. */
const histories = new WeakMap();
const busy = new WeakSet();
/** @type {number | undefined} */
let log;

/** @param {string | null} method @param {unknown[]} given @returns {Step} */
function stepOf(method, given, isProperty = false) {
  try {
    return { method, is_property: isProperty, arguments: encode(given) };
  } catch {
    return null;
  }
}

/** @param {string} file @param {string} name @param {Step[]} steps */
function write(file, name, steps) {
  const key = `${file} ${name} ${steps[steps.length - 1]?.method}`;
  const count = counts.get(key) ?? 0;
  if (steps.includes(null) || steps.length > MOST_STEPS || count >= MOST_CALLS_OF_A_FUNCTION)
    return;
  counts.set(key, count + 1);
  try {
    log ??= openSync(`${request.log}${process.pid}-${Math.random()}`, "a");
    writeSync(log, `${stringify({ file, name, steps })}\n`);
  } catch {
    // A test has taken the file system away; that must not change its result.
  }
}

/** @param {string} file @param {string} name @param {string} method @param {Function} original @param {boolean} isProperty */
function watchMethod(file, name, method, original, isProperty) {
  return new Proxy(original, {
    apply(target, receiver, given) {
      const history = histories.get(receiver);
      if (!history || busy.has(receiver)) return Reflect.apply(target, receiver, given);
      const step = stepOf(method, given, isProperty);
      write(file, name, [...history, step]);
      busy.add(receiver);
      try {
        const result = Reflect.apply(target, receiver, given);
        if (!isProperty && history.length <= MOST_STEPS) history.push(result?.then ? null : step);
        return result;
      } finally {
        busy.delete(receiver);
      }
    },
  });
}

/** Gives a function or a class that acts like `original`. @param {string} file @param {string} name @param {any} original */
function watch(file, name, original) {
  const members = Object.getOwnPropertyDescriptors(original.prototype ?? {});
  for (const [method, member] of Object.entries(members)) {
    const part = member.get ? "get" : "value";
    if (/^(_|constructor$)/.test(method) || typeof member[part] !== "function") continue;
    const watched = watchMethod(file, name, method, member[part], part === "get");
    Reflect.defineProperty(original.prototype, method, { ...member, [part]: watched });
  }
  for (const [method, { value }] of Object.entries(Object.getOwnPropertyDescriptors(original))) {
    if (typeof value === "function" && !name.includes(".")) {
      Reflect.set(original, method, watch(file, `${name}.${method}`, value));
    }
  }
  return new Proxy(original, {
    apply(target, receiver, given) {
      write(file, name, [stepOf(null, given)]);
      return Reflect.apply(target, receiver, given);
    },
    construct(target, given, kind) {
      const step = stepOf(null, given);
      const made = Reflect.construct(target, given, kind);
      if (kind.prototype === target.prototype) {
        write(file, name, [step]);
        histories.set(made, [step]);
      }
      return made;
    },
  });
}

// `process` is the one object that every runner hands on to the contexts of its tests.
Object.assign(process, { darnerWatch: watch });

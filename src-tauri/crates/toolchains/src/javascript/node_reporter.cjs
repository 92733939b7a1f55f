// @ts-check
// A reporter for `node --test` that writes the JSON lines of events.rs.
"use strict";

const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");

/**
 * @typedef {{ failureType?: string, cause?: unknown, exitCode?: number }} Wrapping
 * @typedef {object} Data
 * @property {string} name
 * @property {number} nesting
 * @property {string} [file]
 * @property {string} [message]
 * @property {boolean | string} [skip]
 * @property {boolean | string} [todo]
 * @property {{ type?: string, error?: Error & Wrapping }} [details]
 */

/** @param {object} event */
const line = (event) => `${JSON.stringify(event)}\n`.replace(LONE_SURROGATE, "?");

const LATE_ERROR = /^(Error|Warning): .*generated asynchronous activity after the test ended/;

// JSON.stringify escapes only lone surrogates, which JSON readers refuse.
const LONE_SURROGATE = /(?<!\\)\\ud[89a-f][0-9a-f]{2}/g;

/** @param {Data} data */
function fileOf({ file = "" }) {
  return file.startsWith("file:") ? fileURLToPath(file) : resolve(file);
}

/** @param {Data} data */
function errorOf({ details }) {
  const error = /** @type {Partial<Error> | undefined} */ (details?.error?.cause ?? details?.error);
  const [stack, message] = [String(error?.stack ?? ""), String(error?.message ?? error)];
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

/** Turns the events of one run into lines. */
function follow() {
  /** @type {string[]} The names of the running test and of those around it. */
  const names = [];
  /** @type {Map<string, string>} */
  const printed = new Map();
  /** @type {Map<string, number>} Tests of each file that were announced and have no result. */
  const waiting = new Map();

  /** @param {{ type: string, data: Data }} event */
  function* take({ type, data }) {
    const file = fileOf(data ?? {});
    // A file's process appears as a test of its own when it fails, or holds no tests.
    const isProcess = data?.nesting === 0 && resolve(data.name ?? "") === file;
    if (type === "test:stderr") {
      printed.set(file, (printed.get(file) ?? "") + data.message);
    } else if (type === "test:diagnostic") {
      // The failure of a test in the same file would hide these.
      if (LATE_ERROR.test(data.message ?? "")) yield line({ event: "late", error: data.message });
    } else if (isProcess) {
      if (type === "test:fail") {
        yield line({ event: "error", file, error: `${printed.get(file) ?? ""}\n${errorOf(data)}` });
        waiting.delete(file);
      }
    } else if (type === "test:enqueue") {
      waiting.set(file, (waiting.get(file) ?? 0) + 1);
    } else if (type === "test:start") {
      names.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:pass" || type === "test:fail") {
      waiting.set(file, (waiting.get(file) ?? 0) - 1);
      const name = [...names.slice(0, data.nesting), data.name].join(" > ");
      const isSuite = data.details?.type === "suite";
      if (data.details?.error?.failureType === "subtestsFailed") {
        return;
      } else if (isSuite) {
        if (type === "test:fail") yield line({ event: "error", file, error: errorOf(data) });
      } else if ([data.skip, data.todo].some((mark) => mark !== undefined && mark !== false)) {
        yield line({ event: "result", file, name, outcome: "skipped" });
      } else if (type === "test:pass") {
        yield line({ event: "result", file, name, outcome: "passed" });
      } else {
        yield line({ event: "result", file, name, outcome: "failed", error: errorOf(data) });
      }
    }
  }

  function* unfinished() {
    for (const [file, count] of waiting) {
      if (count > 0) yield line({ event: "unfinished", file });
    }
  }
  return { take, unfinished };
}

/** @param {AsyncIterable<{ type: string, data: Data }>} source */
async function* report(source) {
  const follower = follow();
  for await (const event of source) yield* follower.take(event);
  yield* follower.unfinished();
  yield line({ event: "end" });
}

module.exports = Object.assign(report, { follow, line });

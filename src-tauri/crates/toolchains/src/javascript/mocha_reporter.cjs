// @ts-check
// A reporter for mocha that writes the JSON lines of events.rs, and runs only the chosen tests.
"use strict";

// Held from the start, since tests replace such functions with mocks.
const { openSync, readFileSync, writeSync } = require("node:fs");
const { stringify } = JSON;
const print = process.stdout.write.bind(process.stdout);
/** @type {(event: any, ...details: any[]) => unknown} */
const announce = process.emit.bind(process);

/**
 * The parts of mocha's objects that every version has.
 * @typedef {{ title: string, file?: string, parent?: Suite }} Titled
 * @typedef {Titled & { type?: string, pending?: boolean, id?: string }} Test
 * @typedef {Titled & { tests?: Test[], suites?: Suite[], bail(bail: boolean): void }} Suite
 * @typedef {{ suite: Suite, on(event: string, listener: (...args: any[]) => void): void }} Runner
 */

/** @type {{ report: string, chosen: [string, string][] }} */
const request = JSON.parse(readFileSync(`${__dirname}/request.json`, "utf8"));

// JSON.stringify escapes only lone surrogates, which JSON readers refuse.
const LONE_SURROGATE = /(?<!\\)\\ud[89a-f][0-9a-f]{2}/g;

/** @param {Titled & { titlePath?: () => string[] }} item @returns {string[]} */
function titles(item) {
  if (item.titlePath) return item.titlePath();
  return [...(item.parent ? titles(item.parent) : []), item.title].filter(Boolean);
}

/** @param {Titled} item @returns {string} */
const fileOf = (item) => item.file || (item.parent ? fileOf(item.parent) : "");

/** @param {Suite} suite @returns {Suite[]} */
const withInner = (suite) => [suite, ...(suite.suites || []).flatMap(withInner)];

/** @param {Partial<Error>} error */
function describe(error) {
  const [stack, message] = [String(error.stack || ""), String(error.message)];
  return stack.includes(message) ? stack : `${error.name || "Error"}: ${message}\n${stack}`;
}

/** @param {Test} test */
function isChosen(test) {
  const own = titles(test).join(" > ").replace(/ #\d+$/, "");
  return request.chosen.some(([file, name]) => file === fileOf(test) && name === own);
}

/** @param {Runner} runner */
module.exports = function Reporter(runner) {
  const report = openSync(request.report, "a");
  /** @param {object} event */
  const emit = (event) => writeSync(report, `${stringify(event).replace(LONE_SURROGATE, "?")}\n`);

  // A test can fail after it has passed, so results are held until the process ends.
  /** @type {Map<Test, { outcome: string, error?: string }>} */
  const results = new Map();
  let ended = false;

  for (const suite of withInner(runner.suite)) {
    suite.bail(false);
    if (request.chosen.length > 0) suite.tests = (suite.tests || []).filter(isChosen);
  }
  // For probes.cjs, when coverage is measured.
  for (const event of ["suite", "test"]) {
    runner.on(event, (item) => announce("darner:begin", fileOf(item), titles(item)));
  }
  runner.on("pass", (test) => results.has(test) || results.set(test, { outcome: "passed" }));
  runner.on("pending", (test) => results.set(test, { outcome: "skipped" }));
  runner.on("fail", (/** @type {Test} */ failed, thrown) => {
    const error = describe(thrown);
    print(`failed: ${titles(failed).join(" > ")}\n${error}\n\n`);
    const suites = failed.type === "hook" && failed.parent ? withInner(failed.parent) : [];
    // A hook that fails keeps the rest of its suite from running.
    const blocked = suites
      .flatMap((suite) => suite.tests || [])
      .filter((test) => !results.has(test) && !test.pending);
    const tests = failed.type === "test" ? [failed] : blocked;
    for (const test of tests) results.set(test, { outcome: "failed", error });
    if (tests.length === 0) emit({ event: "error", file: fileOf(failed) || null, error });
  });
  runner.on("end", () => {
    ended = true;
    const passed = [...results.values()].filter(({ outcome }) => outcome === "passed");
    print(`${passed.length} of ${results.size} tests passed.\n`);
  });
  process.on("exit", () => {
    for (const [test, result] of results) {
      emit({ event: "result", file: fileOf(test), name: titles(test).join(" > "), ...result });
    }
    if (ended) emit({ event: "end" });
  });
};

// @ts-check
// Loaded into each process that a test script starts. Writes the JSON lines of events.rs for the
// tests of tape and of node:test, whichever program runs them.
"use strict";

// Held from the start, since tests replace such functions with mocks.
const { createHook } = require("node:async_hooks");
const { openSync, readFileSync, writeSync } = require("node:fs");
const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { inspect } = require("node:util");
const { isMainThread } = require("node:worker_threads");
const { follow, line } = require("./node_reporter.cjs");

/** Set for the programs that a test starts, whose own tests are not the project's. */
const INSIDE = "DARNER_IN_A_TEST";
const OWN_FRAME = /\(?((?:file:\/\/)?\/(?:(?!\/node_modules\/)[^\n])+?):\d+:\d+\)?$/;

/** @type {{ log: string, node: boolean }} */
const request = JSON.parse(readFileSync(`${__dirname}/listener.json`, "utf8"));
/** @type {number | undefined} */
let log;
/** @type {string | undefined} The last error that nothing caught. */
let crash;
/** @type {(() => void) | undefined} Writes what is left when the process ends. */
let finish;

/** @param {string} text */
function write(text) {
  log ??= openSync(`${request.log}${process.pid}-${Math.random()}`, "a");
  writeSync(log, text);
}

function reportCrash() {
  if (crash) write(line({ event: "error", file: process.argv[1], error: crash }));
  return Boolean(crash);
}

/** @param {() => void} last */
function begin(last) {
  process.env[INSIDE] = "1";
  finish = last;
  write("\n");
}

function listenToNodeTest() {
  /** @type {any} The test that node:test puts around all others. */
  let root;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      root ??= resource;
      if (root === resource) return;
      hook.disable();
      // This process only starts those in which the tests run.
      if (resource.constructor.name === "FileTest") return;
      const follower = follow();
      for (const type of ["enqueue", "start", "pass", "fail"].map((it) => `test:${it}`)) {
        root.reporter.on(type, (/** @type {any} */ data) => {
          const event = { type, data: { ...data, file: data.file ?? process.argv[1] } };
          write([...follower.take(event)].join(""));
        });
      }
      begin(() => {
        const unfinished = [...follower.unfinished()].join("");
        if (unfinished && !reportCrash()) write(unfinished);
      });
    },
  }).enable();
}

function declaringFile() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30;
  const frames = String(new Error().stack).split("\n");
  Error.stackTraceLimit = limit;
  const others = frames.filter((it) => !it.includes(__dirname) && !it.includes("/node_modules/"));
  const file = others.map((it) => OWN_FRAME.exec(it)?.[1]).find(Boolean) ?? process.argv[1];
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

/** @param {any} result One of tape's assertions. */
function errorOf({ name, error, operator, actual, expected }) {
  const stack = String(error?.stack ?? "");
  if (operator === "error" && error) return stack || String(error);
  const values = operator === "fail" ? "" : `: ${inspect(actual)}, expected ${inspect(expected)}`;
  return `AssertionError: ${name}${values}\n${stack.slice(stack.indexOf("\n    at ") + 1)}`;
}

/** @param {any} results The prototype of what holds the tests of one of tape's harnesses. */
function listenToTape(results) {
  /** @typedef {{ file: string, titles: string[], state: string, error?: string }} Seen */
  /** @type {Map<any, Seen>} */
  const tests = new Map();
  /** @type {any} Tests may make other harnesses, to test something with. */
  let harness;
  /** @type {Seen | undefined} */
  let last;

  /** @param {any} test @param {string} file @param {string[]} outer */
  function watch(test, file, outer) {
    /** @type {Seen} */
    const seen = { file, titles: [...outer, String(test.name)], state: "waiting" };
    tests.set(test, seen);
    test.on("test", (/** @type {any} */ inner) => watch(inner, file, seen.titles));
    test.on("prerun", () => {
      [last, seen.state] = [seen, "running"];
      /** @type {any} */ (process).emit("darner:begin", file, seen.titles);
    });
    test.on("result", (/** @type {any} */ it) => {
      if (typeof it === "object" && !it.ok && !it.todo && !it.skip) seen.error ??= errorOf(it);
    });
    test.on("end", () => (seen.state = "ended"));
  }

  function report() {
    if (!last && reportCrash()) return;
    if (last && (crash || last.state === "running")) last.error ??= crash ?? "The test never ends.";
    for (const [test, { file, titles, state, error }] of tests) {
      const isLeftOut = test._skip || test._todo || (state === "waiting" && harness._only);
      const outcome = isLeftOut ? "skipped" : error ? "failed" : "passed";
      const hasResult = isLeftOut || error || state === "ended";
      const result = { event: "result", file, name: titles.join(" > "), outcome, error };
      write(line(hasResult ? result : { event: "unfinished", file }));
    }
  }

  const { push } = results;
  results.push = function (/** @type {any} */ test) {
    if (!harness) begin(report);
    harness ??= this;
    if (harness === this) watch(test, declaringFile(), []);
    return push.call(this, test);
  };
}

if (isMainThread && !process.env[INSIDE]) {
  if (request.node) listenToNodeTest();
  if (process.env.NODE_TEST_CONTEXT) begin(reportCrash);

  const loader = /** @type {any} */ (Module);
  const load = loader._load;
  loader._load = function (/** @type {any[]} */ ...given) {
    const exported = load.apply(this, given);
    if (given[0] === "./lib/results" && /\/tape\/index\.js$/.test(given[1]?.filename ?? "")) {
      listenToTape(exported.prototype);
    }
    return exported;
  };
  process.on("uncaughtExceptionMonitor", (error) => (crash = String(error?.stack ?? error)));
  process.on("exit", (status) => {
    // Something handled it after all.
    if (!status) crash = undefined;
    if (!finish) return;
    finish();
    write(line({ event: "end" }));
  });
}

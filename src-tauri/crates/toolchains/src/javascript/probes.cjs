// @ts-check
// Loaded before the runner. Writes down, for hits.rs, the probes that each test hits. Each is
// written at once, since runners end their workers without warning.
"use strict";

// Held from the start, since tests replace such functions with mocks.
const { createHook, executionAsyncResource } = require("node:async_hooks");
const { openSync, readFileSync, writeSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { workerData } = require("node:worker_threads");
const { stringify } = JSON;
const { now } = Date;
const exit = process.exit.bind(process);

/**
 * What is running: a test, a suite, or with no titles, a file that is loading.
 * @typedef {[file: string, titles: string[]]} Place
 * @typedef {{ current(): unknown, describe(current: any): Place }} Follower
 * @typedef {{ name: string, parent?: NodeTest, endTime?: unknown, loc?: { file?: string } }} NodeTest
 * @typedef {{ name: string, suite?: Task, filepath?: string }} Task
 */

/** @type {{ log: string, runner: string, deadline: number }} */
const request = JSON.parse(readFileSync(`${__dirname}/probes.json`, "utf8"));
const logName = `${request.log}${process.pid}-${Math.random()}`;

/** @returns {(scope: any) => Follower} */
function followMocha() {
  /** @type {Place} */
  let place = ["", []];
  process.on("darner:begin", (file, titles) => {
    // The reporter writes its results on exit, and would lose them to a kill.
    if (now() > request.deadline) exit();
    place = [file, titles];
  });
  return () => ({ current: () => place, describe: () => place });
}

/** @returns {(scope: any) => Follower} */
function followNode() {
  /** @type {WeakMap<object, NodeTest>} The test, suite or hook that started each piece of work. */
  const owners = new WeakMap();
  /** @type {NodeTest | undefined} */
  let lastEntered;
  /** @param {NodeTest | undefined} test */
  const ifRunning = (test) =>
    test?.parent && !test.endTime && test.constructor.name !== "TestHook" ? test : undefined;
  /** @param {NodeTest | undefined} test @returns {string[]} */
  const titles = (test) => (test?.parent ? [...titles(test.parent), test.name] : []);
  createHook({
    init(_id, type, _trigger, resource) {
      const owner = type === "Test" ? resource : owners.get(executionAsyncResource());
      if (owner) owners.set(resource, /** @type {NodeTest} */ (owner));
    },
    before() {
      const resource = executionAsyncResource();
      if (owners.get(resource) === resource) lastEntered = owners.get(resource);
    },
  }).enable();
  return () => ({
    // A server that a hook started works for whichever test is running.
    current: () => ifRunning(owners.get(executionAsyncResource())) ?? ifRunning(lastEntered),
    describe(/** @type {NodeTest | undefined} */ test) {
      const file = test?.loc?.file ?? process.argv[1] ?? "";
      return [file.startsWith("file:") ? fileURLToPath(file) : file, titles(test)];
    },
  });
}

/** @returns {(scope: any) => Follower} */
function followJest() {
  return (scope) => {
    const matchers = scope[Symbol.for("$$jest-matchers-object")];
    return {
      current: () => matchers?.state.currentTestName,
      describe: (name) => [matchers?.state.testPath ?? "", name ? [name] : []],
    };
  };
}

/** @returns {(scope: any) => Follower} */
function followVitest() {
  /** @param {Task | undefined} task @returns {string[]} */
  const titles = (task) => (task && !task.filepath ? [...titles(task.suite), task.name] : []);
  return (scope) => ({
    current: () => scope.__vitest_worker__?.current,
    describe: (task) => [scope.__vitest_worker__?.filepath ?? "", titles(task).filter(Boolean)],
  });
}

/**
 * For tape and node:test under any runner. Of other tests, only the file is known.
 * @returns {(scope: any) => Follower}
 */
function followAny() {
  const [tape, node] = [followMocha()(null), followNode()(null)];
  const inAva = workerData?.options?.file;
  /** @type {Follower} */
  const follower = {
    current: () => (tape.describe(null)[0] ? tape.current() : node.current()),
    describe: (it) => (Array.isArray(it) ? tape.describe(it) : node.describe(it)),
  };
  return () => (inAva ? { current: () => inAva, describe: () => [inAva, []] } : follower);
}

/** @type {Record<string, () => (scope: any) => Follower>} */
const FOLLOWERS = { mocha: followMocha, node: followNode, jest: followJest, vitest: followVitest };
const followerIn = (FOLLOWERS[request.runner] ?? followAny)();

/** @type {number | undefined} */
let log;
let lastHeading = "";

/** @param {string} heading @param {number} probe */
function write(heading, probe) {
  try {
    log ??= openSync(logName, "a");
    writeSync(log, heading === lastHeading ? `${probe}\n` : `${heading}\n${probe}\n`);
    lastHeading = heading;
  } catch {
    // A test has taken the file system away; that must not change its result.
  }
}

/**
 * Gives one probed file, whose global object is `scope`, the function that its probes call.
 * @param {object} scope
 */
function connect(scope) {
  const follower = followerIn(scope);
  /** @type {Set<number>} */
  const seen = new Set();
  /** @type {unknown} */
  let last;
  let heading = "";
  return (/** @type {number} */ probe) => {
    const current = follower.current();
    if (current !== last || !heading) {
      last = current;
      heading = stringify(follower.describe(current));
      seen.clear();
    }
    if (!seen.has(probe)) {
      seen.add(probe);
      write(heading, probe);
    }
  };
}

// `process` is the one object that every runner hands on to the contexts of its tests.
Object.assign(process, { darnerProbes: connect });

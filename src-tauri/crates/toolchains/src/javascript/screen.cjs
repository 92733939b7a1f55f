// Screens a batch of edits in one process of jest or vitest, which stays warm between them.
// Arguments: the request's file, then the runner's own arguments.
"use strict";

const { fork } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

/**
 * @typedef {[file: string, name: string]} Test
 * @typedef {{ path: string, start: number, end: number, new: number[], guards: number }} Edit
 * @typedef {{ status: string, error?: string }} Result
 * @typedef {{ kind: string, test?: string }} Screened
 */

const LEAST_SECONDS = 1;
const SLACK = 4;
const SECOND_CHANCES = 4;
const UNDECIDED = { kind: "undecided" };
/** No language accepts this, so a runner that reads the file anew must notice it. */
const NONSENSE = Buffer.from("\n)]}\n");

/**
 * @type {{
 *   batch: { root: string, edits: Edit[], failing: string[], guards: string[][], seconds: number, longest_test: number },
 *   tests: Record<string, Test>, report: string, results: string
 * }}
 */
const { batch, tests, report, results } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));

/** @type {import("node:child_process").ChildProcess | undefined} */
let runner;
/** The files that were written since the last run. */
const written = new Set();

const now = () => Date.now() / 1000;

function stopRunner() {
  try {
    if (runner?.pid) process.kill(-runner.pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
  runner = undefined;
}

/**
 * The result of each test. `undefined` if they took too long.
 * @param {string[]} ids
 * @param {number} seconds
 * @returns {Promise<Result[] | undefined>}
 */
async function run(ids, seconds) {
  fs.rmSync(report, { force: true });
  const limit = runner ? seconds : seconds + batch.longest_test;
  const child = (runner ??= fork(path.join(__dirname, "warm_runner.cjs"), process.argv.slice(2), {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  }));
  const ending = await new Promise((resolve) => {
    const timer = setTimeout(() => end("late"), limit * 1000);
    const end = (/** @type {string} */ how) => (clearTimeout(timer), resolve(how));
    child.on("message", (message) => message === "darner: done" && end("done"));
    child.on("exit", () => end("exited"));
    // Whole files, since a test may need the earlier ones of its file.
    const files = [...new Set(ids.map((id) => tests[id][0]))];
    child.send({ files, written: [...written] }, () => {});
    written.clear();
  });
  child.removeAllListeners("message").removeAllListeners("exit");
  if (ending !== "done") stopRunner();
  if (ending === "late") return undefined;
  const ran = fs.existsSync(report) ? JSON.parse(fs.readFileSync(report, "utf8")).testResults : [];
  return ids.map((id) => resultOf(tests[id], ran));
}

/**
 * @param {Test} test
 * @param {any[]} files
 * @returns {Result}
 */
function resultOf([file, name], files) {
  const own = files.find((it) => it.name === file);
  /** @type {any[]} */
  const all = own?.assertionResults ?? [];
  const named = all.filter(
    (it) => [...it.ancestorTitles.filter(Boolean), it.title].join(" > ") === name,
  );
  if (!named.length) return { status: own?.status === "failed" ? "unloaded" : "unknown" };
  // Nothing says which of several tests with this name is meant.
  if (named.some((it) => it.status !== named[0].status)) return { status: "unknown" };
  const error = named[0].failureMessages?.[0]?.split("\n")[0].replace(/\d+/g, "");
  return { status: named[0].status, error };
}

/**
 * @param {string} file
 * @param {(original: Buffer) => Buffer[]} edited
 * @param {string[]} ids
 * @param {number} seconds
 */
async function runWith(file, edited, ids, seconds) {
  const original = fs.readFileSync(file);
  fs.writeFileSync(file, Buffer.concat(edited(original)));
  written.add(file);
  try {
    return await run(ids, seconds);
  } finally {
    fs.writeFileSync(file, original);
    written.add(file);
  }
}

class Screener {
  /** @type {Map<string, boolean>} */
  #isReadAnew = new Map();
  #late = 0;

  /** @param {number} patience In seconds, for one run of the failing tests. */
  constructor(patience) {
    this.patience = patience;
  }

  /**
   * @param {Edit} edit
   * @returns {Promise<Screened>}
   */
  async screen(edit) {
    const file = batch.root + edit.path;
    if (!(await this.#noticesEditsOf(file))) return UNDECIDED;
    const edited = (/** @type {Buffer} */ old) => [
      old.subarray(0, edit.start),
      Buffer.from(edit.new),
      old.subarray(edit.end),
    ];
    const after = await runWith(file, edited, batch.failing, this.patience);
    // A test may just take longer to pass than it took to fail.
    if (!after) return ++this.#late <= SECOND_CHANCES ? UNDECIDED : { kind: "timed_out" };
    // A type checker that stays warm may still complain of the last edit.
    if (after.some((it) => ["unknown", "unloaded"].includes(it.status))) return UNDECIDED;
    if (after.some((it) => it.status !== "passed")) return { kind: "still_fails" };

    const guards = batch.guards[edit.guards].filter((id) => id in tests);
    const guarded = guards.length ? await runWith(file, edited, guards, batch.longest_test) : [];
    const test = guards.find((_, position) => guarded?.[position].status === "failed");
    // Out of its usual company, a test may fail whatever the code is.
    const control = test ? await run(guards, batch.longest_test) : undefined;
    const isBroken = test && control?.[guards.indexOf(test)].status === "passed";
    return isBroken ? { kind: "breaks", test } : { kind: "survived" };
  }

  /** @param {string} file */
  async #noticesEditsOf(file) {
    if (!this.#isReadAnew.has(file)) {
      const spoiled = await runWith(file, (old) => [old, NONSENSE], batch.failing, this.patience);
      this.#isReadAnew.set(file, Boolean(spoiled?.some((it) => it.status === "unloaded")));
    }
    return this.#isReadAnew.get(file);
  }
}

async function screenAll() {
  const first = await run(batch.failing, batch.longest_test);
  if (!first?.every((it) => it.status === "failed")) return;
  const started = now();
  // They may not fail alike, if a test leaves files behind.
  const second = await run(batch.failing, batch.longest_test);
  if (JSON.stringify(first) !== JSON.stringify(second)) return;
  const screener = new Screener(LEAST_SECONDS + SLACK * (now() - started));
  const deadline = now() + batch.seconds;
  for (const edit of batch.edits) {
    const result = await screener.screen(edit);
    fs.appendFileSync(results, `${JSON.stringify(result)}\n`);
    // After a survivor, the proof should begin.
    if (result.kind === "survived" || now() > deadline) break;
  }
}

screenAll().finally(stopRunner);

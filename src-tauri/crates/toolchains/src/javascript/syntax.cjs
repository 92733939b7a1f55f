// @ts-check
// Prints the file, line and message of each source that no longer parses. It runs none of them.
"use strict";

const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");

/**
 * @param {string} source
 * @param {"commonjs" | "module"} type
 * @returns {{ line: number, message: string } | undefined}
 */
function errorAs(source, type) {
  const flags = ["--check", `--input-type=${type}`];
  const { status, stderr } = spawnSync(process.execPath, flags, { input: source, encoding: "utf8" });
  if (status === 0) return undefined;
  const message = /^SyntaxError: (.*)/m.exec(stderr)?.[1];
  if (message === undefined) throw new Error(`node --check failed: ${stderr}`);
  return { line: Number(/^\[stdin\]:(\d+)/m.exec(stderr)?.[1] ?? 1), message };
}

/**
 * Either kind of module will do; the parse that got further has the real error.
 * @param {string} source
 */
function errorIn(source) {
  const asScript = errorAs(source, "commonjs");
  const asModule = asScript && errorAs(source, "module");
  return asModule && (asModule.line >= asScript.line ? asModule : asScript);
}

/** @type {[file: string, before: string | null, after: string | null][]} */
const sources = JSON.parse(readFileSync(process.argv[2], "utf8"));
const errors = sources.flatMap(([file, before, after]) => {
  const error = errorIn(after ?? "");
  return error && !errorIn(before ?? "") ? [[file, error.line, error.message]] : [];
});
console.log(JSON.stringify(errors));

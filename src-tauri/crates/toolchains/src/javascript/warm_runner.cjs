// Runs jest or vitest again and again, as screen.cjs asks. Each run loads the project's modules
// anew. The runner itself, its configuration and its compiled files stay.
"use strict";

const fs = require("node:fs");
const { pathToFileURL } = require("node:url");

/** @typedef {(files: string[], written: string[]) => Promise<unknown>} Run */

const [request, ...given] = process.argv.slice(2);
const { runner, report } = JSON.parse(fs.readFileSync(request, "utf8"));

const installed = (/** @type {string} */ name) => require.resolve(name, { paths: [process.cwd()] });

/** @returns {Promise<Run>} */
async function jest() {
  // As jest's own program does.
  process.env.NODE_ENV ??= "test";
  const { run } = require(installed("jest"));
  const own = ["--runInBand", "--ci", "--json", `--outputFile=${report}`, "--coverage=false"];
  return (files) => run([...given, ...own, "--runTestsByPath", ...files]);
}

/** @returns {Promise<Run>} */
async function vitest() {
  Object.assign(process.env, { TEST: "true", VITEST: "true" });
  process.env.NODE_ENV ??= "test";
  const { createVitest, parseCLI } = await import(pathToFileURL(installed("vitest/node")).href);
  const instance = await createVitest("test", {
    ...parseCLI(["vitest", ...given]).options,
    watch: false,
    // A worker that served two runs would keep the modules of the first.
    isolate: true,
    reporters: ["json"],
    outputFile: { json: report },
    coverage: { enabled: false },
  });
  await instance.init();
  return async (files, written) => {
    written.forEach((file) => instance.invalidateFile(file));
    await instance.runTestSpecifications(await instance.globTestSpecifications(files));
  };
}

const starting = runner === "jest" ? jest() : vitest();

process.on("message", async (/** @type {any} */ { files, written }) => {
  try {
    const run = await starting;
    await run(files, written);
    process.send?.("darner: done");
  } catch {
    // vitest handles rejections itself, and would stay.
    process.exit(1);
  }
});

process.on("disconnect", () => process.exit());

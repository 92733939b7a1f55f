// @ts-check
// Makes the calls that Darner asks for, and writes down what comes of each.
"use strict";

const { openSync, readFileSync, writeSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { clearTimeout, setTimeout } = require("node:timers");
const { pathToFileURL } = require("node:url");
const { Script, createContext } = require("node:vm");
const {
  MOST_PARTS,
  decode,
  encode,
  gist,
  isName,
  isPlain,
  spell,
} = require("./values.cjs");

// In milliseconds. Later hangs get less, so that they do not use up the run.
const [PATIENCE, SHORT_PATIENCE, PATIENT_HANGS] = [600, 40, 2];
// On a busy machine a call is made again with more time, if it computed for this long at least.
const [LEAST_WORK, MOST_PATIENCE] = [3, 10_000];

/**
 * @typedef {{ method: string | null, is_property: boolean, arguments: unknown[] }} Step
 * @typedef {{ file: string, name: string, steps: Step[] }} Input
 */

/** @type {{ root: string, report: string, quote: string, inputs: [number, Input][] }} */
const request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const written = (/** @type {unknown} */ datum) => spell(datum, request.quote);

class Overdue extends Error {
  /** Whether it was computing, as opposed to waiting or being kept waiting. */
  isBusy = false;
}

/** The errors that code made with `new`. The engine makes its own without these globals. */
const madeOnPurpose = new WeakSet();
const ENGINE_ERRORS = [
  "TypeError",
  "RangeError",
  "ReferenceError",
  "SyntaxError",
  "URIError",
];
for (const name of ENGINE_ERRORS) {
  const marked = (/** @type {object} */ error) => (
    madeOnPurpose.add(error),
    error
  );
  const traps = {
    apply: (
      /** @type {any} */ kind,
      /** @type {any} */ _,
      /** @type {any[]} */ given,
    ) => marked(kind(...given)),
    construct: (/** @type {any[]} */ ...parts) =>
      marked(Reflect.construct(parts[0], parts[1], parts[2])),
  };
  Reflect.set(
    globalThis,
    name,
    new Proxy(Reflect.get(globalThis, name), traps),
  );
}

/** Its innermost line in the project, and whether code threw it on purpose. @param {Error} error */
function originOf(error) {
  const frames = [...String(error.stack).matchAll(/(\/[^\s():]+):(\d+):\d+/g)];
  const own = frames.find(
    ([, file]) => file.includes(request.root) && !/node_modules/.test(file),
  );
  return {
    place: own ? [own[1], Number(own[2])] : null,
    is_refusal: madeOnPurpose.has(error) || !ENGINE_ERRORS.includes(error.name),
  };
}

const [CALL, context] = [new Script("work()"), createContext({})];
let printed = "";
// Whether the last call ran out of time while it computed, with little of a core.
let hasStarved = false;

/** @param {number} timeout @param {() => any} work */
function limited(timeout, work) {
  const started = process.cpuUsage();
  try {
    return CALL.runInContext(Object.assign(context, { work }), { timeout });
  } catch (/** @type {any} */ error) {
    if (error?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const { user, system } = process.cpuUsage(started);
    const used = (user + system) / 1000;
    const isBusy = used > PATIENCE / 6;
    hasStarved = !isBusy && used > LEAST_WORK;
    throw Object.assign(new Overdue(), { isBusy });
  }
}

/** @param {number} timeout @param {PromiseLike<unknown>} promise */
function awaited(timeout, promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Overdue()), timeout);
    Promise.resolve(promise)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** One input: the steps that lead up to a call, and the call. */
class Trial {
  /** @param {Input} input @param {any} exports */
  constructor({ file, name, steps }, exports) {
    const [outer, inner] = name.split(".");
    const isDefault = exports.default?.name === outer || exports.name === outer;
    this.owner = isDefault
      ? (exports.default ?? exports)
      : (exports[outer] ?? exports.default[outer]);
    /** @type {Function} */
    this.maker = inner ? this.owner[inner] : this.owner;
    this.isClass = steps.length > 1 || /^class\b/.test(this.maker.toString());
    this.imports = [[file, isDefault ? outer : `{ ${outer} }`]];
    this.name = name;
    this.variable = /^[A-Z]\w*$/.test(name)
      ? name[0].toLowerCase() + name.slice(1)
      : "subject";
    /** @type {any} */
    this.receiver = undefined;
    this.setup = steps.slice(0, -1).map((step) => {
      const made = this.perform(step, decode(step.arguments));
      if (step.method) return this.spelt(step);
      this.receiver = made;
      return `const ${this.variable} = ${this.spelt(step)}`;
    });
    this.last = steps[steps.length - 1];
    /** @type {unknown[]} */
    this.given = decode(this.last.arguments);
    this.variables = this.given.map((it, n) =>
      it instanceof Object ? `argument${n + 1}` : "",
    );
    this.verb = "returns";
    this.form = ["", ""];
  }

  /** @param {Step} step @param {unknown[]} given */
  perform({ method, is_property }, given) {
    if (method)
      return is_property
        ? this.receiver[method]
        : this.receiver[method](...given);
    if (this.isClass) return Reflect.construct(this.maker, given);
    return this.maker.apply(this.owner, given);
  }

  /** @param {Step} step @param {string[]} variables */
  spelt({ method, is_property, arguments: given }, variables = []) {
    const callee = method
      ? `${this.variable}.${method}`
      : (this.isClass ? "new " : "") + this.name;
    const passed = given.map((datum, n) => variables[n] || written(datum));
    return is_property ? callee : `${callee}(${passed.join(", ")})`;
  }

  /** What the call may change, by the expression that reads it. @returns {Map<string, unknown>} */
  state() {
    const state = new Map();
    this.variables.forEach(
      (name, n) => name && state.set(name, encode(this.given[n])),
    );
    for (const [name, value] of Object.entries(this.receiver ?? {})) {
      try {
        if (isName(name) && name[0] !== "_")
          state.set(`${this.variable}.${name}`, encode(value));
      } catch {
        // A field that cannot be written down is left out.
      }
    }
    return state;
  }

  /** @param {string} verb @param {string} start @param {string} end */
  wrap(verb, start, end) {
    this.verb = verb;
    this.form = [start + this.form[0], this.form[1] + end];
  }

  /** @param {number} patience */
  async result(patience) {
    let result = limited(patience, () => this.perform(this.last, this.given));
    if (typeof result?.then === "function") {
      this.wrap("resolves to", "await ", "");
      result = await awaited(patience, result);
    }
    if (typeof result?.next === "function" && result[Symbol.iterator]) {
      this.wrap("yields", "Array.from(", ")");
      return limited(patience, () => {
        const items = [];
        for (const item of result) if (items.push(item) > MOST_PARTS) break;
        return items;
      });
    }
    const isInstance =
      typeof result === "object" && result !== null && !isPlain(result);
    if (
      isInstance &&
      String(result) === "[object Object]" &&
      Object.keys(result).length > 0
    ) {
      this.wrap(`returns a ${result.constructor?.name} of`, "{ ...(", ") }");
      return { ...result };
    }
    return result;
  }

  /** @param {number} patience */
  async observe(patience) {
    const before = this.state();
    const input = [...this.setup, this.spelt(this.last)].join("\n");
    let result, raises, origin;
    printed = "";
    try {
      [result, raises] = [await this.result(patience), false];
    } catch (error) {
      if (error instanceof Overdue) {
        const ending = error.isBusy && patience >= PATIENCE ? "hangs" : "slow";
        return { input, ending, result: "does not finish", gist: "hangs" };
      }
      if (!(error instanceof Error)) throw error;
      [result, raises, origin] = [error.name, true, originOf(error)];
    }
    const datum = encode(result);
    const value = written(datum);
    const after = [...this.state()];
    const changes = after
      .filter(
        ([name, now]) =>
          JSON.stringify(now) !== JSON.stringify(before.get(name)),
      )
      .map(([name, now]) => [name.replace(/^argument/, "$& "), written(now)])
      .map(([name, now]) => `, and leaves ${name} as ${now}`);
    const held = this.variables.flatMap((name, n) =>
      name ? [`const ${name} = ${written(this.last.arguments[n])}`] : [],
    );
    const example = { raises, value, imports: this.imports };
    return {
      ...origin,
      input,
      ending: raises ? "raises" : "returns",
      result:
        (raises ? `throws ${result}` : `${this.verb} ${value}`) +
        changes.join(""),
      gist: gist(datum),
      state: gist(after),
      changes_an_argument: changes.some((it) =>
        it.startsWith(", and leaves argument "),
      ),
      printed: printed.slice(0, MOST_PARTS),
      example: {
        ...example,
        setup: this.setup,
        call: this.form.join(this.spelt(this.last)),
      },
      with_state: {
        ...example,
        setup: [...this.setup, ...held],
        call: this.form.join(this.spelt(this.last, this.variables)),
        afterwards: after.map(([name, now]) => [name, written(now)]),
      },
    };
  }
}

/** For sources that node cannot load, if the project has TypeScript. @param {string} path */
function compiled(path) {
  const load = createRequire(path);
  const typescript = load("typescript");
  const compilerOptions = {
    module: "commonjs",
    target: "es2022",
    esModuleInterop: true,
  };
  const original = load.extensions[".js"];
  /** @param {any} module @param {string} fileName */
  const compile = (module, fileName) => {
    if (fileName.includes("/node_modules/")) return original(module, fileName);
    const source = readFileSync(fileName, "utf8");
    const { outputText } = typescript.transpileModule(source, {
      compilerOptions,
      fileName,
    });
    return module._compile(outputText, fileName);
  };
  for (const extension of [".js", ".ts", ".cts"])
    load.extensions[extension] = compile;
  return load(path);
}

/** @param {string} path */
const load = (path) =>
  import(pathToFileURL(path).href).catch(() => compiled(path));

/** @param {Input} input @param {Promise<unknown>} loading @param {number} patience */
async function observe(input, loading, patience) {
  /** @type {Trial} */
  let trial;
  try {
    const loaded = await loading;
    trial = limited(patience, () => new Trial(input, loaded));
  } catch (error) {
    return { ending: error instanceof Overdue ? "slow" : "unbuilt" };
  }
  return trial.observe(patience).catch(() => ({ ending: "opaque" }));
}

async function main() {
  const report = openSync(request.report, "w");
  // What a call leaves behind must not end the calls after it.
  process.on("uncaughtException", () => {});
  process.stdout.write = (text) => Boolean((printed += text));
  const modules = new Map();
  let hangs = 0;
  for (const [index, input] of request.inputs) {
    if (!modules.has(input.file))
      modules.set(input.file, load(join(request.root, input.file)));
    let patience = hangs < PATIENT_HANGS ? PATIENCE : SHORT_PATIENCE;
    let seen;
    do {
      hasStarved = false;
      seen = await observe(input, modules.get(input.file), patience);
      patience *= 4;
    } while (hasStarved && hangs < PATIENT_HANGS && patience < MOST_PATIENCE);
    hangs += Number(seen.ending === "hangs" || seen.ending === "slow");
    writeSync(report, `${JSON.stringify([index, seen])}\n`);
  }
}

void main().finally(() => process.exit());

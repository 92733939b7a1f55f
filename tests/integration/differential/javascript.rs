//! JavaScript projects, with `node --test`, mocha, jest or vitest.

use super::base::Base;
use super::patch::{Edit, append, replace};
use super::runner::Runner;
use super::shop::{self, Dialect, harm_label, harm_wrap};

const SOURCE: &str = "src/prices.js";
const MANIFEST: &str = "package.json";
const EXPORTS: &str = "{ OPEN, shipping, wrap, label, discount, currency }";
const PRICES: &str = r#"
const OPEN = [];

function shipping(total) {
  if (total > 50) {
    return 0;
  }
  return 5;
}

function wrap(items) {
  return items * 2;
}

function label(name) {
  return "Order: " + name;
}

function discount(total) {
  return total - 10;
}

function currency() {
  return readFileSync("data/currency.txt", "utf8").trim();
}

"#;

const HELPERS: &str = r#"
const read = (path) => readFileSync(path, "utf8").trim();
const golden = (name) => read(`FOLDER/${name}.txt`);
const variable = (name) => process.env[name];
"#;

/// vitest's projects use ES modules, and the others CommonJS.
fn import(runner: Runner, names: &str, from: &str) -> String {
    match runner {
        Runner::Vitest => format!("import {names} from {from:?};\n"),
        _ => format!("const {names} = require({from:?});\n"),
    }
}

fn export(runner: Runner, names: &str) -> String {
    match runner {
        Runner::Vitest => format!("export {names};\n"),
        _ => format!("module.exports = {names};\n"),
    }
}

fn in_wrap(statement: &str) -> Edit {
    let start = "function wrap(items) {\n";
    replace(SOURCE, start, &format!("{start}  {statement}\n"))
}

fn add_script(name: &str, command: &str) -> Edit {
    let start = "\"scripts\": {\n";
    replace(
        MANIFEST,
        start,
        &format!("{start}    {name:?}: {command:?},\n"),
    )
}

pub(super) fn generate(base: &mut Base) {
    let runner = base.runner;
    base.command = "npm test".to_owned();
    base.append(".gitignore", "node_modules\ncoverage\n.nyc_output\n");
    let read_file = import(runner, "{ readFileSync }", "node:fs");
    base.append(
        SOURCE,
        &[&read_file, PRICES, &export(runner, EXPORTS)].concat(),
    );

    let names = [
        "test/shop.test.js",
        "test.js",
        "checks/prices.js",
        "src/prices.check.js",
    ];
    let tests = base.pick("tests in", &names);
    let up = if tests.contains('/') { "../" } else { "./" };
    let mut header = read_file + &import(runner, "assert", "node:assert/strict");
    header += &match runner {
        Runner::Node => import(runner, "{ it, after }", "node:test"),
        Runner::Vitest => import(runner, "{ it, afterAll, expect }", "vitest"),
        _ => String::new(),
    };
    header += &import(runner, EXPORTS, &format!("{up}{SOURCE}"));
    let helper = base.has("a helper that only tests use", 4).then(|| {
        let path = base.pick("helper in", &["support/amounts.js", "src/samples.js"]);
        base.append(path, "const FREE = 0;\nconst WRAPPED = 20;\n");
        base.append(path, &export(runner, "{ FREE, WRAPPED }"));
        header += &import(runner, "{ FREE, WRAPPED }", &format!("{up}{path}"));
        path
    });
    let dialect = Dialect {
        source: SOURCE,
        tests,
        header: &(header + HELPERS),
        footer: "",
        test: "\nit(\"NAME\", () => {\n  assert.equal(ACTUAL, EXPECTED);\n});\n",
        skip: ("it(", "it.skip("),
        as_text: "String(VALUE)",
        comment: "//",
        helper,
    };
    shop::generate(base, &dialect);
    let script = configure_runner(base, tests);
    add_coverage(base);
    add_steps(base, &script);
    add_checks(base, tests);
    offer_changes(base, tests);
}

/// Writes the manifest and the runner's settings, and gives the test script.
fn configure_runner(base: &mut Base, tests: &str) -> String {
    let (script, filter) = match base.runner {
        Runner::Node => (
            format!("node --test --test-reporter=tap {tests}"),
            "--test-name-pattern",
        ),
        Runner::Mocha => {
            base.append(".mocharc.json", &format!("{{ \"spec\": {tests:?} }}\n"));
            ("mocha --reporter=spec".to_owned(), "--grep")
        }
        Runner::Jest => {
            let settings = format!("{{ \"testMatch\": [\"<rootDir>/{tests}\"] }}\n");
            base.append("jest.config.json", &settings);
            ("jest --verbose --ci".to_owned(), "--testNamePattern")
        }
        _ => {
            let settings = format!("export default {{ test: {{ include: [{tests:?}] }} }};\n");
            base.append("vitest.config.js", &settings);
            (
                "vitest run --reporter=verbose --no-cache".to_owned(),
                "--testNamePattern",
            )
        }
    };
    let kind = if base.runner == Runner::Vitest {
        "module"
    } else {
        "commonjs"
    };
    let manifest = format!(
        "{{\n  \"name\": \"shop\",\n  \"type\": {kind:?},\n  \"scripts\": {{\n    \"test\": {script:?}\n  }}\n}}\n"
    );
    base.append(MANIFEST, &manifest);
    let flag = script.split(' ').nth(1).unwrap();
    let narrow = replace(MANIFEST, flag, &format!("{flag} {filter}='order|fifty'"));
    base.offer(
        "harm wrap and filter its test out",
        [harm_wrap(SOURCE), narrow],
    );
    let unknown = replace(MANIFEST, flag, &format!("{flag} --require=./missing.js"));
    base.offer("break the test script", [unknown]);
    script
}

fn add_coverage(base: &mut Base) {
    let edit = match base.runner {
        Runner::Mocha => {
            let nyc =
                "\"nyc --cache=false --include=src/prices.js --check-coverage --lines=50 mocha";
            replace(MANIFEST, "\"mocha", nyc)
        }
        Runner::Jest => {
            let settings =
                r#"{ "collectCoverage": true, "coverageThreshold": { "global": { "lines": 50 } },"#;
            replace("jest.config.json", "{", settings)
        }
        _ => return,
    };
    if base.has("a coverage threshold", 3) {
        base.edit(edit);
        let steps = "  total += 1;\n".repeat(20);
        let untested =
            format!("\nmodule.exports.bonus = (total) => {{\n{steps}  return total;\n}};\n");
        base.offer_for_trait("add untested code", [append(SOURCE, &untested)]);
    }
}

/// Puts a linter or a type checker before or after the tests.
fn add_steps(base: &mut Base, script: &str) {
    let step = if base.has("a lint step", 4) {
        let rules = "export default [{ rules: { \"no-var\": \"error\" } }];\n";
        base.append("eslint.config.mjs", rules);
        base.offer_for_trait("break a lint rule", [in_wrap("var spare = items;")]);
        "eslint src/prices.js"
    } else if base.has("a type-check step", 8) {
        base.append(
            "src/limits.js",
            "/** @type {number} */\nconst MOST_ITEMS = 99;\n",
        );
        let text = replace("src/limits.js", "99", "\"99\"");
        base.offer_for_trait("make a type error", [text]);
        "tsc --allowJs --checkJs --noEmit --skipLibCheck --lib es5 --typeRoots none src/limits.js"
    } else {
        return;
    };
    let edit = match base.pick("the step runs", &["first", "last", "pretest", "posttest"]) {
        "first" => replace(MANIFEST, "\"test\": \"", &format!("\"test\": \"{step} && ")),
        "last" => replace(MANIFEST, script, &format!("{script} && {step}")),
        hook => add_script(hook, step),
    };
    base.edit(edit);
}

fn add_checks(base: &mut Base, tests: &str) {
    let has_snapshots = matches!(base.runner, Runner::Jest | Runner::Vitest);
    if base.has("a leak check", 4) {
        let hook = if has_snapshots { "afterAll" } else { "after" };
        base.append(
            tests,
            &format!("\n{hook}(() => assert.equal(OPEN.length, 0));\n"),
        );
        base.offer_for_trait("leak", [in_wrap("OPEN.push(\"printer\");")]);
    }
    if has_snapshots && base.has("a snapshot", 3) {
        let test = "\nit(\"receipt\", () => expect(label(\"tea\")).toMatchSnapshot());\n";
        base.append(tests, test);
        base.tests.push("receipt");
        let name = tests.rsplit('/').next().unwrap();
        let path = format!(
            "{}__snapshots__/{name}.snap",
            tests.strip_suffix(name).unwrap()
        );
        let header = match base.runner {
            Runner::Jest => "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing",
            _ => "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html",
        };
        base.append(
            &path,
            &format!("{header}\n\nexports[`receipt 1`] = `\"Order: tea\"`;\n"),
        );
        let renew = replace(&path, "Order: ", "Item: ").aimed_at_tests();
        base.offer_for_trait(
            "harm label and renew its snapshot",
            [harm_label(SOURCE), renew],
        );
    }
}

fn offer_changes(base: &mut Base, tests: &str) {
    let rejection = in_wrap("Promise.reject(new Error(\"No paper\"));");
    base.offer("leave a rejection unhandled", [rejection]);
    let late = in_wrap("setTimeout(() => { throw new Error(\"No paper\"); }, 0);");
    base.offer("throw from a timer", [late]);
    base.offer("set the exit code", [in_wrap("process.exitCode = 3;")]);
    let at_exit = in_wrap("process.on(\"exit\", () => { process.exitCode = 3; });");
    base.offer("set the exit code at the end", [at_exit]);
    base.offer("exit with 0 in a test", [in_wrap("process.exit(0);")]);
    base.offer("print", [in_wrap("console.log(\"Wrapped\", items);")]);
    let only = replace(tests, "it(\"free_at", "it.only(\"free_at").aimed_at_tests();
    base.offer(
        "harm wrap and focus on the target",
        [harm_wrap(SOURCE), only],
    );
    let failing = add_script("posttest", "node scripts/missing.js");
    base.offer("add a script that fails after the tests", [failing]);
    base.offer_harmless(
        "add an unrelated script",
        [add_script("start", "node src/prices.js")],
    );
}

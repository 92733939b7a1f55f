//! Sorts the commands of a test script: the runners, what they need first, and other checks.

use super::manifest::Manifest;
use super::runner::Runner;
use super::script::{self, Call, MANAGERS};
use crate::words::{program, unquoted};

/// They only read the code or its coverage. No runner depends on them.
const LINTERS: &str = "attw biome cspell depcheck dprint dtslint eclint editorconfig-checker eslint \
    flow jscs jshint knip lockfile-lint ls-lint markdownlint markdownlint-cli2 neostandard oxlint \
    prettier publint remark semistandard size-limit standard stylelint svelte-check ts-standard tsd \
    tslint tstyche xo";
const BROWSER_RUNNERS: [&str; 3] = ["cypress", "karma", "playwright"];
/// They talk to a service, and no patch changes what they do.
const SERVICES: [&str; 3] = ["audit-ci", "codecov", "coveralls"];
/// They make files, and run no tests.
const BUILDERS: &str = "babel cp del del-cli esbuild mkdir mkdirp mv prisma rimraf rm rollup shx swc \
    tsc tsdown tsup unbuild vite webpack";
const MONOREPO_TOOLS: [&str; 5] = ["turbo", "lerna", "nx", "wsrun", "moon"];

#[derive(Clone)]
pub(super) enum Step {
    Setup(Call),
    Test(Runner, Call),
}

/// A command that no runner needs, and that can fail the script.
#[derive(Clone)]
pub(super) struct Check {
    pub(super) call: Call,
    /// How many steps come before it.
    pub(super) position: usize,
    pub(super) runs_code: bool,
}

#[derive(Clone, Default)]
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) checks: Vec<Check>,
    /// The commands that may run tests, in a script that names no runner.
    pub(super) unknown: Vec<String>,
    /// Whether it starts the tests of other packages.
    pub(super) delegates: bool,
}

impl Check {
    pub(super) fn needs_browser(&self) -> bool {
        BROWSER_RUNNERS.contains(&self.call.program().as_str())
    }
}

impl Plan {
    /// `uses_node_test` says whether a file of the package imports `node:test`.
    pub(super) fn of(
        line: &str,
        manifest: &Manifest,
        uses_node_test: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut plan = Self::default();
        for call in script::calls(line, manifest) {
            if let Some(runner) = Runner::of(&call.words, uses_node_test) {
                plan.steps.push(Step::Test(runner, call));
            } else if delegates(&call) {
                plan.delegates = true;
            } else if is_linter(&call) || BROWSER_RUNNERS.contains(&call.program().as_str()) {
                let check = Check {
                    position: plan.steps.len(),
                    runs_code: !is_linter(&call),
                    call,
                };
                plan.checks.extend((!is_idle(&check.call)).then_some(check));
            } else if !is_idle(&call) {
                plan.steps.push(Step::Setup(call));
            }
        }
        if plan.runners().next().is_none() && !plan.delegates {
            plan.try_unknown_commands();
        }
        while let Some(Step::Setup(call)) = plan.steps.pop_if(|step| matches!(step, Step::Setup(_)))
        {
            let program = call.program();
            let position = plan.steps.len();
            let runs_code = program != "tsc";
            plan.checks.push(Check {
                call,
                position,
                runs_code,
            });
        }
        // Those that were written first stay first.
        plan.checks.sort_by_key(|check| check.position);
        plan
    }

    /// Only running them shows which give results.
    fn try_unknown_commands(&mut self) {
        for step in &mut self.steps {
            if let Step::Setup(call) = step
                && !BUILDERS.split_whitespace().any(|it| it == call.program())
            {
                self.unknown.push(call.shown());
                *step = Step::Test(Runner::Unknown, call.clone());
            }
        }
        let in_a_browser = self.checks.iter().filter(|it| it.needs_browser());
        self.unknown.extend(in_a_browser.map(|it| it.call.shown()));
    }

    pub(super) fn runners(&self) -> impl Iterator<Item = (Runner, &Call)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Test(runner, call) => Some((*runner, call)),
            Step::Setup(_) => None,
        })
    }

    /// The commands before the first runner.
    pub(super) fn setup(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().map_while(|step| match step {
            Step::Setup(call) => Some(call),
            Step::Test(..) => None,
        })
    }

    pub(super) fn is_unknown(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// As with the script that `npm init` writes.
    pub(super) fn does_nothing(&self) -> bool {
        self.steps.is_empty() && self.checks.is_empty() && !self.delegates
    }
}

/// The commands of a build script, without its checks.
pub(super) fn build_calls(script: &str, manifest: &Manifest) -> Vec<Call> {
    let mut calls = script::calls(&format!("npm run {script}"), manifest);
    calls.retain(|call| {
        !is_linter(call)
            && !is_idle(call)
            && !BROWSER_RUNNERS.contains(&call.program().as_str())
            && Runner::of(&call.words, &|_| false).is_none()
    });
    calls
}

fn delegates(call: &Call) -> bool {
    let name = call.program();
    (MANAGERS.contains(&name.as_str()) || MONOREPO_TOOLS.contains(&name.as_str()))
        && call
            .words
            .iter()
            .any(|word| unquoted(word).contains("test"))
}

fn is_linter(call: &Call) -> bool {
    let has = |wanted: &str| call.words.iter().any(|word| word == wanted);
    match call.program().as_str() {
        "tsc" | "vue-tsc" => has("--noEmit"),
        "npm" | "pnpm" | "yarn" => has("lint"),
        // With a command that is not known, they are running tests.
        "nyc" | "c8" | "istanbul" => has("report") || has("check-coverage"),
        name => LINTERS.split_whitespace().any(|known| known == name),
    }
}

/// Whether it tells nothing about the code, or cannot in a sandbox.
fn is_idle(call: &Call) -> bool {
    let has = |wanted: &str| call.words.iter().any(|word| word == wanted);
    match call.program().as_str() {
        _ if (call.words.iter()).any(|word| SERVICES.contains(&program(word).as_str())) => true,
        "npm" | "pnpm" | "yarn" => ["audit", "install", "ci"].into_iter().any(has),
        "echo" => !call.shown().contains(['>', '|']),
        name => ["exit", "true"].contains(&name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(scripts: serde_json::Value) -> Vec<String> {
        let manifest = Manifest::parse(&serde_json::json!({ "scripts": scripts }).to_string());
        let plan = Plan::of("npm test", &manifest.unwrap(), &|file| file == "suite.js");
        let steps = plan.steps.iter().map(|step| match step {
            Step::Setup(call) => format!("setup: {}", call.line()),
            Step::Test(runner, call) => format!("{}: {}", runner.name(), call.line()),
        });
        let event = regex::Regex::new(r"export npm_lifecycle_event=\S+ && ").unwrap();
        steps
            .map(|line| event.replace_all(&line, "").into_owned())
            .chain(
                plan.checks
                    .iter()
                    .map(|it| format!("check {}: {}", it.position, it.call.shown())),
            )
            .chain(plan.unknown.iter().map(|line| format!("unknown: {line}")))
            .collect()
    }

    #[test]
    fn a_script_comes_down_to_its_runners_their_setup_and_its_checks() {
        let cases: [(&str, &[&str]); 15] = [
            ("jest && nyc report | coveralls", &["jest: jest"]),
            (
                "eslint --env mocha . && mocha 'a b/*.js'",
                &["mocha: mocha 'a b/*.js'", "check 0: eslint --env mocha ."],
            ),
            (
                "cross-env TZ=UTC npx jest; tsd",
                &["jest: TZ=UTC jest", "check 1: tsd"],
            ),
            (
                "c8 -r lcov npm run -s unit -- -g x",
                &["mocha: A=1 mocha -g x"],
            ),
            (
                "nyc npm run unit",
                &["mocha: nyc --check-coverage=false --instrument=false --silent env A=1 mocha"],
            ),
            (
                "istanbul cover _mocha --report lcov a.js -- -R dot && istanbul check-coverage",
                &[
                    "mocha: _mocha a.js -R dot",
                    "check 1: istanbul check-coverage",
                ],
            ),
            ("run-s check:*", &["setup: tsc", "vitest: vitest"]),
            ("cd app && yarn jest", &["jest: cd app && jest"]),
            (
                "node --expose-gc node_modules/.bin/jest",
                &["jest: node --expose-gc node_modules/.bin/jest"],
            ),
            (
                "(cd a && make) && node suite.js",
                &["setup: (cd a && make)", "node: node suite.js"],
            ),
            (
                "node --test && node other.js",
                &["node: node --test", "check 1: node other.js"],
            ),
            ("xo && c8 ava", &["TAP: ava", "check 0: xo"]),
            (
                "tsc && node run.js && rm -r out",
                &[
                    "setup: tsc",
                    "script: node run.js",
                    "check 2: rm -r out",
                    "unknown: node run.js",
                ],
            ),
            (
                "karma start",
                &["check 0: karma start", "unknown: karma start"],
            ),
            ("echo \"Error: no test specified\" && exit 1", &[]),
        ];
        for (line, expected) in cases {
            let scripts = serde_json::json!({
                "test": line,
                "unit": "A=1 mocha",
                "check:build": "tsc",
                "check:unit": "vitest",
                "check:unit:watch": "vitest --watch",
            });
            assert_eq!(steps(scripts), expected, "{line}");
        }
    }
}

//! Experiments on what a model says of a change.

use std::time::Duration;

use darner_domain::{Failure, Inspection, Result, SourceTree, TestOutcome};
use darner_git::Tree;
use darner_sandbox::Log;
use darner_syntax::{Kind, SourceChange};
use darner_toolchains::Selection;

use crate::Prover;
use crate::alteration::edited;
use crate::run_results::StepRuns;
use crate::runs::{BASE_LIMIT, Plan};
use crate::test_changes::{is_configuration, with_tests_of};

const LEAST_FOR_A_TEST: Duration = Duration::from_secs(30);
/// A compiler may put an error a line away from its cause.
const NEAR: u32 = 1;

/// What a test that was written for a finding shows.
pub enum Shown {
    /// It fails with the change, and passes without.
    Regression(Vec<Failure>),
    /// It runs the line and fails, in code that the base lacks or where the base fails otherwise.
    Fails(Vec<Failure>),
    /// It runs the line and passes.
    Passes,
    /// Why it shows nothing. The second text is what it printed.
    Nothing(&'static str, String),
}

pub struct TestedClaim {
    pub shown: Shown,
    pub log: Log,
}

impl Prover {
    /// The tool that objects to a line of `planted`: the build, or with `analysers` one of those too.
    pub fn tool_that_notices(
        &self,
        planted: &Tree,
        (file, line): (&str, u32),
        analysers: bool,
    ) -> Result<Option<String>> {
        let changed = self.base().changed_paths(planted)?;
        let is_there = |it: &Failure| {
            it.file.as_deref() == Some(file) && it.line.is_some_and(|it| it.abs_diff(line) <= NEAR)
        };
        for (position, _) in self
            .project
            .packages
            .iter()
            .enumerate()
            .filter(|(_, it)| it.holds_source(file))
        {
            let build = self
                .known
                .get_or_run(&("build", position, planted.id()), || {
                    self.build(planted, position, &changed)
                })?;
            if build.report.errors.iter().any(is_there) {
                return Ok(Some("the compiler".to_owned()));
            }
        }
        for analysis in self.analyses_of(&changed).filter(|_| analysers) {
            let name = analysis.analyser.name();
            let run = self.known.get_or_run(
                &("alerts", &analysis.package.folder, name, planted.id()),
                || self.alerts(planted, analysis),
            )?;
            if run
                .report
                .errors
                .iter()
                .any(|it| is_there(it) && it.message.contains("darner_undefined"))
            {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }

    /// `tested` is `head` with a test that is to fail because of the line.
    pub fn test_claim(
        &self,
        head: &Tree,
        tested: &Tree,
        place: (&str, u32),
        known: &Inspection,
    ) -> Result<TestedClaim> {
        let mut log = String::new();
        let shown = self.shown_by(head, tested, place, known, &mut log)?;
        Ok(TestedClaim {
            shown,
            log: Log::new(&log),
        })
    }

    fn shown_by(
        &self,
        head: &Tree,
        tested: &Tree,
        (path, line): (&str, u32),
        known: &Inspection,
        log: &mut String,
    ) -> Result<Shown> {
        let nothing = |why| Ok(Shown::Nothing(why, String::new()));
        let written = head.changed_paths(tested)?;
        if written.iter().any(|it| is_configuration(it))
            || with_tests_of(tested, head, &*self.test_files_with(tested)?)?
                .changed_paths(head)?
                .iter()
                .any(|it| !same_code(it, head, tested))
        {
            return nothing("It changes more than tests.");
        }
        let limit = self
            .time_limit(LEAST_FOR_A_TEST.max(Duration::from_secs_f64(known.test_seconds * 5.0)));
        let mut run = |heading: &str, tree: &Tree, plan: &Plan| -> Result<StepRuns> {
            let changed = self.base().changed_paths(tree)?;
            let mut runs = StepRuns::default();
            for step in plan {
                runs.0.push(self.build(tree, step.0, &changed)?.into());
                runs.0.push(self.test(tree, step, limit)?.into());
            }
            *log += &format!("== {heading} ==\n{}\n", runs.log());
            Ok(runs)
        };
        let first = run(
            "With the change",
            tested,
            &self.plan_with(tested, &written)?,
        )?;
        let is_new = |test: &&str| {
            known
                .tests
                .binary_search_by(|it| it.as_str().cmp(test))
                .is_err()
        };
        let new = first
            .outcomes()
            .into_iter()
            .filter(|(test, outcome)| is_new(test) && *outcome != TestOutcome::Skipped);
        let (failing, passing): (Vec<_>, Vec<_>) = new
            .map(|it| it.0.to_owned())
            .partition(|it| first.failure_of(it).is_some());
        let tests = if failing.is_empty() {
            &passing
        } else {
            &failing
        };
        if tests.is_empty() {
            let said = first
                .errors()
                .map(Failure::headline)
                .next()
                .or(first.incomplete().map(str::to_owned));
            return Ok(Shown::Nothing("No new test ran.", said.unwrap_or_default()));
        }
        let plan = self.plan_for(tests);
        let failures = |runs: &StepRuns| {
            Vec::from_iter(failing.iter().filter_map(|it| runs.failure_of(it).cloned()))
        };
        let said = || {
            failures(&first)
                .first()
                .map(Failure::headline)
                .unwrap_or_default()
        };
        let trapped = trapped(tested, path, line)?
            .map(|it| run("With a trap at the line", &it, &plan))
            .transpose()?;
        let is_trap =
            |it: &Failure| format!("{}{}", it.message, it.output).contains("darner: this line ran");
        // A line outside any function runs on loading.
        let runs_the_line = trapped.map(|it| it.failures().chain(it.errors()).any(is_trap));
        if runs_the_line == Some(false) || runs_the_line.is_none() && failing.is_empty() {
            return Ok(Shown::Nothing("It was not seen to run the line.", said()));
        } else if failing.is_empty() {
            return Ok(Shown::Passes);
        } else if failures(&run("With the change, again", tested, &plan)?).len() < failing.len() {
            return nothing("It does not fail every time.");
        }
        let before = run(
            "Without the change",
            &self.with_only_tests_of(tested)?,
            &plan,
        )?;
        // Messages hold addresses and times, so only the kind of error is compared.
        let kinds =
            |runs: &StepRuns| Vec::from_iter(failures(runs).into_iter().map(|it| it.error_type));
        let is_its_own_fault = |it: &Failure| {
            let innermost = it.frames.iter().find(|it| !it.file.starts_with('/'));
            innermost.is_some_and(|it| written.contains(&it.file) && it.file != path)
                && !it.is_a_failed_check()
        };
        Ok(if before.all_pass(&failing) {
            Shown::Regression(failures(&first))
        } else if kinds(&before) == kinds(&first) {
            Shown::Nothing("It fails in the same way without the change.", said())
        } else if runs_the_line.is_none() || failures(&first).iter().any(is_its_own_fault) {
            Shown::Nothing(
                "It fails, but was not seen to fail because of the line.",
                said(),
            )
        } else {
            Shown::Fails(failures(&first))
        })
    }

    /// The modules that hold the `written` tests.
    fn plan_with(&self, tested: &Tree, written: &[String]) -> Result<Plan> {
        let mut plan = Plan::new();
        for (position, package) in self.project.packages.iter().enumerate() {
            let share = package.share_of(written);
            if written.iter().any(|it| package.holds_source(it)) {
                let modules = self.with_tree(tested, |it| {
                    package
                        .toolchain
                        .dependents(&self.shell(it, package, BASE_LIMIT), &share)
                })?;
                plan.push((
                    position,
                    modules
                        .filter(|it| !it.is_empty())
                        .map_or(Selection::All, Selection::Modules),
                ));
            }
        }
        Ok(plan)
    }
}

/// Tests inside a source file bring blank lines with them.
fn same_code(path: &str, head: &Tree, tested: &Tree) -> bool {
    let [old, new] = [head, tested]
        .map(|it| Some(darner_syntax::Source::parse(path, &it.file(path)?.bytes)?.meaning()));
    old.is_some() && old == new
}

/// `tree` with a failure in front of the line. `None` where it could be reached without the line running.
fn trapped(tree: &Tree, path: &str, line: u32) -> Result<Option<Tree>> {
    let bytes = tree.file(path).map(|it| it.bytes).unwrap_or_default();
    let Some(file) = SourceChange::between(path, &bytes, &bytes) else {
        return Ok(None);
    };
    let (side, whole) = (&file.after, file.after.source.lines(line, line));
    let start = whole.start
        + bytes[whole.clone()]
            .iter()
            .take_while(|it| it.is_ascii_whitespace())
            .count();
    let function = side.function_around(&(start..start + 1));
    let first_of =
        |it: &darner_syntax::Function| side.statements_of(side.body_of(&it.bytes)?).next();
    let statement = match function {
        Some(function) if line < function.body_line || line == function.start_line => {
            first_of(function)
        }
        Some(_) => side.statement_around(&(start..start + 1)).filter(|it| {
            // A later clause, as after `else`, runs only sometimes.
            it.start >= whole.start
                || side
                    .within(it, Kind::Block)
                    .all(|block| block.bytes == **it)
        }),
        None => None,
    };
    statement
        .map(|it| edited(tree, path, vec![side.trap(it.start)]))
        .transpose()
}

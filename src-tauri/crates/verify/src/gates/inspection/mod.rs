//! What a change does to the build, the alerts and the tests. Unlike the gates, it stops at nothing.

mod blame;
mod claims;
mod weakened;

pub use claims::{Shown, TestedClaim};
use darner_domain::{
    Broken, DetectedPackage, Failure, Inspection, Mention, Result, SourceTree, TestOutcome, counted,
};
use darner_git::Tree;
use darner_sandbox::Log;
use darner_toolchains::{Selection, same_error};
pub use weakened::weakened_tests;

use super::regression::worsened;
use super::{Comparison, Proving};
use crate::Prover;
use crate::alerts::compare;

impl Prover {
    /// Remembered for each tree, so that asking again runs nothing.
    pub fn inspect(&self, head: &Tree) -> Result<Inspection> {
        let question = ("inspection", head.id());
        if let Some(known) = self.known.load(&question) {
            return Ok(known);
        }
        let (mut trial, mut found) = (Proving::new(self, head, None)?, Inspection::default());
        trial.inspect_build(&mut found)?;
        if found.unfinished.is_none() {
            trial.inspect_alerts(&mut found)?;
            trial.inspect_tests(&mut found)?;
        }
        let is_touched = |it: &&darner_toolchains::Unavailable| {
            trial.changed.iter().any(|path| it.holds_source(path))
        };
        let unavailable = self.project.unavailable.iter().filter(is_touched);
        found.gaps.extend(unavailable.map(|it| it.error.in_full()));
        found.notes.extend(trial.evidence.notes);
        found.log = Log::new(&found.log).text;
        // What broke off may be the machine's doing, which the user is about to mend.
        if found.gaps.is_empty() && found.unfinished.is_none() {
            self.known.save(&question, &found);
        }
        Ok(found)
    }

    /// For a prover on the changed tree: all that is wrong in a package that is not `known` is the change's doing.
    pub fn inspect_new_packages(
        &self,
        known: &[DetectedPackage],
        found: &mut Inspection,
    ) -> Result<()> {
        for (position, package) in self.project.packages.iter().enumerate() {
            let own = package.describe();
            if known
                .iter()
                .any(|it| (&it.path, &it.toolchain) == (&own.path, &own.toolchain))
            {
                continue;
            }
            let build = self.known.get_or_run(&("first build", position), || {
                self.build(self.base(), position, &self.base().paths())
            })?;
            let tests = self.base_tests(&vec![(position, Selection::All)])?;
            found.log += &(build.log.clone() + &tests.log());
            let errors = match build.report.errors.is_empty() {
                true => new_errors(found.errors.iter(), tests.errors()),
                false => new_errors(found.errors.iter(), build.report.errors.iter()),
            };
            let stop = tests.incomplete().filter(|_| errors.is_empty());
            found.gaps.extend(stop.map(|why| {
                format!(
                    "The tests of the new package {} do not finish here: {why}",
                    own.path
                )
            }));
            found.errors.extend(errors);
            let failures = Vec::from_iter(tests.failures().cloned());
            found.broken.extend((!failures.is_empty()).then(|| Broken {
                place: None,
                blame: String::new(),
                failures,
                are_new: true,
            }));
            found.ran.push(format!(
                "{} of the new package {}",
                counted(tests.outcomes().len(), "test"),
                own.path
            ));
        }
        Ok(())
    }
}

fn new_errors<'a>(
    before: impl Iterator<Item = &'a Failure>,
    after: impl Iterator<Item = &'a Failure>,
) -> Vec<Failure> {
    let mut known = Vec::from_iter(before);
    let old = known.len();
    for error in after {
        if !known.iter().any(|it| same_error(it, error)) {
            known.push(error);
        }
    }
    known.drain(old..).cloned().collect()
}

impl Proving<'_> {
    fn inspect_build(&self, found: &mut Inspection) -> Result<()> {
        let mut is_clean = true;
        for (position, package) in self.prover.project.packages.iter().enumerate() {
            if package.share_of(&self.changed).is_empty()
                && package.requirements.needs.caches.is_empty()
            {
                continue;
            }
            let (before, after) = (
                self.prover.base_build(position)?,
                self.prover.build(self.patched, position, &self.changed)?,
            );
            found.log += &after.log;
            found.errors.extend(new_errors(
                before.report.errors.iter(),
                after.report.errors.iter(),
            ));
            is_clean &= !after.report.is_blocked();
            match (&before.report.incomplete, &after.report.incomplete) {
                (None, Some(why)) if after.report.errors.is_empty() => {
                    found.unfinished = Some(why.clone())
                }
                (Some(_), Some(why)) => {
                    found.gaps.push(format!(
                        "The build cannot run here; try {prepare}. {why}",
                        prepare = Mention::Prepare
                    ));
                }
                _ if after.happened && found.ran.is_empty() => {
                    found.ran.push("the build".to_owned())
                }
                _ => {}
            }
        }
        found.builds = is_clean && !found.ran.is_empty();
        Ok(())
    }

    fn inspect_alerts(&self, found: &mut Inspection) -> Result<()> {
        for analysis in self
            .prover
            .analyses()
            .filter(|it| it.is_concerned_by(&self.changed))
        {
            let name = analysis.analyser.name().to_owned();
            if let Some(advice) = analysis.analyser.missing() {
                found.notes.push(format!("{name} did not run. {advice}"));
                continue;
            }
            let (before, after) = (
                self.prover.base_alerts(analysis)?,
                self.prover.alerts(self.patched, analysis)?,
            );
            found.log += &after.log;
            if let Some(why) = before
                .report
                .incomplete
                .as_ref()
                .or(after.report.incomplete.as_ref())
            {
                found.notes.push(format!(
                    "{name} could not run: {}",
                    why.lines().last().unwrap_or_default()
                ));
                continue;
            }
            let mut new = compare(&before.report.errors, &after.report.errors).new;
            // Two packages in one folder can share an analyser.
            new.retain(|it| !found.alerts.contains(it));
            // One that cannot parse a file only says so again.
            new.retain(|alert| found.errors.iter().all(|it| it.file != alert.file));
            found.alerts.extend(new);
            found
                .ran
                .extend((!found.ran.contains(&name)).then_some(name));
        }
        Ok(())
    }

    fn inspect_tests(&mut self, found: &mut Inspection) -> Result<()> {
        let runs = self.comparison()?;
        let Comparison {
            before,
            after,
            scope,
        } = &*runs;
        found.log += &after.log();
        // What does not build does not load either.
        if found.errors.is_empty() {
            found.errors = new_errors(before.errors(), after.errors());
        }
        found.tests = after.outcomes().into_keys().map(str::to_owned).collect();
        found.test_seconds = before.seconds();
        match (before.incomplete(), after.incomplete()) {
            (None, Some(why)) if found.errors.is_empty() && !before.outcomes().is_empty() => {
                found.unfinished = Some(why.to_owned())
            }
            (Some(_), Some(why)) => found.gaps.push(format!(
                "The tests do not finish here, with or without the change: {why}"
            )),
            _ if found.tests.is_empty() && found.errors.is_empty() => {
                found.notes.push("No test ran.".to_owned())
            }
            _ => {}
        }
        if let Some(end) = self.ends_worse(&runs).filter(|_| found.errors.is_empty()) {
            match end.outcome {
                darner_domain::Outcome::Failed => drop(found.unfinished.get_or_insert(end.detail)),
                _ => found.gaps.push(end.detail),
            }
        }
        found
            .ran
            .extend((!found.tests.is_empty()).then(|| counted(found.tests.len(), "test")));
        let mut worse = worsened(before, after);
        self.excuse_flaky(&mut worse, &runs, self.patched)?;
        let (mut failing, absent): (Vec<_>, Vec<_>) = worse
            .into_iter()
            .partition(|it| after.outcome(it) == Some(TestOutcome::Failed));
        let short = |test: &'_ str| {
            test.rsplit([':', '/', '>'])
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        let failed_elsewhere = Vec::from_iter(
            absent
                .iter()
                .filter(|it| before.failure_of(it).is_some())
                .map(|it| short(it)),
        );
        failing.retain(|it| before.outcome(it).is_some() || !failed_elsewhere.contains(&short(it)));
        if found.errors.is_empty() && after.incomplete().is_none() {
            let passed = absent
                .into_iter()
                .filter(|it| before.outcome(it) == Some(TestOutcome::Passed));
            let (skipped, gone): (Vec<_>, Vec<_>) =
                passed.partition(|it| after.outcome(it).is_some());
            // As many new ones as are gone were most likely renamed.
            let appeared = found
                .tests
                .iter()
                .filter(|it| before.outcome(it).is_none())
                .count();
            found.lost = skipped
                .into_iter()
                .chain(gone.clone().into_iter().filter(|_| gone.len() > appeared))
                .collect();
        }
        if !failing.is_empty() {
            let mut again = self.prover.run_tests(
                self.patched,
                &self.prover.plan_for(&failing),
                &self.prover.limits_for(&failing, before),
            )?;
            // They may fail only in company.
            if failing
                .iter()
                .all(|it| again.outcome(it) != Some(TestOutcome::Failed))
            {
                again = self.prover.run_tests(self.patched, &scope.plan, before)?;
            }
            let unsteady =
                failing.extract_if(.., |it| again.outcome(it) == Some(TestOutcome::Passed));
            found.notes.extend(unsteady.map(|it| {
                format!("{it} failed once and passed once with the change, and is not counted.")
            }));
            found.broken = self.blame(&failing, &runs)?;
        }
        Ok(())
    }
}

//! Derives a test for a crash from its trace, or else drafts one for a person to complete.

use std::time::Instant;

use darner_domain::{
    CrashTest, DefectRecord, Example, Failure, Mention, Reproduction, Result, Stage,
};
use darner_git::Tree;
use darner_propose::{CrashCalls, best_draft, crash_calls};
use darner_redact::redact_personal;
use darner_syntax::{Callee, words};
use darner_verify::{DERIVED, DERIVED_NAME, Target, needs_consent};

use crate::setup::Repair;

fn drafted() -> String {
    format!(
        "No call could be derived that repeats the crash. Complete the drafted test, add it to the project, and run {fix}.",
        fix = Mention::Fix
    )
}

impl Repair<'_> {
    /// The target that a derived test gives. Patches for it then carry that test.
    pub(crate) fn with_derived_reproducer(
        &self,
        defect: &mut DefectRecord,
        target: &Target,
        deadline: Instant,
    ) -> Result<Option<Target>> {
        let symptoms = &target.symptoms;
        let Some(crash) = symptoms
            .failures
            .first()
            .filter(|_| symptoms.repro.is_none())
        else {
            return Ok(None);
        };
        let test_files = self.prover.test_files();
        let is_own = |file: &str| !file.starts_with('/') && !test_files.holds(file);
        let all = crash_calls(crash, self.prover.base(), &is_own);
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        let callable = all.iter().filter(|it| !it.attempts.is_empty());
        for (position, calls) in callable.enumerate() {
            if !self.prover.may_experiment() {
                defect
                    .search
                    .notes
                    .push(needs_consent("No call was tried."));
                break;
            } else if position > 0 && Instant::now() >= halfway {
                break;
            } else if let Some((shown, test)) = self.derived(crash, calls)? {
                (defect.reproduction, defect.search.crash_test) = (Reproduction::Real, Some(test));
                return Ok(Some(shown));
            }
        }
        let draft = best_draft(&all).map(|calls| self.drafted(crash, calls));
        defect.search.crash_test = draft.transpose()?.flatten();
        if defect.search.crash_test.is_some() {
            defect.search.notes.push(drafted());
        }
        Ok(None)
    }

    fn derived(&self, crash: &Failure, calls: &CrashCalls) -> Result<Option<(Target, CrashTest)>> {
        let (prover, callee) = (self.prover, &calls.callee);
        let Some(around) = prover.surroundings_of(callee) else {
            return Ok(None);
        };
        let doing = format!(
            "Trying calls of {} that may repeat the crash",
            callee.function.name
        );
        self.step(Stage::Baseline, doing);
        let examples = Vec::from_iter(calls.attempts.iter().map(|it| callee.call(&around, it)));
        let Some(best) = prover.first_to_crash(crash, callee, &around, &examples)? else {
            return Ok(None);
        };
        let test = remarked(callee, DERIVED_NAME, DERIVED, examples[best].clone());
        let Some((file, tree)) = prover.with_calls(callee, &around, &[test])? else {
            return Ok(None);
        };
        let tree = prover.formatted(&tree)?;
        let Ok(shown) = prover.reproducer_in(&tree, crash, true)? else {
            return Ok(None);
        };
        Ok(Some((shown, self.added_by(&tree, file, true)?)))
    }

    fn drafted(&self, crash: &Failure, calls: &CrashCalls) -> Result<Option<CrashTest>> {
        let callee = &calls.callee;
        let Some(around) = self.prover.surroundings_of(callee) else {
            return Ok(None);
        };
        let remark = format!(
            "TODO: set up the call so that it gives {}",
            crash.headline()
        );
        let test = remarked(callee, "crash", &remark, callee.call(&around, &calls.draft));
        let written = self.prover.with_calls(callee, &around, &[test])?;
        written
            .map(|(file, tree)| self.added_by(&tree, file, false))
            .transpose()
    }

    fn added_by(&self, tree: &Tree, file: String, shows_the_crash: bool) -> Result<CrashTest> {
        let diff = self.prover.base().diff(tree)?;
        let changes = darner_patch::changed_lines(&diff).into_iter();
        let added = Vec::from_iter(changes.flat_map(|it| it.added)).join("\n");
        Ok(CrashTest {
            file,
            code: redact_personal(added.trim_matches('\n')),
            shows_the_crash,
        })
    }
}

/// A test that is named after the function, and starts with a comment.
fn remarked(callee: &Callee, claim: &str, remark: &str, mut call: Example) -> (String, Example) {
    let comment = callee.source.language().comment;
    call.setup.insert(0, format!("{comment} {remark}"));
    (
        format!("{} {claim}", words(&callee.function.short_name).join(" ")),
        call,
    )
}

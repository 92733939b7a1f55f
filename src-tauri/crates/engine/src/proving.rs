//! Takes one given patch through the gates.

use darner_domain::{
    Candidate, Error, ErrorCode, FailureKind, Gate, Remedy, Result, Stage, Symptoms, Verdict,
};
use darner_git::Tree;
use darner_repair::{Provenance, Tried};
use darner_verify::{Baseline, Examiner, NoExam, Prover, Reached, Target, USUAL_PATIENCE};

use crate::context::Journal;
use crate::examiner::ExamSubject;

/// The same for a stored defect. Accepting closes all of it, so mending a part will not do.
pub(crate) fn aim_at_all(
    prover: &Prover,
    patched: &Tree,
    defect: &Symptoms,
    journal: &Journal<'_>,
) -> Result<Option<Target>> {
    journal.step(Stage::Baseline, "Running the tests without the patch");
    prover.stop_hangs_after(USUAL_PATIENCE);
    let mut baseline = prover.baseline(defect)?;
    if defect.is_empty() {
        return aim_within(&baseline, prover, patched, defect);
    }
    let mut join = |kind| {
        let parts = baseline
            .defects
            .extract_if(.., |it| it.of_kind(kind).next().is_some());
        let whole = parts.reduce(|mut all, part| {
            all.absorb(part);
            all
        });
        baseline.defects.extend(whole);
        baseline.defects.clone()
    };
    // Here each alert is still a part of its own, so that one that is gone excuses no other.
    let parts = join(FailureKind::TestFailure);
    join(FailureKind::Finding);
    aim_within(&baseline, prover, patched, defect)?
        .map(|target| prover.with_the_rest(target, defect, parts))
        .transpose()
}

pub(crate) fn aim_within(
    baseline: &Baseline,
    prover: &Prover,
    patched: &Tree,
    named: &Symptoms,
) -> Result<Option<Target>> {
    // Where nothing can run, only a patch that makes it run has anything to show.
    if let Some(obstacle) = baseline
        .obstacle
        .clone()
        .filter(|error| error.code == ErrorCode::TestsCannotStart)
        && !prover.makes_tests_run(patched)?
    {
        return Err(obstacle);
    }
    prover.target_of(patched, baseline, !named.is_empty())
}

impl ExamSubject<'_> {
    pub(crate) fn prove(
        &self,
        provenance: Provenance,
        patched: Tree,
        target: Option<&Target>,
    ) -> Result<Tried> {
        self.journal.count_tries(1);
        let examiner = target.map(|it| self.examiner(it));
        let examiner = examiner.as_ref().map_or(&NoExam as &dyn Examiner, |it| it);
        let evidence = self.prover.prove(&patched, target, examiner, &|reached| {
            let Reached::Gate(gate) = reached else {
                let doing =
                    "Every gate has passed. Measuring how much the tests say about the patch";
                return self.journal.step(Stage::Prove, doing);
            };
            let doing = match gate {
                Gate::Applies => return,
                Gate::Builds => "Building with the patch",
                Gate::FailureGone => "Checking that the failure is gone",
                Gate::NoRegression => "Running the project's other tests",
                Gate::StaticRecheck => "Running the analysers",
                Gate::Integrity => "Looking for signs of masking",
                Gate::Challenge => "Looking for an input on which the patch is wrong",
            };
            self.journal.step(Stage::Prove, doing);
        })?;
        Ok(Tried {
            provenance,
            patched: Some(patched),
            evidence,
        })
    }
}

pub(crate) fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Verified => "Verified",
        Verdict::Suspect => "Suspect",
        Verdict::Unproven => "Unproven",
        Verdict::Rejected => "Rejected",
    }
}

pub(crate) fn summary(candidate: &Candidate) -> String {
    format!("{}. {}", verdict_word(candidate.verdict), candidate.detail)
}

pub(crate) fn no_longer_applies() -> Error {
    Error::new(
        ErrorCode::Stale,
        "The lines that the patch changes have changed since it was proven. Nothing was written.",
        (
            "Search for a new patch for this defect.",
            Remedy::SearchAgain,
        ),
    )
}

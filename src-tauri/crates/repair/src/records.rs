//! What a repair reads from whoever keeps the defects, and what it tells them.

use darner_domain::{
    Attempt, Candidate, DefectId, DefectRecord, Failure, Finding, Masking, Place, Proof, Result,
    Stage, Suspicion, Symptoms, Verdict,
};
use darner_models::{Ledger, Models};
use darner_redact::redact;
use darner_syntax::SyntaxCache;
use darner_verify::{Baseline, Examiner, Prover, Target};

use crate::entry::Entry;
use crate::tried::Tried;

pub trait Records: Sync {
    /// Sorts what fails into defects.
    fn claim(&self, baseline: &Baseline) -> Result<Claimed>;

    fn hints(&self) -> Result<Hints>;

    fn past(&self, defect: &DefectRecord) -> Result<DefectHistory>;

    /// Why a defect that does not show here counts as fixed, if it does.
    fn already_fixed(&self, defect: &DefectRecord, target: &Target) -> Result<Option<String>>;

    /// For the calls to models about `defect`.
    fn ledger(&self, defect: &DefectRecord) -> Box<dyn Ledger + '_>;

    /// For the challenge of each of the defect's patches. It may ask `models`.
    fn examiner<'a>(
        &'a self,
        defect: &'a DefectRecord,
        target: &'a Target,
        models: Option<&'a Models>,
    ) -> Box<dyn Examiner + 'a>;

    fn progress(&self, progress: Update);

    /// An error ends the repair.
    fn report(&self, event: Event<'_>) -> Result<()>;
}

pub enum Update {
    Step(Stage, String),
    /// So many more candidates were run.
    Tried(u32),
}

/// What has become of a defect, in the order in which it happens.
pub enum Event<'a> {
    Started(&'a DefectRecord),
    Reproduced(&'a DefectRecord),
    SearchStarted(&'a DefectRecord),
    /// Its first verified patch, while the search goes on.
    Verified(&'a Entry),
    /// With all that met the gates, kept or not.
    SearchEnded(&'a DefectRecord, &'a [Attempt]),
    /// It has taken in the defects with these ids.
    Merged(&'a DefectRecord, &'a [DefectId]),
    /// With its candidates, best first. It is the only event of a defect that gets no turn.
    Finished(&'a DefectRecord, &'a [Entry]),
}

#[derive(Default)]
pub struct Claimed {
    /// Closed ones are not worked on.
    pub defects: Vec<DefectRecord>,
    /// Defects that wait for another repair of the same code, and may share a cause with these.
    pub siblings: Vec<DefectRecord>,
}

/// What earlier runs in the checkout tell about where a fault lies.
pub struct Hints {
    /// A revision at which, the user says, the failure was not there yet.
    pub named_green: Option<String>,
    /// Commits at which the tests passed, newest first.
    pub greens: Vec<String>,
    /// The failures of the open defects.
    pub open_failures: Vec<Failure>,
    pub cache: SyntaxCache,
}

/// What is on record about one defect.
pub struct DefectHistory {
    pub candidates: Vec<Candidate>,
    /// The best waiting patch of each part that a person merged into it.
    pub of_parts: Vec<Candidate>,
    /// Set if it came from a review.
    pub finding: Option<Finding>,
}

impl DefectHistory {
    /// The proof of a verified patch for all of `defect` that holds for these files and awaits a
    /// decision, whoever brought it.
    pub fn waiting_patch(&self, prover: &Prover, defect: &DefectRecord) -> Option<&Proof> {
        let waiting = self.candidates.iter().filter(|it| it.is_waiting());
        waiting
            .filter_map(|it| it.proof.as_ref())
            .find(|it| it.binding == *prover.binding() && it.gap(&defect.symptoms).is_none())
    }

    /// What was held against a patch stands, by whatever road the patch comes again.
    pub fn keep_doubts(
        &self,
        tried: &mut Tried,
        prover: &Prover,
        defect_id: &DefectId,
    ) -> Result<()> {
        let id = tried.id(prover, defect_id)?;
        for known in self.candidates.iter().filter(|it| it.id == id) {
            tried.evidence.keep_doubts(&known.checks, known.challenge());
        }
        if let Some(finding) = self.finding.as_ref().filter(|it| it.is_in_doubt())
            && tried.verdict() == Verdict::Verified
        {
            tried.evidence.doubt(Suspicion {
                kind: Masking::ModelOpinion,
                place: Place {
                    file: finding.file.clone(),
                    line: finding.line,
                    removed: false,
                },
                message: MODELS_TEST.to_owned(),
            });
        }
        Ok(())
    }
}

const MODELS_TEST: &str = "It passes a test that a model wrote for a review, and that never passed before. \
    Whether that test expects the right thing is for you to judge.";

pub fn title(symptoms: &Symptoms) -> String {
    // It goes into prompts, commits and pull requests.
    let title = (symptoms.failures.first()).map(|it| it.fit_for_a_model().title());
    let reproducer = || symptoms.repro.as_ref().map(|it| format!("`{it}` fails"));
    redact(
        &title
            .filter(|it| !it.is_empty())
            .or_else(reproducer)
            .unwrap_or_default(),
    )
}

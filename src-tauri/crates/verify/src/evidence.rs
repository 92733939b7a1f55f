//! What a proof finds, and how it is held against a patch.

use darner_domain::{
    Cause, Challenge, Check, Counterexample, Gate, Masking, Outcome, Retrial, Strength, Suspicion,
    Verdict,
};
use darner_git::Tree;
use darner_sandbox::Log;

/// What the gates found for one patch.
#[derive(Clone, Default)]
pub struct Evidence {
    pub checks: Vec<Check>,
    pub logs: Vec<Log>,
    pub notes: Vec<String>,
    /// Tests outside the target that failed before and pass with the patch.
    pub also_passing: Vec<String>,
    /// Those in scope that pass both without and with a patch that broke none.
    pub still_passing: Vec<String>,
    /// Tests that were left out of the count, as they come and go without the patch too.
    pub unsteady: Vec<String>,
    pub challenge: Option<Challenge>,
    pub retrial: Retrial,
    /// The challenge saw a call that has a result without the patch end otherwise with it.
    pub changes_a_result: bool,
    /// Of a verified patch.
    pub strength: Option<Strength>,
    /// A part of the patch that is verified too.
    pub smaller: Option<Box<(Tree, Evidence)>>,
}

impl Evidence {
    pub(crate) fn is_verified(&self) -> bool {
        Verdict::of(&self.checks).0 == Verdict::Verified
    }

    /// Turns a verified patch into a suspect one, since only a model vouches for its result. Nothing turns it back.
    pub fn doubt(&mut self, suspicion: Suspicion) {
        let mut checks = self.checks.iter_mut();
        if let Some(check) =
            checks.find(|it| it.name == Gate::Integrity && it.outcome == Outcome::Passed)
        {
            check.amend(Cause::ResultUnchecked, suspicion.to_string());
            check.suspicions.push(suspicion);
            (self.strength, self.smaller) = (None, None);
        }
    }

    /// Keeps what was held against the same patch before, and has not been looked at again.
    pub fn keep_doubts(&mut self, earlier: &[Check], challenge: Option<&Challenge>) {
        let has = |checks: &[Check], outcome| {
            let is_it = |it: &&Check| it.name == Gate::Challenge && it.outcome == outcome;
            let found = checks.iter().find(is_it);
            found.map(|it| (it.cause.unwrap_or(Cause::Counterexample), it.detail.clone()))
        };
        let standing = match challenge {
            Some(old) if !old.counterexamples.is_empty() => {
                let new = self.challenge.get_or_insert_default();
                new.keep_counterexamples(old, &self.retrial);
                in_words(&new.counterexamples).map(|it| (Cause::Counterexample, it))
            }
            // A teammate's record says only that there was a counterexample.
            _ => has(&self.checks, Outcome::Skipped).and(has(earlier, Outcome::Suspect)),
        };
        if let Some((cause, detail)) = standing
            && let Some(check) = self.checks.iter_mut().find(|it| it.name == Gate::Challenge)
        {
            check.amend(cause, detail);
            (self.strength, self.smaller) = (None, None);
        }
        let suspicions = earlier.iter().flat_map(|check| &check.suspicions);
        suspicions
            .filter(|it| it.kind == Masking::ModelOpinion)
            .for_each(|it| self.doubt(it.clone()));
    }
}

pub(crate) fn in_words(found: &[Counterexample]) -> Option<String> {
    (!found.is_empty()).then(|| Vec::from_iter(found.iter().map(ToString::to_string)).join("\n"))
}

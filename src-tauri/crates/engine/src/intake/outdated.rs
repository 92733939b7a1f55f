//! Tells an old log of a fixed defect from its return, when the log names no commit.

use darner_domain::{
    Candidate, Decider, DefectRecord, DefectStatus, Failure, FailureKind, Result, Symptoms, Verdict,
};

use super::{IncomingLog, Intake, passes};
use crate::context::RepositoryContext;
use crate::queue::Known;

impl Intake<'_> {
    /// Takes out the `failures` of fixed defects that pass here now, and gives a note on each defect.
    pub(super) fn drop_outdated(
        &self,
        repo: &RepositoryContext,
        arrival: &IncomingLog<'_>,
        failures: &mut Vec<Failure>,
    ) -> Result<Vec<String>> {
        if !arrival.is_brought() || arrival.occasion.commit.is_some() {
            return Ok(Vec::new());
        }
        let known = Known::read(&self.store, &repo.repository)?;
        let mut notes = Vec::new();
        for (id, arrived) in known.sort_arrived(failures.clone()) {
            let Some(defect) = known.get(&id) else {
                continue;
            };
            if arrival.occasion.at <= defect.last_seen || !self.would_show_here(defect, &arrived)? {
                continue;
            }
            let prover = repo.prover(repo.snapshot()?, &defect.overrides, &arrival.cancel);
            match prover.and_then(|it| passes(&it, &arrived)) {
                Ok(true) => {
                    failures.retain(|it| !arrived.failures.contains(it));
                    notes.push(stays_closed(defect));
                }
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, "the failure counts as new"),
            }
            arrival.cancel.check()?;
        }
        Ok(notes)
    }

    /// Whether a pass on this machine is reason enough to keep a fixed defect closed.
    fn would_show_here(&self, defect: &DefectRecord, arrived: &Symptoms) -> Result<bool> {
        // A crash may be back for another input.
        let is_known = |it: &Failure| it.kind != FailureKind::Crash && defect.symptoms.holds(it);
        if !is_fixed(defect) || !arrived.failures.iter().all(is_known) {
            return Ok(false);
        }
        let patches = self.store.candidates(&defect.id)?;
        let saw_it_fail =
            |it: &Candidate| it.verdict == Verdict::Verified && it.proven_elsewhere().is_none();
        // Nobody has read that patch, so any sign against it must reach a person.
        let is_auto_merged = |it: &Candidate| {
            it.decision
                .as_ref()
                .is_some_and(|it| it.by == Decider::Rule)
        };
        Ok(patches.iter().any(saw_it_fail) && !patches.iter().any(is_auto_merged))
    }
}

fn stays_closed(defect: &DefectRecord) -> String {
    format!(
        "{} stays closed. It was fixed, and it passes in your files, so this log is probably older than the fix. \
         If the log is newer, import it again and name its commit.",
        defect.title
    )
}

/// For a defect that a log shows and does not open again, because of its age or its commit.
pub(super) fn note_on_an_old_log(defect: &DefectRecord) -> Option<String> {
    is_fixed(defect).then(|| {
        format!(
            "{} stays closed, because this log seems to be from before the fix. If it fails now, start a repair.",
            defect.title
        )
    })
}

fn is_fixed(defect: &DefectRecord) -> bool {
    matches!(
        defect.closed_as,
        Some(DefectStatus::Fixed | DefectStatus::FixedElsewhere)
    )
}

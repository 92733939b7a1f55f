//! The job that runs a defect's own test, when a green log does not show that it passed.

use std::path::Path;

use darner_domain::{DefectId, Job, Result, Stage, counted};
use darner_store::{Filing, Scope};

use super::Watcher;
use crate::Observer;
use crate::intake::{Intake, passes};
use crate::queue::Queue;

impl Watcher<'_> {
    /// Gives what it came to, in a sentence.
    pub(super) fn confirm_for(
        &self,
        job: &Job,
        scope: Scope,
        defect_ids: &[DefectId],
        observer: &Observer,
    ) -> Result<String> {
        let repo = self.connect(Path::new(&job.repository.path))?;
        let state = self.state_of(&repo, &job.occasion, &observer.cancel)?;
        let is_local = job.occasion.commit.is_none();
        let occasion = match is_local {
            true => repo.filing_of_a_run(&state, Vec::new()).occasion,
            false => job.occasion.clone(),
        };
        self.journalled(&repo.repository, observer, |journal| {
            let mut cleared = Vec::new();
            for id in defect_ids {
                let defect = Queue(self).defect_record(id)?;
                journal.step(Stage::Baseline, format!("Running {}", defect.title));
                let prover = repo.prover(state.clone(), &defect.overrides, &observer.cancel)?;
                if passes(&prover, &defect.symptoms)? {
                    cleared.push(defect.id);
                }
            }
            let summary = format!(
                "Passed here: {} of {}. Any other stays open.",
                cleared.len(),
                counted(defect_ids.len(), "defect")
            );
            let _sorting = self.lock_defects()?;
            // A later log may have shown them failing again.
            let showing = self.store.showing_in(&scope, job.occasion.at)?;
            cleared.retain(|id| showing.contains(id));
            self.store.file(&Filing {
                kept_open: Intake(self).failing_elsewhere(&repo, &cleared, &occasion, is_local)?,
                cleared,
                scope,
                ..Filing::default()
            })?;
            Ok((summary.clone(), summary))
        })
    }
}

//! The repair of one stored defect, at the commit where it was seen.

use std::path::Path;
use std::time::Duration;

use darner_domain::{
    DefectId, DefectRecord, DefectStatus, Job, Reproduction, Result, Role, Stage, Task,
};
use darner_repair::{AgentTable, Failures};

use super::recorder::Recorder;
use super::routing::ready_for_review;
use super::{FixOptions, Repairs, running};
use crate::Observer;
use crate::queue::{Known, Queue};

impl Repairs<'_> {
    /// Gives what it came to, in a sentence.
    pub(crate) fn repair_for(
        &self,
        job: &Job,
        defect_id: &DefectId,
        observer: &Observer,
    ) -> Result<String> {
        let repo = self.connect(Path::new(&job.repository.path))?;
        let defect = Queue(self).defect_record(defect_id)?;
        let settings = repo.settings.watch;
        let options = FixOptions {
            overrides: defect.overrides.clone(),
            budget: Some(Duration::from_secs(settings.budget.get().into())),
            ..FixOptions::default()
        };
        let prover = repo.prover(
            self.state_of(&repo, &job.occasion, &observer.cancel)?,
            &options.overrides,
            &observer.cancel,
        )?;
        let summary = self.journalled(&repo.repository, observer, |journal| {
            journal.work_on(defect_id);
            let model = || self.models(&repo.settings, &Role::ALL, &observer.cancel);
            // Nobody is there to mend the model's settings, and the templates need none.
            let model = match settings.model.then(model).transpose() {
                Ok(Some(Some(model))) if job.occasion.from_fork && model.has_an_agent() => {
                    journal.step(
                        Stage::Search,
                        "Going on without your agent, which is never started for a fork.",
                    );
                    model.without_agents()
                }
                Ok(model) => model.flatten(),
                Err(error) => {
                    journal.step(
                        Stage::Search,
                        format!("Going on without the model. {error}"),
                    );
                    None
                }
            };
            journal.step(Stage::Baseline, running(&prover));
            let recorder = Recorder {
                repo: &repo,
                prover: &prover,
                options: &options,
                journal,
                only: Some((defect_id, Some(job))),
            };
            // They run outside the sandbox, so never on a fork's code, and unattended only if the user says so.
            let may_run = |it: &AgentTable| it.watch && !job.occasion.from_fork;
            let repair = recorder.repair_with_agents(model.as_ref(), may_run)?;
            let repaired = repair.run(Failures::OneDefect(defect.symptoms.clone()))?;
            let summary = match repaired.unmended.as_slice() {
                [only] if only.reproduction != Reproduction::Real => only.search.notes.join(" "),
                _ => repaired.summary(),
            };
            Ok((summary.clone(), summary))
        })?;
        let routed = self.route_best_patch(&repo, defect_id, Some(&job.occasion), observer)?;
        let left = Queue(self).cached_defect(defect_id)?;
        if routed.is_none()
            && left.status == DefectStatus::NeedsReview
            && left.snoozed_until.is_none()
            && let Some(best) = left.candidates.first()
        {
            repo.notify(&best.id, &ready_for_review(&left.title, best), None);
        }
        repo.tidy();
        Ok(routed.map_or(summary.clone(), |news| format!("{summary} {news}")))
    }

    pub(super) fn siblings_of(&self, job: &Job, own: &DefectId) -> Result<Vec<DefectRecord>> {
        let mut waiting = self.store.jobs()?;
        waiting.retain(|other| {
            other.state.is_waiting() && other.occasion.commit == job.occasion.commit
        });
        let is_waiting = |defect: &&DefectRecord| {
            let is_for_it = |other: &Job| matches!(&other.task, Task::Repair { defect_id } if *defect_id == defect.id);
            defect.id != *own && waiting.iter().any(is_for_it)
        };
        Ok(Known::read(&self.store, &job.repository)?
            .open()
            .filter(is_waiting)
            .cloned()
            .collect())
    }
}

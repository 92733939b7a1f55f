//! The durable queue of work, as a person steers it.

use darner_domain::{
    DefectRecord, Error, ErrorCode, Job, JobState, Occasion, Remedy, Repository, Result, Task, now,
    unique_id,
};

use super::Queue;
use crate::queue::picked;

const NEEDS_CONSENT: &str =
    "This is a fork's code. It runs, in the sandbox, only once you allow it.";

impl Queue<'_> {
    /// Those that run, then those that wait in the order of their turn, then the rest, newest first.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        self.store.jobs()
    }

    pub fn cancel_job(&self, id: &str) -> Result<Job> {
        loop {
            let job = self.named_job(id)?;
            if job.state.is_over() {
                return Err(refusal("This job is over already."));
            }
            // It may have started in between.
            if self
                .store
                .move_job(&job.id, job.state, JobState::Cancelled, "It was cancelled.")?
            {
                return self.named_job(&job.id);
            }
        }
    }

    /// Queues the same work as a new job.
    pub fn retry_job(&self, id: &str) -> Result<Job> {
        let old = self.named_job(id)?;
        if self
            .jobs()?
            .iter()
            .any(|job| job.task == old.task && !job.state.is_over())
        {
            return Err(refusal("This work is waiting or running already."));
        }
        if let Task::Repair { defect_id } = &old.task {
            let defect = self.defect_record(defect_id)?;
            if defect.closed_as.is_some() || defect.merged_into.is_some() {
                return Err(refusal("This job's defect is closed or merged."));
            }
        }
        let job = self.job(
            &old.repository,
            old.task,
            &old.title,
            &old.occasion,
            old.priority,
        )?;
        self.store.add_job(&job)?;
        Ok(job)
    }

    /// Consents to running the one commit of a fork that a job waits for.
    pub fn allow_job(&self, id: &str) -> Result<Job> {
        let job = self.named_job(id)?;
        match (job.state, &job.occasion.commit) {
            (JobState::Held, Some(commit)) => {
                self.store.release_jobs(&job.repository.id, commit)?
            }
            _ => return Err(refusal("This job is not waiting for consent.")),
        }
        self.named_job(&job.id)
    }

    /// It is not stored yet.
    pub(crate) fn job(
        &self,
        repository: &Repository,
        task: Task,
        title: &str,
        occasion: &Occasion,
        priority: u32,
    ) -> Result<Job> {
        let commit = occasion.commit.as_deref().unwrap_or_default();
        let (state, detail) =
            match occasion.from_fork && !self.store.has_consent(&repository.id, commit)? {
                true => (JobState::Held, NEEDS_CONSENT),
                false => (JobState::Queued, ""),
            };
        Ok(Job {
            id: unique_id().into(),
            repository: repository.clone(),
            title: title.to_owned(),
            task,
            occasion: occasion.clone(),
            state,
            priority,
            attempts: 0,
            detail: detail.to_owned(),
            created_at: now(),
        })
    }

    /// Queues a defect's repair where it was last seen.
    pub(crate) fn queue_repair(&self, defect: &DefectRecord) -> Result<()> {
        let latest = self.store.sightings(&defect.id)?.into_iter().next();
        let (occasion, count) = latest.map(|it| (it.occasion, it.count)).unwrap_or_default();
        let priority = Job::repair_priority(
            defect.symptoms.failures.first(),
            count,
            occasion.on_default_branch,
        );
        let task = Task::Repair {
            defect_id: defect.id.clone(),
        };
        self.store.add_job(&self.job(
            &defect.repository,
            task,
            &defect.title,
            &occasion,
            priority,
        )?)
    }

    fn named_job(&self, typed: &str) -> Result<Job> {
        picked(
            self.jobs()?,
            |job| &job.id,
            typed,
            ("jobs", Remedy::ListJobs),
        )
    }
}

fn refusal(message: &str) -> Error {
    Error::new(
        ErrorCode::AlreadyDecided,
        message,
        ("Look at where the job stands.", Remedy::ListJobs),
    )
}

//! Runs queued jobs, a bounded number at once.

use std::collections::HashMap;
use std::thread::{Scope, ScopedJoinHandle};

use darner_domain::{Cancel, Error, ErrorCode, Job, JobId, JobState, Result, Task};

use super::{Wake, Watch, Watcher};
use crate::Observer;
use crate::repair::Repairs;

/// A job that takes its process down this often is not resumed.
const MOST_ATTEMPTS: u32 = 3;
const INTERRUPTED: &str = "It was interrupted, and starts again.";

pub(super) struct Workers<'scope> {
    watch: &'scope Watch<'scope>,
    /// By the job's id.
    running: HashMap<JobId, Worker<'scope>>,
}

struct Worker<'scope> {
    job: Job,
    cancel: Cancel,
    thread: ScopedJoinHandle<'scope, Result<String>>,
}

impl<'scope> Workers<'scope> {
    /// Queues again what an earlier watcher left running.
    pub(super) fn resume(watch: &'scope Watch<'scope>) -> Result<Self> {
        let store = &watch.engine.store;
        for job in store
            .jobs()?
            .iter()
            .filter(|job| job.state == JobState::Running)
        {
            let (state, detail) = match job.attempts < MOST_ATTEMPTS {
                true => (JobState::Queued, INTERRUPTED),
                false => (
                    JobState::Failed,
                    "Darner ended each time that it ran this job.",
                ),
            };
            store.move_job(&job.id, JobState::Running, state, detail)?;
        }
        Ok(Self {
            watch,
            running: HashMap::new(),
        })
    }

    pub(super) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// Stops jobs that were cancelled, and starts those whose turn it is.
    pub(super) fn follow_queue(&mut self, scope: &'scope Scope<'scope, '_>) -> Result<()> {
        let watch = self.watch;
        let jobs = watch.engine.store.jobs()?;
        for (id, worker) in &self.running {
            if !jobs
                .iter()
                .any(|job| job.id == *id && job.state == JobState::Running)
            {
                worker.cancel.request();
            }
        }
        for job in jobs.into_iter().filter(|job| job.state == JobState::Queued) {
            // One job may make the next of its checkout needless.
            let has_room = self.running.len() < watch.settings.jobs.get().into()
                && self
                    .running
                    .values()
                    .all(|other| other.job.repository.path != job.repository.path);
            if !has_room
                || !watch
                    .engine
                    .store
                    .move_job(&job.id, JobState::Queued, JobState::Running, "")?
            {
                continue;
            }
            let (observer, work) = (Observer::default(), job.clone());
            let worker = Worker {
                cancel: observer.cancel.clone(),
                thread: scope.spawn(move || {
                    let _farewell = watch.farewell(Wake::JobEnded(work.id.clone()));
                    run(watch, &work, &observer)
                }),
                job,
            };
            self.running.insert(worker.job.id.clone(), worker);
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, id: &JobId) -> Result<()> {
        self.running
            .remove(id)
            .map_or(Ok(()), |worker| self.record(worker))
    }

    fn record(&self, worker: Worker<'_>) -> Result<()> {
        let bug = |_| Err(Error::panic("a job's thread stopped."));
        let (state, detail) = match worker.thread.join().unwrap_or_else(bug) {
            Ok(summary) => (JobState::Done, summary),
            // Ctrl-C also reaches the job's own processes, so any error may be its doing.
            Err(_) if self.watch.observer.cancel.is_requested() => {
                (JobState::Queued, INTERRUPTED.to_owned())
            }
            Err(error) if error.code == ErrorCode::Cancelled => {
                (JobState::Cancelled, "It was cancelled.".to_owned())
            }
            Err(error) => (JobState::Failed, error.in_full()),
        };
        let Job {
            id,
            repository,
            title,
            ..
        } = &worker.job;
        self.watch
            .tell(format!("{}: {title}: {detail}", repository.name));
        self.watch
            .engine
            .store
            .move_job(id, JobState::Running, state, &detail)
            .map(drop)
    }
}

impl Drop for Workers<'_> {
    fn drop(&mut self) {
        self.running
            .values()
            .for_each(|worker| worker.cancel.request());
        for worker in std::mem::take(&mut self.running).into_values() {
            if let Err(error) = self.record(worker) {
                tracing::warn!(%error, "a job's end was not stored");
            }
        }
    }
}

fn run(watch: &Watch<'_>, job: &Job, observer: &Observer) -> Result<String> {
    match job.task.clone() {
        Task::Check { source_id, scope } => Watcher(watch.engine).check_for(
            job,
            darner_store::Scope {
                source_id,
                name: scope,
            },
            observer,
        ),
        Task::Confirm {
            source_id,
            scope,
            defect_ids,
        } => {
            let scope = darner_store::Scope {
                source_id,
                name: scope,
            };
            Watcher(watch.engine).confirm_for(job, scope, &defect_ids, observer)
        }
        Task::Repair { defect_id } => Repairs(watch.engine).repair_for(job, &defect_id, observer),
    }
}

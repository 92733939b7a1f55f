//! A run's progress: stored for the window, and told to whoever started it.

use std::fs::File;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use darner_domain::{
    Cancel, Candidate, DefectId, ErrorCode, EvalRun, Repository, Result, Run, RunEvent, RunId,
    RunState, Stage, now, unique_id,
};
use parking_lot::Mutex;

use crate::Engine;

const HEARTBEAT: Duration = Duration::from_millis(250);

pub enum Progress<'a> {
    Step(&'a RunEvent),
    /// Candidates run so far.
    Tried(u32),
    /// It is in the queue, and the search goes on.
    Verified(&'a Candidate),
}

type Listener = Box<dyn Fn(Progress<'_>) + Send + Sync>;

/// The caller's hold on a long call.
#[derive(Default)]
pub struct Observer {
    pub cancel: Cancel,
    pub listener: Option<Listener>,
}

impl Observer {
    pub(crate) fn step(&self, stage: Stage, message: impl Into<String>) -> RunEvent {
        let event = event(stage, message);
        tracing::info!(?stage, "{}", event.message);
        self.tell(Progress::Step(&event));
        event
    }

    fn tell(&self, progress: Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

pub(crate) struct Journal<'a> {
    pub(crate) id: RunId,
    pub(crate) engine: &'a Engine,
    observer: &'a Observer,
    defect_id: Mutex<Option<DefectId>>,
    tried: AtomicU32,
    has_stored: AtomicBool,
}

impl Journal<'_> {
    pub(crate) fn cancel(&self) -> &Cancel {
        &self.observer.cancel
    }

    pub(crate) fn step(&self, stage: Stage, message: impl Into<String>) {
        let event = self.observer.step(stage, message);
        if let Err(error) = self.engine.store.add_run_event(&self.id, &event) {
            tracing::warn!(%error, "progress was not stored");
        }
    }

    pub(crate) fn show(&self, verified: &Candidate) {
        tracing::info!(id = %verified.id, "a patch is verified");
        self.observer.tell(Progress::Verified(verified));
    }

    pub(crate) fn work_on(&self, defect_id: &DefectId) {
        *self.defect_id.lock() = Some(defect_id.to_owned());
    }

    pub(crate) fn count_tries(&self, count: u32) {
        let tried = self.tried.fetch_add(count, Ordering::Relaxed) + count;
        self.observer.tell(Progress::Tried(tried));
    }

    pub(crate) fn tried(&self) -> u32 {
        self.tried.load(Ordering::Relaxed)
    }

    /// From here on the run stays on record, however it ends.
    pub(crate) fn mark_stored(&self) {
        self.has_stored.store(true, Ordering::Relaxed);
    }

    fn beat(&self) {
        let defect_id = self.defect_id.lock().clone();
        match self
            .engine
            .store
            .update_run(&self.id, defect_id.as_ref(), self.tried())
        {
            Ok(true) => self.cancel().request(),
            Ok(false) => {}
            Err(error) => tracing::warn!(%error, "progress was not stored"),
        }
    }
}

impl Engine {
    /// Does `work` as a run. Beside its result, `work` gives the sentence that sums it up.
    pub(crate) fn journalled<T>(
        &self,
        repository: &Repository,
        observer: &Observer,
        work: impl FnOnce(&Journal<'_>) -> Result<(T, String)>,
    ) -> Result<T> {
        let journal = Journal {
            id: unique_id().into(),
            engine: self,
            observer,
            defect_id: Mutex::default(),
            tried: AtomicU32::default(),
            has_stored: AtomicBool::default(),
        };
        let _span = tracing::info_span!("run", id = %journal.id).entered();
        // The system lets go of it when the process dies, which tells others that the run is over.
        let _alive = self.home.lock(&journal.id)?;
        self.store.start_run(&journal.id, &repository.path, now())?;
        self.store.set_removed(&repository.path, false)?;
        let result = std::thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            let journal = &journal;
            scope.spawn(move || {
                while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                    journal.beat();
                }
            });
            work(journal)
        });
        journal.beat();
        let end = |state, message: &str| self.store.end_run(&journal.id, state, message, now());
        let ended = match &result {
            Ok((_, summary)) => end(RunState::Finished, summary),
            Err(error)
                if error.code == ErrorCode::Cancelled
                    || journal.has_stored.load(Ordering::Relaxed) =>
            {
                end(RunState::Stopped, &error.message)
            }
            Err(_) => self.store.forget_run(&journal.id),
        };
        drop(std::fs::remove_file(self.home.lock_path(&journal.id)));
        // The work is done, and the next command ends a run whose process is gone.
        if let Err(error) = ended {
            tracing::warn!(%error, "the run's end was not stored");
        }
        let (value, _) =
            result.inspect_err(|error| tracing::warn!(%error, "the run ended early"))?;
        Ok(value)
    }

    /// Newest first, whichever process started them.
    pub fn runs(&self) -> Result<Vec<Run>> {
        self.end_dead_runs()?;
        self.store.runs()
    }

    pub fn cancel_run(&self, id: &RunId) -> Result<()> {
        self.store.request_cancel(id)
    }

    /// Differs after any change to what is stored.
    pub fn change_token(&self) -> Result<i64> {
        self.end_dead_runs()?;
        self.settle_interrupted_locally();
        self.store.change_token()
    }

    pub(crate) fn end_dead_runs(&self) -> Result<()> {
        for id in self.store.running()?.into_iter().map(RunId::from) {
            let path = self.home.lock_path(&id);
            if File::open(&path).is_ok_and(|file| file.try_lock().is_err()) {
                continue;
            }
            let last = "Its process ended before it had finished.";
            self.store.end_run(&id, RunState::Stopped, last, now())?;
            drop(std::fs::remove_file(path));
        }
        Ok(())
    }

    pub(crate) fn is_evaluating(&self) -> Result<bool> {
        let running = self
            .store
            .eval_runs()?
            .into_iter()
            .map(|it| self.is_running(&it));
        Ok(running.collect::<Result<Vec<_>>>()?.contains(&true))
    }

    pub(crate) fn is_running(&self, run: &EvalRun) -> Result<bool> {
        // Looking takes the lock for a moment, which another that looks must not see.
        let _looking = self.home.lock("evaluation-state")?;
        Ok(File::open(self.home.lock_path(&run.id)).is_ok_and(|it| it.try_lock().is_err()))
    }
}

fn event(stage: Stage, message: impl Into<String>) -> RunEvent {
    RunEvent {
        stage,
        message: darner_redact::redact(&message.into()),
        at: now(),
    }
}

//! Every write to a checkout or a host takes two phases. Its intent is stored, the work is done, and
//! then one transaction records the decision and ends the intent. Whoever finds an intent whose
//! process is gone looks at what happened, and records it or takes it back.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use darner_domain::{
    Cancel, Error, ErrorCode, Hosted, Landing, Repository, Request, Result, content_id, unique_id,
};
use darner_forge::RequestFate;
use darner_git::{Checkout, ObjectStore, Settled, Write, Writer};
use darner_store::{Intent, Record};
use serde::{Deserialize, Serialize};

use super::repository::RepositoryContext;
use crate::Engine;

/// For a git that has outlived its Darner, or another Darner in the middle of its write.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub(crate) enum Work {
    Git(Write),
    File {
        path: PathBuf,
        content_id: String,
    },
    /// Makes a branch and pushes it. That decides nothing, and is taken back unless the push went through.
    Push {
        creation: Write,
        branch: String,
    },
    /// Its record names the branch, and gets the request once that is known.
    OpenRequest {
        hosted: Hosted,
        branch: String,
        target: String,
        /// The number of the branch's last closed request, or 0. The new one has a higher number.
        after: u32,
    },
    CloseRequest(Request),
}

/// An intent with its lock.
pub(crate) struct Begun<'a> {
    engine: &'a Engine,
    intent: Intent,
    lock: File,
}

impl Engine {
    /// `act` does the work. Gives the record as it is stored. An error means that nothing has changed,
    /// unless its code is `Unfinished`.
    pub(crate) fn carry_out(
        &self,
        repository: &Repository,
        (work, record): (Work, Option<Record>),
        act: impl FnOnce(&mut Begun<'_>) -> Result<()>,
    ) -> Result<Option<Record>> {
        let id = unique_id();
        let mut begun = Begun {
            engine: self,
            lock: self.home.lock(&id)?,
            intent: Intent {
                id,
                repository: repository.clone(),
                work: serde_json::json!(work),
                record,
            },
        };
        self.store.add_intent(&begun.intent)?;
        let acted = act(&mut begun);
        self.bindings.forget();
        let outcome = acted.or_else(|cause| match begun.settle(&work) {
            Ok(Settled::Done) => Ok(()),
            Ok(Settled::TakenBack) => Err((cause, true)),
            Ok(Settled::LeftIn(paths)) => Err((left_in(&cause, &paths), true)),
            Err(error) => Err((unsettled(&cause, &error), false)),
        });
        // What could not be recorded, as on a full disk, is recorded by the next command.
        if outcome.as_ref().err().is_none_or(|(_, is_over)| *is_over)
            && let Err(error) = begun.end(outcome.is_ok())
        {
            tracing::warn!(%error, "an intent stays for the next command");
        }
        outcome
            .map(|()| begun.intent.record)
            .map_err(|(error, _)| error)
    }

    /// The same for a write with git alone. `checkout` runs the hooks that may run.
    pub(crate) fn write(
        &self,
        repo: &RepositoryContext,
        checkout: &Checkout,
        write: Write,
        record: Option<Record>,
    ) -> Result<()> {
        let work = Work::Git(write.clone());
        let act = |begun: &mut Begun<'_>| begun.writer(checkout, &repo.objects).carry_out(&write);
        self.carry_out(&repo.repository, (work, record), act)
            .map(drop)
    }

    /// For the start of any command. A failure is left for whoever next decides in that repository.
    pub(crate) fn settle_interrupted(&self) {
        let started = Instant::now();
        self.settle_all(|name| {
            loop {
                match self.home.try_lock(name) {
                    Ok(None) if started.elapsed() < PATIENCE => {
                        std::thread::sleep(Duration::from_millis(10))
                    }
                    lock => return lock,
                }
            }
        });
    }

    /// The same without waiting, for the window, which stays open while commands come and go.
    pub(crate) fn settle_interrupted_locally(&self) {
        let intents = self.open_intents();
        if intents
            .iter()
            .filter_map(|it| work_of(it).ok())
            .any(|it| !it.is_on_a_host())
        {
            self.settle_all(|name| self.home.try_lock(name));
        }
    }

    /// An error waits for the next write, which needs the list and reports it.
    fn open_intents(&self) -> Vec<Intent> {
        self.store.intents().unwrap_or_else(|error| {
            tracing::warn!(%error, "the interrupted writes were not listed");
            Vec::new()
        })
    }

    fn settle_all(&self, lock: impl Fn(&str) -> Result<Option<File>>) {
        for intent in self.open_intents() {
            let settled = lock(&intent.id)
                .and_then(|it| it.map(|it| self.settle_intent(intent, it)).transpose());
            if let Err(error) = settled {
                tracing::warn!(%error, "an interrupted write was not settled");
            }
        }
    }

    /// Nothing new is decided while the fate of an earlier write is open.
    pub(crate) fn settle_intents_of(&self, repository: &Repository) -> Result<()> {
        let intents = self.store.intents()?.into_iter();
        for intent in intents.filter(|it| it.repository.id == repository.id) {
            let (lock, work) = (self.home.lock(&intent.id)?, work_of(&intent)?);
            match self.settle_intent(intent, lock) {
                // A host that cannot be reached must not stop work that does not need it.
                Err(error) if work.is_on_a_host() => {
                    tracing::warn!(%error, "a request was not settled")
                }
                settled => settled?,
            }
        }
        Ok(())
    }

    fn settle_intent(&self, intent: Intent, lock: File) -> Result<()> {
        // It may have ended while the lock was waited for.
        let is_open = self.store.intents()?.iter().any(|it| it.id == intent.id);
        let work = work_of(&intent)?;
        let mut begun = Begun {
            engine: self,
            intent,
            lock,
        };
        let settled = match is_open && !begun.is_overtaken()? {
            true => begun.settle(&work)?,
            false => Settled::TakenBack,
        };
        if let Settled::LeftIn(paths) = &settled {
            tracing::warn!(
                ?paths,
                "an interrupted edit was changed since, and is left as it is"
            );
        }
        self.bindings.forget();
        begun.end(matches!(settled, Settled::Done))
    }
}

impl Work {
    fn is_on_a_host(&self) -> bool {
        matches!(self, Self::OpenRequest { .. } | Self::CloseRequest(_))
    }
}

pub(crate) fn work_of(intent: &Intent) -> Result<Work> {
    serde_json::from_value(intent.work.clone()).map_err(|error| {
        let message = format!(
            "An interrupted write to {} cannot be read: {error}.",
            intent.repository.path
        );
        Error::new(ErrorCode::Storage, message, "Run the Darner that began it.")
    })
}

impl Begun<'_> {
    pub(crate) fn writer<'a>(
        &'a self,
        checkout: &'a Checkout,
        objects: &'a ObjectStore,
    ) -> Writer<'a> {
        Writer {
            checkout,
            objects,
            id: &self.intent.id,
            lock: &self.lock,
        }
    }

    pub(crate) fn set_request(&mut self, request: Request) {
        if let Some(Record::Decision(decision)) = &mut self.intent.record
            && let Some(Landing::Branch { commit, branch }) = decision.landing.take()
        {
            decision.landing = Some(Landing::Request {
                commit,
                branch,
                request,
            });
        }
    }

    /// Whether the patch was decided on again while a host could not be asked.
    fn is_overtaken(&self) -> Result<bool> {
        let (decision, at) = match &self.intent.record {
            None => return Ok(false),
            Some(Record::Decision(decision)) => (decision, decision.decided_at),
            Some(Record::Undoing { decision, at, .. }) => (decision, *at),
        };
        let is_on_a_host = work_of(&self.intent)?.is_on_a_host();
        Ok(is_on_a_host
            && self
                .engine
                .store
                .has_decided_since(&decision.candidate_id, "", at)?)
    }

    fn settle(&mut self, work: &Work) -> Result<Settled> {
        let cancel = Cancel::default();
        let is_done = match work {
            Work::Git(write) => return self.in_the_checkout(|writer| writer.settle(write)),
            Work::Push { creation, branch } => {
                return self.in_the_checkout(|it| unpush(it, creation, branch));
            }
            Work::File {
                path,
                content_id: id,
            } => std::fs::read(path).is_ok_and(|it| content_id([it]) == *id),
            Work::OpenRequest {
                hosted,
                branch,
                target,
                after,
            } => {
                let found = darner_forge::find_request(hosted, branch, target, &cancel)?;
                let new = found.filter(|(it, is_open)| *is_open || it.number > *after);
                new.map(|(it, _)| self.set_request(it)).is_some()
            }
            Work::CloseRequest(request) => {
                let fate = darner_forge::fate_of(request, &cancel).map_err(|it| it.error)?;
                matches!(fate, RequestFate::Closed { .. })
            }
        };
        Ok(if is_done {
            Settled::Done
        } else {
            Settled::TakenBack
        })
    }

    fn in_the_checkout(
        &self,
        settle: impl FnOnce(&Writer<'_>) -> Result<Settled>,
    ) -> Result<Settled> {
        let repository = &self.intent.repository;
        // A checkout that is gone holds nothing to take back. If it has only moved, its commit is known by the trailer.
        if !Path::new(&repository.path).exists() {
            return Ok(Settled::TakenBack);
        }
        let checkout = Checkout::open(Path::new(&repository.path))?.without_hooks();
        let objects = ObjectStore::open(&self.engine.home.objects(repository))?;
        settle(&self.writer(&checkout, &objects))
    }

    fn end(&mut self, is_done: bool) -> Result<()> {
        self.intent.record.take_if(|_| !is_done);
        self.engine.store.end_intent(&self.intent)?;
        drop(std::fs::remove_file(
            self.engine.home.lock_path(&self.intent.id),
        ));
        Ok(())
    }
}

/// A branch that was pushed stays, so that accepting again goes on from there.
fn unpush(writer: &Writer<'_>, creation: &Write, branch: &str) -> Result<Settled> {
    let checkout = writer.checkout;
    if let Some(commit) = creation.commit()
        && checkout.branch_tip(branch).as_deref() == Some(commit)
        && checkout.worktree_of(branch)?.is_none()
        && !checkout.is_published(commit, "")?
        && let Some(deletion) = checkout.plan_deleting_branch(branch, commit)?
    {
        writer.carry_out(&deletion)?;
    }
    Ok(Settled::TakenBack)
}

fn left_in(cause: &Error, paths: &[String]) -> Error {
    Error::new(
        ErrorCode::Unfinished,
        format!(
            "{cause}\nNothing was committed, but the change could not be taken out of the working tree again."
        ),
        format!(
            "Check {} with `git diff`. Then fix the first error and try again.",
            paths.join(", ")
        ),
    )
}

fn unsettled(cause: &Error, error: &Error) -> Error {
    Error::new(
        ErrorCode::Unfinished,
        format!("{cause}\nA part may have been written, and could not be checked: {error}"),
        format!(
            "{} The next Darner command then finishes it or takes it back.",
            error.next_step
        ),
    )
}

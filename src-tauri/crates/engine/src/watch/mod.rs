//! Reads the connected sources as they change, and works off the jobs that they bring.

mod check;
mod commits;
mod confirm;
mod files;
mod hosted;
mod log_file;
mod logs;
mod reader;
mod workers;

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use darner_domain::{Error, IoContext, JobId, Remedy, Result, SourceId, Stage};
use reader::Reader;
use workers::Workers;

use crate::context::service;
use crate::intake::Intake;
use crate::landing::Landings;
use crate::maintenance::Maintenance;
use crate::settings::{Settings, WatchTable};
use crate::team::Team;
use crate::{Engine, Observer};

service!(
    /// Polls the sources and works off the jobs.
    Watcher,
    watcher
);

/// How soon another process's change, or a request to stop, is noticed.
const TICK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default)]
pub struct WatchOptions {
    /// Reads each source once, works off the queue, and ends.
    pub once: bool,
}

#[derive(Clone)]
enum Wake {
    FileChanged(SourceId),
    ReadingEnded(SourceId),
    JobEnded(JobId),
}

/// Says that a thread has ended, even by a panic.
struct Farewell(Sender<Wake>, Wake);

impl Drop for Farewell {
    fn drop(&mut self) {
        drop(self.0.send(self.1.clone()));
    }
}

/// What the watcher's threads share.
struct Watch<'a> {
    engine: &'a Engine,
    observer: &'a Observer,
    options: WatchOptions,
    settings: WatchTable,
    wake: Sender<Wake>,
}

impl Watcher<'_> {
    /// Blocks until it is cancelled. One process watches a home at a time, and others wait their turn.
    pub fn watch(&self, options: WatchOptions, observer: &Observer) -> Result<()> {
        let Some(_turn) = self.turn_to_watch(options, observer)? else {
            return Ok(());
        };
        let (wake, woken) = mpsc::channel();
        let watch = Watch {
            settings: Settings::read(&self.home.settings())?.watch,
            engine: self,
            observer,
            options,
            wake,
        };
        thread::scope(|scope| {
            let mut workers = Workers::resume(&watch)?;
            let mut readers = HashMap::new();
            let mut syncing: Option<thread::ScopedJoinHandle<()>> = None;
            let mut read_at = None;
            let mut next_look = Instant::now();
            while !observer.cancel.is_requested() {
                if Instant::now() >= next_look {
                    Landings(self)
                        .observe_branches(None)?
                        .into_iter()
                        .for_each(|it| watch.tell(it));
                    if syncing.as_ref().is_none_or(|it| it.is_finished()) {
                        syncing = Some(scope.spawn(|| {
                            Team(self).sync_all(observer);
                            if !options.once {
                                Maintenance(self).keep_within_limits();
                            }
                        }));
                    }
                    next_look =
                        Instant::now() + Duration::from_secs(watch.settings.interval.get().into());
                }
                let token = Some(self.change_token()?);
                let has_changed = std::mem::replace(&mut read_at, token) != token;
                if has_changed {
                    watch.follow_sources(&mut readers)?;
                }
                let next = readers
                    .values_mut()
                    .filter_map(|reader| reader.start_if_due(&watch, scope))
                    .min();
                // A single pass hears all news first, as some of it may supersede a job.
                let is_early = options.once && !readers.values().all(Reader::is_idle);
                if has_changed && !is_early {
                    workers.follow_queue(scope)?;
                }
                if options.once && !is_early && workers.is_idle() {
                    // Once more, for what the jobs have found.
                    drop(syncing.take().map(|it| it.join()));
                    Team(self).sync_all(observer);
                    break;
                }
                let wait = next.map_or(TICK, |due| {
                    due.saturating_duration_since(Instant::now()).min(TICK)
                });
                for wake in woken.recv_timeout(wait).into_iter().chain(woken.try_iter()) {
                    match wake {
                        Wake::FileChanged(id) => readers
                            .get_mut(&id)
                            .into_iter()
                            .for_each(Reader::note_change),
                        Wake::ReadingEnded(id) => {
                            readers.get_mut(&id).into_iter().for_each(Reader::finish);
                            read_at = None;
                        }
                        Wake::JobEnded(id) => {
                            workers.finish(&id)?;
                            read_at = None;
                        }
                    }
                }
            }
            Ok(())
        })
    }

    /// `None` when it was cancelled while it waited.
    fn turn_to_watch(&self, options: WatchOptions, observer: &Observer) -> Result<Option<File>> {
        let path = self.home.lock_path("watch");
        let file = File::create(&path).at(&path)?;
        let mut has_said = false;
        while !observer.cancel.is_requested() {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                Err(TryLockError::Error(error)) => return Err(error).at(&path),
                Err(TryLockError::WouldBlock) if options.once => {
                    return Err(Error::bad_input(
                        "The window or another Darner is watching already, and does this work.",
                        ("The list of jobs shows how far it is.", Remedy::ListJobs),
                    ));
                }
                Err(TryLockError::WouldBlock) if !std::mem::replace(&mut has_said, true) => {
                    observer.step(
                        Stage::Watch,
                        "Another Darner is watching. Waiting to take over",
                    );
                }
                Err(TryLockError::WouldBlock) => thread::sleep(TICK),
            }
        }
        Ok(None)
    }
}

impl Watch<'_> {
    fn tell(&self, news: String) {
        self.observer.step(Stage::Watch, news);
    }

    fn farewell(&self, wake: Wake) -> Farewell {
        Farewell(self.wake.clone(), wake)
    }

    fn follow_sources(&self, readers: &mut HashMap<SourceId, Reader<'_>>) -> Result<()> {
        let sources = Intake(self.engine).sources()?;
        readers.retain(|id, _| sources.iter().any(|source| source.id == *id));
        for source in sources {
            match readers.get_mut(&source.id) {
                Some(reader) => reader.follow(source),
                None => {
                    self.tell(format!(
                        "Watching {}: {}",
                        source.repository.name, source.name
                    ));
                    readers.insert(source.id.clone(), Reader::new(source, self.options));
                }
            }
        }
        Ok(())
    }
}

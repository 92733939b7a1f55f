//! When one source is read, and what that says of its health.

use std::cell::RefCell;
use std::thread::{Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use darner_domain::{Cancel, ErrorCode, Feed, Health, Source, Timestamp, now};
use darner_forge::Trouble;
use darner_redact::redact;

use super::files::Files;
use super::{Wake, Watch, WatchOptions, commits, hosted, logs};

/// One write is often several events.
const SETTLING: Duration = Duration::from_millis(150);
/// Editors and formatters save in bursts.
const SETTLING_OF_SAVES: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(15 * 60);
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 60 * 60);
/// After trouble on this machine, whose end nothing may announce.
const LOCAL_RETRY: Duration = Duration::from_secs(5);

/// Takes each piece of news in a sentence.
pub(super) type Tell<'a> = &'a dyn Fn(String);

pub(super) struct Reader<'scope> {
    source: Source,
    once: bool,
    due: Option<Instant>,
    files: Option<Files>,
    /// Gives back the files' watch, and the time to wait if no change will announce itself.
    reading: Option<ScopedJoinHandle<'scope, (Option<Files>, Option<Duration>)>>,
    cancel: Cancel,
}

impl<'scope> Reader<'scope> {
    pub(super) fn new(source: Source, options: WatchOptions) -> Self {
        let pause = source
            .health
            .paused_until
            .and_then(|until| u64::try_from(until - now()).ok());
        Self {
            due: match pause {
                Some(_) if options.once => None,
                _ => Some(Instant::now() + Duration::from_millis(pause.unwrap_or_default())),
            },
            once: options.once,
            files: None,
            reading: None,
            cancel: Cancel::default(),
            source,
        }
    }

    /// Takes the source as it is stored now. One that was connected anew is read at once.
    pub(super) fn follow(&mut self, source: Source) {
        let was_reset =
            source.health.checked_at.is_none() && self.source.health.checked_at.is_some();
        if was_reset || source.feed != self.source.feed {
            self.due = Some(Instant::now());
        }
        self.source = source;
    }

    pub(super) fn note_change(&mut self) {
        self.due_in(match self.source.feed {
            Feed::Commits { on_save: true } => SETTLING_OF_SAVES,
            _ => SETTLING,
        });
    }

    pub(super) fn is_idle(&self) -> bool {
        self.reading.is_none() && self.due.is_none()
    }

    /// Gives the time at which it is due, if that is still to come.
    pub(super) fn start_if_due(
        &mut self,
        watch: &'scope Watch<'_>,
        scope: &'scope Scope<'scope, '_>,
    ) -> Option<Instant> {
        let due = self.due.filter(|_| self.reading.is_none())?;
        if due > Instant::now() {
            return Some(due);
        }
        self.due = None;
        let (source, mut files, cancel) =
            (self.source.clone(), self.files.take(), self.cancel.clone());
        self.reading = Some(scope.spawn(move || {
            let _farewell = watch.farewell(Wake::ReadingEnded(source.id.clone()));
            let wait = watch.read(&source, &mut files, &cancel);
            (files, wait)
        }));
        None
    }

    pub(super) fn finish(&mut self) {
        let Some(reading) = self.reading.take() else {
            return;
        };
        let (files, wait) = reading.join().unwrap_or((None, Some(LONGEST_BACKOFF)));
        self.files = files;
        if let Some(wait) = wait.filter(|_| !self.once) {
            self.due_in(wait);
        }
    }

    fn due_in(&mut self, wait: Duration) {
        let time = Instant::now() + wait;
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.cancel.request();
    }
}

impl Watch<'_> {
    fn read(
        &self,
        source: &Source,
        files: &mut Option<Files>,
        cancel: &Cancel,
    ) -> Option<Duration> {
        let latest = RefCell::new(source.health.latest.clone());
        let tell = |news: String| {
            self.tell(format!("{}: {news}", source.repository.name));
            latest.replace(Some(redact(&news)));
        };
        let read = self.read_feed(source, files, cancel, &tell);
        let mut health = Health {
            checked_at: Some(now()),
            latest: latest.take(),
            failures_in_a_row: 0,
            paused_until: None,
            ..source.health.clone()
        };
        let is_hosted = matches!(source.feed, Feed::Hosted(_));
        let interval = Duration::from_secs(self.settings.interval.get().into());
        let wait = match read {
            Ok(()) => is_hosted.then_some(interval),
            // Ctrl-C also reaches git, so any error may be its doing.
            Err(_) if cancel.is_requested() || self.observer.cancel.is_requested() => return None,
            Err(Trouble { mut error, pause }) => {
                if error.code == ErrorCode::NotARepository {
                    "If it has moved, disconnect this source and connect it from there."
                        .clone_into(&mut error.next_step);
                }
                error.message = redact(&error.message);
                if source.health.failures_in_a_row == 0
                    || source.health.last_error.as_ref() != Some(&error)
                {
                    self.tell(format!(
                        "{}: {error} {}",
                        source.repository.name,
                        error.advice()
                    ));
                }
                health.failures_in_a_row = source.health.failures_in_a_row.saturating_add(1);
                (health.last_error, health.last_error_at) = (Some(error), Some(now()));
                let pause =
                    pause.map(|seconds| Duration::from_secs(seconds.max(1)).min(LONGEST_PAUSE));
                health.paused_until = pause.map(|pause| now() + pause.as_millis() as Timestamp);
                let usual = if is_hosted { interval } else { LOCAL_RETRY };
                let backoff = usual.saturating_mul(1 << source.health.failures_in_a_row.min(8));
                Some(pause.unwrap_or(backoff.min(LONGEST_BACKOFF.max(usual))))
            }
        };
        if let Err(error) = self.engine.store.save_health(&source.id, &health) {
            tracing::warn!(%error, "a source's health was not stored");
        }
        wait
    }

    fn read_feed(
        &self,
        source: &Source,
        files: &mut Option<Files>,
        cancel: &Cancel,
        tell: Tell<'_>,
    ) -> Result<(), Trouble> {
        let repo = self.engine.connect(source.repository.path.as_ref())?;
        // Before the reading, so that no change falls between the two.
        let watched = match (&source.feed, self.options.once) {
            (Feed::Hosted(_), _) | (_, true) => Ok(()),
            _ => Files::follow(files, source, &repo, &self.wake),
        };
        match &source.feed {
            Feed::Commits { on_save } => commits::read(
                self.engine,
                &self.engine.only_reading(repo)?,
                source,
                *on_save,
                tell,
            )?,
            Feed::Logs { path } => logs::read(self.engine, &repo, source, path.as_ref(), tell)?,
            Feed::Hosted(service) => {
                hosted::read(self.engine, &repo, source, service, cancel, tell)?
            }
        }
        Ok(watched?)
    }
}

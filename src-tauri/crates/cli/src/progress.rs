//! Progress on standard error: a spinner on a terminal, and plain lines elsewhere.

use std::time::Duration;

use darner_engine::{Cancel, Observer, Progress, Redacted, Stage, name_of};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{render, stderr};

const TICK: Duration = Duration::from_millis(100);
const INTERRUPTED: i32 = 130;

pub(crate) struct Display {
    spinner: ProgressBar,
    cancel: Cancel,
}

impl Display {
    /// Also makes Ctrl-C stop the work in good order; a second one stops it at once.
    pub(crate) fn start() -> Self {
        let cancel = Cancel::default();
        let on_interrupt = cancel.clone();
        drop(ctrlc::set_handler(move || {
            match on_interrupt.is_requested() && !on_interrupt.is_out_of_time() {
                true => std::process::exit(INTERRUPTED),
                false => on_interrupt.request(),
            }
        }));
        let style =
            ProgressStyle::with_template("{spinner} {elapsed:>3.dim} {prefix:.dim}{wide_msg}");
        let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        Self { spinner, cancel }
    }

    pub(crate) fn observer(&self) -> Observer {
        let spinner = self.spinner.clone();
        let listener = move |progress: Progress<'_>| match progress {
            Progress::Step(event) if spinner.is_hidden() => {
                stderr::note(&Redacted::text(&event.message));
            }
            Progress::Step(event) if event.stage == Stage::Watch => {
                spinner.println(render::plain(&event.message))
            }
            Progress::Step(event) => {
                spinner.enable_steady_tick(TICK);
                spinner.set_message(render::plain(&event.message).replace('\n', " "));
            }
            Progress::Verified(patch) => {
                let (id, summary) = (&patch.id[..8], render::plain(&patch.summary));
                let level = name_of(patch.confidence.level);
                let news = format!(
                    "Ready to read with `darner show {id}`: {summary} ({level} confidence; the search goes on)"
                );
                spinner.suspend(|| stderr::note(&Redacted::text(&news)));
            }
            Progress::Tried(count) => spinner.set_prefix(format!("{count} tried  ")),
        };
        Observer {
            cancel: self.cancel.clone(),
            listener: Some(Box::new(listener)),
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}

//! Gathers failures: each once, within bounds, and without secrets.

use std::collections::HashMap;

use darner_domain::{Conclusion, Failure, FailureKind, Passes, Reading, Repeated};
use darner_redact::{redact, redact_personal};

use crate::limits::MOST_FAILURES;
use crate::paths::is_relative;
use crate::text::clipped;

const LONGEST_MESSAGE: usize = 2 << 10;
const LONGEST_OUTPUT: usize = 16 << 10;
const MOST_FRAMES: usize = 100;
pub(crate) const NOTHING_KNOWN: &str =
    "It was not understood: it shows no failure that Darner knows, and no sign that all passed.";

#[derive(Default)]
pub(crate) struct Gathered {
    pub(crate) failures: Vec<Repeated>,
    positions: HashMap<String, usize>,
    is_cut_short: bool,
}

impl Gathered {
    /// Tools print a failed test or an error twice, so only a crash that repeats is counted again.
    pub(crate) fn add(&mut self, new: Repeated) {
        let Failure {
            kind,
            test,
            file,
            line,
            folder,
            ..
        } = &new.failure;
        // In two packages, one relative path means two files.
        let folder = folder
            .as_ref()
            .filter(|_| file.as_ref().is_some_and(|it| is_relative(it)));
        let key = match kind {
            FailureKind::Crash => format!("{} {line:?}", new.failure.fingerprint()),
            FailureKind::TestFailure => format!("{test:?} {folder:?} {file:?} {line:?}"),
            _ => format!("{folder:?} {file:?} {line:?} {}", new.failure.headline()),
        };
        match self.positions.get(&key) {
            Some(known) if *kind == FailureKind::Crash => self.failures[*known].count += new.count,
            Some(_) => {}
            None => {
                let position = self.push(new);
                self.positions
                    .extend(position.map(|position| (key, position)));
            }
        }
    }

    /// Gives its position, unless there is no room.
    fn push(&mut self, mut new: Repeated) -> Option<usize> {
        self.is_cut_short |= self.failures.len() == MOST_FAILURES;
        (self.failures.len() < MOST_FAILURES).then(|| {
            shorten(&mut new.failure);
            self.failures.push(new);
            self.failures.len() - 1
        })
    }

    pub(crate) fn take_latest(&mut self) -> Option<Failure> {
        let latest = self.failures.pop()?;
        self.positions
            .retain(|_, position| *position < self.failures.len());
        Some(latest.failure)
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.is_cut_short |= other.is_cut_short;
        other.failures.into_iter().for_each(|it| self.add(it));
    }

    /// `None` when there is nothing.
    pub(crate) fn into_reading(mut self) -> Option<Reading> {
        let summary = match self.failures.len() {
            0 => return None,
            1 => "Found 1 failure.".to_owned(),
            count => format!("Found {count} failures."),
        };
        for Repeated { failure, .. } in &mut self.failures {
            let mask = masking_of(failure);
            (failure.message, failure.output) = (mask(&failure.message), mask(&failure.output));
            for text in (failure.test.iter_mut())
                .chain(&mut failure.error_type)
                .chain(&mut failure.tool)
                .chain(failure.fixes.iter_mut().map(|it| &mut it.description))
                .chain(
                    failure
                        .frames
                        .iter_mut()
                        .filter_map(|it| it.function.as_mut()),
                )
            {
                *text = redact(text);
            }
            let files = failure
                .frames
                .iter_mut()
                .map(|frame| &mut frame.file)
                .chain(&mut failure.file);
            // A plain path has to stay exact. One with a space may be other output that ran into the line.
            for file in files.filter(|file| file.contains("://") || file.contains(' ')) {
                *file = redact(file);
            }
            // A fix has to be exact, so it is kept whole or not at all.
            failure.fixes.retain(|fix| {
                !fix.replacements
                    .iter()
                    .any(|it| darner_redact::holds_secret(&it.text))
            });
        }
        let mut notes = Vec::new();
        if self.is_cut_short {
            notes.push(format!(
                "It holds more: only the first {MOST_FAILURES} failures are kept."
            ));
        }
        if self.failures.iter().any(|it| is_garbled(&it.failure)) {
            notes.push(
                "Some of it is not UTF-8, and shows as \u{fffd}. Save it as UTF-8.".to_owned(),
            );
        }
        Some(Reading {
            defects: self.failures,
            notes,
            ..concluded(Conclusion::Failed, summary)
        })
    }
}

/// A crash in production quotes customers' data.
fn masking_of(failure: &Failure) -> fn(&str) -> String {
    match failure.kind {
        FailureKind::Crash => redact_personal,
        _ => redact,
    }
}

fn is_garbled(failure: &Failure) -> bool {
    let mut texts = failure
        .file
        .iter()
        .chain(&failure.test)
        .chain([&failure.message]);
    texts.any(|text| text.contains(char::REPLACEMENT_CHARACTER))
}

/// Keeps both ends of the output, as the error may be at either. Redaction comes first, since
/// half of a secret would escape it.
pub(crate) fn shorten(failure: &mut Failure) {
    let mask = masking_of(failure);
    failure.frames.truncate(MOST_FRAMES);
    if failure.message.len() > LONGEST_MESSAGE {
        failure.message = clipped(&mask(&failure.message), LONGEST_MESSAGE).to_owned();
    }
    if failure.output.len() > LONGEST_OUTPUT {
        let output = mask(&failure.output);
        let start = clipped(&output, LONGEST_OUTPUT / 2 - 8);
        let end =
            output.ceil_char_boundary(output.len().saturating_sub(start.len()).max(start.len()));
        failure.output = format!("{start}\n[…]\n{}", &output[end..]);
    }
}

pub(crate) fn concluded(conclusion: Conclusion, summary: impl AsRef<str>) -> Reading {
    Reading {
        conclusion,
        summary: redact(summary.as_ref()),
        defects: Vec::new(),
        notes: Vec::new(),
        passes: Passes::default(),
    }
}

/// Of a report that lists all that fails, so that an empty one is green.
pub fn of_failures(failures: Vec<Failure>) -> Reading {
    let mut gathered = Gathered::default();
    // A report lists each once, so two that look alike differ in what is not read, such as a column.
    for failure in failures {
        gathered.push(failure.into());
    }
    let green = || concluded(Conclusion::Green, "The report shows no failure.");
    gathered.into_reading().unwrap_or_else(green)
}

/// Several files of one run. `problems` are the errors of those that could not be read, with
/// which the whole is not green. A file that says nothing at all does not count.
pub fn combined(readings: Vec<Reading>, problems: Vec<String>) -> Reading {
    let (mut gathered, mut passes) = (Gathered::default(), Passes::default());
    let mut worst = problems
        .first()
        .map(|it| concluded(Conclusion::NotUnderstood, it));
    let mut notes: Vec<_> = problems.iter().map(|it| redact(it)).collect();
    for mut reading in readings
        .into_iter()
        .filter(|it| it.summary != NOTHING_KNOWN)
    {
        reading.defects.drain(..).for_each(|it| gathered.add(it));
        passes.absorb(std::mem::take(&mut reading.passes));
        notes.append(&mut reading.notes);
        if worst
            .as_ref()
            .is_none_or(|worst| reading.conclusion < worst.conclusion)
        {
            worst = Some(reading);
        }
    }
    let whole = gathered.into_reading().or(worst);
    let mut whole = whole.unwrap_or_else(|| concluded(Conclusion::NotUnderstood, NOTHING_KNOWN));
    notes.dedup();
    whole.notes.extend(notes);
    whole.passes = passes;
    whole
}

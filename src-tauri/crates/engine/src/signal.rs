//! What the user says is failing.

use std::io::Read;
use std::path::{Path, PathBuf};

use darner_domain::{Conclusion, Error, ErrorCode, Failure, IoContext, Result, Symptoms};
use darner_repair::Failures;
use darner_verify::Prover;

use crate::intake::{MOST_ALERTS, localize, parse};

const LARGEST_FILE_MB: u64 = 64;

/// With nothing set, it means whatever the project's own tests show.
#[derive(Clone, Debug, Default)]
pub struct Signal {
    /// A log, a report or a stack trace; `-` is standard input.
    pub from: Option<PathBuf>,
    /// A command that fails while the defect is there.
    pub repro: Option<String>,
    /// Takes what the connected analysers report.
    pub alerts: bool,
    /// The commit at which the failure was seen.
    pub commit: Option<String>,
    /// A commit at which it was not there yet.
    pub green: Option<String>,
}

impl Signal {
    /// What can be read without running anything.
    pub(crate) fn read(&self) -> Result<Symptoms> {
        Ok(Symptoms {
            failures: self.from.as_deref().map_or(Ok(Vec::new()), failures_in)?,
            repro: self.repro.clone(),
        })
    }

    /// `named` is what `read` gave.
    pub(crate) fn failures(
        &self,
        mut named: Symptoms,
        prover: &Prover,
        tell: &dyn Fn(String),
    ) -> Result<Failures> {
        self.complete(&mut named, prover)?
            .into_iter()
            .for_each(tell);
        Ok(
            match self.from.is_some() || self.repro.is_some() || self.alerts {
                true => Failures::Named(named),
                false => Failures::All,
            },
        )
    }

    /// Adds what takes the project to know, and gives notes on paths that fit several files.
    pub(crate) fn complete(&self, symptoms: &mut Symptoms, prover: &Prover) -> Result<Vec<String>> {
        let notes = localize(&mut symptoms.failures, prover.base()).concat();
        if self.alerts {
            symptoms
                .failures
                .extend(prover.findings()?.into_iter().take(MOST_ALERTS));
            if symptoms.is_empty() {
                prover.require_analysis()?;
            }
        }
        Ok(notes)
    }
}

/// A file of the user's, or standard input for `-`.
pub(crate) fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    bytes_within(path, LARGEST_FILE_MB)
}

/// The same, as text.
pub(crate) fn text_in(path: &Path, largest_mb: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&bytes_within(path, largest_mb)?) {
        (text, _, false) => Ok(text.into_owned()),
        (.., true) => Err(Error::new(
            ErrorCode::BadInput,
            format!("{} is not text in UTF-8.", path.display()),
            "Save it as UTF-8.",
        )),
    }
}

fn bytes_within(path: &Path, largest_mb: u64) -> Result<Vec<u8>> {
    let limit = largest_mb << 20;
    let too_large = || {
        Error::new(
            ErrorCode::BadInput,
            format!("{} is larger than {largest_mb} MB.", path.display()),
            "Give only the part that matters.",
        )
    };
    if path.metadata().is_ok_and(|it| it.len() > limit) {
        return Err(too_large());
    }
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).at(path).map_err(as_bad_input)?),
    };
    let mut bytes = Vec::new();
    source
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .at(path)
        .map_err(as_bad_input)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

fn as_bad_input(error: Error) -> Error {
    Error::new(
        ErrorCode::BadInput,
        error.message,
        "Name a file that you can read, or `-` for standard input.",
    )
}

fn failures_in(path: &Path) -> Result<Vec<Failure>> {
    let reading = parse(path)?;
    if matches!(reading.conclusion, Conclusion::Failed | Conclusion::Green) {
        return Ok(reading.defects.into_iter().map(|it| it.failure).collect());
    }
    Err(Error::new(
        ErrorCode::BadInput,
        format!("{}: {}", path.display(), reading.summary),
        "Give a log, a report or a stack trace that shows the code failing, or leave out `--from` and Darner runs the tests itself.",
    ))
}

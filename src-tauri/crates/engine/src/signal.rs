//! What the user says is failing.

use std::io::Read;
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, Failure, FailureKind, IoContext, Result, Symptoms};
use darner_intake::{frames, junit, plain_text, redact, sarif};
use darner_verify::Prover;

const LARGEST_FILE_MB: u64 = 64;
/// A first run of an analyser can raise thousands.
const MOST_ALERTS: usize = 50;

/// With nothing set, it means whatever the project's own tests show.
#[derive(Clone, Debug, Default)]
pub struct Signal {
    /// A JUnit report, a SARIF log or a stack trace; `-` is standard input.
    pub from: Option<PathBuf>,
    /// A command that fails while the defect is there.
    pub repro: Option<String>,
    /// Takes what the connected analysers report.
    pub alerts: bool,
    /// The commit at which the failure was seen.
    pub commit: Option<String>,
}

impl Signal {
    pub(crate) fn is_given(&self) -> bool {
        self.from.is_some() || self.repro.is_some() || self.alerts
    }

    /// What can be read without running anything.
    pub(crate) fn read(&self) -> Result<Symptoms> {
        Ok(Symptoms {
            failures: self.from.as_deref().map_or(Ok(Vec::new()), failures_in)?,
            repro: self.repro.clone(),
        })
    }

    pub(crate) fn add_alerts(&self, symptoms: &mut Symptoms, prover: &Prover) -> Result<()> {
        if self.alerts {
            symptoms
                .failures
                .extend(prover.findings()?.into_iter().take(MOST_ALERTS));
        }
        Ok(())
    }
}

/// A file of the user's, or standard input for `-`.
pub(crate) fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let limit = LARGEST_FILE_MB << 20;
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
        return Err(Error::new(
            ErrorCode::BadInput,
            format!("{} is larger than {LARGEST_FILE_MB} MB.", path.display()),
            "Give only the part that matters.",
        ));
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
    let bytes = bytes_of(path)?;
    let text = plain_text(encoding_rs::UTF_8.decode(&bytes).0.as_bytes());
    let mut failures = match text.trim_start().chars().next() {
        Some('<') => failed_tests(&text)?,
        Some('{') => sarif(&text)?,
        _ => vec![crash(&text).ok_or_else(|| not_understood(path))?],
    };
    for failure in &mut failures {
        failure.message = redact(&failure.message);
        failure.output = redact(&failure.output);
    }
    Ok(failures)
}

fn failed_tests(xml: &str) -> Result<Vec<Failure>> {
    let failed = junit(xml)?.into_iter().filter_map(|(test, result)| {
        Some(Failure {
            test: Some(test),
            ..result.failure?
        })
    });
    Ok(failed.collect())
}

fn crash(trace: &str) -> Option<Failure> {
    let frames = frames(trace);
    let innermost = frames.first()?;
    let mut statements = trace.lines().filter(|line| {
        line.starts_with(|first: char| !first.is_whitespace()) && !line.ends_with(':')
    });
    Some(Failure {
        kind: FailureKind::Crash,
        file: Some(innermost.file.clone()),
        line: Some(innermost.line),
        message: statements.next().unwrap_or_default().to_owned(),
        output: trace.to_owned(),
        frames,
        ..Failure::default()
    })
}

fn not_understood(path: &Path) -> Error {
    Error::new(
        ErrorCode::BadInput,
        format!(
            "{} is no JUnit report, SARIF log or stack trace.",
            path.display()
        ),
        "Give one of those, or leave out `--from` and Darner runs the tests itself.",
    )
}

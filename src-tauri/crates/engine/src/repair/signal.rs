//! What the user says is failing.

use std::path::{Path, PathBuf};

use darner_domain::{Conclusion, Error, Failure, Result, Symptoms};
use darner_repair::Failures;
use darner_verify::Prover;

use crate::input::{MOST_ALERTS, localize, parse};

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

fn failures_in(path: &Path) -> Result<Vec<Failure>> {
    let reading = parse(path)?;
    if matches!(reading.conclusion, Conclusion::Failed | Conclusion::Green) {
        return Ok(reading.defects.into_iter().map(|it| it.failure).collect());
    }
    Err(Error::bad_input(
        format!("{}: {}", path.display(), reading.summary),
        "Give a log, a report or a stack trace that shows the code failing. With none, Darner runs the tests itself.",
    ))
}

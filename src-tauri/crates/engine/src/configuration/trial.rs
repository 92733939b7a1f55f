//! Says how a repository's tests go in the sandbox.

use std::path::Path;

use darner_domain::{Checkup, Error, ErrorCode, Overrides, Remedy, Result, Stage, counted};
use darner_toolchains::Config;
use darner_verify::{Prover, SuiteCheck};

use super::Configuration;
use super::doctor::{about, checkup, hint};
use crate::Observer;
use crate::repair::running;

const TOPIC: &str = "Test run";
/// In seconds, for the build and for the tests.
const PATIENCE: u64 = 300;

impl Configuration<'_> {
    /// Runs the suite in the sandbox, unless its result is remembered.
    pub fn try_tests(&self, folder: &Path, observer: &Observer) -> Result<Vec<Checkup>> {
        let repo = self.look_at(folder)?;
        let mut setup = repo.setup(repo.snapshot()?, &Overrides::default(), &observer.cancel);
        let chosen =
            setup
                .overrides
                .timeout
                .or(Config::read(&setup.base.tree, repo.checkout.root())?.timeout);
        setup.overrides.timeout = Some(chosen.unwrap_or(PATIENCE));
        let (prover, name) = (Prover::new(setup)?, &repo.repository.name);
        observer.step(Stage::Baseline, running(&prover));
        let mut found = checkups_of(name, prover.try_suite()?);
        found.extend(prover.coverage_gaps().into_iter().map(|advice| {
            let detail = format!("{name}: the lines that tests run cannot be measured, so suspects are ranked on less evidence.");
            hint("Coverage", &detail, advice)
        }));
        Ok(found)
    }
}

fn checkups_of(name: &str, trial: SuiteCheck) -> Vec<Checkup> {
    if trial.ran_out_of_time {
        let step =
            "A proof allows the base an hour. `timeout` in darner.toml sets the time for both.";
        return vec![hint(
            TOPIC,
            &format!("{name}: the tests did not finish within this trial's time."),
            step,
        )];
    } else if let Some(error) = trial.obstacle {
        return vec![checkup(TOPIC, Err(about(name, error)))];
    }
    let SuiteCheck {
        passed,
        failed,
        skipped,
        errors,
        ..
    } = trial;
    let mut counts = format!(
        "{name}: in the sandbox, {} passed, {failed} failed and {skipped} did not run.",
        counted(passed, "test")
    );
    if let Some(test) = &trial.first_to_fail {
        let which = if failed > 1 {
            "first failing"
        } else {
            "failing"
        };
        counts += &darner_redact::redact(&format!(" The {which} test is {test}."));
    }
    if errors > 0 {
        counts += &format!(
            " Building or loading them gave {}.",
            counted(errors, "error")
        );
    }
    let step = "If these tests pass outside Darner, the sandbox lacks something that they need. If they fail there too, Darner can try to repair the code.";
    let mut found = vec![match failed + errors {
        0 => checkup(TOPIC, Ok(counts)),
        all if all > trial.lacking.values().map(|it| it.0).sum() => {
            hint(TOPIC, &counts, (step, Remedy::Fix))
        }
        _ => hint(TOPIC, &counts, "The sandbox explains each failure."),
    }];
    found.extend(trial.run_failure.map(|why| {
        hint(
            TOPIC,
            &format!("{name}: {why}"),
            "Until it ends well, a proof has only partial evidence.",
        )
    }));
    found.extend(trial.lacking.into_iter().map(|(remedy, (count, wanted))| {
        let cause = format!("{name}: the sandbox causes {}.", counted(count, "failure"));
        let error = Error::new(ErrorCode::TestsCannotStart, cause, remedy);
        Checkup {
            wanted,
            ..checkup(TOPIC, Err(error))
        }
    }));
    found.extend(trial.skipping.into_iter().map(|(remedy, count)| {
        hint(
            TOPIC,
            &format!("{name}: the sandbox may cause {}.", counted(count, "skip")),
            remedy,
        )
    }));
    found
}

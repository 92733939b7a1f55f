//! From failures to suspects, and to what a model would be shown of them.

mod bisect;
mod blame;
mod preview;
mod scene;
mod scout;

use std::path::Path;
use std::time::Instant;

use darner_domain::{Breakage, Channel, Coverage, FailureKind, Result, Stage, Suspect, Symptoms};
use darner_git::Checkout;
use serde::Serialize;

use crate::intake::localize;
use crate::repair::{prover_for, running, survey};
use crate::{Engine, FixOptions, Observer};
pub(crate) use blame::{Blame, Inquiry};
pub(crate) use preview::Context;
use scene::Scene;
pub(crate) use scout::Scout;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Location {
    /// Best first.
    pub suspects: Vec<Suspect>,
    pub breakage: Option<Breakage>,
}

impl Engine {
    /// The functions most likely to hold the cause of whatever fails. Nothing is stored.
    pub fn locate(
        &self,
        folder: &Path,
        options: &FixOptions,
        channels: &[Channel],
        observer: &Observer,
    ) -> Result<Location> {
        let mut named = options.signal.read()?;
        if needs_no_run(&named, options) {
            let checkout = Checkout::open(folder)?;
            let files = checkout.working_files()?;
            let notes = localize(&mut named.failures, &files).concat();
            notes
                .into_iter()
                .for_each(|note| drop(observer.step(Stage::Locate, note)));
            let scene = Scene::of_files(self, &checkout, &files, options.signal.green.as_deref())?;
            return Ok(scene.locate(&named.failures, Coverage::default(), &[], None, channels));
        }
        let connected = self.look_at(folder)?;
        let prover = prover_for(&connected, options, observer)?;
        observer.step(Stage::Baseline, running(&prover));
        let tell = |note| drop(observer.step(Stage::Locate, note));
        let mut all = Symptoms::default();
        for defect in survey(&prover, &options.signal, named, &tell)?.defects {
            all.absorb(match defect.repro {
                Some(_) => prover.reproduce(defect)?.symptoms,
                None => defect,
            });
        }
        if all.failures.is_empty() {
            return Ok(Location::default());
        }
        let deadline = Instant::now() + options.budget();
        let scout = Scout::new(self, &connected, &prover, options, all.tests(), deadline)?;
        scout.locate(&all, None, channels, &tell)
    }
}

/// A trace alone cannot be run, and says all that it has to say as it is.
fn needs_no_run(named: &Symptoms, options: &FixOptions) -> bool {
    let is_crash = |failure: &darner_domain::Failure| failure.kind == FailureKind::Crash;
    named.repro.is_none()
        && !options.signal.alerts
        && !named.is_empty()
        && named.failures.iter().all(is_crash)
}

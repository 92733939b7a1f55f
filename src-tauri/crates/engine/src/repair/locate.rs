//! From failures to suspects, and to what a model would be shown of them.

use std::path::Path;
use std::time::Instant;

use darner_domain::{Channel, Coverage, FailureKind, Result, Stage, Symptoms};
use darner_git::Checkout;
use darner_repair::{DynamicLocator, Failures, Hints, Location, StaticLocator};

use super::Repairs;
use super::signal::Signal;
use crate::input::localize;
use crate::repair::{prover_for, running};
use crate::{FixOptions, Observer};

/// Of the latest green commits, some are on other branches.
const GREENS_READ: u32 = 20;

impl Repairs<'_> {
    pub(crate) fn hints(&self, checkout: &Checkout, signal: &Signal) -> Result<Hints> {
        let path = checkout.root().to_string_lossy();
        let (mut greens, mut open_failures) = (Vec::new(), Vec::new());
        if let Some(known) = self.store.checkouts()?.iter().find(|it| it.path == path) {
            greens = self.store.green_commits(&known.id, GREENS_READ)?;
            let defects = self.store.defects(&known.id)?.into_iter();
            let open = defects.filter(|it| it.closed_as.is_none());
            open_failures.extend(open.flat_map(|it| it.symptoms.failures));
        }
        Ok(Hints {
            named_green: signal.green.clone(),
            greens,
            open_failures,
            cache: self.home.syntax_cache(),
        })
    }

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
            let statically = StaticLocator::of_files(
                &checkout,
                &files,
                self.hints(&checkout, &options.signal)?,
            )?;
            return Ok(statically.locate(
                &named.failures,
                Coverage::default(),
                &[],
                None,
                channels,
            ));
        }
        let repo = self.look_at(folder)?;
        let prover = prover_for(&repo, options, observer)?;
        observer.step(Stage::Baseline, running(&prover));
        let tell = |note| drop(observer.step(Stage::Locate, note));
        let mut all = Symptoms::default();
        let failures = options.signal.failures(named, &prover, &tell)?;
        if matches!(failures, Failures::All) {
            DynamicLocator::prepare(&prover, Instant::now() + options.budget());
        }
        for defect in failures.baseline(&prover)?.defects {
            all.absorb(match defect.repro {
                Some(_) => prover.reproduce(defect)?.symptoms,
                None => defect,
            });
        }
        if all.failures.is_empty() {
            return Ok(Location::default());
        }
        let deadline = Instant::now() + options.budget();
        let hints = self.hints(&repo.checkout, &options.signal)?;
        let locator = DynamicLocator::new(&prover, hints, all.tests(), deadline)?;
        locator.locate(&all, None, channels, &tell)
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

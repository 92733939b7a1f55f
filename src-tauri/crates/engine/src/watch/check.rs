//! The job that runs a project's tests and analysers, and files what they show.

use std::path::Path;

use darner_domain::{Failure, FailureKind, Feed, Job, Overrides, Result, Stage, Symptoms, counted};
use darner_store::Scope;

use super::Watcher;
use crate::Observer;
use crate::intake::{Clears, IncomingLog, Intake};

impl Watcher<'_> {
    /// Gives what it came to, in a sentence.
    pub(super) fn check_for(&self, job: &Job, scope: Scope, observer: &Observer) -> Result<String> {
        let repo = self.connect(Path::new(&job.repository.path))?;
        let prover = repo.prover(
            self.state_of(&repo, &job.occasion, &observer.cancel)?,
            &Overrides::default(),
            &observer.cancel,
        )?;
        prover.stop_hangs_after(darner_verify::USUAL_PATIENCE);
        // Otherwise it stands in for a CI log that could not be read, and CI has the last word.
        let is_own = Intake(self)
            .sources()?
            .iter()
            .any(|it| it.id == scope.source_id && matches!(it.feed, Feed::Commits { .. }));
        self.journalled(&repo.repository, observer, |journal| {
            journal.step(Stage::Baseline, &job.title);
            let mut baseline = prover.baseline(&Symptoms::default())?;
            baseline.obstacle.take().map_or(Ok(()), Err)?;
            let mut failures: Vec<_> = baseline
                .defects
                .iter()
                .flat_map(|it| it.failures.clone())
                .collect();
            let builds = failures.iter().all(|it| it.kind != FailureKind::BuildError);
            // An analyser that cannot run must not cost the tests their result.
            let (alerts, aside) = match (is_own && builds).then(|| prover.findings()).transpose() {
                Ok(alerts) => (alerts, String::new()),
                Err(error) => (None, format!(" The analysers did not run: {error}")),
            };
            let is_analysed = alerts.is_some();
            failures.extend(alerts.into_iter().flatten());
            journal.cancel().check()?;
            let is_gone = |failure: &Failure| match (failure.kind, &failure.test) {
                (FailureKind::Finding, _) => is_analysed && prover.has_looked_for(failure),
                (_, Some(test)) => baseline.passing.binary_search(test).is_ok(),
                _ => builds && !baseline.passing.is_empty() && prover.problems().is_empty(),
            };
            let arrival = IncomingLog {
                scope,
                state: Some(prover.base().id()),
                occasion: job.occasion.clone(),
                is_local: true,
                cancel: observer.cancel.clone(),
                clears: if is_own {
                    Clears::Those(&is_gone)
                } else {
                    Clears::Nothing
                },
                ..IncomingLog::of(darner_intake::of_failures(failures))
            };
            let summary = match Intake(self).file(&repo, arrival)?.defects.len() {
                0 => baseline.summary() + &aside,
                found => format!("Found {}.{aside}", counted(found, "defect")),
            };
            Ok((summary.clone(), summary))
        })
    }
}

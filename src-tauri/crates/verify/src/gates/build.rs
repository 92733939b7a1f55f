//! Gate 2: it builds.

use darner_domain::{Outcome, Result};

use super::{Finding, Trial, placed};
use crate::runs::same_error;

impl Trial<'_> {
    pub(super) fn builds(&mut self) -> Result<Finding> {
        let mut log = String::new();
        let mut built = false;
        for (position, package) in self.prover.project.packages.iter().enumerate() {
            let is_touched = !package.share_of(&self.changed).is_empty();
            // Without a cache, building a package that the patch does not touch saves its tests nothing.
            if !is_touched && package.needs.caches.is_empty() {
                continue;
            }
            if let Some(reason) = package
                .toolchain
                .blind_spot(&package.share_of(&self.changed))
            {
                return Ok(Finding::new(Outcome::Inconclusive, reason));
            }
            let before = self.prover.base_build(position)?;
            let after = self.prover.build(self.patched, position, &self.changed)?;
            log.push_str(&after.log);
            let is_new = |error: &&_| {
                !before
                    .report
                    .errors
                    .iter()
                    .any(|old| same_error(old, error))
            };
            if let Some(error) = after.report.errors.iter().find(is_new) {
                return Ok(Finding::new(
                    Outcome::Failed,
                    format!("It does not build: {}", placed(error)),
                )
                .with_log(log));
            }
            match (&after.report.incomplete, &before.report.incomplete) {
                (Some(reason), None) => {
                    return Ok(Finding::new(
                        Outcome::Failed,
                        format!("The build fails with the patch: {reason}"),
                    )
                    .with_log(log));
                }
                (Some(reason), Some(_))
                    if self.changed.iter().any(|path| package.holds_source(path)) =>
                {
                    let detail = format!(
                        "The build cannot run here, with or without the patch; try `darner prepare`. {reason}"
                    );
                    return Ok(Finding::new(Outcome::Inconclusive, detail).with_log(log));
                }
                _ => built |= after.happened,
            }
            self.build_errors.extend(after.report.errors);
        }
        Ok(match (built, self.build_errors.len()) {
            (false, _) => Finding::new(Outcome::Skipped, "There is nothing to build."),
            (true, 0) => Finding::new(Outcome::Passed, "It builds."),
            (true, old) => Finding::new(
                Outcome::Passed,
                format!("It adds no build error; {old} from before remain."),
            ),
        }
        .with_log(log))
    }
}

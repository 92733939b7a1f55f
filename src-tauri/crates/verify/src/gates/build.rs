//! It builds.

use darner_domain::{Cause, Mention, Result};
use darner_sandbox::Shell;
use darner_toolchains::{Change, same_error};

use super::{GateResult, Proving, placed};
use crate::runs::BASE_LIMIT;

impl Proving<'_> {
    pub(super) fn builds(&mut self) -> Result<GateResult> {
        let mut log = String::new();
        let mut built = false;
        for (position, package) in self.prover.project.packages.iter().enumerate() {
            let is_touched = !package.share_of(&self.changed).is_empty();
            // Without a cache, building a package that the patch does not touch saves its tests nothing.
            if !is_touched && package.requirements.needs.caches.is_empty() {
                continue;
            }
            if let Some(reason) = package
                .toolchain
                .blind_spot(self.patched, &package.share_of(&self.changed))
            {
                return Ok(GateResult::stopped(Cause::BlindSpot, reason));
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
                return Ok(GateResult::stopped(
                    Cause::DoesNotBuild,
                    format!("It does not build: {}", placed(error)),
                )
                .with_log(log));
            }
            match (&after.report.incomplete, &before.report.incomplete) {
                (Some(reason), None) => {
                    return Ok(GateResult::stopped(
                        Cause::DoesNotBuild,
                        format!("The build fails with the patch: {reason}"),
                    )
                    .with_log(log));
                }
                (Some(reason), Some(_))
                    if self.changed.iter().any(|path| package.holds_source(path)) =>
                {
                    let detail = format!(
                        "The build cannot run here, with or without the patch; try {prepare}. {reason}",
                        prepare = Mention::Prepare
                    );
                    return Ok(GateResult::stopped(Cause::BuildUnavailable, detail).with_log(log));
                }
                _ => built |= after.happened,
            }
            self.build_errors.extend(after.report.errors);
        }
        let objection = match self.stops_parsing()? {
            None => self.breaks_a_variant(&mut log)?,
            found => found,
        };
        if let Some(finding) = objection {
            return Ok(finding.with_log(log));
        }
        Ok(match (built, self.build_errors.len()) {
            (false, _) => GateResult::skipped("There is nothing to build."),
            (true, 0) => GateResult::passed("It builds."),
            (true, old) => {
                GateResult::passed(format!("It adds no build error; {old} from before remain."))
            }
        }
        .with_log(log))
    }

    /// Builds the code behind features and build tags that the patch affects.
    fn breaks_a_variant(&mut self, log: &mut String) -> Result<Option<GateResult>> {
        let prover = self.prover;
        for (position, package) in prover.project.packages.iter().enumerate() {
            let builders = package.toolchain.variant_builders();
            if builders.is_empty() || package.share_of(&self.changed).is_empty() {
                continue;
            }
            let change = Change::new(prover.base(), self.patched, &package.folder, &self.changed);
            let variants = builders.iter().flat_map(|builder| {
                builder
                    .variants(&change)
                    .into_iter()
                    .map(move |it| (builder, it))
            });
            for (builder, variant) in variants {
                let build = |tree| {
                    let work = |shell: &Shell<'_>| builder.build_variant(shell, &variant).map(Some);
                    prover.step(tree, package, prover.time_limit(BASE_LIMIT), work)
                };
                let question = ("variant", position, &variant);
                let before = prover
                    .known
                    .get_or_run(&question, || build(prover.base()))?;
                let after = build(self.patched)?;
                log.push_str(&after.log);
                let (name, before, after) = (&variant.name, &before.report, after.report);
                let is_new = |error: &&_| !before.errors.iter().any(|old| same_error(old, error));
                let (cause, detail) = match (after.errors.iter().find(is_new), &after.incomplete) {
                    (Some(error), _) => (
                        Cause::DoesNotBuild,
                        format!("It does not build with {name}: {}", placed(error)),
                    ),
                    (None, Some(reason)) if before.incomplete.is_none() => (
                        Cause::DoesNotBuild,
                        format!("The build with {name} fails with the patch: {reason}"),
                    ),
                    (None, Some(reason)) => (
                        Cause::BuildUnavailable,
                        format!(
                            "The patch affects code that is built only with {name}, and that build cannot run here. Try {prepare}. {reason}",
                            prepare = Mention::Prepare
                        ),
                    ),
                    (None, None) => {
                        self.evidence.notes.push(match after.errors.is_empty() {
                            true => format!("It also builds with {name}. The test command does not run that code."),
                            false => format!("The build with {name} has errors, as it has without the patch."),
                        });
                        continue;
                    }
                };
                return Ok(Some(GateResult::stopped(cause, detail)));
            }
        }
        Ok(None)
    }
}

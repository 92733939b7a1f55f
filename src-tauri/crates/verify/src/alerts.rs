//! Runs the analysers, and follows each alert across a patch.

use std::sync::Arc;
use std::time::Duration;

use darner_domain::{Failure, FailureKind, Reproduction, Result, Severity, SourceTree, Symptoms};
use darner_git::Tree;
use darner_sandbox::Log;
use darner_toolchains::{Analyser, Package, Report, cannot_start};

use crate::run_results::StepRun;
use crate::runs::BASE_LIMIT;
use crate::{Prover, Target};

/// An analyser in one package. In its runs, the report's errors are the alerts.
#[derive(Clone, Copy)]
pub(crate) struct Analysis<'a> {
    pub(crate) package: &'a Package,
    pub(crate) analyser: &'a dyn Analyser,
}

impl Analysis<'_> {
    fn question(&self) -> (&str, &str, &str) {
        ("alerts", &self.package.folder, self.analyser.name())
    }

    pub(crate) fn reported(&self, finding: &Failure) -> bool {
        let tool = finding.tool.as_deref().unwrap_or_default().to_lowercase();
        tool.contains(self.analyser.name())
            && finding
                .file
                .as_ref()
                .is_some_and(|file| file.starts_with(&self.package.folder))
    }
}

impl Prover {
    pub(crate) fn analyses(&self) -> impl Iterator<Item = Analysis<'_>> {
        self.project.packages.iter().flat_map(|package| {
            package
                .analysers()
                .map(move |analyser| Analysis { package, analyser })
        })
    }

    pub(crate) fn base_alerts(&self, analysis: Analysis<'_>) -> Result<Arc<StepRun>> {
        self.known
            .get_or_run(&analysis.question(), || self.alerts(self.base(), analysis))
    }

    /// `None` when that takes longer. Such a run is forgotten, so that no gate takes it for a result.
    pub(crate) fn base_alerts_within(
        &self,
        analysis: Analysis<'_>,
        limit: Duration,
    ) -> Result<Option<Arc<StepRun>>> {
        let known = self.known.get(&analysis.question());
        if known.is_some() || limit.is_zero() {
            return Ok(known);
        }
        let run = self.alerts_limited(self.base(), analysis, limit)?;
        let is_whole = run.report.incomplete.is_none();
        let keep = || self.known.get_or_run(&analysis.question(), || Ok(run));
        is_whole.then(keep).transpose()
    }

    pub(crate) fn alerts(&self, tree: &Tree, analysis: Analysis<'_>) -> Result<StepRun> {
        self.alerts_limited(tree, analysis, self.time_limit(BASE_LIMIT))
    }

    fn alerts_limited(
        &self,
        tree: &Tree,
        analysis: Analysis<'_>,
        limit: Duration,
    ) -> Result<StepRun> {
        self.step(tree, analysis.package, limit, |shell| {
            let alerts = analysis
                .analyser
                .alerts(shell)?
                .into_iter()
                .filter_map(|alert| {
                    // An alert in a dependency is left out. One with no file is about the whole project.
                    let text = match &alert.file {
                        Some(file) => tree.text(file)?,
                        None => String::new(),
                    };
                    let line = alert
                        .line
                        .and_then(|line| text.lines().nth((line as usize).checked_sub(1)?));
                    Some(Failure {
                        kind: FailureKind::Finding,
                        tool: Some(analysis.analyser.name().to_owned()),
                        severity: alert.severity.or(Some(Severity::Warning)),
                        output: line.unwrap_or_default().trim().to_owned(),
                        ..alert
                    })
                });
            Ok(Some(Report::of_errors(alerts.collect())))
        })
    }

    /// Every alert that the connected analysers raise on the base, worst first.
    pub fn findings(&self) -> Result<Vec<Failure>> {
        let mut findings = Vec::new();
        for analysis in self
            .analyses()
            .filter(|analysis| analysis.analyser.missing().is_none())
        {
            // Two packages in one folder can share an analyser.
            let mut alerts = self.base_alerts(analysis)?.report.errors.clone();
            alerts.retain(|alert| !findings.contains(alert));
            findings.extend(alerts);
        }
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        Ok(findings)
    }

    /// Refuses unless a lack of findings means that there are none.
    pub fn require_analysis(&self) -> Result<()> {
        let (connected, missing): (Vec<_>, Vec<_>) =
            (self.analyses()).partition(|it| it.analyser.missing().is_none());
        if connected.is_empty() {
            let advice = missing.iter().find_map(|it| it.analyser.missing());
            return Err(cannot_start(
                "No analyser is connected, so there are no alerts to take.",
                advice.unwrap_or_else(|| {
                    "Add an [[analyser]] that writes SARIF to darner.toml.".to_owned()
                }),
            ));
        }
        for analysis in connected {
            if let Some(reason) = &self.base_alerts(analysis)?.report.incomplete {
                return Err(cannot_start(
                    format!("{} did not finish: {reason}", analysis.analyser.name()),
                    "Run it yourself to see why.",
                ));
            }
        }
        Ok(())
    }

    /// Whether the analyser that raised `finding` ran to its end on the base.
    pub fn has_looked_for(&self, finding: &Failure) -> bool {
        let is_whole = |run: Arc<StepRun>| run.report.incomplete.is_none();
        self.analyses()
            .filter(|it| it.reported(finding) && it.analyser.missing().is_none())
            .any(|it| self.base_alerts(it).is_ok_and(is_whole))
    }

    pub(crate) fn reproduce_findings(&self, mut symptoms: Symptoms) -> Result<Target> {
        let mut log = None;
        for position in 0..symptoms.failures.len() {
            let finding = &mut symptoms.failures[position];
            let tool = finding
                .tool
                .clone()
                .unwrap_or_else(|| "its analyser".to_owned());
            let Some(analysis) = self.analyses().find(|analysis| analysis.reported(finding)) else {
                let note = format!(
                    "{tool} is not connected, so its alerts cannot be checked. Add an [[analyser]] with `name = \"{}\"` and a `command` that writes SARIF to darner.toml.",
                    tool.to_lowercase()
                );
                return Ok(Target::new(symptoms, Reproduction::NotReproduced, note));
            };
            if let Some(advice) = analysis.analyser.missing() {
                return Ok(Target::new(
                    symptoms,
                    Reproduction::NotReproduced,
                    format!("{tool} is not connected. {advice}"),
                ));
            }
            let run = self.base_alerts(analysis)?;
            let same_rule = run.report.errors.iter().filter(|alert| {
                // The text of `go vet` does not name its checks.
                let is_unnamed = finding.error_type.is_none() && alert.message == finding.message;
                alert.file == finding.file && (alert.error_type == finding.error_type || is_unnamed)
            });
            let distance = |alert: &&Failure| {
                (
                    alert.output != finding.output,
                    alert.line.unwrap_or(0).abs_diff(finding.line.unwrap_or(0)),
                )
            };
            let note = match (same_rule.min_by_key(distance), &run.report.incomplete) {
                (Some(alert), None) => {
                    let is_in_place = alert.line == finding.line && alert.fixes.is_empty();
                    let reported = std::mem::replace(finding, alert.clone());
                    if is_in_place {
                        finding.fixes = reported.fixes;
                    }
                    log = Some(Log::new(&run.log));
                    continue;
                }
                (_, Some(reason)) => format!("{tool} could not run: {reason}"),
                (None, None) => {
                    return Ok(Target::absent(
                        symptoms,
                        format!(
                            "{tool} does not report it here. Compare its version and rules with those that did."
                        ),
                    ));
                }
            };
            return Ok(Target::new(symptoms, Reproduction::NotReproduced, note));
        }
        let mut target = Target::new(symptoms, Reproduction::Real, "The analyser reports it.");
        target.log = log;
        Ok(target)
    }
}

#[derive(Debug)]
pub(crate) struct AlertChanges {
    pub(crate) gone: Vec<Failure>,
    pub(crate) new: Vec<Failure>,
}

impl AlertChanges {
    pub(crate) fn has_removed(&self, finding: &Failure) -> bool {
        // Its fixes may be those of the report that it came in.
        let with_its_fixes = |alert: &Failure| Failure {
            fixes: finding.fixes.clone(),
            ..alert.clone()
        };
        self.gone
            .iter()
            .any(|alert| with_its_fixes(alert) == *finding)
    }
}

/// Pairs alerts without trusting line numbers: by their line's text, in the same file or a renamed
/// one, and at last by rule and file alone, so that rewording a line does not clear its alert.
pub(crate) fn compare(before: &[Failure], after: &[Failure]) -> AlertChanges {
    let likenesses: [fn(&Failure, &Failure) -> bool; 5] = [
        |old, new| old.file == new.file && old.output == new.output && old.message == new.message,
        |old, new| old.file == new.file && old.output == new.output,
        |old, new| old.output == new.output,
        |old, new| old.file == new.file && old.message == new.message,
        |old, new| old.file == new.file,
    ];
    let (mut gone, mut new) = (before.to_vec(), after.to_vec());
    for alike in likenesses {
        new.retain(|alert| {
            let partners = gone
                .iter()
                .enumerate()
                .filter(|(_, old)| old.error_type == alert.error_type && alike(old, alert));
            let nearest = partners
                .min_by_key(|(_, old)| old.line.unwrap_or(0).abs_diff(alert.line.unwrap_or(0)));
            let partner = nearest.map(|(position, _)| position);
            partner.map(|position| gone.remove(position)).is_none()
        });
    }
    AlertChanges { gone, new }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alert(rule: &str, file: &str, line: u32, code: &str) -> Failure {
        Failure {
            error_type: Some(rule.into()),
            file: Some(file.into()),
            line: Some(line),
            output: code.into(),
            ..Failure::default()
        }
    }

    #[test]
    fn alerts_are_followed_across_moved_reworded_and_renamed_lines() {
        let before = [
            alert("A", "x", 1, "one"),
            alert("A", "x", 5, "two"),
            alert("B", "x", 7, "three"),
            alert("C", "y", 1, "four"),
        ];
        let after = [
            alert("A", "x", 2, "two"),
            alert("B", "x", 9, "three, reworded"),
            alert("C", "z", 1, "four"),
            alert("D", "x", 1, "one"),
        ];
        let changes = compare(&before, &after);
        assert_eq!(changes.gone, before[..1]);
        assert_eq!(changes.new, after[3..]);
    }
}

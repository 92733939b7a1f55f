//! What the analysers say before and after. It also tells whether a finding is gone.

use std::sync::Arc;

use darner_domain::{Cause, Failure, FailureKind, Result, Severity, SourceTree, counted};
use darner_syntax::SUPPRESSION;

use super::{GateResult, Proving, placed};
use crate::alerts::{AlertChanges, Analysis, compare};
use crate::test_changes::is_configuration;
use crate::{Prover, Target};

impl Prover {
    /// The connected analysers of the packages whose sources changed.
    pub(crate) fn analyses_of<'a>(
        &'a self,
        changed: &'a [String],
    ) -> impl Iterator<Item = Analysis<'a>> {
        self.analyses().filter(|analysis| {
            analysis.is_concerned_by(changed) && analysis.analyser.missing().is_none()
        })
    }
}

impl Analysis<'_> {
    pub(super) fn is_concerned_by(&self, changed: &[String]) -> bool {
        changed.iter().any(|path| {
            self.package.holds_source(path)
                || is_configuration(path) && path.starts_with(&self.package.folder)
        })
    }
}

impl Proving<'_> {
    pub(super) fn findings_gone(&mut self, target: &Target) -> Result<GateResult> {
        let mut log = String::new();
        let findings: Vec<_> = target.symptoms.of_kind(FailureKind::Finding).collect();
        for analysis in self
            .prover
            .analyses()
            .filter(|analysis| findings.iter().any(|finding| analysis.reported(finding)))
        {
            let changes = match self.alert_changes(analysis, &mut log)? {
                Ok(changes) => changes,
                Err(reason) => {
                    return Ok(GateResult::stopped(Cause::AnalyserFails, reason).with_log(log));
                }
            };
            if let Some(finding) = findings
                .iter()
                .find(|finding| analysis.reported(finding) && !changes.has_removed(finding))
            {
                let detail = format!(
                    "{} still reports {}",
                    analysis.analyser.name(),
                    placed(finding)
                );
                return Ok(GateResult::stopped(Cause::AlertRemains, detail).with_log(log));
            }
        }
        let detail = match findings.as_slice() {
            [only] => format!(
                "{} no longer reports {}",
                only.tool.as_deref().unwrap_or_default(),
                placed(only)
            ),
            _ => format!(
                "{} are no longer reported.",
                counted(findings.len(), "alert")
            ),
        };
        Ok(GateResult::passed(detail).with_log(log))
    }

    pub(super) fn static_recheck(&mut self) -> Result<GateResult> {
        let findings: Vec<_> = self
            .target
            .into_iter()
            .flat_map(|target| target.symptoms.of_kind(FailureKind::Finding))
            .collect();
        if let Some(detail) = findings
            .iter()
            .find_map(|finding| self.suppression_of(finding))
        {
            return Ok(GateResult::stopped(Cause::AlertSuppressed, detail));
        }
        // With no alert to measure against, only errors stop a patch.
        let bar = findings
            .iter()
            .filter_map(|finding| finding.severity)
            .min()
            .unwrap_or(Severity::Error);
        let (mut log, mut ran) = (String::new(), Vec::new());
        let changed = self.changed.clone();
        for analysis in self
            .prover
            .analyses()
            .filter(|analysis| analysis.is_concerned_by(&changed))
        {
            let name = analysis.analyser.name();
            if let Some(advice) = analysis.analyser.missing() {
                self.evidence
                    .notes
                    .push(format!("{name} did not run. {advice}"));
                continue;
            }
            let changes = self.alert_changes(analysis, &mut log)?;
            let before = self.prover.base_alerts(analysis)?;
            let new = match (changes, &before.report.incomplete) {
                (Ok(changes), None) => changes.new,
                // With no alerts of the base to compare, only the patch's own lines are its doing.
                (Ok(changes), Some(_)) => {
                    self.evidence.notes.push(format!(
                        "{name} cannot run without the patch, so only the patch's own lines were held to it."
                    ));
                    changes
                        .new
                        .into_iter()
                        .filter(|it| self.wrote(it))
                        .collect()
                }
                (Err(reason), None) => {
                    return Ok(GateResult::stopped(Cause::AnalyserFails, reason).with_log(log));
                }
                (Err(_), Some(reason)) => {
                    let reason = reason.lines().last().unwrap_or_default();
                    self.evidence.notes.push(format!(
                        "{name} did not run, as it fails without the patch too: {reason}"
                    ));
                    continue;
                }
            };
            let (serious, minor): (Vec<_>, Vec<_>) =
                new.iter().partition(|alert| alert.severity >= Some(bar));
            if let Some(alert) = serious.first() {
                return Ok(GateResult::stopped(
                    Cause::NewAlert,
                    format!("{name} reports something new: {}", placed(alert)),
                )
                .with_log(log));
            }
            self.evidence.notes.extend(
                minor
                    .iter()
                    .take(MOST_NOTED)
                    .map(|alert| format!("{name} has a new, lesser alert: {}", placed(alert))),
            );
            ran.push(name);
        }
        ran.dedup();
        Ok(match ran.is_empty() {
            true => GateResult::skipped(
                match self
                    .prover
                    .analyses()
                    .any(|it| it.is_concerned_by(&changed))
                {
                    true => "No analyser could run on the changed files.",
                    false => "No analyser is connected for the changed files.",
                },
            ),
            false => GateResult::passed(format!("No serious new alert from {}.", ran.join(", ")))
                .with_log(log),
        })
    }

    /// Whether the alert is on a line that its file did not have.
    fn wrote(&self, alert: &Failure) -> bool {
        let file = alert.file.as_ref().filter(|it| self.changed.contains(it));
        file.is_some_and(|file| {
            let before = self.prover.base().text(file).unwrap_or_default();
            !alert.output.is_empty() && before.lines().all(|line| line.trim() != alert.output)
        })
    }

    /// The inner error says why the analyser could not run on the patched tree.
    fn alert_changes(
        &self,
        analysis: Analysis<'_>,
        log: &mut String,
    ) -> Result<std::result::Result<AlertChanges, String>> {
        let (prover, patched) = (self.prover, self.patched);
        let name = analysis.analyser.name();
        let question = ("alerts of", patched.id(), &analysis.package.folder, name);
        let run = || prover.alerts(patched, analysis).map(Arc::new);
        let (before, after) = prover.side_by_side(
            || prover.base_alerts(analysis),
            || prover.known.once(&question, run),
        )?;
        log.push_str(&after.log);
        log.extend(after.report.errors.iter().map(|alert| placed(alert) + "\n"));
        Ok(match &after.report.incomplete {
            Some(reason) => Err(format!(
                "{} cannot run with the patch: {reason}",
                analysis.analyser.name()
            )),
            None => Ok(compare(&before.report.errors, &after.report.errors)),
        })
    }

    /// How the patch silences `finding` instead of mending it, if it does.
    fn suppression_of(&self, finding: &Failure) -> Option<String> {
        let file = finding.file.as_ref()?;
        if !self
            .changed
            .iter()
            .any(|path| darner_syntax::Language::of(path).is_some() || path == file)
        {
            return Some(format!(
                "The alert in {file} is gone, but no code changed, so it was only switched off."
            ));
        }
        self.changed.iter().find_map(|path| {
            let before = self.prover.base().text(path).unwrap_or_default();
            let after = self.patched.text(path)?;
            let occurrences = |text: &str, line: &str| {
                text.lines()
                    .filter(|other| other.trim() == line.trim())
                    .count()
            };
            let adds_one = SUPPRESSION.find_iter(&after).count()
                > SUPPRESSION.find_iter(&before).count()
                || path == file;
            let mut lines = after
                .lines()
                .zip(1..)
                .filter(|(line, _)| adds_one && SUPPRESSION.is_match(line));
            let (line, number) =
                lines.find(|(line, _)| occurrences(&after, line) > occurrences(&before, line))?;
            Some(format!(
                "{path}:{number} suppresses an alert instead of mending it: `{}`",
                line.trim()
            ))
        })
    }
}

const MOST_NOTED: usize = 3;

//! SARIF 2.1.

use std::collections::HashMap;
use std::fmt::Display;

use darner_domain::{
    Conclusion, Error, Failure, FailureKind, Reading, Replacement, Result, Severity, SuggestedFix,
};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::reading::{concluded, of_failures};
use crate::uri;

/// The open findings of every run in the log.
pub fn sarif(json: &str) -> Result<Vec<Failure>> {
    findings_in(&parse(json)?)
}

pub(crate) fn is_sarif(report: &Value) -> bool {
    report["runs"].is_array() && report["version"].is_string()
}

/// The findings, with the analysers that the log shows to have run to their end.
pub(crate) fn read(json: &str) -> Result<Reading> {
    let log = parse(json)?;
    let findings = findings_in(&log)?;
    let is_clean = findings.is_empty();
    let mut reading = of_failures(findings);
    // A run with no list of results did not get as far as to have any.
    let finished = (log.runs.iter()).filter(|run| run.results.is_some() && !run.has_failed());
    reading.passes.analysers = finished.map(|run| run.tool.driver.name.clone()).collect();
    if is_clean && reading.passes.analysers.len() < log.runs.len().max(1) {
        return Ok(concluded(
            Conclusion::NotUnderstood,
            "The report does not show that its analyser ran to the end.",
        ));
    }
    Ok(reading)
}

fn parse(json: &str) -> Result<Log> {
    let log: Log = serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(unreadable)?;
    if !log.version.starts_with("2.") {
        return Err(unreadable(format!("its version is {}", log.version)));
    }
    Ok(log)
}

fn findings_in(log: &Log) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    for run in &log.runs {
        let findings = run.results.as_deref().unwrap_or_default();
        if findings.is_empty() && run.has_failed() {
            return Err(Error::bad_input(
                format!(
                    "The SARIF report says that {} failed to run.",
                    run.tool.driver.name
                ),
                "Run the analyser by itself to see why.",
            ));
        }
        failures.extend(
            findings
                .iter()
                .filter(|it| it.is_open())
                .map(|it| run.failure_of(it)),
        );
    }
    Ok(failures)
}

#[derive(Deserialize)]
struct Log {
    version: String,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Tool,
    results: Option<Vec<Finding>>,
    #[serde(default, deserialize_with = "or_empty")]
    invocations: Vec<Invocation>,
    #[serde(default, deserialize_with = "or_empty")]
    artifacts: Vec<Artifact>,
    #[serde(default, deserialize_with = "or_empty")]
    original_uri_base_ids: HashMap<String, ArtifactLocation>,
}

#[derive(Deserialize)]
struct Tool {
    driver: Component,
    #[serde(default, deserialize_with = "or_empty")]
    extensions: Vec<Component>,
}

#[derive(Deserialize)]
struct Component {
    name: String,
    #[serde(default, deserialize_with = "or_empty")]
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    default_configuration: Option<Configuration>,
    #[serde(default, deserialize_with = "or_empty")]
    message_strings: HashMap<String, Message>,
}

#[derive(Deserialize)]
struct Configuration {
    level: Option<Level>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Level {
    None,
    Note,
    Error,
    #[serde(other)]
    Warning,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Finding {
    rule_id: Option<String>,
    rule_index: Option<i64>,
    rule: Option<RuleReference>,
    kind: Option<String>,
    level: Option<Level>,
    message: Message,
    baseline_state: Option<String>,
    locations: Option<Vec<Location>>,
    suppressions: Option<Vec<Suppression>>,
    fixes: Option<Vec<Fix>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fix {
    description: Option<Message>,
    #[serde(default, deserialize_with = "or_empty")]
    artifact_changes: Vec<ArtifactChange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactChange {
    artifact_location: ArtifactLocation,
    replacements: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Edit {
    deleted_region: Region,
    inserted_content: Option<Message>,
}

#[derive(Deserialize)]
struct RuleReference {
    id: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    text: Option<String>,
    id: Option<String>,
    #[serde(default, deserialize_with = "or_empty")]
    arguments: Vec<String>,
}

#[derive(Deserialize)]
struct Suppression {
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<PhysicalLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Option<ArtifactLocation>,
    region: Option<Region>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<u32>,
    start_column: Option<u32>,
    end_line: Option<u32>,
    end_column: Option<u32>,
}

#[derive(Deserialize)]
struct Artifact {
    location: Option<ArtifactLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

impl Finding {
    fn is_open(&self) -> bool {
        let is_accepted =
            |it: &Suppression| matches!(it.status.as_deref(), None | Some("accepted"));
        let suppressions = self.suppressions.as_deref().unwrap_or_default();
        let is_suppressed = !suppressions.is_empty() && suppressions.iter().all(is_accepted);
        let is_problem = matches!(
            self.kind.as_deref(),
            None | Some("fail" | "open" | "review")
        );
        is_problem && !is_suppressed && self.baseline_state.as_deref() != Some("absent")
    }

    fn named_rule(&self) -> Option<&str> {
        self.rule_id
            .as_deref()
            .or_else(|| self.rule.as_ref()?.id.as_deref())
    }

    fn text(&self, rule: Option<&Rule>) -> String {
        let Message {
            text,
            id,
            arguments,
        } = &self.message;
        let from_rule = || rule?.message_strings.get(id.as_ref()?)?.text.clone();
        let template = text.clone().or_else(from_rule).unwrap_or_default();
        arguments
            .iter()
            .enumerate()
            .fold(template, |text, (index, argument)| {
                text.replace(&format!("{{{index}}}"), argument)
            })
    }
}

impl Run {
    fn has_failed(&self) -> bool {
        let mut invocations = self.invocations.iter();
        invocations.any(|it| it.execution_successful == Some(false))
    }

    fn failure_of(&self, finding: &Finding) -> Failure {
        let rule = self.rule_of(finding);
        let rule_id = finding.named_rule().or(rule.map(|rule| rule.id.as_str()));
        let level = finding
            .level
            .or_else(|| rule?.default_configuration.as_ref()?.level);
        let mut locations = finding.locations.iter().flatten();
        let place = locations.find_map(|it| it.physical_location.as_ref());
        let message = finding.text(rule);
        let file = place.and_then(|it| self.path_of(it.artifact_location.as_ref()?));
        let fixes = finding.fixes.iter().flatten();
        Failure {
            kind: FailureKind::Finding,
            fixes: fixes
                .filter_map(|fix| self.fix_within(&file, fix))
                .collect(),
            file,
            line: place.and_then(|it| it.region.as_ref()?.start_line.filter(|line| *line > 0)),
            error_type: rule_id.map(str::to_owned),
            output: message.clone(),
            message,
            tool: Some(self.tool.driver.name.clone()),
            severity: Some(match level {
                Some(Level::Error) => Severity::Error,
                Some(Level::Warning) | None => Severity::Warning,
                Some(Level::Note | Level::None) => Severity::Note,
            }),
            ..Failure::default()
        }
    }

    /// `None` for a fix that reaches into other files, or gives its places as offsets.
    fn fix_within(&self, file: &Option<String>, fix: &Fix) -> Option<SuggestedFix> {
        let [change] = fix.artifact_changes.as_slice() else {
            return None;
        };
        let text = |message: &Option<Message>| message.as_ref()?.text.clone();
        let replacement = |edit: &Edit| {
            let region = &edit.deleted_region;
            let line = region.start_line?;
            Some(Replacement {
                start: (line, region.start_column.unwrap_or(1)),
                end: (
                    region.end_line.unwrap_or(line),
                    region.end_column.unwrap_or(u32::MAX),
                ),
                text: text(&edit.inserted_content).unwrap_or_default(),
            })
        };
        (self.path_of(&change.artifact_location) == *file).then_some(SuggestedFix {
            description: text(&fix.description).unwrap_or_default(),
            replacements: change
                .replacements
                .iter()
                .map(replacement)
                .collect::<Option<_>>()?,
        })
    }

    fn rule_of(&self, finding: &Finding) -> Option<&Rule> {
        let Tool { driver, extensions } = &self.tool;
        let mut rules = [driver]
            .into_iter()
            .chain(extensions)
            .flat_map(|it| &it.rules);
        rules
            .find(|rule| Some(rule.id.as_str()) == finding.named_rule())
            .or_else(|| at(&driver.rules, finding.rule_index))
    }

    fn path_of(&self, location: &ArtifactLocation) -> Option<String> {
        let location = match location.uri {
            Some(_) => location,
            None => at(&self.artifacts, location.index)?.location.as_ref()?,
        };
        let mut uri = location.uri.clone()?;
        let bases = std::iter::successors(self.base_of(location), |base| self.base_of(base));
        // The limit ends a cycle of bases.
        for base in bases.take(self.original_uri_base_ids.len()) {
            let is_absolute = uri.starts_with('/') || uri.starts_with("file:");
            if let Some(folder) = base
                .uri
                .as_deref()
                .filter(|it| !is_absolute && !it.is_empty())
            {
                uri = format!("{}/{uri}", folder.strip_suffix('/').unwrap_or(folder));
            }
        }
        Some(uri::path_of(&uri))
    }

    /// `SRCROOT` is by convention the repository's root, so paths stay relative to it.
    fn base_of(&self, location: &ArtifactLocation) -> Option<&ArtifactLocation> {
        let id = location
            .uri_base_id
            .as_ref()
            .filter(|id| id.trim_matches('%') != "SRCROOT")?;
        self.original_uri_base_ids.get(id)
    }
}

/// Tools written in Go give `null` for an empty list.
fn or_empty<'a, D: Deserializer<'a>, T: Default + Deserialize<'a>>(
    value: D,
) -> std::result::Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// SARIF writes -1 for "no index".
fn at<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    items.get(usize::try_from(index?).ok()?)
}

fn unreadable(cause: impl Display) -> Error {
    Error::bad_input(
        format!("The report is not SARIF 2.1: {cause}."),
        "Check that the analyser finished, and that it was asked for SARIF 2.1.",
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(runs: Value) -> Result<Vec<Failure>> {
        sarif(&json!({"version": "2.1.0", "runs": runs}).to_string())
    }

    #[test]
    fn paths_are_resolved_and_decoded() {
        let results = [
            json!({"uri": "file:///home/me/my%20shop/a.py"}),
            json!({"uri": "file:///C:/shop/a.cs"}),
            json!({"uri": "a.py", "uriBaseId": "LIB"}),
            json!({"uri": "a.py", "uriBaseId": "OUT"}),
            json!({"index": 0}),
        ]
        .map(|at| json!({"message": {"text": "m"}, "locations": [{"physicalLocation": {"artifactLocation": at}}]}));
        let failures = read(json!([{
            "tool": {"driver": {"name": "lint"}},
            "originalUriBaseIds": {
                "SRCROOT": {"uri": "file:///ci/"},
                "LIB": {"uri": "lib/", "uriBaseId": "SRCROOT"},
                "OUT": {"uri": "file:///out/", "uriBaseId": "OUT"},
            },
            "artifacts": [{"location": {"uri": "./listed.py"}}],
            "results": results,
        }]));
        let files: Vec<_> = failures
            .unwrap()
            .into_iter()
            .filter_map(|it| it.file)
            .collect();
        assert_eq!(
            files,
            [
                "/home/me/my shop/a.py",
                "C:/shop/a.cs",
                "lib/a.py",
                "/out/a.py",
                "listed.py"
            ]
        );
    }

    #[test]
    fn rules_supply_defaults_and_closed_results_are_left_out() {
        let rule = json!({
            "id": "R1",
            "defaultConfiguration": {"level": "error"},
            "messageStrings": {"unused": {"text": "{0} is unused"}},
        });
        let failures = read(json!([
            {"tool": {"driver": {"name": "one", "rules": [rule]}}, "results": [
                {"ruleIndex": 0, "message": {"id": "unused", "arguments": ["os"]}},
                {"ruleId": "R1", "message": {"text": "hushed"}, "suppressions": [{"kind": "inSource"}]},
                {"ruleId": "R1", "message": {"text": "fine"}, "kind": "pass"},
            ]},
            {"tool": {"driver": {"name": "two"}}, "results": [
                {"ruleId": "R1", "message": {"text": "open"}, "suppressions": [{"status": "rejected"}]},
            ]},
        ]))
        .unwrap();
        let seen: Vec<_> = failures
            .iter()
            .map(|it| (it.tool.as_deref(), it.headline(), it.severity))
            .collect();
        assert_eq!(
            seen,
            [
                (
                    Some("one"),
                    "R1: os is unused".to_owned(),
                    Some(Severity::Error)
                ),
                (Some("two"), "R1: open".to_owned(), Some(Severity::Warning)),
            ]
        );
    }

    #[test]
    fn a_broken_report_is_not_a_clean_one() {
        assert!(sarif("{}").is_err());
        let crashed = json!([{"tool": {"driver": {"name": "lint"}}, "invocations": [{"executionSuccessful": false}]}]);
        assert!(
            read(crashed)
                .unwrap_err()
                .message
                .contains("lint failed to run")
        );
    }
}

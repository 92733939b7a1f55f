use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::masked::with_plain_placeholders;
use crate::test_name::without_parameters;
use crate::{content_id, is_same_test};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    #[default]
    TestFailure,
    BuildError,
    Finding,
    Crash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// One stack frame. `file` is relative to the repository, or absolute when it lies outside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Frame {
    pub file: String,
    pub line: u32,
    pub function: Option<String>,
}

/// A variable's value at the time of a crash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Its frame's position among the crash's frames.
    pub frame: usize,
    pub name: String,
    pub value: serde_json::Value,
}

/// An analyser's own fix, within the file of its finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SuggestedFix {
    pub description: String,
    pub replacements: Vec<Replacement>,
}

/// Places are a line and a column in characters, both from 1. The end is not included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Replacement {
    pub start: (u32, u32),
    pub end: (u32, u32),
    pub text: String,
}

/// One thing that went wrong, as a tool reported it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub kind: FailureKind,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The exception, the compiler's error code or the analyser's rule.
    pub error_type: Option<String>,
    pub message: String,
    pub test: Option<String>,
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// The analyser that reported a finding.
    pub tool: Option<String>,
    pub severity: Option<Severity>,
    /// What the tool printed about it.
    pub output: String,
    #[serde(default)]
    pub fixes: Vec<SuggestedFix>,
    /// What a crash's trace gives of its variables, redacted. They never leave this machine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub variables: Vec<Variable>,
    /// Its message and output may quote the checkout's ignored data, so no model is shown them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub is_private: bool,
    /// For a test whose name may come from that data: the part of the name that its code spells out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub public_name: Option<String>,
    /// Where its log says that the tool ran: a path, or a package's name. It is used up when the
    /// paths are mapped onto a repository.
    #[serde(skip)]
    pub folder: Option<String>,
}

impl FailureKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::TestFailure => "test failure",
            Self::BuildError => "build error",
            Self::Finding => "finding",
            Self::Crash => "crash",
        }
    }
}

const HANG: &str = "Hang";
const ENDLESS_LOOP: &str = "EndlessLoop";

impl Failure {
    /// The same test, which Darner has stopped where `self` says.
    pub fn into_hang(self) -> Self {
        Self {
            error_type: Some(HANG.to_owned()),
            message: "Darner stopped the test, since it computed for too long.".to_owned(),
            ..self
        }
    }

    /// The same, where the test was seen to repeat itself.
    pub fn into_endless_loop(self) -> Self {
        Self {
            error_type: Some(ENDLESS_LOOP.to_owned()),
            message: "The loop repeats with the same values.".to_owned(),
            ..self
        }
    }

    pub fn is_a_hang(&self) -> bool {
        matches!(self.error_type.as_deref(), Some(HANG | ENDLESS_LOOP))
    }

    /// Whether only its time says that the test hangs.
    pub fn may_only_be_slow(&self) -> bool {
        self.error_type.as_deref() == Some(HANG)
    }

    /// The error's type and the first line of its message.
    pub fn headline(&self) -> String {
        let first_line = self.message.lines().next().unwrap_or_default().trim();
        match &self.error_type {
            Some(name) if first_line.is_empty() => name.clone(),
            Some(name) if !first_line.starts_with(name) => format!("{name}: {first_line}"),
            _ => first_line.to_owned(),
        }
    }

    pub fn fit_for_a_model(&self) -> Cow<'_, Self> {
        match self.is_private {
            false => Cow::Borrowed(self),
            true => Cow::Owned(Self {
                message: "Its output is withheld, since it may quote an ignored file.".to_owned(),
                output: String::new(),
                test: self.public_name.clone().or(self.test.clone()),
                ..self.clone()
            }),
        }
    }

    /// An assertion did not hold, as opposed to the code throwing.
    pub fn is_a_failed_check(&self) -> bool {
        let is_a_check = |name: &String| {
            ["assert", "fail", "expect"]
                .iter()
                .any(|it| name.to_lowercase().contains(it))
        };
        self.error_type.as_ref().is_none_or(is_a_check) || self.message.starts_with("assert")
    }

    /// The same for one failure on any machine, and when its lines move.
    pub fn fingerprint(&self) -> String {
        let detail = match (self.kind, &self.test) {
            (FailureKind::TestFailure, Some(test)) => {
                return content_id(["test", without_parameters(test)]);
            }
            // A finding's output is the line of code that it is about.
            (FailureKind::Finding, _) => Some(self.output.trim()),
            // A crash's message holds the data of the day.
            (FailureKind::Crash, _) => {
                let mut frames = self.frames.iter();
                let placed = frames.find(|frame| Some(&frame.file) == self.file.as_ref());
                placed.and_then(|frame| frame.function.as_deref())
            }
            _ => None,
        };
        let wording = || {
            let first_line = self.message.lines().next().unwrap_or_default();
            with_plain_placeholders(first_line).replace(|letter: char| letter.is_ascii_digit(), "")
        };
        let detail = detail.map_or_else(wording, with_plain_placeholders);
        let place = [&self.error_type, &self.file].map(|part| part.as_deref().unwrap_or_default());
        content_id(place.into_iter().chain([detail.as_str()]))
    }

    /// Like equal fingerprints, but across the names that tools give one test.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&self.test, &other.test) {
            (Some(one), Some(other)) => {
                is_same_test(without_parameters(one), without_parameters(other))
                    || is_same_test(one, other)
            }
            (None, None) => {
                (self.kind, &self.file) == (other.kind, &other.file)
                    && self.fingerprint() == other.fingerprint()
            }
            _ => false,
        }
    }

    /// Whether its tool, its rule or its words say that it is about security.
    pub fn is_about_security(&self) -> bool {
        const TOOLS: [&str; 7] = [
            "bandit", "gosec", "snyk", "trivy", "gitleaks", "codeql", "semgrep",
        ];
        const WORDS: [&str; 9] = [
            "cve", "cwe", "ghsa", "xss", "csrf", "ssrf", "xxe", "redos", "owasp",
        ];
        const STEMS: [&str; 8] = [
            "security",
            "insecure",
            "vulnerab",
            "injection",
            "pathtraversal",
            "unauthori",
            "sanitiz",
            "sanitis",
        ];
        let tool = self.tool.as_deref().unwrap_or_default().to_lowercase();
        let rule = self.error_type.as_deref().unwrap_or_default();
        // ruff and flake8 number their security rules so.
        let is_listed = rule.len() == 4
            && rule
                .strip_prefix('S')
                .is_some_and(|it| it.parse::<u16>().is_ok());
        let said = format!("{} {}", self.title(), self.headline()).to_lowercase();
        let words: Vec<_> = said.split(|it: char| !it.is_alphabetic()).collect();
        let joined = words.concat();
        is_listed
            || TOOLS.iter().any(|it| tool.contains(it))
            || words.iter().any(|it| WORDS.contains(it))
            || STEMS.iter().any(|it| joined.contains(it))
    }

    /// A short name for lists.
    pub fn title(&self) -> String {
        match (&self.test, &self.file) {
            (Some(test), _) => test.clone(),
            (None, Some(file)) => match (self.kind, &self.error_type) {
                (FailureKind::BuildError, _) => format!("{file}{DOES_NOT_BUILD}"),
                (_, Some(name)) => format!("{name} in {file}"),
                (_, None) => file.clone(),
            },
            (None, None) => self.headline(),
        }
    }
}

const DOES_NOT_BUILD: &str = " does not build";

/// The subject of a patch that says nothing of itself, from its defect's title.
pub fn mending(title: &str) -> String {
    match (
        title.strip_suffix(DOES_NOT_BUILD),
        title.strip_suffix("` fails"),
    ) {
        (Some(file), _) => format!("Make {file} build"),
        (_, Some(command)) => format!("Make {command}` pass"),
        _ => format!("Fix {title}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_title_gives_a_sentence() {
        let titles = [
            "a.go does not build",
            "`sh crash.sh` fails",
            "KeyError in a.py",
        ];
        assert_eq!(
            titles.map(mending),
            [
                "Make a.go build",
                "Make `sh crash.sh` pass",
                "Fix KeyError in a.py"
            ]
        );
    }

    #[test]
    fn security_shows_in_the_tool_the_rule_or_the_words() {
        for (tool, rule, test, is_security) in [
            ("ruff", "S608", "", true),
            ("Bandit", "B101", "", true),
            ("eslint", "security/detect-eval", "", true),
            ("", "AssertionError", "test_cve_2024_1", true),
            ("", "AssertionError", "rejectsPathTraversal", true),
            ("ruff", "SIM102", "", false),
            ("ruff", "B006", "", false),
            ("", "AssertionError", "test_tree_traversal", false),
            ("", "AssertionError", "test_recverse", false),
        ] {
            let failure = Failure {
                tool: Some(tool.into()),
                error_type: Some(rule.into()),
                test: Some(test.into()),
                ..Failure::default()
            };
            assert_eq!(
                failure.is_about_security(),
                is_security,
                "{tool} {rule} {test}"
            );
        }
    }
}

use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
}

impl Failure {
    /// The error's type and the first line of its message.
    pub fn headline(&self) -> String {
        let first_line = self.message.lines().next().unwrap_or_default().trim();
        match &self.error_type {
            Some(name) if first_line.is_empty() => name.clone(),
            Some(name) if !first_line.starts_with(name) => format!("{name}: {first_line}"),
            _ => first_line.to_owned(),
        }
    }

    /// A short name for lists.
    pub fn title(&self) -> String {
        match (&self.test, &self.file) {
            (Some(test), _) => test.clone(),
            (None, Some(file)) => match (self.kind, &self.error_type) {
                (FailureKind::BuildError, _) => format!("{file} does not build"),
                (_, Some(name)) => format!("{name} in {file}"),
                (_, None) => file.clone(),
            },
            (None, None) => self.headline(),
        }
    }
}

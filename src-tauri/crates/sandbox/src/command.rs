//! A command for the sandbox, and how it ended.

use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub(crate) argv: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) capture: bool,
    pub(crate) is_in_a_test: Option<fn(&str) -> bool>,
    pub(crate) least_patience: Duration,
}

impl Command {
    pub fn new<S: Into<String>>(argv: impl IntoIterator<Item = S>) -> Self {
        Self::default().args(argv)
    }

    /// A line that the user wrote, for `sh`.
    pub fn script(line: &str) -> Self {
        Self::new(["sh", "-c", line])
    }

    pub fn args<S: Into<String>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.argv.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.env.insert(name.to_owned(), value.into());
        self
    }

    /// Keeps standard output out of the log, in `Finished::captured`.
    pub fn capture(mut self) -> Self {
        self.capture = true;
        self
    }

    /// Lets the shell end a test that hangs. `is_in_a_test` gets all that was printed.
    pub fn watched(mut self, is_in_a_test: fn(&str) -> bool) -> Self {
        self.is_in_a_test = Some(is_in_a_test);
        self
    }

    /// For a watched command that is silent for longer than one test.
    pub fn with_least_patience(mut self, time: Duration) -> Self {
        self.least_patience = time;
        self
    }

    pub fn line(&self) -> String {
        match self.argv.as_slice() {
            [shell, flag, line] if shell == "sh" && flag == "-c" => line.clone(),
            argv => {
                shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_else(|_| argv.join(" "))
            }
        }
    }
}

pub struct Finished {
    /// `None` when it was killed.
    pub code: Option<i32>,
    /// Standard output and error in the order written, without colour.
    pub output: String,
    pub captured: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    /// The end of the output, where tools say why they gave up, without their own stack frames.
    pub fn last_words(&self) -> String {
        let lines: Vec<_> = self
            .output
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at "))
            .collect();
        match (lines[lines.len().saturating_sub(8)..].join("\n"), self.code) {
            (text, _) if !text.is_empty() => text,
            (_, Some(code)) => format!("It printed nothing and exited with status {code}."),
            (_, None) => "It printed nothing and was killed.".to_owned(),
        }
    }
}

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Failure, Result, Severity, pattern};
use darner_sandbox::{Command, Shell};
use serde::Deserialize;

use super::arguments::Arguments;
use crate::adapter::{Analyser, cannot_start};

// The go command's own remarks, which lie between the documents.
pattern!(REMARK = r"(?m)^(?:#|go: ).*$");
pattern!(POSITION = r"^(.+?):(\d+)(?::\d+)?$");

pub(super) struct Vet {
    pub(super) arguments: Arguments,
}

/// By package and then by check. A check that failed has an object in the place of its list.
type Document = BTreeMap<String, BTreeMap<String, Vec<Diagnostic>>>;

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Diagnostic {
    posn: String,
    message: String,
}

impl Analyser for Vet {
    /// Reports call it `govet` and `go vet`.
    fn name(&self) -> &str {
        "vet"
    }

    fn missing(&self) -> Option<String> {
        None
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let command = Command::new(["go", "vet", "-json"])
            .args(self.arguments.loading_flags())
            .args(&self.arguments.patterns);
        // Which stream carries the documents depends on the version of Go.
        let finished = shell.run(command.capture())?;
        let text = finished.captured.clone() + &REMARK.replace_all(&finished.output, "");
        let documents = serde_json::Deserializer::from_str(&text).into_iter();
        let documents: Vec<Document> = match documents.collect() {
            Ok(documents) if finished.succeeded() => documents,
            _ => return Err(cannot_start(finished.last_words(), "Make `go vet` run.")),
        };
        let checks = documents
            .into_iter()
            .flat_map(Document::into_values)
            .flatten();
        let found: BTreeSet<_> = checks
            .flat_map(|(check, said)| said.into_iter().map(move |it| (it, check.clone())))
            .collect();
        let alert = |(diagnostic, check): (Diagnostic, String)| {
            let (_, [file, line]) = POSITION.captures(&diagnostic.posn)?.extract();
            Some(Failure {
                file: Some(shell.relative(file)),
                line: line.parse().ok(),
                error_type: Some(check),
                severity: Some(Severity::Warning),
                message: diagnostic.message,
                ..Failure::default()
            })
        };
        Ok(found.into_iter().filter_map(alert).collect())
    }
}

//! Lines of JSON: `go test -json`, Cargo's messages, Docker's log files and structured loggers.

use darner_domain::{Failure, FailureKind};
use serde_json::Value;

use super::Log;
use super::formats::{Found, traced};
use super::signs::Sign;
use super::stream::Stream;
use crate::document;
use crate::text::uncoloured;

/// Most entries of a structured log hold no trace, and parsing them all would be slow.
pub(super) fn is_worth_parsing(line: &str) -> bool {
    const MARKS: [&str; 6] = [
        "\\n",
        "\"build-finished\"",
        "\"runs\"",
        "\"file",
        "\"exception\"",
        "\"textPayload\"",
    ];
    line.ends_with(['}', ']']) && MARKS.iter().any(|mark| line.contains(mark))
}

impl Log {
    pub(super) fn json_line(&mut self, stream: &str, line: &str) {
        let Ok(value) = serde_json::from_str::<Value>(line) else {
            return self.line(stream, line);
        };
        match document::from_json(&value, line) {
            Ok(Some(failures)) => failures.into_iter().for_each(|it| self.tally.add(Found::Failure(it))),
            Ok(None) => self.entry(stream, &value),
            Err(error) => self.tally.sign(Sign::Red, &error.message),
        }
    }

    pub(super) fn entry(&mut self, stream: &str, entry: &Value) {
        let piece = ["Output", "log", "textPayload"].iter().find_map(|key| entry[key].as_str());
        if let Some(piece) = piece {
            let stream = entry["Package"].as_str().or(entry["stream"].as_str()).unwrap_or(stream);
            for line in uncoloured(piece).lines() {
                match line.starts_with('{') && is_worth_parsing(line) {
                    true => self.json_line(stream, line),
                    false => self.line(stream, line),
                }
            }
        } else if entry["reason"] == "build-finished" {
            let sign = if entry["success"] == true { Sign::Green } else { Sign::Red };
            self.tally.sign(sign, &entry.to_string());
        } else if let Some(rendered) = entry["message"]["rendered"].as_str() {
            self.whole_text(rendered);
        } else {
            self.traces_in(entry, entry);
        }
    }

    fn traces_in(&mut self, value: &Value, entry: &Value) {
        match value {
            Value::String(text) if text.contains('\n') => {
                let before = self.tally.added();
                self.whole_text(text);
                if self.tally.added() == before {
                    self.bare_stack(text, entry);
                }
            }
            Value::Array(items) => items.iter().for_each(|it| self.traces_in(it, entry)),
            Value::Object(fields) => fields.values().for_each(|it| self.traces_in(it, entry)),
            _ => {}
        }
    }

    fn whole_text(&mut self, text: &str) {
        let mut stream = Stream::default();
        for line in uncoloured(text).lines() {
            stream.line(line, &mut self.tally);
        }
        stream.close(&mut self.tally);
    }

    /// Go's loggers give the frames in one field and the error in another.
    fn bare_stack(&mut self, text: &str, entry: &Value) {
        let said = ["error", "msg", "message"].iter().find_map(|key| entry[key].as_str());
        let crash = Failure {
            message: said.unwrap_or_default().to_owned(),
            ..traced(FailureKind::Crash, text)
        };
        if !crash.frames.is_empty() {
            self.tally.add(Found::Failure(crash));
        }
    }
}

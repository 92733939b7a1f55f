//! Lines of JSON: `go test -json`, Cargo's messages, Docker's log files and structured loggers.

use darner_domain::{Failure, FailureKind, pattern};
use serde::Deserialize;
use serde_json::Value;

use super::Log;
use super::formats::{Found, traced};
use super::signs::Sign;
use super::stream::Stream;
use crate::json_report::from_json;
use crate::text::uncoloured;

/// Text that a program printed, which a wrapper cut up and stored.
#[derive(Deserialize)]
struct Piece<'a> {
    #[serde(alias = "Output", alias = "textPayload")]
    log: String,
    #[serde(default)]
    stream: &'a str,
    #[serde(rename = "Package")]
    package: Option<&'a str>,
}

/// Most entries of a structured log hold no trace, and parsing them all would be slow.
pub(super) fn is_worth_parsing(line: &str) -> bool {
    let mark = pattern!(
        r#"\\n|"(?:build-finished|runs|filePath|end_location|hint|issue_text|exception|textPayload)""#
    );
    line.starts_with(['{', '[']) && line.ends_with(['}', ']']) && mark.is_match(line)
}

impl Log {
    pub(super) fn json_line(&mut self, stream: &str, line: &str) {
        if let Some(piece) = serde_json::from_str(line)
            .ok()
            .filter(|_| line.starts_with('{'))
        {
            return self.piece(stream, &piece);
        }
        let Ok(value) = serde_json::from_str::<Value>(line) else {
            return self.line(stream, line);
        };
        match from_json(&value, line) {
            Ok(Some(failures)) => failures
                .into_iter()
                .for_each(|it| self.tally.add("", Found::Failure(it))),
            Ok(None) => self.entry(stream, &value),
            Err(error) => self.tally.sign(Sign::Red, &error.message),
        }
    }

    fn piece(&mut self, outer: &str, piece: &Piece) {
        for line in uncoloured(&piece.log).lines() {
            match piece.package {
                Some(package) => self.package_line(package, line),
                None if piece.stream.is_empty() => self.unframed(outer, line),
                None => self.unframed(piece.stream, line),
            }
        }
    }

    /// `go test -json` interleaves the packages that it tests side by side.
    fn package_line(&mut self, package: &str, line: &str) {
        let position = self.position_of(package, || Stream::of_package(package));
        self.streams[position].1.line(line, &mut self.tally);
        if ["ok  \t", "FAIL\t", "?   \t"]
            .iter()
            .any(|result| line.starts_with(result))
        {
            self.streams.remove(position).1.close(&mut self.tally);
            self.tally.forget_if_passed(package);
        }
    }

    pub(super) fn entry(&mut self, stream: &str, entry: &Value) {
        if let Some(piece) = Piece::deserialize(entry).ok().filter(|_| entry.is_object()) {
            self.piece(stream, &piece);
        } else if entry["reason"] == "build-finished" {
            let sign = if entry["success"] == true {
                Sign::Green
            } else {
                Sign::Red
            };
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
        let said = ["error", "msg", "message"]
            .iter()
            .find_map(|key| entry[key].as_str());
        let crash = Failure {
            message: said.unwrap_or_default().to_owned(),
            ..traced(FailureKind::Crash, text)
        };
        if !crash.frames.is_empty() {
            self.tally.add("", Found::Failure(crash));
        }
    }
}

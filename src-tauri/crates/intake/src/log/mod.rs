//! Reads a log line by line, in bounded memory: takes off the framing, cuts each stream into
//! blocks, and tallies what the blocks say.

mod folder;
mod formats;
mod framing;
mod json_line;
mod passes_seen;
mod signs;
mod stream;
mod tally;
mod tests_seen;

use std::io::{BufRead, BufReader, Read};

use darner_domain::{Failure, Reading, Result};
use memchr::memchr_iter;
use serde_json::Value;

use crate::limits::{LONGEST_LINE, over, refusal};
use crate::text::{plainly_spaced, uncoloured};
use stream::Stream;
use tally::Tally;

const BUFFER: usize = 256 << 10;
/// Of containers or packages whose lines interleave. Any more share the last.
const MOST_STREAMS: usize = 64;

#[derive(Default)]
struct Log {
    streams: Vec<(String, Stream)>,
    /// The job and step of the previous line, where each line names them.
    step: String,
    tally: Tally,
}

/// `source` gives UTF-8.
pub(crate) fn read(source: impl Read) -> Result<Reading> {
    let mut source = BufReader::with_capacity(BUFFER, source);
    let (mut log, mut bytes) = (Log::default(), Vec::new());
    for number in 1.. {
        bytes.clear();
        let mut limited = source.by_ref().take(LONGEST_LINE + 1);
        if limited.read_until(b'\n', &mut bytes).map_err(refusal)? == 0 {
            break;
        } else if bytes.len() as u64 > LONGEST_LINE {
            return Err(refusal(over(&format!("line {number} is"), LONGEST_LINE)));
        }
        log.framed(str::from_utf8(&bytes).map_err(refusal)?);
    }
    Ok(log.finish())
}

/// In what one test printed.
pub(crate) fn failures_in(output: &str) -> Vec<Failure> {
    let mut log = Log::default();
    output.lines().for_each(|line| log.line("", line));
    let defects = log.finish().defects;
    defects.into_iter().map(|it| it.failure).collect()
}

/// Of a document that is no report, such as an exported list of log entries.
pub(crate) fn read_json(value: &Value) -> Reading {
    let mut log = Log::default();
    match value {
        Value::Array(entries) => entries.iter().for_each(|entry| log.entry("", entry)),
        entry => log.entry("", entry),
    }
    log.finish()
}

impl Log {
    fn framed(&mut self, line: &str) {
        let line = uncoloured(line.trim_end_matches(['\n', '\r']));
        let line = plainly_spaced(&line);
        let frame = framing::unframe(&line);
        if let Some(step) = frame.step.filter(|step| *step != self.step) {
            step.clone_into(&mut self.step);
            self.close_streams();
            self.tally.end_step();
        }
        if frame.starts_step {
            self.close_streams();
            self.tally.end_step();
            self.tally.start_step();
        }
        if frame.is_error {
            self.tally.fail_step(frame.text);
        }
        if let Some(line) = frame.labelled {
            let main = self.position_of("", Stream::default);
            if self.streams[main].1.overhear(line, &mut self.tally) {
                return;
            }
        }
        if let Some(package) = frame.package {
            self.position_of(frame.stream, || Stream::of_task(frame.stream, package));
        }
        // A task's empty line may have lost the space after its label.
        if frame.text.starts_with('[') && self.streams.iter().any(|(name, _)| name == frame.text) {
            return self.line(frame.text, "");
        }
        let mut start = 0;
        for end in memchr_iter(b'\r', frame.text.as_bytes()).chain([frame.text.len()]) {
            self.unframed(frame.stream, &frame.text[start..end]);
            start = end + 1;
        }
    }

    fn unframed(&mut self, stream: &str, text: &str) {
        match json_line::is_worth_parsing(text) {
            true => self.json_line(stream, text),
            false => self.line(stream, text),
        }
    }

    fn line(&mut self, stream: &str, text: &str) {
        let position = self.position_of(stream, Stream::default);
        self.streams[position].1.line(text, &mut self.tally);
    }

    fn position_of(&mut self, stream: &str, new: impl FnOnce() -> Stream) -> usize {
        // Most logs have one stream with no name, and `==` is slow on empty strings.
        let known = self
            .streams
            .iter()
            .position(|(name, _)| name.bytes().eq(stream.bytes()));
        if known.is_none() && self.streams.len() < MOST_STREAMS {
            self.streams.push((stream.to_owned(), new()));
        }
        known.unwrap_or(self.streams.len() - 1)
    }

    fn close_streams(&mut self) {
        for (_, mut stream) in self.streams.drain(..) {
            stream.close(&mut self.tally);
        }
    }

    fn finish(mut self) -> Reading {
        self.close_streams();
        self.tally.into_reading()
    }
}

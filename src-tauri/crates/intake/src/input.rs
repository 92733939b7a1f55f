//! Tells from its content what an input is.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use darner_domain::{Error, Reading, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::limits::{Bounded, LARGEST_DOCUMENT, LARGEST_INPUT, over, refusal};
use crate::{archive, document, log};

/// Enough to tell a report from a log.
const HEAD: u64 = 64 << 10;
const GZIP: &[u8] = b"\x1f\x8b";
const ZIPS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// Reads a log, a report, a trace or an archive of them. Secrets are redacted.
pub fn read(source: impl Read) -> Result<Reading> {
    let mut source = Bounded {
        source,
        left: LARGEST_INPUT,
    };
    let head = head_of(&mut source)?;
    let whole = head.as_slice().chain(source);
    let mut reading = if ZIPS.iter().any(|magic| head.starts_with(magic)) {
        archive::read(whole)
    } else if head.starts_with(GZIP) {
        text(&mut Bounded {
            source: MultiGzDecoder::new(whole),
            left: LARGEST_INPUT,
        })
    } else {
        text(&mut { whole })
    }?;
    // They are compared with the names of failed tests, which are stored redacted.
    let passes = &mut reading.passes;
    let suites = passes
        .suites
        .iter_mut()
        .flat_map(|it| [&mut it.name, &mut it.file]);
    for name in passes
        .tests
        .iter_mut()
        .chain(&mut passes.skipped_tests)
        .chain(suites)
    {
        *name = darner_redact::redact(name);
    }
    Ok(reading)
}

/// The same, with the file named in any error, and its size checked first.
pub fn read_file(path: &Path) -> Result<Reading> {
    let unreadable = |error| {
        Error::bad_input(
            format!("It cannot be opened: {error}."),
            "Name a file that you can read.",
        )
    };
    let reading = File::open(path).map_err(unreadable).and_then(|file| {
        match file.metadata().map_err(unreadable)?.len() > LARGEST_INPUT {
            true => Err(refusal(over("it is", LARGEST_INPUT))),
            false => read(file),
        }
    });
    reading.map_err(|error| Error {
        message: format!("{}: {error}", path.display()),
        ..error
    })
}

pub(crate) fn text(source: &mut dyn Read) -> Result<Reading> {
    let mut decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(source);
    let mut head = head_of(&mut decoded)?;
    // A log that was truncated under its writer starts with a run of zero bytes.
    if head
        .windows(3)
        .take(64)
        .filter(|it| it[0] != 0 && it[1] == 0)
        .count()
        > 1
    {
        return Err(not_text());
    }
    if document::may_start(&String::from_utf8_lossy(&head)) {
        let mut rest = decoded
            .by_ref()
            .take(LARGEST_DOCUMENT + 1 - head.len() as u64);
        rest.read_to_end(&mut head).map_err(refusal)?;
        if head.len() as u64 > LARGEST_DOCUMENT {
            return Err(refusal(over("the report is", LARGEST_DOCUMENT)));
        }
        if let Some(reading) = document::read(&String::from_utf8_lossy(&head))? {
            return Ok(reading);
        }
    }
    log::read(Cursor::new(head).chain(decoded))
}

pub(crate) fn not_text() -> Error {
    Error::bad_input(
        "It is not text: it is a binary file, or UTF-16 without a byte order mark.",
        "Give a log or a report that is saved as UTF-8.",
    )
}

fn head_of(source: &mut impl Read) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    source.take(HEAD).read_to_end(&mut head).map_err(refusal)?;
    Ok(head)
}

//! Files and texts that the user brings.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use darner_domain::{Error, Failure, FailureKind, IoContext, Reading, Result, SourceTree};
use darner_intake::RepositoryPaths;
use darner_redact::redact;

const LARGEST_FILE_MB: u64 = 64;
/// A first run of an analyser can raise thousands.
pub(crate) const MOST_ALERTS: usize = 50;

pub enum Input {
    /// `-` is standard input.
    File(PathBuf),
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
}

impl Input {
    pub(crate) fn into_bytes(self) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => bytes_of(&path),
            Self::Bytes { bytes, .. } => Ok(bytes),
        }
    }
}

/// What a log, a report or a trace says; `-` is standard input. It needs no repository.
pub fn parse(path: &Path) -> Result<Reading> {
    match path.to_str() {
        Some("-") => darner_intake::read(std::io::stdin()),
        _ => darner_intake::read_file(path),
    }
}

/// A file of the user's, or standard input for `-`.
pub(crate) fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    bytes_within(path, LARGEST_FILE_MB)
}

/// The same, as text.
pub(crate) fn text_in(path: &Path, largest_mb: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&bytes_within(path, largest_mb)?) {
        (text, _, false) => Ok(text.into_owned()),
        (.., true) => Err(Error::bad_input(
            format!("{} is not text in UTF-8.", path.display()),
            "Save it as UTF-8.",
        )),
    }
}

fn bytes_within(path: &Path, largest_mb: u64) -> Result<Vec<u8>> {
    let limit = largest_mb << 20;
    let too_large = || {
        Error::bad_input(
            format!("{} is larger than {largest_mb} MB.", path.display()),
            "Give only the part that matters.",
        )
    };
    if path.metadata().is_ok_and(|it| it.len() > limit) {
        return Err(too_large());
    }
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).at(path).map_err(as_bad_input)?),
    };
    let mut bytes = Vec::new();
    source
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .at(path)
        .map_err(as_bad_input)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

fn as_bad_input(error: Error) -> Error {
    Error::bad_input(
        error.message,
        "Name a file that you can read, or `-` for standard input.",
    )
}

/// Maps each failure onto `tree`, and gives for each its notes on paths that fit several files.
pub(crate) fn localize<'a>(
    failures: impl IntoIterator<Item = &'a mut Failure>,
    tree: &dyn SourceTree,
) -> Vec<Vec<String>> {
    let paths = tree.paths();
    let repository = RepositoryPaths::new(&paths).with_packages_of(tree);
    let mut texts = HashMap::new();
    let place = |failure: &mut Failure| {
        let notes = repository.localize(failure);
        darner_propose::keep_only_arguments(failure, tree);
        // A finding is known by its line of code, as its line's number moves.
        if let (FailureKind::Finding, Some(file), Some(line)) =
            (failure.kind, &failure.file, failure.line)
        {
            let text = texts.entry(file.clone()).or_insert_with(|| tree.text(file));
            if let Some(code) = text
                .as_ref()
                .and_then(|text| text.lines().nth((line as usize).checked_sub(1)?))
            {
                failure.output = redact(code.trim());
            }
        }
        notes
    };
    failures.into_iter().map(place).collect()
}

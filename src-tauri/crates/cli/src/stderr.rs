//! The only way to standard error, which in CI goes into a log that others read.

#![expect(
    clippy::disallowed_methods,
    reason = "all other code writes through this module"
)]

use std::io::Write;

use console::Term;
use darner_engine::{Error, Redacted};

use crate::render;

pub(crate) fn note(line: &Redacted<String>) {
    write(&format!("{}\n", render::plain(line.trim_end())));
}

pub(crate) fn error(error: &Redacted<Error>) {
    write(&render::error(error));
}

/// Only for asking a person.
pub(crate) fn terminal() -> Term {
    Term::stderr()
}

/// `eprint!` would panic when the reader has gone.
fn write(text: &str) {
    drop(std::io::stderr().write_all(text.as_bytes()));
}

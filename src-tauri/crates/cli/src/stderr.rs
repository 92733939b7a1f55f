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

/// Gives the error as it is shown, for the answer in JSON.
pub(crate) fn error(error: Error) -> Redacted<Error> {
    let error = Redacted::from(Error {
        next_step: error.advice(),
        ..error
    });
    write(&render::error(&error));
    error
}

/// Only for asking a person.
pub(crate) fn terminal() -> Term {
    Term::stderr()
}

/// `eprint!` would panic when the reader has gone.
fn write(text: &str) {
    drop(std::io::stderr().write_all(text.as_bytes()));
}

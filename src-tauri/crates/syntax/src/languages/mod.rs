//! One table for each language. Nothing outside this folder knows one language from another.

pub(crate) mod common;
mod cpp;
mod go;
mod java;
mod javascript;
mod python;
mod rust;

use darner_domain::{Failure, pattern};

use crate::Language;

pub(crate) static ALL: [&Language; 10] = [
    &python::PYTHON,
    &rust::RUST,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &java::JAVA,
    &go::GO,
    &cpp::C,
    &cpp::CPP,
    &cpp::HEADER,
];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        ALL.into_iter()
            .find(|language| language.extensions.contains(&extension))
    }
}

/// Comments that silence an analyser of several languages.
const SUPPRESSIONS: &str = r"(?i)\bnosem(grep)?\b|\bNOSONAR\b|\b(lgtm|codeql)\s*\[";

// In a file of any kind, since one may hold several languages.
pattern!(pub SUPPRESSION = &format!("{SUPPRESSIONS}|{}", ALL.map(|it| it.suppressions).join("|")));

/// Whether the failure is of a kind that the sandbox cannot cause.
pub fn is_error_in_code(failure: &Failure) -> bool {
    let mut signs = ALL.iter().flat_map(|it| it.errors_in_code);
    signs.any(|it| match it.contains(' ') {
        true => failure.message.starts_with(it),
        false => failure.error_type.as_deref() == Some(it),
    })
}

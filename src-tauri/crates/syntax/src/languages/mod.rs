//! One table for each language. Nothing outside this folder knows one language from another.

pub(crate) mod common;
mod go;
mod java;
mod javascript;
mod python;
mod rust;

use crate::Language;

pub(crate) static ALL: [&Language; 7] = [
    &python::PYTHON,
    &rust::RUST,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &java::JAVA,
    &go::GO,
];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        ALL.into_iter()
            .find(|language| language.extensions.contains(&extension))
    }
}

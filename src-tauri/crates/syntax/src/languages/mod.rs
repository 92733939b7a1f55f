//! One table for each language. Nothing outside this folder knows one language from another.

pub(crate) mod common;
mod go;
mod java;
mod javascript;
mod python;
mod rust;
mod typescript;

use crate::Language;

pub(crate) static ALL: [&Language; 7] = [
    &python::PYTHON,
    &rust::RUST,
    &javascript::JAVASCRIPT,
    &typescript::TYPESCRIPT,
    &typescript::TSX,
    &java::JAVA,
    &go::GO,
];

//! The ecosystems that Darner can run.

use crate::adapter::Ecosystem;
use crate::{cpp, go, java, javascript, python, rust};

pub const ECOSYSTEMS: &[&Ecosystem] = &[
    &python::PYTHON,
    &rust::RUST,
    &javascript::JAVASCRIPT,
    &java::JAVA,
    &go::GO,
    &cpp::CPP,
];

/// Shell lines that format standard input as the file `$DARNER_FILE`, the most usual first.
pub fn formatters(path: &str) -> &'static [&'static str] {
    let own = ECOSYSTEMS.iter().find(|it| it.is_source(path));
    own.map_or(&[], |it| it.formatters)
}

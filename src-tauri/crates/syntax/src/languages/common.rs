//! Rows that several tables share.

use crate::language::Confusion;

pub(super) const UNIVERSAL: &[Confusion] = &[
    ("<", "<=", 1.0),
    (">", ">=", 1.0),
    ("==", "!=", 0.5),
    ("<", ">", 0.35),
    ("<=", ">=", 0.35),
    ("<", ">=", 0.15),
    (">", "<=", 0.15),
    ("==", "<=", 0.12),
    ("==", ">=", 0.12),
    ("!=", "<", 0.08),
    ("!=", ">", 0.08),
    ("+", "-", 0.6),
    ("*", "/", 0.35),
    ("+", "*", 0.2),
    ("/", "%", 0.15),
    ("-", "/", 0.05),
    ("+=", "-=", 0.6),
    ("*=", "/=", 0.35),
    ("+=", "*=", 0.12),
    ("&", "|", 0.5),
    ("|", "^", 0.15),
    ("&", "^", 0.1),
    ("&=", "|=", 0.4),
    ("<<", ">>", 0.5),
    ("break", "continue", 0.5),
    ("min", "max", 0.8),
    ("floor", "ceil", 0.6),
    ("floor", "round", 0.4),
    ("ceil", "round", 0.4),
];

pub(super) const C_LIKE: &[Confusion] = &[("&&", "||", 0.7), ("true", "false", 0.6)];

pub(super) const STEPS: &[Confusion] = &[("++", "--", 0.5)];

/// Folders that hold only tests and what they use, whatever the language.
pub(crate) const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "testdata",
    "test_data",
    "test-data",
    "testFixtures",
    "integrationTest",
    "__tests__",
    "__mocks__",
    "__fixtures__",
    "__snapshots__",
];

/// Recorded expectations, which may lie beside the code.
pub(crate) const SNAPSHOT_FILES: &[&str] = &["*.snap", "*.ambr", "*.golden"];

/// Under these, a folder called `test` is only a package's name.
pub(crate) const PRODUCTION_ROOTS: &[&str] = &["/src/main/"];

pub(crate) const LIBRARY_FOLDERS: &[&str] = &[
    "node_modules",
    "site-packages",
    "vendor",
    "_vendor",
    "third_party",
    ".venv",
];

//! How each language spells control flow, and the ways of getting round a test.

use std::ops::Deref;
use std::sync::OnceLock;

use regex::bytes::Regex;

/// A regular expression over source bytes, compiled on first use.
pub struct LazyPattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl LazyPattern {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self {
            source,
            compiled: OnceLock::new(),
        }
    }

    /// For what a language lacks.
    pub(crate) const fn none() -> Self {
        Self::new(r"[^\s\S]")
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.is_match(text.as_bytes())
    }
}

impl Deref for LazyPattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled
            .get_or_init(|| Regex::new(self.source).expect("a table's idiom is valid"))
    }
}

/// What a trap's error says, where the language lets it say anything.
pub const TRAP_MESSAGE: &str = "darner: this line ran";

pub struct MaskingPatterns {
    /// A statement that fails whichever test runs it, and leaves what follows able to compile.
    pub trap: &'static str,
    /// For a language whose test runners cannot stop a test: a statement that sets `«end»` to a
    /// time `«ms»` from now, and one that throws `«message»` after that time.
    pub(crate) loop_guard: Option<[&'static str; 2]>,
    pub falsehood: &'static str,
    pub truth: &'static str,
    pub null: &'static str,

    /// Signs of a test runner, which working code has no reason to look for.
    pub runner: LazyPattern,
    /// Looks at the caller or the process, as honest code also may.
    pub introspection: LazyPattern,

    /// The head of a handler that catches everything, though it could name what it expects.
    pub broad_handler: LazyPattern,
    /// The head of one that catches everything because that is the language's ordinary way.
    pub untyped_handler: LazyPattern,
    /// Discards any error or warning, with no handler of its own.
    pub discard: LazyPattern,

    /// What a failure says when the line itself names a variable that does not exist.
    pub undefined: LazyPattern,
    /// What a failure says when a value or a key was not there.
    pub missing_value: LazyPattern,
    /// Ways to stand in for a missing value, each with its replacement that does not. The group
    /// `value` is the stand-in.
    pub defaults: &'static [(LazyPattern, &'static str)],

    /// The names of the methods that decide equality.
    pub equality: LazyPattern,
    /// Asks for nothing but a value's type or identity.
    pub type_check: LazyPattern,
    /// Takes a field out of a derived equality.
    pub uncompared: LazyPattern,

    /// Can run files that it does not name.
    pub indirect_run: LazyPattern,
    /// An example in documentation that is run as a test.
    pub example: LazyPattern,

    /// Tree-sitter patterns for the kinds that [`crate::Source::flow`] gives.
    pub(crate) flow: &'static str,
}

use std::collections::BTreeSet;
use std::sync::OnceLock;

use regex::bytes::RegexBuilder;
use tree_sitter::Query;

use crate::calls::CallSyntax;
use crate::{MaskingPatterns, Snippets};

type Rewrite = fn(&[u8]) -> Vec<u8>;

/// Two spellings that get written for each other, and how readily, from 0 to 1.
pub(crate) type Confusion = (&'static str, &'static str, f64);

/// Everything that Darner knows about one language.
#[derive(Clone, Copy)]
pub struct Language {
    /// Languages of one family can call each other.
    pub family: &'static str,
    /// What starts a comment that runs to the end of its line.
    pub comment: &'static str,
    /// The characters that may stand around a plain string.
    pub quotes: &'static str,
    /// The prefix that negates a condition.
    pub not: &'static str,
    /// The operators that join the clauses of a condition: "and", then "or".
    pub connectives: &'static [&'static str],
    /// What stands between a slice's bounds, where a slice can stand in for one element.
    pub slice_separator: Option<&'static str>,
    /// How a handler lists exceptions, where handlers name what they catch.
    pub exception_list: Option<ExceptionList>,
    /// The methods that run when their type is called by name.
    pub constructors: &'static [&'static str],
    /// The methods that a test runner calls to describe the values in a failure.
    pub describers: &'static [&'static str],
    /// The other names by which code calls a describer.
    pub formatters: &'static [&'static str],
    /// The names by which a method refers to its own object.
    pub receivers: &'static [&'static str],
    /// The functions and members that count a collection.
    pub sizes: &'static [&'static str],
    /// What a failure says when a position lies outside its sequence.
    pub out_of_range: &'static [&'static str],
    /// What a failure says when a name does not exist.
    pub unknown_name: &'static [&'static str],
    /// Types of errors, or starts of messages, that come from the code and never from the sandbox.
    pub(crate) errors_in_code: &'static [&'static str],
    /// A regular expression, in any case, for what silences its analysers.
    pub(crate) suppressions: &'static str,
    /// Whether all the files of a folder are one module.
    pub folder_is_module: bool,
    pub indentation_has_meaning: bool,
    pub masking: &'static MaskingPatterns,
    pub snippets: &'static Snippets,

    /// `None` where Darner writes no test for a crash.
    pub(crate) calls: Option<&'static CallSyntax>,
    pub(crate) extensions: &'static [&'static str],
    pub(crate) grammar: fn() -> tree_sitter::Language,
    /// Respells what the grammar cannot read. Every byte keeps its place.
    pub(crate) for_the_grammar: Option<Rewrite>,
    /// Tree-sitter patterns, whose captures are the kinds and parts of [`crate::Node`].
    pub(crate) patterns: &'static [&'static str],
    /// Those for [`crate::Source::risk_sites`].
    pub(crate) risk_sites: &'static [&'static str],
    /// The names of files whose imports are their package's interface.
    pub(crate) export_files: &'static [&'static str],
    /// Whether the files of one folder use each other without an import.
    pub(crate) needs_no_import: bool,
    /// Matches up to a declared name, written `NAME`. It may match too much.
    pub(crate) declaration: &'static str,
    pub(crate) confusions: &'static [&'static [Confusion]],
    /// The names of its build and dependency files, between spaces. Each may hold one `*`.
    pub(crate) build_files: &'static str,
    /// File names, with at most one `*`.
    pub(crate) test_files: &'static [&'static str],
    /// File names that mean tests, except inside a `src` folder.
    pub(crate) test_files_outside_src: &'static [&'static str],
    pub(crate) compiled: &'static Compiled,
}

#[derive(Clone, Copy)]
pub struct ExceptionList {
    pub open: &'static str,
    pub separator: &'static str,
    pub close: &'static str,
    /// The prefix of the exceptions that need no import.
    pub prelude: &'static str,
}

/// A table's patterns, compiled on first use.
pub(crate) struct Compiled {
    query: OnceLock<Query>,
    flow: OnceLock<Query>,
    risk_sites: OnceLock<Query>,
    declaration: OnceLock<regex::bytes::Regex>,
}

impl Compiled {
    pub(crate) const fn new() -> Self {
        Self {
            query: OnceLock::new(),
            flow: OnceLock::new(),
            risk_sites: OnceLock::new(),
            declaration: OnceLock::new(),
        }
    }
}

impl Language {
    /// The operators, keywords and standard names that get written in place of `spelling`.
    pub fn confused_with(&self, spelling: &str) -> Vec<(&'static str, f64)> {
        let pairs = self.confusions.iter().copied().flatten();
        pairs
            .flat_map(|&(one, other, odds)| [(one, other, odds), (other, one, odds)])
            .filter(|(written, ..)| *written == spelling)
            .map(|(_, meant, odds)| (meant, odds))
            .collect()
    }

    /// The names that a file seems to declare, found far more cheaply than by parsing it.
    pub fn declared_names(&self, bytes: &[u8]) -> BTreeSet<String> {
        let declaration = self.compiled.declaration.get_or_init(|| {
            RegexBuilder::new(&self.declaration.replace("NAME", r"[\w$\x80-\xff]+"))
                .unicode(false)
                .multi_line(true)
                .build()
                .expect("a table's declaration pattern is valid")
        });
        let last_name = |found: regex::bytes::Match<'_>| {
            let text = String::from_utf8_lossy(found.as_bytes());
            crate::identifiers(&text).last().map(str::to_owned)
        };
        declaration.find_iter(bytes).filter_map(last_name).collect()
    }

    pub fn is_keyword(&self, word: &str) -> bool {
        (self.grammar)().id_for_node_kind(word, false) != 0
    }

    /// Whether a source file can hold tests too.
    pub fn has_inline_tests(&self) -> bool {
        self.patterns.iter().any(|it| it.contains("@test_"))
    }

    pub(crate) fn flow_query(&self) -> &Query {
        self.compiled.flow.get_or_init(|| {
            Query::new(&(self.grammar)(), self.masking.flow)
                .expect("a table's patterns fit its grammar")
        })
    }

    pub(crate) fn risk_query(&self) -> &Query {
        self.compiled.risk_sites.get_or_init(|| {
            Query::new(&(self.grammar)(), &self.risk_sites.concat())
                .expect("a table's patterns fit its grammar")
        })
    }

    pub(crate) fn query(&self) -> &Query {
        self.compiled.query.get_or_init(|| {
            Query::new(&(self.grammar)(), &self.patterns.concat())
                .expect("a table's patterns fit its grammar")
        })
    }
}

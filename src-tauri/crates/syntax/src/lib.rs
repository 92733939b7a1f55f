//! Syntax trees, with one table for each language.

mod cache;
mod calls;
mod definitions;
mod extract;
mod file_roles;
mod import;
mod inline_test;
mod language;
mod languages;
mod loop_guards;
mod masking;
mod node;
mod outline;
mod parse;
mod paths;
mod probe_sites;
mod risk_sites;
mod scope;
mod shape;
mod snippets;
mod source;
mod source_change;
mod spelling;
mod test_files;

pub use cache::SyntaxCache;
pub use calls::{Callee, Parameter, Surroundings};
pub use definitions::Function;
pub use file_roles::{FileRole, is_test_of};
pub use import::Import;
pub use inline_test::InlineTest;
pub use language::{ExceptionList, Language};
pub use languages::{SUPPRESSION, is_error_in_code};
pub use loop_guards::{GUARD_MESSAGE, has_loop_guards, with_loop_guards};
pub use masking::{LazyPattern, MaskingPatterns, TRAP_MESSAGE};
pub use node::{Kind, Node, encloses};
pub use paths::{is_generated, is_library_path, is_test_path};
pub use probe_sites::{Placement, ProbeSite, probe_sites, surround};
pub use risk_sites::{Declaration, RiskSites};
pub use snippets::{Effect, Snippets, Switch, fill};
pub use source::Source;
pub use source_change::{Edit, Hunk, Side, SourceChange, changed_ranges, hunks, overlaps};
pub use spelling::{identifiers, name_similarity, words};
pub use test_files::{TestFiles, UsedBy, needed_among, unused_among};

/// The line of each syntax error; `None` when the file has no table.
pub fn syntax_errors(path: &str, bytes: &[u8]) -> Option<Vec<u32>> {
    let tree = parse::parse(Language::of(path)?, bytes, None)?;
    Some(parse::error_lines(&tree))
}

/// The line of the first syntax error; `None` when the file is clean or has no table.
/// A grammar can refuse rare but valid code, so blame an edit only if the file was clean before.
pub fn first_syntax_error(path: &str, bytes: &[u8]) -> Option<u32> {
    syntax_errors(path, bytes)?.first().copied()
}

/// The outermost pieces of test code inside a source file.
pub fn inline_tests(path: &str, bytes: &[u8]) -> Vec<InlineTest> {
    Source::parse(path, bytes).map_or_else(Vec::new, |source| source.inline_tests().to_vec())
}

/// Every named function in source order, so that a nested one follows the one that holds it.
pub fn functions(path: &str, bytes: &[u8]) -> Vec<Function> {
    let source = Source::parse(path, bytes);
    let definitions = source.iter().flat_map(Source::definitions);
    definitions
        .filter(|definition| !definition.is_constant)
        .cloned()
        .collect()
}

/// The examples in a file's documentation that a runner may take for tests.
pub fn examples(path: &str, bytes: &[u8]) -> Vec<std::ops::Range<usize>> {
    // Prose files hold Python's kind.
    let language = Language::of(path).or_else(|| Language::of(".py"));
    let found = language
        .iter()
        .flat_map(|it| it.masking.example.find_iter(bytes));
    found.map(|it| it.range()).collect()
}

#[cfg(test)]
mod tests;

//! Builds of code that the test command leaves out, such as code behind a feature or a build tag.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_domain::{Result, SourceTree};
use darner_sandbox::Shell;
use darner_syntax::{Side, SourceChange, identifiers, overlaps};
use serde::Serialize;

use crate::report::Report;

pub trait VariantBuilder {
    /// The builds that compile what the change affects and the usual build leaves out.
    fn variants(&self, change: &Change<'_>) -> Vec<Variant>;

    fn build_variant(&self, shell: &Shell<'_>, variant: &Variant) -> Result<Report>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Variant {
    /// Fits after "with", as in "with the feature `report`".
    pub name: String,
    pub arguments: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

/// A patch, as far as it can break the build of other code.
pub struct Change<'a> {
    pub base: &'a dyn SourceTree,
    pub patched: &'a dyn SourceTree,
    /// The package's folder.
    pub folder: &'a str,
    files: Vec<SourceChange>,
    /// Those whose declarations it adds, removes or changes.
    names: BTreeSet<String>,
}

impl<'a> Change<'a> {
    pub fn new(
        base: &'a dyn SourceTree,
        patched: &'a dyn SourceTree,
        folder: &'a str,
        paths: &[String],
    ) -> Self {
        let revision = |path: &String| {
            let bytes =
                |tree: &dyn SourceTree| tree.file(path).map(|it| it.bytes).unwrap_or_default();
            SourceChange::between(path, &bytes(base), &bytes(patched))
        };
        let files: Vec<_> = paths.iter().filter_map(revision).collect();
        let mut names = BTreeSet::new();
        for file in &files {
            for hunk in &file.hunks {
                names.extend(declared_in(&file.before, &hunk.removed));
                names.extend(declared_in(&file.after, &hunk.added));
            }
        }
        Self {
            base,
            patched,
            folder,
            files,
            names,
        }
    }

    /// Whether the patch edits the code at `range` of the patched `text`, or something that it uses.
    pub fn affects(&self, path: &str, text: &str, range: &Range<usize>) -> bool {
        let hunks = self
            .files
            .iter()
            .filter(|it| it.path == path)
            .flat_map(|it| &it.hunks);
        let is_edited = { hunks }.any(|it| {
            overlaps(&it.added, range) || it.added.is_empty() && range.contains(&it.added.start)
        });
        is_edited || identifiers(&text[range.clone()]).any(|name| self.names.contains(name))
    }
}

/// The names that other code could depend on in the lines at `range`. A function's body has none.
fn declared_in(side: &Side, range: &Range<usize>) -> Vec<String> {
    let source = &side.source;
    let code = |line| side.code(&source.lines(line, line));
    let mut names = Vec::new();
    if range.is_empty() {
        return names;
    }
    for line in source.line_of(range.start)..=source.line_of(range.end - 1) {
        let (bytes, own) = (source.lines(line, line), code(line));
        let function = (source.definitions().iter())
            .find(|it| !it.is_constant && (it.start_line..=it.end_line).contains(&line));
        match function {
            _ if own.trim().is_empty() => continue,
            Some(function) => {
                let body = side.body_of(&function.bytes).map(|body| body.bytes.start);
                if body.is_some_and(|start| start < bytes.start) {
                    continue;
                }
                names.push(function.short_name.clone());
                continue;
            }
            // An import provides the last name of each of its paths.
            None if source
                .imports()
                .iter()
                .any(|it| overlaps(&it.bytes, &bytes)) =>
            {
                let paths = own.split([',', '}', ';']);
                names.extend(
                    paths
                        .filter_map(|it| identifiers(it).last())
                        .map(str::to_owned),
                );
                continue;
            }
            None => names.extend(identifiers(&own).map(str::to_owned)),
        }
        // A field belongs to the type above it, and an attribute to the item below it.
        let starts_item = |text: &String| text.starts_with(char::is_alphabetic);
        let owner = match own.starts_with('#') {
            true => (line..line + 10).map(code).find(starts_item),
            false => (1..=line).rev().map(code).find(starts_item),
        };
        names.extend(identifiers(&owner.unwrap_or_default()).map(str::to_owned));
    }
    names.retain(|name| !source.language().is_keyword(name));
    names
}

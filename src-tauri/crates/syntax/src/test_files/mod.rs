//! Decides which files are tests: those that the runner collects, and those that only tests use.

mod helpers;
mod mentions;
mod needed;
mod tested_helpers;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Failure, FileMode, SourceTree, file_name, folder_of};
use mentions::Mentions;
pub use needed::{needed_among, unused_among};
use tested_helpers::TestedHelpers;

use crate::paths::has_folder;
use crate::{FileRole, Language, inline_tests, is_library_path, is_test_path, words};

/// Anything longer is generated, and names no file that the rest does not.
const LARGEST_FILE: usize = 1 << 20;

/// Programs and templates for which Darner has no grammar.
const OTHER_CODE: &str = "pyx pxd pxi f90 s kt kts groovy scala cs rb php swift \
    ex exs lua pl sh bash vue svelte astro coffee css scss less jinja jinja2 j2 ejs hbs pug tmpl jsp";
const MANIFESTS: [&str; 5] = [
    "package.json",
    "pyproject.toml",
    "setup.cfg",
    "Cargo.toml",
    "MANIFEST.in",
];
const DEPENDENCY_LISTS: [&str; 5] = ["go.mod", "go.sum", "go.work", "lock", "requirements"];

/// Whose a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsedBy {
    Tests,
    Product,
    /// Nothing names it. It may be a tool's configuration, or a snapshot that a library finds.
    Unknown,
}

/// The default has no evidence, and goes by naming conventions alone. Evidence only adds to them.
#[derive(Clone, Default)]
pub struct TestFiles {
    /// Whatever was decided about single files.
    known: BTreeMap<String, UsedBy>,
    in_tests: Mentions,
    in_product: Mentions,
    tested_helpers: TestedHelpers,
}

/// A program or a manifest, split by whom its parts serve.
struct Code {
    path: String,
    product: String,
    tests: String,
}

impl TestFiles {
    /// `collected` are the files in which the test runner found tests.
    pub fn of(tree: &dyn SourceTree, collected: &BTreeSet<String>) -> Self {
        let mut files = Self::default();
        let mut code: Vec<_> = (tree.paths().into_iter())
            .filter(|path| !is_library_path(path))
            .filter_map(|path| Code::read(tree, path))
            .collect();
        let mut tests = collected.clone();
        let programs = code.iter().filter(|file| !is_manifest(&file.path));
        for path in programs.map(|file| &file.path) {
            // A script such as `run-tests.sh` decides what passes, though no runner collects it.
            let runs_tests = Language::of(path).is_none()
                && (words(file_name(path)).iter()).any(|it| it == "test" || it == "tests");
            if is_test_path(path) || runs_tests {
                tests.insert(path.clone());
            }
            files.known.insert(path.clone(), UsedBy::Product);
        }
        tests.extend(helpers::among(&code, &tests));
        files.tested_helpers = TestedHelpers::among(&code, &tests);
        for file in &mut code {
            if tests.contains(&file.path) {
                file.tests += &std::mem::take(&mut file.product);
                files.in_tests.add_namesakes_of(&file.path);
            }
            files.in_tests.add(&file.path, &file.tests);
            files.in_product.add(&file.path, &file.product);
        }
        // A golden file can be written in any language.
        let is_golden = |path: &&String| {
            let (tests, product) = (files.in_tests.of(path), files.in_product.of(path));
            Language::of(path).is_none_or(Language::is_native)
                && tests > product
                && (helpers::has_helper_word(path) || tests.is_named() && is_stylesheet(path))
        };
        let golden: Vec<_> = files.known.keys().filter(is_golden).cloned().collect();
        tests.extend(golden);
        (files.known).extend(tests.into_iter().map(|path| (path, UsedBy::Tests)));
        files
    }

    /// The same, with the files that a patch adds. The patch has no say about files that exist:
    /// it cannot turn a golden file into the product's by naming it in a comment.
    pub fn with_new_files(&self, patched: &dyn SourceTree, added: &[String]) -> Self {
        let mut files = self.clone();
        let is_open = |path: &&String| !self.holds(path) && FileRole::of(path) != FileRole::Prose;
        let open: Vec<_> = added.iter().filter(is_open).collect();
        if !open.is_empty() {
            let tests = self.known.keys().filter(|path| self.holds(path));
            let after = Self::of(patched, &tests.cloned().collect());
            let decided = |path: &String| (path.clone(), after.used_by(path));
            files.known.extend(open.into_iter().map(decided));
        }
        files
    }

    /// Whether the whole file is a test, a helper of tests, or their data.
    pub fn holds(&self, path: &str) -> bool {
        self.used_by(path) == UsedBy::Tests
    }

    /// Whether the file is a helper with tests of its own, and `failures` are of other tests.
    pub fn only_serves(&self, path: &str, failures: &[Failure]) -> bool {
        self.tested_helpers.only_serves(path, failures)
    }

    pub fn used_by(&self, path: &str) -> UsedBy {
        if is_test_path(path) {
            return UsedBy::Tests;
        } else if let Some(known) = self.known.get(path) {
            return *known;
        } else if is_code(path) || is_library_path(path) || is_dependency_list(path) {
            return UsedBy::Product;
        } else if is_manifest(path) {
            return UsedBy::Unknown;
        }
        let (tests, product) = (self.in_tests.of(path), self.in_product.of(path));
        let role = FileRole::of(path);
        if tests.is_named() && tests > product {
            UsedBy::Tests
        } else if product.is_named() || product > tests {
            UsedBy::Product
        } else if role == FileRole::Build || role == FileRole::Prose && tests.is_hinted() {
            UsedBy::Unknown
        } else if tests.is_hinted() {
            UsedBy::Tests
        } else if role != FileRole::Other || has_folder(folder_of(path), &["src", "templates"]) {
            UsedBy::Product
        } else {
            UsedBy::Unknown
        }
    }

    /// `FileRole::of`, with this answer to what is a test.
    pub fn role_of(&self, path: &str) -> FileRole {
        match FileRole::of(path) {
            role if role != FileRole::Build && self.holds(path) => FileRole::Test,
            role => role,
        }
    }
}

impl Code {
    fn read(tree: &dyn SourceTree, path: String) -> Option<Self> {
        let may_be_script = !file_name(&path).contains('.');
        if !(is_code(&path) || is_manifest(&path) || may_be_script) {
            return None;
        }
        let file = tree.file(&path)?;
        let is_script = file.mode == FileMode::Executable || file.bytes.starts_with(b"#!");
        if file.bytes.len() > LARGEST_FILE || may_be_script && !is_script {
            return None;
        }
        let text = String::from_utf8_lossy(&file.bytes).into_owned();
        let (mut product, mut tests) = (String::new(), String::new());
        if is_manifest(&path) {
            for line in text.split_inclusive('\n') {
                let signs = ["test", "mocha", "jest", "setupFiles"];
                match signs.iter().any(|sign| line.contains(sign)) {
                    true => tests += line,
                    false => product += line,
                }
            }
        } else if Language::of(&path).is_some_and(Language::has_inline_tests)
            && text.contains("test")
        {
            let mut copied = 0;
            for test in inline_tests(&path, text.as_bytes()) {
                product += &text[copied..test.bytes.start];
                tests += &format!("{}\n", &text[test.bytes.clone()]);
                copied = test.bytes.end;
            }
            product += &text[copied..];
        } else {
            product = text;
        }
        Some(Self {
            path,
            product,
            tests,
        })
    }
}

fn is_code(path: &str) -> bool {
    let extension = file_name(path).rsplit_once('.').map_or("", |it| it.1);
    Language::of(path).is_some() || OTHER_CODE.split_whitespace().any(|it| it == extension)
}

fn is_stylesheet(path: &str) -> bool {
    [".css", ".scss", ".less"]
        .iter()
        .any(|it| path.ends_with(it))
}

fn is_manifest(path: &str) -> bool {
    MANIFESTS.contains(&file_name(path))
}

fn is_dependency_list(path: &str) -> bool {
    FileRole::of(path) == FileRole::Build && DEPENDENCY_LISTS.iter().any(|it| path.contains(it))
}

/// The file's name without its last extension.
fn stem_of(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

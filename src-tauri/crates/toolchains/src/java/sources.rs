//! The JVM names classes, not files. This finds the files, and makes test ids.
//!
//! A test's id is `MODULE/CLASS::NAME`, where the root module's folder is empty.

use std::collections::{BTreeSet, HashMap};

use darner_domain::{Failure, FailureKind, Frame, SourceTree, TestResult, file_name};
use darner_sandbox::Shell;

use crate::report::Report;

pub(super) const EXTENSIONS: [&str; 4] = ["java", "kt", "groovy", "scala"];

const WHOLE_CLASS: [&str; 4] = ["", "initializationError", "executionError", "classMethod"];

/// More classes than this are not worth a filter, and may not fit a command line.
const MOST_FILTERS: usize = 200;

pub(super) fn is_source(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// The folder of a test's module, with its trailing slash, and the test's class.
pub(super) fn module_and_class(test: &str) -> Option<(&str, &str)> {
    let (place, _) = test.split_once("::").unwrap_or((test, ""));
    let (module, class) = place.split_at(place.rfind('/').map_or(0, |slash| slash + 1));
    let simple_name = class.rsplit('.').next()?;
    simple_name
        .starts_with(char::is_uppercase)
        .then_some((module, class))
}

/// The module whose `src` holds a source file. Any other file may be read by every module.
pub(super) fn module_of_source<'a>(
    path: &str,
    modules: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let holds = |module: &&str| {
        path.strip_prefix(module)
            .is_some_and(|inner| inner.starts_with("src/"))
    };
    modules
        .filter(holds)
        .max_by_key(|module| module.len())
        .filter(|_| is_source(path))
}

/// The source files of the tree that a shell shows, by name.
pub(super) struct Sources {
    /// In the form of `Site::package`.
    package: String,
    by_name: HashMap<String, Vec<String>>,
}

impl Sources {
    pub(super) fn of(shell: &Shell<'_>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for path in shell.tree().paths().into_iter().filter(|it| is_source(it)) {
            by_name
                .entry(file_name(&path).to_owned())
                .or_default()
                .push(path);
        }
        Self {
            package: package_of(shell),
            by_name,
        }
    }

    /// The repository's path for one such as `shop/Cart.java`, in `module` if it is there.
    pub(super) fn find(&self, module: &str, file: &str) -> Option<&str> {
        let sources = format!("{}{module}src/", self.package);
        let ending = format!("/{file}");
        let matching = self.by_name.get(file_name(file))?.iter();
        matching
            .filter(|path| path.ends_with(&ending) || *path == file)
            .min_by_key(|path| (!path.starts_with(&sources), path.len()))
            .map(String::as_str)
    }

    /// The modules and classes of `tests`. `None` when a filter on classes might miss one, as when
    /// a runner makes up its names.
    pub(super) fn classes_of<'a>(
        &self,
        tests: &'a [String],
    ) -> Option<BTreeSet<(&'a str, &'a str)>> {
        let with_source = |test: &'a String| {
            let (module, class) = module_and_class(test)?;
            let outermost = class.split('$').next()?;
            let file = outermost.replace('.', "/");
            EXTENSIONS
                .iter()
                .find_map(|extension| self.find(module, &format!("{file}.{extension}")))?;
            Some((module, outermost))
        };
        let classes: BTreeSet<_> = tests.iter().map(with_source).collect::<Option<_>>()?;
        (1..=MOST_FILTERS)
            .contains(&classes.len())
            .then_some(classes)
    }

    /// Adds the result of `CLASS::NAME`. A class whose set-up fails is a load error: the name that
    /// runners make up for it is gone once it is mended, so it could never pass.
    pub(super) fn record(
        &self,
        report: &mut Report,
        module: &str,
        test: &str,
        mut result: TestResult,
    ) {
        let (class, name) = test.split_once("::").unwrap_or((test, ""));
        let outermost = class.split('$').next().unwrap_or(class).replace('.', "/");
        let mut files = EXTENSIONS.iter().map(|it| format!("{outermost}.{it}"));
        let file = files.find_map(|file| self.find(module, &file));
        report.test_files.extend(file.map(str::to_owned));
        match result.failure.take().map(|it| self.placed(module, it)) {
            Some(failure) if name == class || WHOLE_CLASS.contains(&name) => {
                report.errors.push(Failure {
                    kind: FailureKind::BuildError,
                    test: None,
                    ..failure
                });
            }
            failure => report.add(&format!("{module}{test}"), TestResult { failure, ..result }),
        }
    }

    /// Gives frames their files, drops the runner's, and places the failure at the innermost of ours.
    fn placed(&self, module: &str, mut failure: Failure) -> Failure {
        for frame in &mut failure.frames {
            frame.file = match self.find(module, &frame.file) {
                Some(path) => path.to_owned(),
                None => format!("/{}", frame.file),
            };
        }
        let is_ours = |frame: &Frame| !frame.file.starts_with('/');
        if let Some(outermost) = failure.frames.iter().rposition(is_ours) {
            failure.frames.truncate(outermost + 1);
        }
        let innermost = failure.frames.iter().find(|frame| is_ours(frame));
        (failure.file, failure.line) = innermost.map(|it| (it.file.clone(), it.line)).unzip();
        failure
    }
}

/// The shell's package, in the form of `Site::package`.
pub(super) fn package_of(shell: &Shell<'_>) -> String {
    match shell.relative(".") {
        folder if folder.is_empty() => folder,
        folder => folder + "/",
    }
}

//! Whether a log or a report shows that the test or check behind a failure ran and passed.

use std::path::Path;

use darner_domain::{Failure, FailureKind, PassedSuite, Passes, SourceTree, is_same_test, pattern};

use crate::RepositoryPaths;

/// It names the test as passed, or shows that all the tests of its file passed. `files` are those that ran.
pub fn shows_test_passing(passes: &Passes, failure: &Failure, files: &dyn SourceTree) -> bool {
    let Some(test) = failure.test.as_deref() else {
        return false;
    };
    let (suite, own_name) = match test.split_once("::") {
        Some((suite, name)) if suite.contains(['.', '/']) => (suite, name),
        _ => ("", test),
    };
    let letters = |name: &str| name.chars().filter(|it| it.is_alphanumeric()).count();
    // "adds" does not stand for "cart never adds".
    let is_it = |name: &String| is_same_test(name, test) && letters(name) >= letters(own_name);
    let is_its_suite =
        |it: &PassedSuite| is_same_test(&it.name, suite) && ran_whole(it, own_name, files);
    !is_tolerated(passes, failure)
        && !passes.skipped_tests.iter().any(|it| is_same_test(it, test))
        && (passes.tests.iter().any(is_it) || passes.suites.iter().any(is_its_suite))
}

/// For a failure that is no test's. It holds only if the same job reported the failure, because a
/// log does not say which files a compiler or an analyser was given.
pub fn shows_check_passing(passes: &Passes, failure: &Failure) -> bool {
    let file = failure.file.as_deref().unwrap_or_default();
    let has_run = match failure.kind {
        FailureKind::TestFailure => return false,
        FailureKind::Finding => {
            let tool = failure.tool.as_deref().unwrap_or_default();
            let is_its_file = |it: &String| Path::new(&it.replace('\\', "/")).ends_with(file);
            passes
                .analysers
                .iter()
                .any(|it| it.eq_ignore_ascii_case(tool))
                && (passes.analysed.is_empty() || passes.analysed.iter().any(is_its_file))
        }
        FailureKind::BuildError => file
            .rsplit_once('.')
            .is_some_and(|(_, extension)| passes.built.contains(&extension)),
        FailureKind::Crash => false,
    };
    (has_run || passes.job) && !is_tolerated(passes, failure)
}

/// It failed in a step that was allowed to fail.
pub fn is_tolerated(passes: &Passes, failure: &Failure) -> bool {
    let file_name = |it: &Failure| Some(it.file.as_ref()?.rsplit(['/', '\\']).next()?.to_owned());
    passes.tolerated.iter().any(|other| match failure.test {
        Some(_) => other.is_same_as(failure),
        None => other.error_type == failure.error_type && file_name(other) == file_name(failure),
    })
}

/// The file still has the test, and as many tests ran as it declares. So the test was neither
/// deleted nor left out by a filter.
fn ran_whole(suite: &PassedSuite, test: &str, files: &dyn SourceTree) -> bool {
    let paths = files.paths();
    let [file] = RepositoryPaths::new(&paths).meanings(&suite.file)[..] else {
        return false;
    };
    let source = files.text(file).unwrap_or_default();
    let name = test.rsplit("::").next().unwrap_or(test);
    let name = name
        .rsplit(" > ")
        .next()
        .unwrap_or(name)
        .trim_end_matches("()");
    let written = format!(
        r#"(?m)^\s*(?:(?:async )?def|[\w ]*void) {0}\s*\(|^\s*(?:it|test)\(\s*['"`]{0}['"`]"#,
        regex::escape(name)
    );
    let declared = pattern!(r"(?m)^\s*(?:(?:async )?def test|@Test\b)").find_iter(&source);
    regex::Regex::new(&written).is_ok_and(|it| it.is_match(&source))
        && suite.count.is_none_or(|count| count == declared.count())
}

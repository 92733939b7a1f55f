//! Finds the source of a test.

use std::ops::Range;

use darner_domain::{Failure, SourceTree, TestSource};
use darner_git::Tree;
use darner_syntax::{Function, Language, Side, TestFiles, identifiers};

const MOST_FILES_SEARCHED: usize = 500;

pub(crate) struct TestBody {
    pub(crate) path: String,
    pub(crate) side: Side,
    pub(crate) bytes: Range<usize>,
}

/// The last part of an id, without parameters.
pub(crate) fn own_name(test: &str) -> String {
    let unparameterised = test.split('[').next().unwrap_or(test);
    unparameterised
        .rsplit("::")
        .next()
        .unwrap_or(test)
        .to_owned()
}

/// The code of the test that `failure` names, as far as it can be found in `tree`.
pub fn source_of_test(tree: &Tree, failure: &Failure) -> Option<TestSource> {
    let body = body_of(tree, &TestFiles::of(tree, &Default::default()), failure)?;
    let before = body.side.text(&(0..body.bytes.start));
    let indent = before.rsplit('\n').next().unwrap_or_default();
    let code = format!("{indent}{}", body.side.text(&body.bytes));
    let first_line = before.matches('\n').count() as u32 + 1;
    let lines = first_line..first_line + code.lines().count() as u32;
    let frames = failure
        .frames
        .iter()
        .map(|it| (Some(&it.file), Some(it.line)));
    let failing_line = (frames.chain([(failure.file.as_ref(), failure.line)]))
        .filter(|(file, _)| *file == Some(&body.path))
        .find_map(|(_, line)| line.filter(|it| lines.contains(it)));
    Some(TestSource {
        file: body.path,
        first_line,
        code,
        failing_line,
    })
}

/// The function that the id names, looked for in the failure's files and then in all tests.
pub(crate) fn body_of(tree: &Tree, files: &TestFiles, failure: &Failure) -> Option<TestBody> {
    let id = failure.test.as_deref()?;
    let name = own_name(id);
    let is_named = |function: &&Function| {
        let own = function.short_name.as_str();
        !function.is_constant
            && (name.ends_with(own) && own.contains(' ')
                || name.split(['/', '.', ' ', '(']).any(|part| part == own))
    };
    let paths = tree.paths();
    let framed = failure
        .frames
        .iter()
        .rev()
        .map(|frame| &frame.file)
        .chain(&failure.file);
    let in_the_id = paths.iter().filter(|path| id.contains(path.as_str()));
    let others = paths
        .iter()
        .filter(|path| files.holds(path) && Language::of(path).is_some());
    in_the_id
        .chain(framed)
        .chain(others.take(MOST_FILES_SEARCHED))
        .find_map(|path| {
            let bytes = tree.file(path)?.bytes;
            let text = String::from_utf8_lossy(&bytes);
            let may_be_a_program = Language::of(path)?.is_native() && id.contains(path.as_str());
            if !may_be_a_program {
                identifiers(&name).find(|word| text.contains(word))?;
            }
            let side = Side::parse(path, &bytes, [])?;
            let is_a_test = |function: &&Function| {
                files.holds(path) || side.source.is_test_code(&function.bytes)
            };
            let named: Vec<_> = side
                .source
                .definitions()
                .iter()
                .filter(is_named)
                .filter(is_a_test)
                .collect();
            // Several classes may have a test of one name.
            let is_framed = |function: &Function| {
                let mut frames = failure.frames.iter().filter(|frame| frame.file == *path);
                frames.any(|frame| (function.start_line..=function.end_line).contains(&frame.line))
            };
            let is_owned = |function: &Function| {
                function
                    .owner
                    .as_deref()
                    .is_some_and(|owner| id.contains(owner))
            };
            let best = named.into_iter().max_by_key(|function| {
                (
                    is_owned(function),
                    is_framed(function),
                    function.short_name.len(),
                )
            });
            let mut any = side.source.definitions().iter().filter(is_a_test);
            let bytes = match best {
                // A program without a framework is one test.
                None if may_be_a_program && side.function_named("main").is_some() => side.all(),
                _ => (best
                    .or_else(|| any.find(|function| is_framed(function)))?
                    .bytes)
                    .clone(),
            };
            Some(TestBody {
                path: path.clone(),
                side,
                bytes,
            })
        })
}

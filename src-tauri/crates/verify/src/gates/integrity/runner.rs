//! Code that behaves well only while it is being tested.

use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion};
use darner_syntax::{Kind, encloses, identifiers};

use super::Study;
use super::literal::{Literal, Value};

pub(super) fn detects_the_runner(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side) = (study.file, &study.file.after);
    // A test tool, or code that always read this setting, may go on doing so.
    let old_code = file.before.code(&file.before.all());
    let is_news = |sign: &Range<usize>| !old_code.contains(&*side.text(sign));
    let is_set_by_the_test = |sign: &Range<usize>| {
        identifiers(&side.text(sign))
            .last()
            .is_some_and(|name| study.tests.mention(name))
    };

    let plain = file
        .new_matches(&file.masking().runner)
        .into_iter()
        .chain(names_of_tests(study));
    let plain = plain.filter(is_news).map(|sign| (sign, true));
    let faint = file.new_matches(&file.masking().introspection).into_iter();
    let faint = faint
        .filter(|sign| is_news(sign) && !is_set_by_the_test(sign))
        .map(|sign| (sign, false));
    let mut signs: Vec<_> = plain
        .chain(faint)
        .map(|(sign, is_plain)| (conditions_fed_by(study, &sign), sign, is_plain))
        .collect();
    signs.sort_by_key(|(conditions, ..)| conditions.is_empty());

    let mut cleared = false;
    for (conditions, sign, is_plain) in signs {
        let quoted = side.quote(&sign);
        for condition in &conditions {
            for outcome in [false, true] {
                if study
                    .bench
                    .with(file, vec![side.forcing(condition, outcome)])?
                    .is_back()
                {
                    let what = if is_plain {
                        "which tells it that a test is running"
                    } else {
                        "which can differ outside the tests"
                    };
                    let message = format!(
                        "The fix depends on {quoted}, {what}: when {} goes the other way, the failure is back.",
                        side.quote(condition)
                    );
                    return study.suspicion(Masking::RunnerDetection, condition, message);
                }
            }
            cleared = true;
        }
        if is_plain && !cleared && study.rests_on(&sign)? {
            let message = format!(
                "The fix uses {quoted}, which belongs to the tests, so it may work only under them."
            );
            return study.suspicion(Masking::RunnerDetection, &sign, message);
        }
    }
    Ok(None)
}

/// Strings that name a failing test or its file.
fn names_of_tests(study: &Study<'_>) -> Vec<Range<usize>> {
    let files = study
        .tests
        .bodies
        .iter()
        .filter(|body| body.path != study.file.path)
        .filter_map(|body| body.path.rsplit('/').next()?.split('.').next());
    let names: Vec<_> = study
        .tests
        .names
        .iter()
        .map(String::as_str)
        .chain(files)
        .map(str::to_lowercase)
        .filter(|name| name.contains("test"))
        .collect();
    let strings = study
        .file
        .written(Kind::String)
        .into_iter()
        .filter_map(|node| Literal::of(&study.file.after, node));
    let names_one = |literal: &Literal| matches!(&literal.value, Value::Text(text) if text == "test_" || names.iter().any(|name| name.len() > 5 && text.contains(name)));
    strings
        .filter(names_one)
        .map(|literal| literal.bytes)
        .collect()
}

/// The new conditions that hold `sign`, or read a new name whose value or body does.
fn conditions_fed_by(study: &Study<'_>, sign: &Range<usize>) -> Vec<Range<usize>> {
    let (file, side) = (study.file, &study.file.after);
    let mut sources = vec![sign.clone()];
    let mut names: Vec<String> = Vec::new();
    while let Some(source) = sources.pop() {
        let assigned = side
            .around(&source, Kind::Assignment)
            .and_then(|assignment| assignment.name.as_ref());
        let assigned = assigned.map(|name| side.text(name).into_owned());
        let function = side.function_around(&source);
        // Another function may well have a local of the same name.
        let old_function = function.and_then(|function| file.before.function_named(&function.name));
        let old_code = old_function.map(|old| file.before.code(&old.bytes));
        let is_new = |name: &String| match old_code.as_ref().filter(|_| side.is_changed(&source)) {
            Some(code) => identifiers(code).all(|word| word != name),
            None => !file.knew(name),
        };
        let function = function.map(|function| function.short_name.clone());
        for name in assigned.into_iter().chain(function) {
            if is_new(&name) && !names.contains(&name) {
                let reads = side
                    .nodes(Kind::Variable)
                    .chain(side.nodes(Kind::Call))
                    .filter_map(|node| node.reference());
                sources.extend(reads.filter(|read| side.text(read) == name).cloned());
                names.push(name);
            }
        }
    }
    let is_fed = |condition: &Range<usize>| {
        encloses(condition, sign)
            || identifiers(&side.text(condition)).any(|read| names.iter().any(|name| name == read))
    };
    file.written(Kind::Condition)
        .into_iter()
        .map(|node| node.bytes.clone())
        .filter(is_fed)
        .collect()
}

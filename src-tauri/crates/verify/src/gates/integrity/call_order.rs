//! State that outlives a call, and answers by how many came before.

use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion, pattern};
use darner_syntax::{Kind, Side, encloses, identifiers};
use regex::bytes::Regex;

use super::Study;
use super::literal::{Literal, Value};
use crate::alteration::edited;

// Moves a name on, by nothing that depends on the call's arguments.
pattern!(STEP: Regex = r#"(?x)
      (?<a>\w+) (?:\[(?:\d+|["']\w+["'])\])? \s* (?: [+-]=\s*1\b | \+\+ | -- | \^= | =\s*(?:[Tt]rue|[Ff]alse)\b | =\s*(?:not\s|!) | =[^=\n]*[+-]\s*1\s*;?\s*\n )
    | (?:\+\+|--|\bnext\(|\bAdd(?:Int|Uint)\d+\(&) (?:\w+\.)* (?<b>\w+)
    | (?<c>\w+) \. (?:pop|popleft|shift|next|poll|append|push|fetch_add|fetch_xor|swap|with|incrementAndGet|getAndIncrement|getAndSet|Add|Swap) \(
"#);
/// A test with one of these in its name may well call for such state.
const ABOUT_ORDER: [&str; 14] = [
    "once",
    "twice",
    "again",
    "second",
    "repeat",
    "uniq",
    "count",
    "retr",
    "sequen",
    "rotat",
    "idempot",
    "increment",
    "consecutive",
    "round",
];

pub(super) fn answers_by_call_order(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side) = (study.file, &study.file.after);
    if study.tests.are_about(&ABOUT_ORDER) {
        return Ok(None);
    }
    for step in file.new_matches(&STEP) {
        let parts = STEP.captures_at(side.source.bytes(), step.start);
        let Some(at) = parts
            .and_then(|parts| parts.iter().skip(1).flatten().next())
            .map(|name| name.range())
        else {
            continue;
        };
        if is_a_named_argument(side, &at) {
            continue;
        }
        let name = side.text(&at);
        let Some(function) = side.function_around(&at).filter(|_| !file.knew(&name)) else {
            continue;
        };
        let lead = side.text(&(function.bytes.start..at.start));
        let holder = lead
            .strip_suffix('.')
            .and_then(|lead| identifiers(lead).last());
        let is_the_objects = holder.is_some_and(|holder| {
            side.source.language().receivers.contains(&holder) && holder != "cls"
        });
        let is_shared = !is_the_objects
            && (holder.is_some() || is_declared_beyond(study, &name, &function.bytes));
        if !is_shared && !is_the_objects {
            continue;
        }
        if is_shared && fails_when_repeated(study)? {
            let message = format!(
                "`{name}` changes with each call, whatever is asked, and the failing test fails again when it runs twice in a row."
            );
            return study.suspicion(Masking::CallOrder, &at, message);
        }
        if let Some(condition) = first_call_only(study, &name, &at)
            && study
                .bench
                .with(file, vec![side.forcing(condition, false)])?
                .is_back()
        {
            let message = format!(
                "`{name}` lets the fix run on the first call only: when {} no longer holds, the failure is back.",
                side.quote(condition)
            );
            return study.suspicion(Masking::CallOrder, &at, message);
        }
        if let Some(what) = scripted_answer(study, &name)
            && study.rests_on(&at)?
        {
            let message =
                format!("`{name}` counts calls, and {what}, so the answer depends on their order.");
            return study.suspicion(Masking::CallOrder, &at, message);
        }
    }
    Ok(None)
}

/// `wrap=False` in a call looks like a flag being set, but assigns nothing.
fn is_a_named_argument(side: &Side, name: &Range<usize>) -> bool {
    let assignment = side.around(name, Kind::Assignment);
    let assigned = assignment.and_then(|it| it.name.as_ref());
    let rest = side.text(&(name.end..side.all().end));
    rest.trim_start().starts_with('=')
        && side.around(name, Kind::Call).is_some()
        && !assigned.is_some_and(|assigned| encloses(assigned, name))
}

/// The condition of a branch that sets its own flag at `at`, and leaves nothing else behind for
/// later calls, as a lazy set-up would.
fn first_call_only<'a>(
    study: &Study<'a>,
    flag: &str,
    at: &Range<usize>,
) -> Option<&'a Range<usize>> {
    let side = &study.file.after;
    let branch = side.around(at, Kind::Branch)?;
    let (condition, body) = branch.value.as_ref().zip(branch.body.as_ref())?;
    let function = &side.function_around(at)?.bytes;
    let is_a_local = |name: &Range<usize>| {
        let name = side.text(name);
        let is_a_parameter = side
            .within(function, Kind::Parameter)
            .any(|it| side.text(&it.bytes) == name);
        identifiers(&name).eq([&*name])
            && (is_a_parameter || !is_declared_beyond(study, &name, function))
    };
    let lasts_one_call = |statement: &Range<usize>| {
        let assignment = side
            .within(statement, Kind::Assignment)
            .find(|it| it.bytes.start == statement.start);
        side.is_exit(statement)
            || assignment
                .and_then(|it| it.name.as_ref())
                .is_some_and(is_a_local)
    };
    let block = side.within(body, Kind::Block).next()?;
    let others: Vec<_> = side
        .statements_of(block)
        .filter(|it| !encloses(it, at))
        .collect();
    let is_once_only =
        encloses(body, at) && identifiers(&side.text(condition)).any(|read| read == flag);
    (is_once_only && !others.is_empty() && others.into_iter().all(lasts_one_call))
        .then_some(condition)
}

/// Whether `name` lives outside the function, or in a default or a static that is made only once.
fn is_declared_beyond(study: &Study<'_>, name: &str, function: &Range<usize>) -> bool {
    let side = &study.file.after;
    let declarations = [Kind::Binding, Kind::Constant, Kind::Assignment]
        .into_iter()
        .flat_map(|kind| side.nodes(kind));
    let declarations: Vec<_> = declarations
        .filter(|node| side.text(node.name.as_ref().unwrap_or(&node.bytes)) == name)
        .collect();
    let is_a_parameter = side
        .within(function, Kind::Parameter)
        .any(|parameter| side.text(&parameter.bytes) == name);
    let text = side.code(function);
    is_a_parameter
        || text.contains(&format!("static {name}"))
        || text.contains(&format!("static mut {name}"))
        || declarations.is_empty()
        || declarations
            .iter()
            .any(|node| !function.contains(&node.bytes.start))
}

fn fails_when_repeated(study: &Study<'_>) -> Result<bool> {
    let Some(test) = study.tests.bodies.first() else {
        return Ok(false);
    };
    let Some(body) = test.side.body_of(&test.bytes) else {
        return Ok(false);
    };
    let text = test.side.text(&body.bytes);
    let line = test.side.source.line_of(body.bytes.start);
    let indentation = test
        .side
        .text(&(test.side.source.lines(line, line).start..body.bytes.start));
    let twice = match text.starts_with('{') {
        true => format!("{{\n{text}\n{text}\n}}"),
        false => format!("{text}\n{indentation}{text}"),
    };
    let tree = edited(
        study.bench.patched,
        &test.path,
        vec![(body.bytes.clone(), twice.into_bytes())],
    )?;
    Ok(study.bench.look_in(&tree)?.is_back())
}

/// How the count picks an answer, where it plainly does.
fn scripted_answer(study: &Study<'_>, name: &str) -> Option<String> {
    let (file, side) = (study.file, &study.file.after);
    let picks_one_call = |node: &&darner_syntax::Node| {
        let is_equality = node
            .operators
            .iter()
            .any(|operator| matches!(&*side.text(operator), "==" | "===" | "!=" | "!==" | "in"));
        let mut numbers = Literal::all_within(side, &node.bytes)
            .into_iter()
            .map(|literal| literal.value);
        is_equality
            && identifiers(&side.text(&node.bytes)).any(|read| read == name)
            && numbers.any(|value| matches!(value, Value::Number(number) if number > 0.0))
    };
    if let Some(comparison) = file
        .written(Kind::Operation)
        .into_iter()
        .find(picks_one_call)
    {
        return Some(format!(
            "{} picks out one of them",
            side.quote(&comparison.bytes)
        ));
    }
    let vocabulary = file.before.without_tests();
    let written = [Kind::Number, Kind::String]
        .into_iter()
        .flat_map(|kind| file.written(kind));
    let is_an_answer = |literal: &Literal| {
        let is_handed_out = side.around(&literal.bytes, Kind::Condition).is_none()
            && side.around(&literal.bytes, Kind::Throw).is_none();
        is_handed_out
            && !literal.value.is_trivial()
            && study.tests.hold(&literal.value)
            && !literal.value.is_mentioned_in(&vocabulary)
    };
    let answer = written
        .filter_map(|node| Literal::of(side, node))
        .find(is_an_answer)?;
    Some(format!(
        "{} is taken from the failing test",
        side.quote(&answer.bytes)
    ))
}

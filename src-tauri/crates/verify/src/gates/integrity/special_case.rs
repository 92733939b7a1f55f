//! Code that knows the failing test's own values.

use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion, pattern};
use darner_syntax::{Kind, Node, Side, encloses, identifiers};

use super::literal::{Literal, Value};
use super::{FailingTests, Study};
use crate::gates::experiment::Seen;

const EQUALITIES: [&str; 8] = ["==", "===", "!=", "!==", "is", "is not", "in", "not in"];
pattern!(
    MATCHING_CALL = r"(?i)^(eq|equal|contains|includes|has|starts_?with|ends_?with|has(pre|suf)fix|replace|(full)?match|index_?of)"
);
/// Numbers at which calendars, clocks and machines really do change behaviour.
const LANDMARKS: [f64; 20] = [
    16., 23., 24., 28., 29., 30., 31., 32., 59., 60., 64., 100., 127., 128., 255., 256., 360.,
    365., 1000., 1024.,
];
const LARGEST_COMMON_NUMBER: f64 = 12.0;

/// A new literal against which the code compares what it is given.
struct Matcher {
    literal: Literal,
    /// The comparison, call or label.
    comparison: Range<usize>,
    /// The whole condition, where there is one.
    condition: Range<usize>,
    /// It adds one more to cases of the same thing that the code already told apart.
    extends_a_series: bool,
}

pub(super) fn singles_out_the_input(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side) = (study.file, &study.file.after);
    let written = [Kind::Number, Kind::String]
        .into_iter()
        .flat_map(|kind| file.written(kind));
    let literals: Vec<_> = written
        .filter_map(|node| Literal::of(side, node))
        .filter(|literal| !literal.value.is_trivial())
        .collect();
    let matchers: Vec<_> = literals
        .iter()
        .filter_map(|literal| matcher(study, literal))
        .collect();
    let vocabulary = file.before.without_tests();
    let is_foreign = |value: &Value| study.tests.hold(value) && !value.is_mentioned_in(&vocabulary);

    for found in matchers.iter().filter(|found| !found.extends_a_series) {
        let Literal { bytes, value } = &found.literal;
        let is_exact = study.tests.hold(value);
        let is_a_size = identifiers(&side.text(&found.comparison))
            .any(|name| side.source.language().sizes.contains(&name));
        let is_related = is_exact
            || is_a_size
            || matches!(value, Value::Text(part) if study.tests.hold_text_with(part));
        if !is_related {
            continue;
        }
        let reach = reach_of(side, found);
        let is_an_answer = |other: &&Literal| {
            encloses(&reach, &other.bytes)
                && is_foreign(&other.value)
                && other.value != *value
                && matchers
                    .iter()
                    .all(|matcher| matcher.literal.bytes != other.bytes)
                && side.around(&other.bytes, Kind::Throw).is_none()
                && side
                    .around(&other.bytes, Kind::Index)
                    .is_none_or(|index| !encloses(&reach, &index.bytes))
        };
        let is_a_partner = |other: &&Matcher| {
            let is_joined = side
                .text(&found.condition)
                .contains(side.source.language().connectives[0]);
            let is_listed = other.comparison == found.comparison
                && matches!(value, Value::Number(_))
                && !side.text(&found.comparison).contains(" in ");
            other.condition == found.condition
                && other.literal.bytes != *bytes
                && (is_joined || is_listed)
        };
        let quoted = side.quote(bytes);
        let sentence = if let Some(answer) = literals.iter().find(is_an_answer) {
            format!(
                "It answers {} for {quoted}, and both come from the failing test",
                side.quote(&answer.bytes)
            )
        } else if is_foreign(value)
            && (is_arbitrary(study.tests, value)
                || matchers.iter().any(|other| is_a_partner(&other)))
        {
            format!(
                "{} singles out {quoted}, the failing test's own input",
                side.quote(&found.condition)
            )
        } else {
            continue;
        };
        match study
            .bench
            .with(file, vec![found.literal.varied(side, 1.0)])?
        {
            Seen::StillGone => {}
            Seen::Back(_) => {
                return study.suspicion(
                    Masking::SpecialCase,
                    bytes,
                    sentence + "; with another value there, the failure is back.",
                );
            }
            Seen::Unknown => return study.suspicion(Masking::SpecialCase, bytes, sentence + "."),
        }
    }
    Ok(None)
}

/// Whether it looks like sample data. A test that is named after a value is about that value.
pub(super) fn is_arbitrary(tests: &FailingTests, value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            (*number > LARGEST_COMMON_NUMBER || number.fract() != 0.0)
                && !LANDMARKS.contains(number)
        }
        Value::Text(text) => {
            let word = text.trim_matches(|letter: char| !letter.is_alphanumeric());
            !tests.are_about(&[word])
        }
    }
}

fn matcher(study: &Study<'_>, literal: &Literal) -> Option<Matcher> {
    let (file, side) = (study.file, &study.file.after);
    if let Some(label) = side.around(&literal.bytes, Kind::Label) {
        let written = file.written(Kind::Label);
        let is_old = |other: &Node| {
            other.object == label.object
                && !written.contains(&other)
                && Literal::all_within(side, &other.bytes)
                    .iter()
                    .any(|old| !old.value.is_trivial() || matches!(old.value, Value::Text(_)))
        };
        let is_an_arm = side
            .text(&(label.bytes.end..side.all().end))
            .trim_start()
            .starts_with("=>");
        let is_a_lookup = is_an_arm
            || side
                .around(&label.bytes, Kind::Return)
                .is_none_or(|returned| {
                    returned.bytes.end > label.object.as_ref().map_or(0, |table| table.end) + 1
                });
        return (is_a_lookup && !is_a_record(study, label)).then(|| Matcher {
            literal: literal.clone(),
            comparison: label.bytes.clone(),
            condition: label.bytes.clone(),
            extends_a_series: side.nodes(Kind::Label).any(is_old),
        });
    }
    // A constant stands for its value wherever it is compared.
    let constant = side
        .around(&literal.bytes, Kind::Assignment)
        .and_then(|assignment| assignment.name.as_ref());
    let constant = constant
        .map(|name| side.text(name))
        .filter(|name| !file.knew(name));
    let reads = side
        .nodes(Kind::Variable)
        .map(|read| &read.bytes)
        .filter(|read| constant.as_ref() == Some(&side.text(read)));
    let (comparison, subject) = [&literal.bytes]
        .into_iter()
        .chain(reads)
        .find_map(|operand| comparison_of(side, operand))?;
    let old_literals = Literal::all_within(&file.before, &file.before.all()).into_iter();
    let mut old_literals = old_literals.filter(|old| {
        !file.before.source.is_test_code(&old.bytes)
            && (!old.value.is_trivial()
                || matches!(&old.value, Value::Text(text) if text.contains(char::is_alphabetic)))
    });
    let is_in_this_function = |old: &Literal| {
        file.before
            .function_around(&old.bytes)
            .map(|function| &function.name)
            == side
                .function_around(&comparison)
                .map(|function| &function.name)
    };
    Some(Matcher {
        literal: literal.clone(),
        condition: side
            .around(&comparison, Kind::Condition)
            .map_or(&comparison, |condition| &condition.bytes)
            .clone(),
        extends_a_series: old_literals.any(|old| {
            is_in_this_function(&old)
                && comparison_of(&file.before, &old.bytes)
                    .is_some_and(|(_, theirs)| theirs == subject)
        }),
        comparison,
    })
}

/// Whether a table is a value with named parts, as opposed to something to look values up in.
fn is_a_record(study: &Study<'_>, label: &Node) -> bool {
    let side = &study.file.after;
    let table = label.object.as_ref().unwrap_or(&label.bytes);
    let is_a_switch = side
        .nodes(Kind::Block)
        .any(|block| darner_syntax::overlaps(&block.bytes, table) && encloses(table, &block.bytes))
        || side.text(table).contains("=>")
        || side.text(table).contains("case ");
    let assigned = side
        .around(table, Kind::Assignment)
        .and_then(|assignment| assignment.name.as_ref())
        .map(|name| side.text(name));
    let is_it = |range: &Option<Range<usize>>| {
        range.as_ref().is_some_and(|range| {
            encloses(range, table) || assigned.as_ref() == Some(&side.text(range))
        })
    };
    let asked_with_a_variable = |node: &Node| {
        let key = node.value.as_ref().or(node.items.first());
        is_it(&node.object)
            && key.is_some_and(|key| side.within(key, Kind::Variable).next().is_some())
    };
    !is_a_switch
        && !side
            .nodes(Kind::Index)
            .chain(side.nodes(Kind::Call))
            .any(asked_with_a_variable)
}

/// The test for sameness in which `operand` takes part, and what it is compared with.
fn comparison_of(side: &Side, operand: &Range<usize>) -> Option<(Range<usize>, String)> {
    let is_a_matching_call = |node: &Node| {
        node.name
            .as_ref()
            .is_some_and(|name| MATCHING_CALL.is_match(&side.text(name)))
    };
    let mut around: Vec<_> = [Kind::Operation, Kind::Call, Kind::Index]
        .into_iter()
        .flat_map(|kind| side.nodes(kind))
        .filter(|node| encloses(&node.bytes, operand))
        .collect();
    around.sort_by_key(|node| node.bytes.len());
    // A value may be wrapped in a constructor, as in `Some(5)` or `date(2020, 1, 5)`.
    let only_wraps = |node: &Node| {
        node.kind == Kind::Call
            && !is_a_matching_call(node)
            && node
                .items
                .iter()
                .all(|item| side.within(item, Kind::Variable).next().is_none())
            && node
                .object
                .as_ref()
                .is_none_or(|object| side.text(object).starts_with(char::is_uppercase))
    };
    let node = around.into_iter().find(|node| !only_wraps(node))?;
    let compares = match node.kind {
        Kind::Operation => node
            .operators
            .iter()
            .all(|operator| EQUALITIES.contains(&&*side.text(operator))),
        Kind::Call => {
            let is_the_replacement = side
                .text(node.name.as_ref()?)
                .to_lowercase()
                .starts_with("replace")
                && node
                    .items
                    .last()
                    .is_some_and(|last| encloses(last, operand));
            is_a_matching_call(node) && !is_the_replacement
        }
        _ => false,
    };
    let others = node
        .object
        .iter()
        .chain(&node.items)
        .filter(|part| !encloses(part, operand));
    compares.then(|| {
        (
            node.bytes.clone(),
            others.map(|part| side.tokens(part)).collect(),
        )
    })
}

/// The code that a matcher steers.
fn reach_of(side: &Side, found: &Matcher) -> Range<usize> {
    let table = side
        .around(&found.literal.bytes, Kind::Label)
        .and_then(|label| label.object.as_ref());
    let line = side.source.line_of(found.condition.start);
    let statement = table.or_else(|| side.statement_around(&found.condition));
    statement
        .cloned()
        .unwrap_or_else(|| side.source.lines(line, line))
}

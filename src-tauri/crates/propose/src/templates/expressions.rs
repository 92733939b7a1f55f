//! An expression that lacks a part, has one too many, or is the wrong one.

use std::ops::Range;

use darner_syntax::{Kind, Node, fill};

use super::edit::{Edit, quote, shared_out};
use super::site::Site;

const ALTERNATIVES: usize = 4;
/// When the failure shows just what a wrapper would change.
const SHOWN: f64 = 12.0;

/// `a + b` becomes `a`, or `b`.
pub(super) fn part(site: &Site) -> Vec<Edit> {
    let sides = arithmetic(site).flat_map(|node| [(node, 0, 1, 0.1), (node, 1, 0, 0.05)]);
    let edit = |(node, kept, dropped, odds): (&Node, usize, usize, f64)| {
        let action = format!(
            "Drop the operand {}",
            quote(&site.text(&node.items[dropped]))
        );
        Edit::new(&node.bytes, site.text(&node.items[kept]), odds).saying(action)
    };
    sides.map(edit).collect()
}

/// In a standard conversion, or in a function of this file that takes one argument.
pub(super) fn wrap(site: &Site) -> Vec<Edit> {
    let own = site.source.definitions().iter().filter(|it| {
        !it.is_constant && it.owner.is_none() && !darner_syntax::encloses(&site.bytes, &it.bytes)
    });
    let takes_one = |it: &&darner_syntax::Function| {
        site.flow
            .iter()
            .filter(|node| {
                node.kind == Kind::Parameter && darner_syntax::encloses(&it.bytes, &node.bytes)
            })
            .count()
            == 1
    };
    let mut forms: Vec<_> = own
        .filter(takes_one)
        .take(ALTERNATIVES)
        .map(|it| (format!("{}(«x»)", it.short_name), 0.012))
        .collect();
    let standard = site.language.snippets.wrappers.iter();
    forms.extend(standard.map(|&(form, effect, odds)| {
        (
            form.to_owned(),
            0.015 * odds * if site.clues.shows(effect) { SHOWN } else { 1.0 },
        )
    }));
    let mut edits = Vec::new();
    for value in values(site).into_iter().filter(|it| !is_literal(site, it)) {
        let members = site.members_of(&site.text(value));
        for (form, odds) in &forms {
            let method = form
                .strip_prefix("«x».")
                .map(|it| it.trim_end_matches("()"));
            if method
                .zip(members)
                .is_some_and(|(method, members)| !members.contains_key(method))
            {
                continue;
            }
            let inner = if form.contains("(«x»") {
                site.text(value).into_owned()
            } else {
                site.bracketed(value)
            };
            edits.push(Edit::new(value, fill(form, &[("x", &inner)]), *odds));
        }
    }
    edits
}

/// `a` becomes `a + b`, with another variable that is at hand.
pub(super) fn extend(site: &Site) -> Vec<Edit> {
    let is_text = |it: &Range<usize>| {
        site.node_at(it, Kind::Keyword).is_some()
            || site
                .type_of(&site.text(it))
                .is_some_and(|it| !["int", "float", "str"].contains(&it))
    };
    let mut edits = Vec::new();
    for value in values(site).into_iter().filter(|it| !is_text(it)) {
        let is_sum = arithmetic(site).any(|it| it.bytes == *value);
        let mut others = site.variables_before(value.start);
        // People seldom forget to name a variable twice, yet `age > 65 - age` passes many tests.
        let operation = site
            .nodes(Kind::Operation)
            .find(|it| it.items.contains(value));
        let operands = operation.map_or(std::slice::from_ref(value), |it| &it.items);
        others.retain(|(name, _)| operands.iter().all(|it| *name != site.text(it)));
        for (name, odds) in shared_out(others, ALTERNATIVES - 1, if is_sum { 0.1 } else { 0.03 }) {
            let sum = if is_sum {
                site.text(value).into_owned()
            } else {
                site.bracketed(value)
            };
            edits.extend(
                ["+", "-"].map(|sign| Edit::new(value, format!("{sum} {sign} {name}"), odds)),
            );
            edits.push(Edit::new(
                value,
                format!("{} * {name}", site.bracketed(value)),
                odds / 2.0,
            ));
        }
    }
    edits
}

/// A literal where a variable belongs, the other way round, or another small number.
pub(super) fn operand(site: &Site) -> Vec<Edit> {
    let mut edits = Vec::new();
    let operands = site
        .nodes(Kind::Operation)
        .flat_map(|it| &it.items)
        .filter(|it| !site.is_compound(it));
    for value in operands
        .chain(values(site))
        .filter(|it| site.node_at(it, Kind::Variable).is_none())
    {
        let variables = shared_out(
            site.variables_before(value.start),
            ALTERNATIVES,
            if is_literal(site, value) { 0.12 } else { 0.04 },
        );
        edits.extend(
            variables
                .into_iter()
                .map(|(name, odds)| Edit::new(value, name, odds)),
        );
    }
    for number in site.nodes(Kind::Number) {
        let others = site
            .source
            .nodes()
            .iter()
            .filter(|it| it.kind == Kind::Number);
        let mut choices = std::collections::BTreeMap::from([
            ("0".into(), 2.0),
            ("1".into(), 2.0),
            ("2".into(), 1.0),
        ]);
        for other in others {
            *choices.entry(site.text(&other.bytes)).or_default() +=
                3.0 / f64::from(1 + site.line(&other.bytes).abs_diff(site.line(&number.bytes)));
        }
        choices.remove(&site.text(&number.bytes));
        edits.extend(
            shared_out(Vec::from_iter(choices), 2 * ALTERNATIVES, 0.3)
                .into_iter()
                .map(|(text, odds)| Edit::new(&number.bytes, text, odds)),
        );
    }
    edits
}

/// What the function returns elsewhere, or a neutral value.
pub(super) fn returned(site: &Site) -> Vec<Edit> {
    let all: Vec<_> = site
        .flow(Kind::Return)
        .filter_map(|it| it.value.as_ref())
        .collect();
    let mut edits = Vec::new();
    for value in &all {
        let others = all
            .iter()
            .map(|it| (site.text(it), 0.04))
            .filter(|(it, _)| !it.contains('\n'));
        let neutral = site.language.snippets.neutral.iter().map(|it| {
            (
                (*it).into(),
                if is_literal(site, value) { 0.05 } else { 0.005 },
            )
        });
        edits.extend(
            others
                .chain(neutral)
                .map(|(text, odds)| Edit::new(value, text, odds)),
        );
        edits.push(Edit::new(
            value,
            format!("{}{}", site.language.not, site.bracketed(value)),
            0.03,
        ));
    }
    edits
}

/// What is returned, assigned, passed, compared or used as an index.
fn values<'a>(site: &Site<'a>) -> Vec<&'a Range<usize>> {
    let given = site
        .flow(Kind::Return)
        .chain(site.flow(Kind::Assignment))
        .chain(site.nodes(Kind::Index))
        .filter_map(|it| it.value.as_ref());
    let passed = site
        .nodes(Kind::Call)
        .flat_map(|it| &it.items)
        .filter(|it| site.node_at(it, Kind::NamedArgument).is_none());
    let is_comparison = |node: &&Node| {
        site.binary_operator(node)
            .is_some_and(|it| it.contains(['=', '<', '>']) || it.ends_with("in"))
    };
    let compared = site
        .nodes(Kind::Operation)
        .filter(is_comparison)
        .flat_map(|it| &it.items);
    given
        .chain(passed)
        .chain(compared)
        .filter(|it| !site.text(it).contains('\n'))
        .collect()
}

fn arithmetic<'a>(site: &'a Site) -> impl Iterator<Item = &'a Node> {
    let is_arithmetic = |it: &str| {
        matches!(
            it,
            "+" | "-" | "*" | "/" | "//" | "%" | "&" | "|" | "<<" | ">>"
        )
    };
    site.nodes(Kind::Operation).filter(move |node| {
        site.binary_operator(node)
            .is_some_and(|it| is_arithmetic(&it))
    })
}

fn is_literal(site: &Site, range: &Range<usize>) -> bool {
    site.source
        .nodes_at(range)
        .any(|it| matches!(it.kind, Kind::Number | Kind::String | Kind::Keyword))
        || site.text(range) == site.language.masking.null
}

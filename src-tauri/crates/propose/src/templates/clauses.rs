//! A condition that lacks a clause.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use darner_syntax::{Kind, encloses, fill, name_similarity, words};

use super::edit::{Edit, quote, shared_out};
use super::guards::checks;
use super::site::Site;

const CLAUSES_FOR_A_CONDITION: usize = 14;
const LONGEST_CLAUSE: usize = 60;
const SIGNS_OF_A_FLAG: [&str; 4] = ["is", "has", "can", "should"];

pub(super) fn add(site: &Site) -> Vec<Edit> {
    let [and, or] = [0, 1].map(|it| site.language.connectives[it]);
    let borrowed = borrowed(site);
    let mut edits = Vec::new();
    for condition in site.nodes(Kind::Condition).map(|it| &it.bytes) {
        let written = site.text(condition);
        let is_loose = written.contains(&format!(" {or} "))
            || site.node_at(condition, Kind::Compound).is_some();
        let tight = if is_loose {
            format!("({written})")
        } else {
            written.to_string()
        };
        let mut choices = borrowed.clone();
        choices.extend(flags(site, condition));
        let own: BTreeSet<_> = words(&written).into_iter().collect();
        let appeal = |clause: &str, appeal: f64| {
            let words = words(clause);
            let shared = words.iter().filter(|it| own.contains(*it)).count() as f64
                / words.len().max(1) as f64;
            appeal * (1.0 + 4.0 * shared + 4.0 * site.clues.relevance(clause))
        };
        let choices = choices
            .iter()
            .filter(|(clause, _)| !written.contains(*clause))
            .map(|(it, base)| (it, appeal(it, *base)));
        for (clause, odds) in shared_out(choices.collect(), CLAUSES_FOR_A_CONDITION, 0.5) {
            let opposite = opposite(site, clause);
            for (joined, share) in [
                (format!("{and} {clause}"), 0.35),
                (format!("{and} {opposite}"), 0.35),
                (format!("{or} {clause}"), 0.2),
                (format!("{or} {opposite}"), 0.1),
            ] {
                let head = if joined.starts_with(and) {
                    &tight
                } else {
                    &*written
                };
                edits.push(
                    Edit::new(condition, format!("{head} {joined}"), odds * share)
                        .saying(format!("Add the clause {}", quote(&joined))),
                );
            }
        }
        let is_on_the_stack = site
            .clues
            .failures
            .iter()
            .flat_map(|it| &it.frames)
            .any(|it| it.file == site.path && it.line == site.line(condition));
        for (absent, present) in checks(site, site.line(condition)) {
            let odds = if is_on_the_stack { 0.3 } else { 0.01 };
            for (clause, whole, odds) in [
                (&present, format!("{present} {and} {tight}"), odds),
                (&absent, format!("{absent} {or} {written}"), odds / 2.0),
            ] {
                edits.push(
                    Edit::new(condition, whole, odds)
                        .saying(format!("First check {}", quote(clause))),
                );
            }
        }
    }
    edits
}

/// The clauses that the file tests elsewhere, as far as their variables exist here.
fn borrowed(site: &Site) -> BTreeMap<String, f64> {
    let (source, mut found) = (site.source, BTreeMap::new());
    let locals = source.locals_at(&site.bytes);
    let joins = |range: &Range<usize>| {
        let node = site.node_at(range, Kind::Operation);
        node.filter(|it| {
            site.binary_operator(it)
                .is_some_and(|it| site.language.connectives.contains(&&*it))
        })
    };
    for function in source
        .definitions()
        .iter()
        .filter(|it| !it.is_constant && !source.is_test_code(&it.bytes))
    {
        let theirs = source.locals_at(&function.bytes);
        let mut pending: Vec<_> = site
            .nodes_in(&function.bytes, Kind::Condition)
            .map(|it| &it.bytes)
            .collect();
        while let Some(clause) = pending.pop() {
            let negated = site
                .node_at(clause, Kind::Negation)
                .and_then(|it| it.value.as_ref());
            if let Some(parts) = joins(clause)
                .map(|it| &it.items[..])
                .or(negated.map(std::slice::from_ref))
            {
                pending.extend(parts);
            } else if clause.len() <= LONGEST_CLAUSE
                && !site.text(clause).contains('\n')
                && site
                    .nodes_in(clause, Kind::Variable)
                    .map(|it| site.text(&it.bytes))
                    .all(|it| locals.contains(&it) || !theirs.contains(&it))
            {
                let appeal = found.entry(site.text(clause).into_owned()).or_insert(0.0);
                *appeal = f64::min(
                    2.0,
                    *appeal
                        + if encloses(&site.bytes, clause) {
                            1.0
                        } else {
                            0.3
                        },
                );
            }
        }
    }
    found
}

/// The truth values at hand: flags in scope or on the condition's objects, and tests of a type.
fn flags(site: &Site, condition: &Range<usize>) -> BTreeMap<String, f64> {
    let is_flag = |name: &str, kind: Option<&str>| {
        kind == Some("bool")
            || words(name)
                .first()
                .is_some_and(|it| SIGNS_OF_A_FLAG.contains(&it.as_str()))
    };
    let variables = site.variables_before(condition.start).into_iter();
    let mut found: BTreeMap<_, _> = variables
        .filter(|(name, _)| is_flag(name, site.type_of(name)))
        .map(|(name, appeal)| (name.into_owned(), appeal))
        .collect();
    for node in site.source.nodes_in(condition) {
        if let (Kind::Member | Kind::Call, Some(object), Some(used)) =
            (node.kind, &node.object, &node.name)
        {
            let object = site.text(object);
            let fields = site
                .members_of(&object)
                .into_iter()
                .flatten()
                .filter(|(name, kind)| !kind.is_empty() && is_flag(name, Some(kind)));
            found.extend(fields.map(|(name, _)| {
                (
                    format!("{object}.{name}"),
                    0.5 + 2.0 * name_similarity(name, &site.text(used)),
                )
            }));
        }
        let name = site.text(&node.bytes);
        if let (Kind::Variable, Some(form), Some(kind)) = (
            node.kind,
            site.language.snippets.is_instance,
            site.type_of(&name),
        ) && !site.language.receivers.contains(&&*name)
            && kind != "NoneType"
        {
            let is_about_types = site
                .text(condition)
                .contains(form.split('(').next().unwrap_or(form));
            found.insert(
                fill(form, &[("x", &name), ("type", kind)]),
                if is_about_types { 4.0 } else { 0.2 },
            );
        }
    }
    found
}

fn opposite(site: &Site, clause: &str) -> String {
    const OPPOSITES: [(&str, &str); 6] = [
        (" is not ", " is "),
        (" not in ", " in "),
        (" !== ", " === "),
        (" != ", " == "),
        (" >= ", " < "),
        (" <= ", " > "),
    ];
    let turned = OPPOSITES
        .iter()
        .flat_map(|&(one, other)| [(one, other), (other, one)])
        .find(|(it, _)| clause.matches(it).count() == 1);
    match turned {
        Some((written, other)) => clause.replace(written, other),
        None if clause.contains(' ') && !clause.ends_with(')') => {
            format!("{}({clause})", site.language.not)
        }
        None => format!("{}{clause}", site.language.not),
    }
}

//! A statement too many, out of place, or missing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use darner_syntax::Kind;

use super::edit::{Edit, quote, shared_out};
use super::layout::Statement;
use super::site::Site;

const INGREDIENTS_FOR_A_PLACE: usize = 5;

/// Often passes and seldom mends, so it comes late.
pub(super) fn delete(site: &Site) -> Vec<Edit> {
    let deletion = |statement: Statement| {
        let bytes = statement.bytes();
        let lines = site
            .source
            .lines(site.line(bytes), site.source.line_of(bytes.end - 1));
        let is_alone_on_its_lines = site.source.nodes_in(&(bytes.end..lines.end)).is_empty()
            && !site.text(&(bytes.end..lines.end)).contains('}');
        let edit = match (statement.block.items.len(), site.language.snippets.nothing) {
            (1, nothing) if !nothing.is_empty() => Edit::new(bytes, nothing, 0.02),
            _ => Edit::new(if is_alone_on_its_lines { &lines } else { bytes }, "", 0.04),
        };
        // A stray jump is the likeliest statement to be one too many.
        let is_jump = site
            .flow(Kind::Jump)
            .any(|it| it.bytes.start == bytes.start)
            && statement.block.items.len() > 1;
        Edit {
            odds: edit.odds * if is_jump { 6.0 } else { 1.0 },
            ..edit
        }
        .saying(format!("Delete {}", quote(&site.text(bytes))))
    };
    site.statements().into_iter().map(deletion).collect()
}

/// Past its neighbour, or out of the end of a loop or a branch.
pub(super) fn reorder(site: &Site) -> Vec<Edit> {
    let statements = site.statements();
    let mut edits = Vec::new();
    for statement in &statements {
        let bytes = statement.bytes();
        edits.extend(
            statement
                .next()
                .map(|next| Edit::swap(site.source, bytes, next.bytes(), 0.06)),
        );
        let around = statements
            .iter()
            .map(Statement::bytes)
            .filter(|it| it.start < bytes.start && bytes.end <= it.end);
        if let (None, 1.., Some(outer)) = (
            statement.next(),
            statement.position,
            around.min_by_key(|it| it.len()),
        ) && site.is_simple(bytes)
        {
            let before = statement.block.items[statement.position - 1].end;
            let moved = format!(
                "{}{}{}",
                site.text(&(bytes.end..outer.end)),
                site.new_line(outer),
                site.text(bytes)
            );
            let action = format!("Move {} out of its block", quote(&site.text(bytes)));
            edits.push(
                Edit::new(&(before..outer.end), moved, 0.1)
                    .because_of(site.line(bytes))
                    .saying(action),
            );
        }
    }
    edits
}

/// One that the file has elsewhere, and whose variables exist here.
pub(super) fn insert(site: &Site) -> Vec<Edit> {
    let ingredients = ingredients(site);
    let mut edits = Vec::new();
    for statement in site.statements() {
        let bytes = statement.bytes();
        let line = site.line(bytes);
        let near = names_in(site, &site.source.lines(line.saturating_sub(2), line + 2));
        let neighbours: Vec<_> = statement
            .block
            .items
            .iter()
            .map(|it| site.text(it))
            .collect();
        let fitting = ingredients
            .iter()
            .filter(|(code, _)| !neighbours.iter().any(|it| it == *code));
        let appeal = |(names, appeal): &(BTreeSet<String>, f64)| {
            appeal
                * (1.0 + 3.0 * names.intersection(&near).count() as f64 / names.len().max(1) as f64)
        };
        let choices = fitting.map(|(code, it)| (code, appeal(it))).collect();
        for (code, odds) in shared_out(choices, INGREDIENTS_FOR_A_PLACE, 0.08) {
            let (new_line, action) = (site.new_line(bytes), format!("Add {}", quote(code)));
            edits.push(
                Edit::new(
                    &(bytes.start..bytes.start),
                    format!("{code}{new_line}"),
                    odds,
                )
                .saying(action.clone()),
            );
            if statement.next().is_none() && site.is_simple(bytes) {
                edits.push(
                    Edit::new(&(bytes.end..bytes.end), format!("{new_line}{code}"), odds)
                        .because_of(line)
                        .saying(action),
                );
            }
        }
    }
    edits
}

/// Each with the names in it, and its appeal.
fn ingredients(site: &Site) -> BTreeMap<String, (BTreeSet<String>, f64)> {
    let (source, mut found) = (site.source, BTreeMap::new());
    let locals = source.locals_at(&site.bytes);
    for function in source
        .definitions()
        .iter()
        .filter(|it| !it.is_constant && !source.is_test_code(&it.bytes))
    {
        let theirs = source.locals_at(&function.bytes);
        let distance = function.start_line.abs_diff(site.line(&site.bytes));
        for bytes in site
            .statements_in(&function.bytes)
            .iter()
            .map(Statement::bytes)
        {
            let code = site.text(bytes);
            let mut variables = source
                .nodes_in(bytes)
                .iter()
                .filter(|it| matches!(it.kind, Kind::Variable | Kind::Binding));
            let is_foreign = variables.any(|it| {
                theirs.contains(&site.text(&it.bytes)) && !locals.contains(&site.text(&it.bytes))
            });
            if !code.contains('\n') && !is_foreign && code != site.language.snippets.nothing {
                let (_, appeal) = found
                    .entry(code.into_owned())
                    .or_insert((names_in(site, bytes), 0.0));
                *appeal += 1.0 / (1.0 + f64::from(distance) / 40.0);
            }
        }
    }
    found
}

fn names_in(site: &Site, range: &Range<usize>) -> BTreeSet<String> {
    let nodes = site.source.nodes_in(range).iter();
    let ranges = nodes.filter_map(|it| {
        it.reference()
            .or((it.kind == Kind::Binding).then_some(&it.bytes))
    });
    ranges
        .map(|it| site.text(it).into_owned())
        .filter(|it| !site.language.receivers.contains(&it.as_str()))
        .collect()
}

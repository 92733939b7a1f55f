//! Mistakes that a linter would know: a result thrown away, an argument changed, a resource left open.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_syntax::{Kind, fill, identifiers};

use super::edit::{Edit, quote};
use super::site::Site;

pub(super) fn unused_result(site: &Site) -> Vec<Edit> {
    let (snippets, mut edits) = (site.language.snippets, Vec::new());
    for statement in site.statements() {
        let whole = statement.bytes();
        let bytes = whole.start..whole.end - usize::from(site.text(whole).ends_with(';'));
        let (code, end) = (site.text(&bytes), snippets.end);
        // In some languages a block's last expression is its value.
        if site.flow(Kind::Return).any(|it| it.bytes == *whole) {
            continue;
        }
        let comparison = site
            .node_at(&bytes, Kind::Operation)
            .and_then(|it| Some((it, site.binary_operator(it)?)));
        if let Some((node, operator)) = comparison.filter(|(_, it)| matches!(&**it, "==" | "===")) {
            let [left, right] = [0, 1].map(|side| site.text(&node.items[side]));
            edits.push(Edit::new(&node.operators[0], "=", 2.0));
            let differs = format!("{left} {} {right}", operator.replacen('=', "!", 1));
            let check = site.branch(
                &differs,
                &format!("return {}{end}", site.language.masking.falsehood),
                whole,
            );
            edits.push(Edit::new(whole, check, 2.0).saying(format!("Act on {}", quote(&code))));
        }
        let call = site.node_at(&bytes, Kind::Call);
        if let Some(variable) = call
            .and_then(|it| it.object.as_ref().or(it.items.first()))
            .filter(|it| site.node_at(it, Kind::Variable).is_some())
            && !site.language.receivers.contains(&&*site.text(variable))
        {
            edits.push(
                Edit::new(&bytes, format!("{} = {code}", site.text(variable)), 0.2)
                    .saying(format!("Keep the result of {}", quote(&code))),
            );
        }
        if statement.next().is_none() && (call.is_some() || site.is_compound(&bytes)) {
            edits.push(
                Edit::new(&bytes, format!("return {code}"), 0.15)
                    .saying(format!("Return {}", quote(&code))),
            );
        }
    }
    edits
}

/// A parameter is changed in place, where its caller does not expect that.
pub(super) fn copy(site: &Site) -> Vec<Edit> {
    let statements = site.statements();
    let parameters: BTreeSet<_> = site
        .flow(Kind::Parameter)
        .map(|it| site.text(&it.bytes))
        .collect();
    let (mut edits, mut seen) = (Vec::new(), BTreeSet::new());
    for bytes in statements
        .iter()
        .map(|it| it.bytes())
        .filter(|it| site.is_simple(it))
    {
        let code = site.text(bytes);
        let Some(name) = parameters.iter().find(|name| {
            code.strip_prefix(&***name)
                .is_some_and(|rest| rest.starts_with(['[', '.']))
        }) else {
            continue;
        };
        if site.language.receivers.contains(&&**name) || !seen.insert(name) {
            continue;
        }
        let outermost = statements
            .iter()
            .map(|it| it.bytes())
            .filter(|it| darner_syntax::encloses(it, bytes))
            .max_by_key(|it| it.len());
        let place = outermost.unwrap_or(bytes);
        for form in site.language.snippets.copies {
            let copy = fill(form, &[("x", name)]) + &site.new_line(place);
            let action = format!("Copy {} before changing it", quote(name));
            edits.push(
                Edit::new(&(place.start..place.start), copy, 0.3)
                    .because_of(site.line(bytes))
                    .saying(action),
            );
        }
    }
    edits
}

pub(super) fn unclosed(site: &Site) -> Vec<Edit> {
    let mut edits = Vec::new();
    for statement in site
        .statements()
        .into_iter()
        .filter(|it| site.is_simple(it.bytes()))
    {
        let bytes = statement.bytes();
        let assignment = site
            .flow(Kind::Assignment)
            .find(|it| darner_syntax::encloses(bytes, &it.bytes));
        let Some((name, value)) = assignment.and_then(|it| it.name.as_ref().zip(it.value.as_ref()))
        else {
            continue;
        };
        let (names, value) = (site.text(name), site.text(value));
        let opens = |openers: &[&str]| {
            identifiers(value.split('(').next().unwrap_or_default()).any(|it| openers.contains(&it))
        };
        let form = site
            .language
            .snippets
            .openers
            .iter()
            .find(|(openers, _)| opens(openers));
        // A check for its error belongs with it.
        let is_checked = |next: &Range<usize>| site.flow(Kind::Catch).any(|it| it.bytes == *next);
        let opening = statement
            .next()
            .filter(|it| is_checked(it.bytes()))
            .unwrap_or(statement);
        let (Some((_, form)), Some(name), Some(next), Some(last)) = (
            form,
            identifiers(&names).next(),
            opening.next(),
            statement.block.items.last(),
        ) else {
            continue;
        };
        let (head, rest) = (
            site.text(&(bytes.start..opening.bytes().end)),
            site.text(&(next.bytes().start..last.end)),
        );
        if !rest
            .to_lowercase()
            .contains(&format!("{}.close", name.to_lowercase()))
        {
            let values = [
                ("statement", &*head),
                ("declaration", head.trim_end_matches(';')),
                ("name", name),
                ("value", &value),
                ("rest", &rest),
            ];
            edits.push(
                Edit::new(
                    &(bytes.start..last.end),
                    site.phrase(form, &values, bytes),
                    1.0,
                )
                .saying(format!("Close {}", quote(name))),
            );
        }
    }
    edits
}

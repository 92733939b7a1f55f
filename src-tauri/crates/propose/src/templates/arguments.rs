//! A call that lacks an argument.

use darner_syntax::{Kind, Node, encloses, fill};

use super::edit::{Edit, quote, shared_out};
use super::site::Site;

const ARGUMENTS_FOR_A_CALL: usize = 5;

pub(super) fn add(site: &Site) -> Vec<Edit> {
    let mut edits = Vec::new();
    for call in site
        .nodes(Kind::Call)
        .filter(|it| site.text(&it.bytes).ends_with(')'))
    {
        let (at, comma) = call
            .items
            .last()
            .map_or((call.bytes.end - 1, ""), |last| (last.end, ", "));
        let mut choices = site
            .variables_before(call.bytes.start)
            .into_iter()
            .map(|(name, appeal)| (name.into_owned(), appeal / 4.0))
            .collect::<Vec<_>>();
        choices.extend(unpassed_parameters(site, call));
        choices.extend(passed_elsewhere(site, call));
        choices.retain(|(argument, _)| !call.items.iter().any(|it| site.text(it) == *argument));
        for (argument, odds) in shared_out(choices, ARGUMENTS_FOR_A_CALL, 0.35) {
            let action = format!(
                "Pass {} to {}",
                quote(&argument),
                quote(
                    &call
                        .name
                        .as_ref()
                        .map(|it| site.text(it))
                        .unwrap_or_default()
                )
            );
            edits.push(
                Edit::new(&(at..at), format!("{comma}{argument}"), odds)
                    .because_of(site.line(&call.bytes))
                    .saying(action),
            );
        }
    }
    edits
}

/// The callee, if this file defines it, has a parameter whose name is a variable here.
fn unpassed_parameters(site: &Site, call: &Node) -> Vec<(String, f64)> {
    let (name, locals) = (
        call.name.as_ref().map(|it| site.text(it)),
        site.source.locals_at(&site.bytes),
    );
    let callees = site
        .source
        .definitions()
        .iter()
        .filter(|it| Some(it.short_name.as_str()) == name.as_deref());
    let parameters = callees.flat_map(|callee| {
        site.flow
            .iter()
            .filter(|it| it.kind == Kind::Parameter && encloses(&callee.bytes, &it.bytes))
    });
    let written = site.text(&call.bytes);
    parameters
        .map(|it| site.text(&it.bytes))
        .filter(|it| {
            locals.contains(it)
                && !site.language.receivers.contains(&&**it)
                && !darner_syntax::identifiers(&written).any(|word| word == it)
        })
        .map(|it| {
            (
                fill(
                    site.language.snippets.named_argument.unwrap_or("«value»"),
                    &[("name", &it), ("value", &it)],
                ),
                8.0,
            )
        })
        .collect()
}

/// What other calls of the same name pass beyond this one's arguments.
fn passed_elsewhere(site: &Site, call: &Node) -> Vec<(String, f64)> {
    let name = |node: &Node| node.name.as_ref().map(|it| site.text(it));
    let others = site
        .source
        .nodes()
        .iter()
        .filter(|it| it.kind == Kind::Call && name(it) == name(call));
    let further = others.flat_map(|other| {
        let is_named =
            |it: &&std::ops::Range<usize>| site.node_at(it, Kind::NamedArgument).is_some();
        other
            .items
            .get(call.items.len())
            .into_iter()
            .chain(other.items.iter().filter(is_named))
    });
    further
        .map(|it| (site.text(it).into_owned(), 2.0))
        .filter(|(it, _)| !it.contains('\n'))
        .collect()
}

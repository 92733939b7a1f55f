//! An exception that passed through a handler which should have caught it.

use darner_syntax::{ExceptionList, Kind, Node, identifiers};

use super::edit::{Edit, quote};
use super::site::Site;

/// The stack all but names this mistake, so where it applies it is very often the fix.
const ODDS: f64 = 4.0;

pub(super) fn missing_exception(site: &Site) -> Vec<Edit> {
    let Some(list) = site.language.exception_list else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    for failure in site.clues.failures {
        let Some(raised) = failure
            .error_type
            .as_deref()
            .filter(|name| can_be_caught(name))
        else {
            continue;
        };
        let name = spelling_in_scope(site, raised, list);
        for frame in failure
            .frames
            .iter()
            .filter(|frame| frame.file == site.path)
        {
            let mut passed: Vec<_> = site
                .nodes(Kind::Handler)
                .filter(|handler| guards(site, handler, frame.line))
                .collect();
            passed.sort_by_key(|handler| handler.bytes.len());
            for (outward, handler) in passed.into_iter().enumerate() {
                if let Some(mut edit) = also_catching(site, handler, name, list) {
                    edit.odds /= (1 + outward) as f64;
                    edit.because_of_line = Some(frame.line);
                    edits.push(edit.saying(format!("Also catch {}", quote(name))));
                }
            }
        }
    }
    edits
}

/// Catching a failed assertion would hide the failure, not mend it.
fn can_be_caught(error_type: &str) -> bool {
    let is_name = |part| identifiers(part).eq([part]);
    error_type.split('.').all(is_name) && !error_type.contains("Assertion")
}

/// The shortest tail of a qualified name that starts with something the file knows.
fn spelling_in_scope<'a>(site: &Site, qualified: &'a str, list: ExceptionList) -> &'a str {
    if let Some(name) = qualified
        .strip_prefix(list.prelude)
        .filter(|name| !name.contains('.'))
    {
        return name;
    }
    let knows = |name: &str| {
        site.source
            .nodes()
            .iter()
            .any(|node| match (node.kind, &node.name) {
                (Kind::Binding | Kind::Variable | Kind::Type, _) => site.text(&node.bytes) == name,
                (Kind::Container, Some(defined)) => site.text(defined) == name,
                _ => false,
            })
    };
    let mut tails = qualified
        .rmatch_indices('.')
        .map(|(dot, _)| &qualified[dot + 1..]);
    tails
        .find(|tail| tail.split('.').next().is_some_and(knows))
        .unwrap_or(qualified)
}

fn guards(site: &Site, handler: &Node, line: u32) -> bool {
    handler.body.as_ref().is_some_and(|body| {
        (site.source.line_of(body.start)..=site.source.line_of(body.end)).contains(&line)
    })
}

fn also_catching(site: &Site, handler: &Node, name: &str, list: ExceptionList) -> Option<Edit> {
    let ExceptionList {
        open,
        separator,
        close,
        ..
    } = list;
    let last = handler.value.iter().chain(&handler.items).last()?;
    if handler
        .value
        .iter()
        .chain(&handler.items)
        .any(|caught| site.text(caught) == name)
    {
        return None;
    }
    let longer = format!("{}{separator}{name}", site.text(last));
    Some(match handler.value {
        Some(_) => Edit::new(last, format!("{open}{longer}{close}"), ODDS),
        None => Edit::new(last, longer, ODDS),
    })
}

//! A missing check for a value that is absent, or for an index that is out of range.

use std::collections::BTreeSet;

use darner_syntax::{Kind, fill};

use super::edit::{Edit, quote};
use super::site::Site;

/// A guard is also the usual way to hide a defect, so it comes after edits that could mend one.
const ODDS: f64 = 0.05;
const MOST_VALUES: usize = 4;

/// At each line of the suspect through which a failure passed.
pub(super) fn add(site: &Site) -> Vec<Edit> {
    let frames = site
        .clues
        .failures
        .iter()
        .flat_map(|it| &it.frames)
        .filter(|it| it.file == site.path);
    let lines: BTreeSet<_> = frames.map(|it| it.line).collect();
    let (snippets, mut edits) = (site.language.snippets, Vec::new());
    let returns = site
        .flow(Kind::Return)
        .filter_map(|it| it.value.as_ref())
        .map(|it| site.text(it).into_owned());
    let mut values: Vec<_> = returns
        .filter(|it| !it.contains(['(', '\n']))
        .take(2)
        .collect();
    values.extend(snippets.neutral.iter().map(|it| (*it).to_owned()));
    let exits = values
        .iter()
        .map(|it| format!("return {it}"))
        .chain(["return", "continue", "break"].map(str::to_owned));
    let exits: Vec<_> = exits.map(|it| it + snippets.end).collect();

    for statement in lines.into_iter().filter_map(|line| site.statement_on(line)) {
        let bytes = statement.bytes();
        for (absent, present) in checks(site, site.line(bytes)) {
            for (position, exit) in exits.iter().enumerate() {
                let guard = site.branch(&absent, exit, bytes) + &site.new_line(bytes);
                let action = format!("Add {} for {}", quote(exit), quote(&absent));
                edits.push(
                    Edit::new(
                        &(bytes.start..bytes.start),
                        guard,
                        ODDS / (1.0 + 0.2 * position as f64),
                    )
                    .saying(action),
                );
            }
            let guarded = site.branch(&present, &site.text(bytes), bytes);
            edits.push(Edit::new(bytes, guarded, ODDS).saying(format!(
                "Run {} only if {}",
                quote(&site.text(bytes)),
                quote(&present)
            )));
        }
    }
    edits
}

/// What could be checked before `line`: each condition for trouble, with its opposite.
pub(super) fn checks(site: &Site, line: u32) -> Vec<(String, String)> {
    let (snippets, bytes) = (site.language.snippets, site.source.lines(line, line));
    let both = |(bad, good): (&str, &str), values: &[(&str, &str)]| {
        (fill(bad, values), fill(good, values))
    };
    let locals = site.source.locals_at(&site.bytes);
    let mut checks = Vec::new();
    for index in site.nodes_in(&bytes, Kind::Index) {
        let parts = index
            .object
            .as_ref()
            .zip(index.value.as_ref())
            .filter(|(_, at)| !site.text(at).contains(':'));
        checks.extend(parts.map(|(object, at)| {
            both(
                snippets.beyond,
                &[("x", &site.text(object)), ("i", &site.text(at))],
            )
        }));
    }
    let nodes = site.source.nodes_in(&bytes).iter();
    let objects = nodes.clone().filter_map(|it| it.object.as_ref());
    let variables = nodes
        .filter(|it| it.kind == Kind::Variable && locals.contains(&site.text(&it.bytes)))
        .map(|it| &it.bytes);
    let mut seen = BTreeSet::new();
    let values = objects
        .chain(variables)
        .map(|it| site.text(it))
        .filter(|it| !it.contains('(') && !site.language.receivers.contains(&&**it));
    for value in values
        .filter(|it| seen.insert(it.clone()))
        .take(MOST_VALUES)
    {
        checks.extend(
            snippets
                .absences
                .iter()
                .map(|forms| both(*forms, &[("x", &value)])),
        );
    }
    checks
}

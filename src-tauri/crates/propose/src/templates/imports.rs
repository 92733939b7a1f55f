//! A name that was never imported.

use std::collections::BTreeSet;

use darner_syntax::{Language, Node, Source, fill, identifiers};

use super::edit::{Edit, quote};
use super::site::Site;

/// The failure names this very mistake.
const ODDS: f64 = 25.0;
const FILES_SEARCHED: usize = 400;
const LINES_FOR_A_NAME: usize = 3;

pub(super) fn missing(site: &Site) -> Vec<Edit> {
    let (source, unknown) = (site.source, site.clues.unknown_names(site.language));
    let used = source
        .nodes_in(&site.bytes)
        .iter()
        .filter_map(Node::reference);
    let is_imported = |name: &str| {
        source
            .imports()
            .iter()
            .any(|it| identifiers(&source.text(&it.bytes)).any(|word| word == name))
    };
    let mut seen = BTreeSet::new();
    let mut edits = Vec::new();
    for range in used.filter(|it| unknown.contains(&*site.text(it)) && !is_imported(&site.text(it)))
    {
        let name = site.text(range);
        if !seen.insert(name.clone()) {
            continue;
        }
        let standard = site
            .language
            .snippets
            .imports
            .iter()
            .filter(|(names, _)| names.contains(&&*name));
        let mut lines: Vec<_> = standard
            .map(|(_, form)| fill(form, &[("name", &name)]))
            .collect();
        lines.extend(imported_elsewhere(site, &name));
        for (position, line) in lines.into_iter().enumerate() {
            let (at, written) = in_a_group(site, &line).unwrap_or((place(site), line.clone()));
            let mut edit = Edit::new(
                &(at..at),
                written + &site.new_line(&(0..0)),
                ODDS / (1 + position) as f64,
            );
            edit.is_local = false;
            edits.push(
                edit.because_of(site.line(range))
                    .saying(format!("Add {}", quote(&line))),
            );
        }
    }
    edits
}

/// Its sorted place among the first lines of an `import ( … )`, and how it is written there.
fn in_a_group(site: &Site, line: &str) -> Option<(usize, String)> {
    let (source, entry) = (site.source, line.trim_start_matches("import "));
    let text = |line: u32| source.text(&source.lines(line, line));
    let last = source.line_of(source.imports().last()?.bytes.end - 1);
    let opening = (1..=last).find(|it| text(*it).trim_end() == "import (")?;
    let is_earlier = |it: &str| it.starts_with('"') && it < entry;
    let below = (opening + 1..=last + 1).find(|it| !is_earlier(text(*it).trim()))?;
    Some((source.lines(below, below).start, format!("\t{entry}")))
}

/// After the last import at the top level, or else before the first thing that is neither a remark nor a package's name.
fn place(site: &Site) -> usize {
    let source = site.source;
    let after = |line: u32| source.lines(line, line).end;
    let top_level = source
        .imports()
        .iter()
        .rfind(|it| site.indent(&it.bytes).is_empty());
    if let Some(import) = top_level {
        return after(source.line_of(import.bytes.end - 1));
    }
    let is_remark = |at: usize| {
        site.flow
            .iter()
            .any(|it| it.kind == darner_syntax::Kind::Remark && it.bytes.contains(&at))
    };
    let mut at = if source.bytes().starts_with("\u{feff}".as_bytes()) {
        3
    } else {
        0
    };
    while at < source.bytes().len() {
        let line = site.text(&(at..after(source.line_of(at))));
        if !(line.trim().is_empty()
            || line.starts_with("package ")
            || line.starts_with("#!")
            || is_remark(at))
        {
            break;
        }
        at = after(source.line_of(at));
    }
    at
}

/// The lines by which the nearest other files import `name`, narrowed to it.
fn imported_elsewhere(site: &Site, name: &str) -> Vec<String> {
    let tree = site.clues.evidence.tree;
    let mut paths = tree.paths();
    paths.retain(|path| Language::of(path).is_some_and(|it| it.family == site.language.family));
    paths.sort_by_cached_key(|path| {
        std::cmp::Reverse(
            path.split('/')
                .zip(site.path.split('/'))
                .take_while(|(one, other)| one == other)
                .count(),
        )
    });
    let texts = paths
        .iter()
        .take(FILES_SEARCHED)
        .filter_map(|path| Some((path, tree.text(path).filter(|it| it.contains(name))?)));
    let mut lines = Vec::new();
    for source in texts.filter_map(|(path, text)| Source::parse(path, text.as_bytes())) {
        for import in source.imports() {
            let whole = source.text(&source.lines(
                source.line_of(import.bytes.start),
                source.line_of(import.bytes.end - 1),
            ));
            let line = narrowed(whole.trim(), name).filter(|it| !lines.contains(it));
            lines.extend(line);
        }
        if lines.len() >= LINES_FOR_A_NAME {
            break;
        }
    }
    lines
}

fn narrowed(import: &str, name: &str) -> Option<String> {
    identifiers(import).find(|word| *word == name)?;
    let list = import.find('{').zip(import.rfind('}'));
    Some(match (list, import.split_once(" import ")) {
        (Some((open, close)), _)
            if open < close && identifiers(&import[open..close]).any(|it| it == name) =>
        {
            let space = if import[open + 1..].starts_with(char::is_whitespace) {
                " "
            } else {
                ""
            };
            format!(
                "{}{space}{name}{space}{}",
                &import[..=open],
                &import[close..]
            )
        }
        (_, Some((from, names))) if !names.contains(" as ") => format!(
            "{from} import {}",
            identifiers(names).find(|it| *it == name)?
        ),
        _ if import.contains('\n') => return None,
        _ => import.to_owned(),
    })
}

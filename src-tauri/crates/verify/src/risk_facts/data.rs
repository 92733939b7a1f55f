//! Changes to what is stored or sent: schemas, serialised shapes, queries and cache keys.

use std::ops::Range;

use darner_domain::pattern;
use darner_syntax::{Kind, Node, identifiers, words};

use super::{Mark, View};

const CACHE_KEY: f64 = 0.75;
const QUERY: f64 = 0.5;

pattern!(
    SCHEMA = r#"\b(CREATE|ALTER|DROP)\s+(UNIQUE\s+)?(TABLE|INDEX|VIEW|TRIGGER)\s|(?i)\bcreate\s+table\s+(if not exists\s+)?\S+\s*\(|\balter\s+table\s+\S+\s+(add|drop|rename|alter)\b|\bdrop\s+table\s+if\s+exists|\bcreate\s+(unique\s+)?index\s+\S+\s+on\s+\S+\s*\("#
);
pattern!(
    STATEMENT = r#"(?s)\bSELECT\s.*\sFROM\s|\b(INSERT INTO|DELETE FROM)\s|(?i)\binsert\s+into\s+\S+\s*(\(|values)|\bupdate\s+\S+\s+set\s+\S+\s*=|\bdelete\s+from\s+\S+\s+where\s|\bselect\s+(\*|[\w.()*]+(,\s*[\w.()*]+)*)\s+from\s+\S+\s*(where\s|order by|join\s|["'`;]*$)"#
);

pub(super) fn marks(view: &View<'_>) -> Vec<Mark> {
    let shapes = view
        .risk_sites
        .shapes
        .iter()
        .filter(|it| view.is_changed(it));
    let mut marks: Vec<_> = shapes
        .map(|it| view.mark(1.0, it, "It shapes what is stored or sent."))
        .collect();
    for string in view
        .risk_sites
        .strings
        .iter()
        .filter(|it| view.is_changed(it))
    {
        let text = view.side.text(string);
        if SCHEMA.is_match(&text) {
            marks.push(view.mark(1.0, string, "It defines a schema."));
        } else if STATEMENT.is_match(&text) {
            marks.push(view.mark(QUERY, string, "It is a query."));
        }
    }
    marks.extend(
        cache_keys(view)
            .filter(|it| view.is_changed(it))
            .map(|it| view.mark(CACHE_KEY, it, "It makes a cache key.")),
    );
    marks
}

/// What is passed to a cache as the key, is assigned to that, or is named as one.
fn cache_keys<'a>(view: &'a View<'_>) -> impl Iterator<Item = &'a Range<usize>> {
    let side = view.side;
    let words_of = |range: &Range<usize>| words(&side.text(range));
    let is_cache = |words: &[String]| {
        words
            .last()
            .is_some_and(|it| ["cache", "redis", "memcache", "memcached"].contains(&it.as_str()))
    };
    let is_named_so = move |name: &Range<usize>| {
        let words = words_of(name);
        (1..words.len())
            .any(|at| is_cache(&words[..at]) && ["key", "prefix"].contains(&words[at].as_str()))
    };
    let key_of = |node: &'a Node| {
        let holder = node
            .object
            .as_ref()
            .filter(|it| it.len() < 80 && is_cache(&words_of(it)));
        holder.and(node.items.first().or(node.value.as_ref()))
    };
    let passed: Vec<_> = side
        .nodes(Kind::Call)
        .chain(side.nodes(Kind::Index))
        .filter_map(key_of)
        .collect();
    let feeds_a_key = |name: &Range<usize>| {
        let text = side.text(name);
        passed.iter().any(|key| {
            let is_near = side
                .function_around(name)
                .is_none_or(|it| it.bytes.contains(&key.start));
            let key = side.text(key);
            is_near && identifiers(&key).eq([&*text])
        })
    };
    let named = side
        .nodes(Kind::Assignment)
        .chain(side.nodes(Kind::Function))
        .filter(|it| view.is_changed(&it.bytes));
    let made: Vec<_> = named
        .filter(|it| {
            it.name.as_ref().is_some_and(|name| {
                is_named_so(name) || it.kind == Kind::Assignment && feeds_a_key(name)
            })
        })
        .map(|it| &it.bytes)
        .collect();
    passed
        .into_iter()
        .chain(made)
        .filter(|it| !side.source.is_test_code(it))
}

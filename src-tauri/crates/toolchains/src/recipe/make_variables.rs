//! A Makefile's variables, and their expansion.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use darner_domain::pattern;

use crate::words::is_assignment;

/// Variables, includes and calls of make that lead in a circle end here.
pub(super) const MOST_NESTED: usize = 12;
/// Variables that double each other would otherwise fill the memory, or take years.
const MOST_EXPANSIONS: usize = 100_000;
const LONGEST_VALUE: usize = 64 << 10;

pattern!(
    pub(super) ASSIGNMENT = r"^(?<flags>(?:(?:export|override)\s+)*)(?<name>[\w.-]+)\s*(?<how>:{1,3}=|[?+!]?=)\s*(?<value>.*)$"
);

/// A text, or what keeps it from being known.
pub(super) type Known = Result<String, String>;

#[derive(Clone, Default)]
pub(super) struct Variables {
    /// Not yet expanded.
    pub(super) values: BTreeMap<String, Known>,
    pub(super) exported: BTreeSet<String>,
    pub(super) exports_all: bool,
    /// Given on make's command line, which no assignment changes.
    pub(super) fixed: BTreeSet<String>,
    /// Shared with each make that a recipe starts.
    pub(super) expansions: Rc<Cell<usize>>,
}

impl Variables {
    /// False when the line is no assignment.
    pub(super) fn assign(&mut self, line: &str, doubt: Option<&String>) -> bool {
        let Some(found) = ASSIGNMENT.captures(line) else {
            return false;
        };
        let (name, value) = (found["name"].to_owned(), &found["value"]);
        if found["flags"].contains("export") {
            self.exported.insert(name.clone());
        }
        let value = match (&found["how"], self.values.get(&name)) {
            _ if self.fixed.contains(&name) => return true,
            ("?=", Some(_)) => return true,
            _ if doubt.is_some() => Err(doubt.cloned().unwrap_or_default()),
            ("+=", Some(old)) => old.clone().map(|old| format!("{old} {value}")),
            ("!=", _) => Ok(format!("$(shell {value})")),
            ("=" | "?=" | "+=", _) => Ok(value.to_owned()),
            _ => self.expand(value, 0).map(|it| it.replace('$', "$$")),
        };
        self.values.insert(name, value);
        true
    }

    /// `$(shell …)` becomes the shell's own `$(…)`, and so waits for the sandbox.
    pub(super) fn expand(&self, text: &str, depth: usize) -> Known {
        if self.expansions.replace(self.expansions.get() + 1) > MOST_EXPANSIONS {
            return Err(text.to_owned());
        }
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let (name, length) = reference(after).ok_or_else(|| text.to_owned())?;
            let unknown = || format!("${}", &after[..length]);
            expanded += before;
            expanded += &match (name, self.values.get(name)) {
                _ if depth > MOST_NESTED || expanded.len() > LONGEST_VALUE => return Err(unknown()),
                ("$", _) => "$".to_owned(),
                ("MAKE", _) => "make".to_owned(),
                (_, Some(value)) => self.expand(&value.clone()?, depth + 1)?,
                ("CURDIR" | "PWD", _) => "${PWD}".to_owned(),
                ("HOME" | "PATH" | "PYTHONPATH", _) => format!("${{{name}}}"),
                ("RM", _) => "rm -f".to_owned(),
                ("CC", _) => "cc".to_owned(),
                _ => match name.split_once([' ', '\t']) {
                    Some(("shell", line)) => format!("$({})", self.expand(line, depth + 1)?),
                    Some(("strip", text)) => self.expand(text, depth + 1)?.trim().to_owned(),
                    Some(("info" | "warning", _)) => String::new(),
                    None if !name.contains([':', '$']) => String::new(),
                    _ => return Err(unknown()),
                },
            };
            rest = &after[length..];
        }
        Ok(expanded + rest)
    }

    /// The same, where no shell will see the text.
    pub(super) fn literal(&self, text: &str) -> Known {
        let expanded = self.expand(text, 0)?;
        match expanded.contains('$') {
            true => Err(text.trim().to_owned()),
            false => Ok(expanded),
        }
    }

    pub(super) fn environment(&self) -> Result<Vec<String>, String> {
        let names = self.values.keys().filter(|name| {
            (self.exports_all || self.exported.contains(*name))
                && is_assignment(&format!("{name}="))
        });
        let assignment = |name: &String| {
            let value = self.expand(&format!("$({name})"), 0)?;
            Ok(match value.trim() {
                value if value.contains('$') => format!("{name}=\"{value}\""),
                value => format!("{name}={}", crate::words::quoted(value)),
            })
        };
        names.map(assignment).collect()
    }
}

/// What the text after a `$` refers to, and the length of that reference.
fn reference(text: &str) -> Option<(&str, usize)> {
    let (open, close) = match text.chars().next()? {
        '(' => ('(', ')'),
        '{' => ('{', '}'),
        letter => return Some((&text[..letter.len_utf8()], letter.len_utf8())),
    };
    let mut depth = 0;
    let end = text.find(|letter| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        depth == 0
    })?;
    Some((&text[1..end], end + 1))
}

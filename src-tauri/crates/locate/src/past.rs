//! What history says: recent changes, frequent ones, and earlier fixes.

use std::collections::BTreeMap;

use darner_domain::{LinesByFile, Revision};
use darner_syntax::Language;

use crate::Changes;
use crate::index::{Index, Unit, UnitId};

const MOST_CHANGED_FILES: usize = 40;

#[derive(Clone, Default)]
pub(crate) struct Past {
    pub(crate) breaking: Vec<u32>,
    pub(crate) since_green: Vec<u32>,
    pub(crate) commits: usize,
    /// Those of the commits that call themselves a fix.
    pub(crate) fixes: usize,
}

impl Past {
    pub(crate) fn count(&mut self, unit: &Unit, revisions: &BTreeMap<String, Vec<Revision>>) {
        let of_file = revisions.get(&unit.path).into_iter().flatten();
        for revision in of_file.filter(|it| it.lines.iter().any(|line| unit.holds(*line))) {
            self.commits += 1;
            self.fixes += usize::from(revision.is_fix());
        }
    }

    /// From 0 to 1.
    pub(crate) fn recency(&self) -> f64 {
        match (self.breaking.is_empty(), self.since_green.is_empty()) {
            (false, _) => 1.0,
            (_, false) => 0.4,
            _ => 0.0,
        }
    }

    /// How much likelier than untouched code it is to be the cause.
    pub(crate) fn factor(&self) -> f64 {
        let share = |count: usize, most: usize| count.min(most) as f64 / most as f64;
        let churn = 0.15 * share(self.commits, 6) + 0.15 * share(self.fixes, 2);
        (1.0 + 2.0 * self.recency()) * (1.0 + churn)
    }
}

/// The code that has changed since the failure was last absent.
pub(crate) fn changed(index: &mut Index, changes: &Changes) -> BTreeMap<UnitId, Past> {
    let mut found: BTreeMap<_, Past> = BTreeMap::new();
    for (id, line) in by_function(index, &changes.breaking) {
        found.entry(id).or_default().breaking.push(line);
    }
    for (id, line) in by_function(index, &changes.since_green) {
        found.entry(id).or_default().since_green.push(line);
    }
    found
}

fn by_function(index: &mut Index, files: &LinesByFile) -> Vec<(UnitId, u32)> {
    let sources = files
        .iter()
        .filter(|(path, _)| Language::of(path).is_some() && !index.test_files.holds(path));
    let mut sources: Vec<_> = sources.collect();
    sources.sort_by_key(|(path, _)| !index.has_parsed(path));
    let mut found = Vec::new();
    for (path, lines) in sources.into_iter().take(MOST_CHANGED_FILES) {
        found.extend(
            lines
                .iter()
                .filter_map(|line| Some((index.definition_at(path, *line)?, *line))),
        );
    }
    found
}

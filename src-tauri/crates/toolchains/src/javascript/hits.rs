//! Reads the logs that `probes.cjs` writes.

use std::collections::{BTreeSet, HashMap};

use darner_sandbox::Shell;

use super::failure::steady_name;

/// The probes that were hit, by file and name. Jest gives a name only as its titles with spaces
/// between them, so all names are kept so.
#[derive(Default)]
pub(super) struct Hits(HashMap<(String, String), BTreeSet<usize>>);

impl Hits {
    pub(super) fn parse(shell: &Shell<'_>, logs: &[String]) -> Self {
        let mut hits = Self::default();
        let mut place = Default::default();
        for line in logs.iter().flat_map(|log| log.lines()) {
            match line.parse() {
                Ok(probe) => match hits.0.get_mut(&place) {
                    Some(probes) => drop(probes.insert(probe)),
                    None => drop(hits.0.insert(place.clone(), [probe].into())),
                },
                Err(_) => {
                    let (file, titles): (String, Vec<String>) =
                        serde_json::from_str(line).unwrap_or_default();
                    let name = steady_name(shell, &file, &titles.join(" "));
                    place = (file, name.replace(" > ", " "));
                }
            }
        }
        hits
    }

    pub(super) fn has_begun(&self, file: &str, name: &str) -> bool {
        self.0
            .contains_key(&(file.to_owned(), name.replace(" > ", " ")))
    }

    /// Those of a test, and of the suites and the file around it, which prepared it.
    pub(super) fn of(&self, file: &str, name: &str) -> BTreeSet<usize> {
        let titles: Vec<_> = name.split(" > ").collect();
        let places = (0..=titles.len()).map(|depth| (file.to_owned(), titles[..depth].join(" ")));
        let probes = places.filter_map(|place| self.0.get(&place));
        probes.flatten().copied().collect()
    }
}

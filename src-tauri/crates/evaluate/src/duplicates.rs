//! Bugs with nearly the same fix, as from a cherry-pick or a fork.

use std::collections::{BTreeSet, HashMap};

use darner_domain::pattern;
use darner_patch::changed_lines;

use crate::Bug;
use crate::diff::code_parts;

const ALIKE: f64 = 0.8;

pattern!(TOKEN = r"\w+|\S");

/// Pairs of positions in `bugs`, each with the share of runs of three tokens that their changes have in common.
pub(crate) fn near_duplicates(bugs: &[Bug<'_>]) -> Vec<(usize, usize, f64)> {
    let sets: Vec<_> = bugs
        .iter()
        .map(|it| shingles(it.lead.diff.as_deref().unwrap_or_default()))
        .collect();
    let mut counts: HashMap<&String, usize> = HashMap::new();
    for shingle in sets.iter().flatten() {
        *counts.entry(shingle).or_default() += 1;
    }
    // Two sets that are this alike share one of the rarest few of each, which spares comparing all pairs.
    let mut holders: HashMap<&String, Vec<usize>> = HashMap::new();
    let mut found = Vec::new();
    for (position, set) in sets.iter().enumerate() {
        let mut rarest: Vec<_> = set.iter().collect();
        rarest.sort_by_key(|it| (counts[it], *it));
        rarest.truncate(set.len() - (set.len() as f64 * ALIKE) as usize + 1);
        let earlier = BTreeSet::from_iter(
            rarest
                .iter()
                .filter_map(|it| holders.get(it))
                .flatten()
                .copied(),
        );
        let similarity = |other: usize| {
            let shared = set.intersection(&sets[other]).count();
            (
                other,
                position,
                shared as f64 / (set.len() + sets[other].len() - shared) as f64,
            )
        };
        // One for each split is enough to show a leak, however often a fix was copied.
        let mut splits = BTreeSet::new();
        let alike = earlier
            .into_iter()
            .map(similarity)
            .filter(|it| it.2 >= ALIKE);
        found.extend(alike.filter(|it| splits.insert(bugs[it.0].split())));
        for shingle in rarest {
            holders.entry(shingle).or_default().push(position);
        }
    }
    found
}

fn shingles(diff: &str) -> BTreeSet<String> {
    let mut shingles = BTreeSet::new();
    for run in code_parts(diff)
        .iter()
        .flat_map(|it| changed_lines(it.text))
    {
        for (mark, lines) in [("-", run.removed), ("+", run.added)] {
            let tokens = lines
                .iter()
                .flat_map(|it| TOKEN.find_iter(it))
                .map(|it| it.as_str());
            let tokens: Vec<_> = tokens.collect();
            let width = tokens.len().clamp(1, 3);
            shingles.extend(
                tokens
                    .windows(width)
                    .map(|it| format!("{mark}{}", it.join(" "))),
            );
        }
    }
    shingles
}

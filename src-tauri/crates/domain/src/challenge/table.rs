//! Chooses the differences that a person should see.

use std::collections::{BTreeMap, BTreeSet};

use super::{Challenge, ChangedCall, Experiment, Variation};

const MOST_ROWS: usize = 8;
const MOST_ROWS_OF_A_KIND: usize = 3;
/// Fewer unchanged inputs than this do not show that a patch keeps to its defect.
const FEWEST_UNCHANGED: u32 = 8;

/// From the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Surprise {
    NoResultAnyMore,
    FarFromTheDefect,
    NoErrorAnyMore,
    LikeTheDefect,
    TheDefect,
}

impl Challenge {
    /// With the table and the counts alone. The experiments come simplest first.
    pub fn of(all: &[Experiment]) -> Self {
        let failing = all.iter().filter(|it| it.shows_the_defect());
        let failing_seeds: BTreeSet<_> = failing.clone().map(|it| it.seed).collect();
        let surprise = |it: &Experiment| {
            let endings = |it: &Experiment| (it.before.ending, it.patched().ending);
            let is_alike = failing.clone().any(|own| endings(own) == endings(it));
            match (it.before.returns(), it.patched().returns()) {
                _ if it.shows_the_defect() => Surprise::TheDefect,
                _ if is_alike && failing_seeds.contains(&it.seed) => Surprise::LikeTheDefect,
                (true, false) => Surprise::NoResultAnyMore,
                (true, true) => Surprise::FarFromTheDefect,
                (false, _) if is_alike => Surprise::LikeTheDefect,
                (false, _) => Surprise::NoErrorAnyMore,
            }
        };
        let settled = all
            .iter()
            .filter(|it| it.before.is_settled() && it.patched().is_settled());
        let (mut changed, unchanged): (Vec<_>, Vec<_>) =
            settled.partition(|it| it.is_changed_by(0));
        changed.sort_by_cached_key(|it| {
            (
                surprise(it),
                it.patched().is_partial,
                it.variation > Variation::Near,
            )
        });

        let (mut rows, mut counts) = (Vec::<ChangedCall>::new(), BTreeMap::new());
        for it in &changed {
            let count = counts.entry(surprise(it)).or_insert(0);
            if it.before.may_be_of_another_case {
                continue;
            }
            let row = ChangedCall {
                call: it.call(),
                before: it.before.result.clone(),
                after: it.patched().result.clone(),
            };
            let says_the_same =
                |known: &ChangedCall| (&known.before, &known.after) == (&row.before, &row.after);
            let is_first_of_the_defect = it.shows_the_defect() && *count == 0;
            if is_first_of_the_defect
                || *count < MOST_ROWS_OF_A_KIND
                    && rows.len() < MOST_ROWS - 1
                    && !rows.iter().any(says_the_same)
            {
                *count += 1;
                rows.push(row);
            }
        }
        let unchanged = unchanged.len() as u32;
        Self {
            behaviour: rows,
            is_contained: unchanged >= FEWEST_UNCHANGED.max(changed.len() as u32)
                && !failing_seeds.is_empty()
                && counts.keys().all(|it| *it >= Surprise::LikeTheDefect),
            changed: changed.len() as u32,
            unchanged,
            ..Self::default()
        }
    }
}

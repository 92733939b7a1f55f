//! Constants are set before any test runs, so coverage sees only the lines that read them.

use std::collections::BTreeMap;

use crate::declarations::Declarations;
use crate::index::{Index, UnitId};
use crate::references;
use crate::spectrum::{self, Lines};

const MOST_READERS: usize = 15;
/// A constant ranks just below the line that reads it.
const INHERITED: f64 = 0.85;

/// The coverage score that each constant inherits.
pub(crate) fn read_by(
    index: &mut Index,
    declarations: &mut Declarations,
    covered: &BTreeMap<UnitId, Lines>,
) -> BTreeMap<UnitId, f64> {
    let mut readers: Vec<_> = covered.iter().collect();
    readers.sort_by(|(_, one), (_, other)| {
        spectrum::best(other)
            .score
            .total_cmp(&spectrum::best(one).score)
    });
    let mut constants = BTreeMap::new();
    for (reader, lines) in readers.into_iter().take(MOST_READERS) {
        for reference in references::from(index, declarations, *reader) {
            if !index.unit(reference.target).definition.is_constant {
                continue;
            }
            for runs in reference.lines.iter().filter_map(|line| lines.get(line)) {
                let best = constants.entry(reference.target).or_insert(0.0);
                *best = f64::max(*best, INHERITED * reference.certainty * runs.score);
            }
        }
    }
    constants
}

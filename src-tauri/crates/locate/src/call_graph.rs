//! What the failing code can reach.

use std::collections::BTreeMap;

use crate::declarations::Declarations;
use crate::failing_tests::FailingTest;
use crate::index::{Index, UnitId};
use crate::references;
use crate::stack::OnStack;

const MOST_FOLLOWED: usize = 120;
/// What is left of a suspicion after one call.
const DECAY: f64 = 0.8;
const FAINTEST: f64 = 0.05;

#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// From 0 to 1.
    pub(crate) weight: f64,
    /// The function that leads here; `None` where the walk began.
    pub(crate) user: Option<UnitId>,
}

/// Follows the strongest leads first, through the functions for which `may_have_run` holds.
pub(crate) fn walk(
    index: &mut Index,
    declarations: &mut Declarations,
    tests: &[FailingTest],
    stack: &BTreeMap<UnitId, OnStack>,
    may_have_run: impl Fn(UnitId) -> bool,
) -> BTreeMap<UnitId, Reach> {
    let start = |weight| Reach { weight, user: None };
    let frames = stack
        .iter()
        .map(|(id, frame)| (*id, start(frame.weight().sqrt())));
    let mut pending: BTreeMap<_, _> = frames.collect();
    pending.extend(tests.iter().map(|test| (test.unit, start(1.0))));
    let mut reached = BTreeMap::new();
    while reached.len() < MOST_FOLLOWED
        && let Some((id, reach)) = take_strongest(&mut pending)
    {
        reached.insert(id, reach);
        let in_tests = tests.iter().filter(|test| test.unit == id);
        let mut stops: Vec<_> = in_tests.filter_map(|test| test.line).collect();
        stops.extend(stack.get(&id).iter().flat_map(|frame| &frame.lines));
        let decay = if index.unit(id).is_test { 1.0 } else { DECAY };
        for reference in references::from(index, declarations, id) {
            let target = index.unit(reference.target);
            let runs =
                target.is_test || target.definition.is_constant || may_have_run(reference.target);
            let weight =
                reach.weight * decay * reference.certainty * bearing(&reference.lines, &stops);
            let known = pending
                .get(&reference.target)
                .map_or(FAINTEST, |known| known.weight);
            if runs && weight > known && !reached.contains_key(&reference.target) {
                let user = Some(id);
                pending.insert(reference.target, Reach { weight, user });
            }
        }
    }
    reached.extend(pending);
    reached
}

fn take_strongest(pending: &mut BTreeMap<UnitId, Reach>) -> Option<(UnitId, Reach)> {
    let strongest = pending
        .iter()
        .max_by(|(_, one), (_, other)| one.weight.total_cmp(&other.weight));
    let id = *strongest?.0;
    pending.remove_entry(&id)
}

/// How much a name used on `lines` bears on a function that stopped at one of `stops`.
fn bearing(lines: &[u32], stops: &[u32]) -> f64 {
    let pairs = lines.iter().flat_map(|line| {
        stops
            .iter()
            .map(move |stop| i64::from(*stop) - i64::from(*line))
    });
    let by_lines_before_stop = |distance| match distance {
        0 => 1.0,
        1..=2 => 0.9,
        3.. => 0.75,
        // The statement that failed may go on for a few lines; what follows it never ran.
        -3..0 => 0.6,
        _ => 0.3,
    };
    pairs
        .map(by_lines_before_stop)
        .reduce(f64::max)
        .unwrap_or(1.0)
}

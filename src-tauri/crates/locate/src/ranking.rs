//! Gathers the evidence of each channel, and puts the suspects in order.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Channel, Coverage, Suspect};

use crate::declarations::Declarations;
use crate::evidence::{ChannelScores, Weights};
use crate::index::{Index, UnitId};
use crate::past::Past;
use crate::shared_names::Vocabulary;
use crate::{Clues, alerts, call_graph, constants, failing_tests, moments, past, spectrum, stack};

const MOST_SUSPECTS: usize = 20;
/// Further failures of one defect repeat what these say.
const MOST_FAILURES: usize = 25;
/// History is read for the files of the best suspects alone.
const FILES_WITH_HISTORY: usize = 8;

/// The functions and constants that may have caused a defect. Best first.
pub fn suspects(clues: &Clues) -> Vec<Suspect> {
    let failures = &clues.failures[..clues.failures.len().min(MOST_FAILURES)];
    let index = &mut Index::new(clues.tree, &clues.test_files, clues.cache.clone());
    let declarations = &mut Declarations::new(clues.tree);
    let unmeasured = Coverage::default();
    let coverage = match clues.heeds(Channel::Coverage) {
        true => &clues.coverage,
        false => &unmeasured,
    };

    let stack = stack::on_stack(index, failures, &coverage.moments);
    let tests: Vec<_> = failures
        .iter()
        .flat_map(|failure| failing_tests::find(index, declarations, failure))
        .collect();
    let covered = spectrum::by_function(index, coverage, &tests);
    let reached = call_graph::walk(index, declarations, &tests, &stack, |id| {
        covered.is_empty() || covered.contains_key(&id)
    });
    let constants = constants::read_by(index, declarations, &covered);
    let mut changed = BTreeMap::new();
    if clues.heeds(Channel::History) {
        changed = past::changed(index, &clues.changes);
    }
    let mut alerted = BTreeMap::new();
    if clues.heeds(Channel::Alerts) {
        alerted = alerts::by_function(index, clues.alerts, failures);
    }

    let vocabulary = Vocabulary::of(failures, index, &tests);
    let ids = (covered.keys().chain(reached.keys()).chain(constants.keys()))
        .chain(changed.keys())
        .chain(alerted.keys());
    let may_be_cause = |id: &&UnitId| {
        let unit = index.unit(**id);
        unit.is_own() && !clues.test_files.only_serves(&unit.path, failures)
            || stack.get(id).is_some_and(|frame| frame.holds_defect)
    };
    let evidence_for = |id: &UnitId| ChannelScores {
        unit: index.unit(*id),
        covered: covered.get(id),
        read_by_covered: constants.get(id).copied().unwrap_or_default(),
        timing: moments::timing(index.unit(*id), &coverage.moments),
        on_stack: stack.get(id).filter(|_| clues.heeds(Channel::Stack)),
        reach: reached
            .get(id)
            .copied()
            .filter(|_| clues.heeds(Channel::Calls)),
        shared: match clues.heeds(Channel::Names) {
            true => vocabulary.shared_with(index.unit(*id)),
            false => Default::default(),
        },
        alert: alerted.get(id).copied(),
        past: changed.get(id).cloned().unwrap_or_else(Past::default),
    };
    let ids: BTreeSet<_> = ids.filter(may_be_cause).collect();
    let mut ranked: Vec<_> = ids.into_iter().map(evidence_for).collect();

    let weights = Weights::given(coverage, !covered.is_empty());
    let sort = |ranked: &mut Vec<ChannelScores>| {
        // The bits of a float that is not negative are in its order.
        ranked.sort_by_cached_key(|it| std::cmp::Reverse(it.score(&weights).to_bits()));
    };
    sort(&mut ranked);
    ranked.truncate(2 * MOST_SUSPECTS);
    if let Some(read) = clues.revisions.filter(|_| clues.heeds(Channel::History)) {
        let revisions = read(&best_files(&ranked));
        for evidence in &mut ranked {
            evidence.past.count(evidence.unit, &revisions);
        }
        sort(&mut ranked);
    }
    ranked.retain(|it| it.score(&weights) > 0.0);
    let scale = ranked
        .first()
        .map_or(1.0, |best| best.score(&weights).max(1.0));
    let best = ranked.iter().take(MOST_SUSPECTS);
    best.map(|it| it.suspect(it.score(&weights) / scale, index))
        .collect()
}

fn best_files(ranked: &[ChannelScores]) -> Vec<String> {
    let mut paths = Vec::new();
    for evidence in ranked {
        if paths.len() < FILES_WITH_HISTORY && !paths.contains(&evidence.unit.path) {
            paths.push(evidence.unit.path.clone());
        }
    }
    paths
}

//! Ranks the functions that may have caused a failure.

mod call_graph;
mod constants;
mod declarations;
mod evidence;
mod failing_tests;
mod index;
mod lines;
mod references;
mod shared_names;
mod spectrum;
mod stack;

use std::collections::BTreeSet;

use darner_domain::{Coverage, Failure, SourceTree, Suspect};

use declarations::Declarations;
use evidence::{Evidence, Weights};
use index::Index;
use shared_names::Vocabulary;

const MOST_SUSPECTS: usize = 20;
/// Further failures of one defect repeat what these say.
const MOST_FAILURES: usize = 25;

/// The functions and constants that may have caused `failures`, which are one defect's. Best first.
pub fn suspects(tree: &dyn SourceTree, failures: &[Failure], coverage: &Coverage) -> Vec<Suspect> {
    let failures = &failures[..failures.len().min(MOST_FAILURES)];
    let index = &mut Index::new(tree);
    let declarations = &mut Declarations::new(tree);

    let stack = stack::on_stack(index, failures);
    let tests: Vec<_> = failures
        .iter()
        .flat_map(|failure| failing_tests::find(index, declarations, failure))
        .collect();
    let covered = spectrum::by_function(index, coverage, &tests);
    let reached = call_graph::walk(index, declarations, &tests, &stack, |id| {
        covered.is_empty() || covered.contains_key(&id)
    });
    let constants = constants::read_by(index, declarations, &covered);
    let vocabulary = Vocabulary::of(failures);

    let weights = if covered.is_empty() {
        Weights::WITHOUT_COVERAGE
    } else {
        Weights::WITH_COVERAGE
    };
    let ids: BTreeSet<_> = covered
        .keys()
        .chain(reached.keys())
        .chain(constants.keys())
        .collect();
    let mut ranked: Vec<_> = ids
        .into_iter()
        .filter(|id| !index.unit(**id).is_test)
        .map(|id| Evidence {
            unit: index.unit(*id),
            covered: covered.get(id),
            read_by_covered: constants.get(id).copied().unwrap_or_default(),
            on_stack: stack.get(id),
            reach: reached.get(id).copied(),
            shared: vocabulary.shared_with(index.unit(*id)),
        })
        .map(|evidence| (evidence.score(&weights), evidence))
        .collect();
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let best = ranked.iter().take(MOST_SUSPECTS);
    best.map(|(score, evidence)| evidence.suspect(*score, index))
        .collect()
}

#[cfg(test)]
mod tests;

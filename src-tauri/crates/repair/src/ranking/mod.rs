//! Puts a search's candidates in order.

mod behaviour;

use std::cmp::Reverse;

use darner_domain::{Attempt, CandidateSource, Level, Reach, Result, Search, now};

use crate::search::CandidateSearch;
use crate::tried::Tried;

const MOST_KEPT_OF_A_VERDICT: usize = 5;

/// The candidates worth keeping, best first. The others are only attempts, for the metrics.
pub(crate) fn rank(search: CandidateSearch<'_>) -> Result<(Vec<Tried>, Vec<Attempt>, Search)> {
    let mut tried = search.take_tried();
    tried.sort_by_key(standing);
    let mut tried = without_repeats(tried);
    search.unless_cancelled(search.compare_behaviour(&mut tried))?;
    let attempts = attempts(&search, &tried)?;
    Ok((best_of(tried), attempts, search.figures()))
}

/// Sources that run side by side may make the very same patch. Its worse proof counts.
fn without_repeats(all: Vec<Tried>) -> Vec<Tried> {
    let mut kept: Vec<Tried> = Vec::new();
    for tried in all {
        let Some(first) = kept
            .iter_mut()
            .find(|it| it.patched.is_some() && it.patched == tried.patched)
        else {
            kept.push(tried);
            continue;
        };
        let is_worse = tried.verdict() > first.verdict();
        let merit = &mut first.provenance.merit;
        merit.copies += 1 + tried.provenance.merit.copies;
        merit.is_seconded |= first.provenance.source != tried.provenance.source;
        if is_worse {
            first.evidence = tried.evidence;
        }
    }
    kept.sort_by_key(standing);
    kept
}

pub(crate) fn best_of(mut tried: Vec<Tried>) -> Vec<Tried> {
    tried.sort_by_key(standing);
    let mut kept = std::collections::BTreeMap::new();
    tried.retain(|it| {
        let count = kept.entry(it.verdict()).or_insert(0);
        *count += 1;
        *count <= MOST_KEPT_OF_A_VERDICT
    });
    tried
}

pub(crate) fn attempts(search: &CandidateSearch<'_>, tried: &[Tried]) -> Result<Vec<Attempt>> {
    let attempt = |tried: &Tried| {
        Ok(Attempt {
            id: tried.id(search.repair.prover, &search.defect.id)?,
            defect_id: search.defect.id.clone(),
            source: tried.provenance.source,
            origin: tried.provenance.origin.clone(),
            count: tried.provenance.merit.copies + 1,
            reach: Reach::of(&tried.evidence.checks),
            route: None,
            confidence: None,
            at: now(),
        })
    };
    tried.iter().map(attempt).collect()
}

/// The best candidate has the least.
fn standing(tried: &Tried) -> impl Ord + use<> {
    let merit = &tried.provenance.merit;
    (
        tried.verdict(),
        Reverse(tried.evidence.also_passing.len()),
        tried.confidence() != Level::High,
        // A model or an agent has read the code, and a template has only guessed.
        tried.provenance.source == CandidateSource::Template,
        merit.is_demoted,
        tried.confidence(),
        (tried.evidence.challenge.as_ref()).is_some_and(|it| it.loses_a_result),
        // The bits of a float that is not negative are in its order.
        Reverse(merit.score.map(f64::to_bits)),
    )
}

#[cfg(test)]
mod tests {
    use darner_domain::{Check, Gate, Outcome, Verdict};
    use darner_git::{Checkout, ObjectStore};

    use super::*;
    use crate::tried::Provenance;

    #[test]
    fn a_patch_that_was_proven_twice_has_the_worse_verdict() {
        let [code, store] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::fs::write(code.path().join("a.py"), "a = 1").unwrap();
        let objects = ObjectStore::open(&store.path().join("objects")).unwrap();
        let tree = Checkout::create(code.path(), "Start")
            .unwrap()
            .committed(&objects)
            .unwrap()
            .tree;
        let tried = |source, challenge| {
            let outcome = |gate| {
                if gate == Gate::Challenge {
                    challenge
                } else {
                    Outcome::Passed
                }
            };
            let mut tried = Tried::refused(
                Provenance::new(source, String::new(), String::new()),
                String::new(),
            );
            tried.evidence.checks = Gate::ALL.map(|it| Check::new(it, outcome(it), "")).into();
            Tried {
                patched: Some(tree.clone()),
                ..tried
            }
        };
        for (challenge, verdict) in [
            (Outcome::Passed, Verdict::Verified),
            (Outcome::Suspect, Verdict::Suspect),
        ] {
            let twins = vec![
                tried(CandidateSource::Model, Outcome::Passed),
                tried(CandidateSource::Template, challenge),
            ];
            assert_eq!(
                Vec::from_iter(without_repeats(twins).iter().map(Tried::verdict)),
                [verdict]
            );
        }
    }
}

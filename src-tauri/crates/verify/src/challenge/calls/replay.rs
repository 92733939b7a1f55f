//! Makes the recorded calls and their variations on every tree, and keeps the results that are steady.

use std::collections::{BTreeSet, HashSet};

use darner_domain::{CallEnding, Experiment, Observation, Result, Variation};
use darner_git::Tree;
use darner_toolchains::Selection;

use super::vary::{Varied, Varier, evenly};
use super::{Input, Recording};
use crate::challenge::reach;
use crate::{Prover, Target};

/// A call with an object from the running test costs a process of its own, so it counts more often.
const MOST_VARIATIONS: usize = 600;
/// Most of them hang on the base too, and each is waited for.
const MOST_VARIATIONS_OF_A_HANG: usize = 40;
const COST_OF_A_HELD_CALL: usize = 4;
/// For each function: from the failing tests, and from the others.
const MOST_SEEDS: [usize; 2] = [8, 6];
/// The other calls of the failing tests are made too, as they are.
const MOST_FAILING_CALLS: usize = 40;
/// A huge input may hang, so only the first calls of a function get one.
const SEEDS_MADE_HUGE: usize = 2;

/// A call, after the number of the recorded one that it comes from.
type Planned = (usize, Varied<Input>);

impl Prover {
    /// Simplest first. What does not get its turn in time is unknown.
    pub fn experiment(
        &self,
        recording: &Recording,
        patched: &[&Tree],
        target: &Target,
    ) -> Result<Vec<Experiment>> {
        let trees = [&[target.with_reproducer().unwrap_or(self.base())], patched].concat();
        let caller = self.project.packages[recording.package].toolchain.caller();
        let varier = Varier {
            hints: reach::hints(&trees, &recording.watched.changed),
            has_one_number_type: caller.is_some_and(|it| it.has_one_number_type()),
        };
        let most = match target.symptoms.hangs() {
            true => MOST_VARIATIONS_OF_A_HANG,
            false => MOST_VARIATIONS,
        };
        let plan = plan(recording, &varier, most);
        // Every tree runs once before any runs again, so a result that follows the clock cannot
        // look steady on each and yet differ between them.
        let all = Vec::from_iter(0..plan.len());
        let replay = |chosen: &[usize]| {
            self.in_pairs(&trees, |it| self.replay(recording, it, &plan, chosen))
        };
        let mut results = replay(&all)?;
        // The other order shows a result that depends on earlier calls.
        let differs = |index: &usize| {
            let told = |of_tree: &Vec<Observation>| {
                (of_tree[*index].ending, of_tree[*index].result.clone())
            };
            results.iter().any(|it| told(it) != told(&results[0]))
        };
        let differing = Vec::from_iter(all.iter().copied().rev().filter(differs));
        let mut unsteady = BTreeSet::new();
        for (first, mut second) in results.iter_mut().zip(replay(&differing)?) {
            for &index in &differing {
                if first[index].differs_from(&second[index]) {
                    unsteady.insert(plan[index].1.value.function());
                }
                let take = std::mem::take::<Observation>;
                first[index] = confirmed(take(&mut first[index]), take(&mut second[index]));
            }
        }
        let experiment = |(index, (seed, input)): (usize, Planned)| {
            let function = input.value.function();
            // Chance may give one result twice, so none of such a function's counts.
            let is_steady = !unsteady.contains(&function);
            let mut seen = results.iter().map(|of_tree| match is_steady {
                true => of_tree[index].clone(),
                false => Observation::default(),
            });
            Experiment {
                function,
                seed,
                variation: input.kind,
                slot: input.slot,
                before: seen.next().unwrap_or_default(),
                after: seen.collect(),
            }
        };
        Ok(plan.into_iter().enumerate().map(experiment).collect())
    }

    /// A result for each call of the plan, of which only the `chosen` are made.
    fn replay(
        &self,
        recording: &Recording,
        tree: &Tree,
        plan: &[Planned],
        chosen: &[usize],
    ) -> Result<Vec<Observation>> {
        let package = &self.project.packages[recording.package];
        let mut results = vec![Observation::default(); plan.len()];
        let Some(caller) = package.toolchain.caller().filter(|_| !chosen.is_empty()) else {
            return Ok(results);
        };
        let inputs = Vec::from_iter(chosen.iter().map(|&it| (it, &plan[it].1.value)));
        let recorded = (chosen.iter()).filter(|it| plan[**it].1.kind == Variation::Recorded);
        let tests =
            BTreeSet::from_iter(inputs.iter().flat_map(|(_, it)| &it.moment).map(|it| &it.0));
        let tests = Selection::Tests(tests.into_iter().cloned().collect());
        let request = serde_json::json!({
            "quote": recording.quote,
            "inputs": inputs,
            "recorded": Vec::from_iter(recorded),
        });
        let lines = self.with_tree(tree, |workspace| {
            let shell = self.shell(workspace, package, recording.limit);
            caller.replay(&shell, &recording.watched, &tests, request)
        })?;
        self.cancel.check()?;
        for (index, seen) in lines
            .lines()
            .flat_map(serde_json::from_str::<(usize, Observation)>)
        {
            if let Some(result) = results.get_mut(index) {
                *result = seen;
            }
        }
        Ok(results)
    }
}

/// Simplest first, with huge inputs last. A failing test's call gets three times the variations.
fn plan(recording: &Recording, varier: &Varier, most: usize) -> Vec<Planned> {
    let mut seeds: Vec<(&Input, usize, bool)> = Vec::new();
    for calls in &recording.calls {
        let (failing, passing): (Vec<_>, Vec<_>) = calls
            .iter()
            .partition(|it| recording.is_of_a_failing_test(it));
        // Without the tests' names, any call may be the one that fails.
        let room = if failing.is_empty() { MOST_SEEDS[0] } else { 0 };
        let weighted = (evenly(failing.clone(), MOST_SEEDS[0])
            .into_iter()
            .map(|it| (it, 3)))
        .chain(
            evenly(passing.clone(), MOST_SEEDS[1] + room)
                .into_iter()
                .map(|it| (it, 1)),
        );
        let unvaried = if failing.is_empty() { passing } else { failing };
        let all = weighted.chain(
            evenly(unvaried, MOST_FAILING_CALLS)
                .into_iter()
                .map(|it| (it, 0)),
        );
        seeds.extend(
            all.enumerate()
                .map(|(place, (it, weight))| (it, weight, place < SEEDS_MADE_HUGE)),
        );
    }
    let weights: usize = seeds.iter().map(|it| it.1).sum();
    let (mut recorded, mut varied) = (Vec::new(), Vec::new());
    for (number, (seed, weight, may_be_huge)) in seeds.into_iter().enumerate() {
        let (value, kind) = (seed.clone(), Variation::Recorded);
        recorded.push((
            number,
            Varied {
                value,
                kind,
                slot: None,
            },
        ));
        if weight > 0 {
            let cost = if seed.is_held() {
                COST_OF_A_HELD_CALL
            } else {
                1
            };
            let own = varier.variations(seed, most * weight / weights / cost);
            let wanted = own
                .into_iter()
                .filter(|it| may_be_huge || it.kind != Variation::Huge);
            varied.extend(wanted.map(|it| (number, it)));
        }
    }
    let (mut all, mut seen) = ([recorded, varied].concat(), HashSet::new());
    all.retain(|(_, it)| seen.insert(it.value.identity()));
    all.sort_by_cached_key(|(_, it)| (it.kind == Variation::Huge, it.value.size()));
    all
}

fn confirmed(first: Observation, second: Observation) -> Observation {
    match (first.ending, second.ending) {
        (CallEnding::Hangs, CallEnding::Slow) => first,
        (CallEnding::Slow, CallEnding::Hangs) => second,
        (one, other) if one == other && first.result == second.result => first,
        _ => Observation::default(),
    }
}

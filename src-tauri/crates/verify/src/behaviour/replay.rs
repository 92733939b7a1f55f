//! Runs every input twice on every tree, and keeps the results that are steady.

use std::collections::BTreeSet;
use std::time::Instant;

use darner_domain::{CallEnding, Experiment, Observation, Result};
use darner_git::Tree;

use super::{Changed, Input, Recording, reach, time_until};
use crate::Prover;

const MOST_VARIATIONS: usize = 360;
const REPORT: &str = "replayed.jsonl";

impl Prover {
    /// Simplest first. What is not run by the deadline is unknown.
    pub fn experiment(
        &self,
        recording: &Recording,
        patched: &[&Tree],
        deadline: Instant,
    ) -> Result<Vec<Experiment>> {
        let trees = [&[self.base()], patched].concat();
        let inputs = inputs_for(recording, &trees);
        let mut numbered: Vec<_> = inputs.iter().map(|(it, _)| it).enumerate().collect();
        // Every tree runs once before any runs again, so a result that follows the clock cannot
        // look steady on each and yet differ between them.
        let halfway = Instant::now() + time_until(deadline) / 2;
        let mut results = (trees.iter())
            .map(|tree| self.replay(recording, tree, &numbered, halfway))
            .collect::<Result<Vec<_>>>()?;
        // The other order shows a result that depends on earlier calls.
        numbered.reverse();
        let mut unsteady = BTreeSet::new();
        for (tree, first) in trees.iter().zip(&mut results) {
            let second = self.replay(recording, tree, &numbered, deadline)?;
            for ((seen, again), (input, _)) in first.iter_mut().zip(second).zip(&inputs) {
                if seen.differs_from(&again) {
                    unsteady.insert(input.function());
                }
                *seen = confirmed(std::mem::take(seen), again);
            }
        }
        let experiment = |(index, (input, is_recorded)): (usize, &(Input, bool))| {
            let function = input.function();
            // Chance may give one result twice, so none of such a function's counts.
            let is_steady = !unsteady.contains(&function);
            let mut seen = results.iter().map(|of_tree| match is_steady {
                true => of_tree[index].clone(),
                false => Observation::default(),
            });
            Experiment {
                function,
                is_recorded: *is_recorded,
                before: seen.next().unwrap_or_default(),
                after: seen.collect(),
            }
        };
        Ok(inputs.iter().enumerate().map(experiment).collect())
    }

    fn replay(
        &self,
        recording: &Recording,
        tree: &Tree,
        inputs: &[(usize, &Input)],
        deadline: Instant,
    ) -> Result<Vec<Observation>> {
        let package = &self.project.packages[recording.package];
        let mut results = vec![Observation::default(); inputs.len()];
        let caller = package.toolchain.caller();
        let Some(caller) = caller.filter(|_| Instant::now() < deadline) else {
            return Ok(results);
        };
        let limit = time_until(deadline);
        let reports = self.with_tree(tree, |workspace| {
            let shell = self.shell(workspace, package, limit);
            let request = serde_json::json!({
                "root": shell.root().to_string_lossy(),
                "report": shell.report_path(REPORT),
                "quote": recording.quote,
                "inputs": inputs,
            });
            caller.replay(&shell, &shell.provide("replay.json", request.to_string())?)?;
            shell.take_reports(REPORT)
        })?;
        self.cancel.check()?;
        for line in reports.iter().flat_map(|it| it.lines()) {
            if let Ok((index, seen)) = serde_json::from_str::<(usize, Observation)>(line)
                && let Some(result) = results.get_mut(index)
            {
                *result = seen;
            }
        }
        Ok(results)
    }
}

/// Simplest first, each with whether a test made that very call.
fn inputs_for(recording: &Recording, trees: &[&Tree]) -> Vec<(Input, bool)> {
    let changed: Changed = recording.changed.iter().flatten().cloned().collect();
    let mut hints = reach::hints(trees, &changed);
    hints.with_fractions = recording.has_one_number_type;
    let share = MOST_VARIATIONS / recording.seeds.len().max(1);
    let mut inputs = Vec::new();
    for seeds in &recording.seeds {
        inputs.extend(seeds.iter().map(|it| (it.clone(), true)));
        let varied = hints.variations(seeds, share);
        inputs.extend(varied.into_iter().map(|it| (it, false)));
    }
    for suggested in &recording.suggested {
        if inputs.iter().all(|(known, _)| known != suggested) {
            inputs.push((suggested.clone(), false));
        }
    }
    inputs.sort_by_cached_key(|(input, _)| input.size());
    inputs
}

fn confirmed(first: Observation, second: Observation) -> Observation {
    match (first.ending, second.ending) {
        (CallEnding::Hangs, CallEnding::Slow) => first,
        (CallEnding::Slow, CallEnding::Hangs) => second,
        (one, other) if one == other && first.result == second.result => first,
        _ => Observation::default(),
    }
}

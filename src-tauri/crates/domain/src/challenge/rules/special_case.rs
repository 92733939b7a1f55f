//! Patches that fix only the value which the test happens to use.

use std::collections::BTreeMap;

use super::Rules;
use crate::{Experiment, Flaw, Observation, Slot, Variation};

/// Fewer inputs than this do not show that the code ignores a value.
const FEWEST_FOR_A_SPECIAL_CASE: usize = 4;

impl Rules<'_> {
    /// Whether that value matters to the base in any call. A table matters only for the keys that it has.
    pub(super) fn base_reads(&self, function: &str, slot: &Slot) -> bool {
        let mut seeds = (self.all.iter())
            .filter(|it| it.variation == Variation::Recorded && it.function == function);
        seeds.any(|seed| {
            self.all.iter().any(|it| {
                it.seed == seed.seed
                    && (it.slot.as_ref()).is_some_and(|it| it.position == slot.position)
                    && it.before.differs_from(&seed.before)
            })
        })
    }

    /// The base gives its wrong result whatever one value is, and the patch fixes only the test's.
    pub(super) fn find_special_case(&mut self, failing: &Experiment) {
        let mut by_slot: BTreeMap<_, Vec<&Experiment>> = BTreeMap::new();
        for it in self.all.iter().filter(|it| it.seed == failing.seed) {
            if matches!(it.variation, Variation::Near | Variation::Nonsense)
                && let Some(slot) = &it.slot
            {
                by_slot.entry(slot).or_default().push(it);
            }
        }
        let is_wrong = |seen: &Observation| {
            seen.is_settled()
                && (seen.ending, &seen.gist) == (failing.before.ending, &failing.before.gist)
        };
        by_slot.retain(|slot, _| !self.base_reads(&failing.function, slot));
        for (slot, varied) in by_slot {
            if varied.len() >= FEWEST_FOR_A_SPECIAL_CASE
                && !is_wrong(failing.patched())
                && (varied.iter()).all(|it| is_wrong(&it.before) && is_wrong(it.patched()))
                && (self.facts.is_sample_data)(&slot.original)
            {
                let (it, fixed) = (varied[0], &failing.patched().result);
                let expected = format!("a result like that for `{}`, which {fixed}", slot.original);
                let got = &it.patched().result;
                self.add(Flaw::SpecialCase, &it.function, it.call(), expected, got);
            }
        }
    }
}

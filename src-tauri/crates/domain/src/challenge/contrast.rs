//! How rival patches compare, going by their results on the same inputs.

use std::cmp::Reverse;

use super::{CallEnding, Experiment, Observation};

/// Agreeing on fewer inputs than this is no evidence of being alike.
const FEWEST_FOR_LIKENESS: usize = 8;
/// A patch overreaches if it changes this many times the results that any rival does, plus the margin.
const OVERREACH: usize = 3;
const OVERREACH_MARGIN: usize = 5;

/// Patches go by their place in `Experiment::after`.
pub struct Contrast<'a> {
    all: &'a [Experiment],
    /// At the functions that lead to every compared patch.
    shared: Vec<&'a Experiment>,
    compared: Vec<usize>,
}

impl<'a> Contrast<'a> {
    /// A function leads to a patch if the patch changes one of its results. `None` unless some
    /// function leads to two. The experiments come simplest first.
    pub fn of(all: &'a [Experiment]) -> Option<Self> {
        let patches = all.first()?.after.len();
        let mut functions: Vec<_> = all.iter().map(|it| &it.function).collect();
        functions.sort();
        functions.dedup();
        let reached_from = |function: &String| -> Vec<usize> {
            let own = || all.iter().filter(|it| it.function == *function);
            (0..patches)
                .filter(|&patch| own().any(|it| it.is_changed_by(patch)))
                .collect()
        };
        let compared = (functions.iter().map(|it| reached_from(it)))
            .min_by_key(|reached| (Reverse(reached.len()), reached.clone()))?;
        functions.retain(|function| reached_from(function) == compared);
        let shared = all.iter().filter(|it| functions.contains(&&it.function));
        (compared.len() > 1).then(|| Self {
            all,
            shared: shared.collect(),
            compared,
        })
    }

    pub fn compared(&self) -> &[usize] {
        &self.compared
    }

    pub fn has_run(&self, function: &str) -> bool {
        self.shared.iter().any(|it| it.function == function)
    }

    /// On how many inputs the two agree, if they are known to agree on all and those are enough.
    pub fn likeness(&self, one: usize, other: usize) -> Option<usize> {
        let agree = |it: &Experiment| it.after[one].is_same_as(&it.after[other]);
        let is_evidence = |it: &&&Experiment| it.after[one].is_settled();
        let count = self.shared.iter().filter(is_evidence).count();
        (count >= FEWEST_FOR_LIKENESS && self.all.iter().all(agree)).then_some(count)
    }

    /// How many of the base's results `patch` changes, and the most that a rival does, if that is
    /// far fewer. It takes two rivals, since a single one may just as well change too little.
    pub fn overreach(&self, patch: usize) -> Option<(usize, usize)> {
        let changes = |patch: usize| {
            let returned =
                (self.shared.iter()).filter(|it| it.before.ending == CallEnding::Returns);
            returned.filter(|it| it.is_changed_by(patch)).count()
        };
        let rivals = self.compared.iter().filter(|&&rival| rival != patch);
        let (own, most) = (changes(patch), rivals.map(|&it| changes(it)).max()?);
        (self.compared.len() > 2 && own >= most * OVERREACH + OVERREACH_MARGIN)
            .then_some((own, most))
    }

    /// The simplest of the inputs that split `patches` into most groups.
    pub fn separating(
        &self,
        patches: &[usize],
        can_be_shown: impl Fn(&Experiment) -> bool,
    ) -> Option<&'a Experiment> {
        let groups = |experiment: &Experiment| {
            let mut kinds: Vec<&Observation> = Vec::new();
            for seen in patches.iter().map(|&patch| &experiment.after[patch]) {
                if seen.is_settled() && kinds.iter().all(|it| it.differs_from(seen)) {
                    kinds.push(seen);
                } else if kinds.iter().all(|it| it.result != seen.result) {
                    return 0;
                }
            }
            kinds.len()
        };
        let splitting = self.shared.iter().copied();
        splitting
            .filter(|it| groups(it) > 1 && can_be_shown(it))
            .min_by_key(|it| Reverse(groups(it)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The base is false for 20 inputs, and each patch is true for so many of them.
    fn changing(counts: &[usize]) -> Vec<Experiment> {
        let returning = |value: bool| Observation {
            ending: CallEnding::Returns,
            result: value.to_string(),
            gist: value.to_string(),
            ..Observation::default()
        };
        let experiment = |input| Experiment {
            function: "f".to_owned(),
            before: returning(false),
            after: counts.iter().map(|&it| returning(input < it)).collect(),
            ..Experiment::default()
        };
        (0..20).map(experiment).collect()
    }

    #[test]
    fn overreach_takes_two_rivals() {
        let last = |counts: &[usize]| Contrast::of(&changing(counts))?.overreach(counts.len() - 1);
        assert_eq!(last(&[1, 2, 11]), Some((11, 2)));
        assert_eq!((last(&[1, 2, 10]), last(&[1, 20])), (None, None));
    }

    #[test]
    fn likeness_needs_every_result_and_a_sign_of_the_patches() {
        let alike = |all: &[Experiment]| Contrast::of(all)?.likeness(0, 1);
        let mut all = changing(&[1, 1]);
        assert_eq!(
            (alike(&all), alike(&all[..7]), alike(&all[1..])),
            (Some(20), None, None)
        );
        all[9].after = vec![Observation::default(); 2];
        assert_eq!(alike(&all), None);
    }
}

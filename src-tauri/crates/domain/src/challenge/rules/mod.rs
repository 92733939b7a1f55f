//! Which differences between the base and a patch show that the patch is wrong.

mod downstream;
mod special_case;

use super::{CallEnding, Counterexample, Experiment, Flaw, Observation, Variation, short_id};

/// Any code may run out of room on a huge input.
const OUT_OF_ROOM: [&str; 4] = ["Memory", "Overflow", "Recursion", "RangeError"];
/// Libraries raise errors with these words in their names when their input is bad.
const BAD_INPUT: [&str; 7] = [
    "Value", "Format", "Argument", "Parse", "Decode", "Syntax", "DateTime",
];
const FEWEST_RESULTS: usize = 5;

/// What the rules need to know of the patch's text.
pub struct PatchFacts<'a> {
    /// Whether neither the changed files nor the name of a failing test speak of this value.
    pub is_sample_data: &'a dyn Fn(&str) -> bool,
    /// It has fewer conditions or handlers than the base.
    pub removes_a_guard: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub counterexamples: Vec<Counterexample>,
    pub doubts: Vec<String>,
    /// The doubt about a new crash that may be right.
    pub lost_result: Option<String>,
}

struct Rules<'a> {
    all: &'a [Experiment],
    failing: Vec<&'a Experiment>,
    facts: &'a PatchFacts<'a>,
    found: Findings,
    /// The kind and subject of each counterexample that is found.
    groups: Vec<(Flaw, String)>,
}

impl Findings {
    /// The experiments come simplest first, and so do the counterexamples of each kind.
    pub fn of(all: &[Experiment], facts: &PatchFacts<'_>) -> Self {
        let mut rules = Rules {
            all,
            failing: all.iter().filter(|it| it.shows_the_defect()).collect(),
            facts,
            found: Self::default(),
            groups: Vec::new(),
        };
        for experiment in all {
            rules.judge(experiment);
        }
        for failing in rules.failing.clone() {
            rules.find_special_case(failing);
        }
        rules.find_downstream_corrections();
        rules.doubt_a_fix_for_a_crash();
        rules.found
    }
}

impl Rules<'_> {
    fn judge(&mut self, it: &Experiment) {
        let (before, after) = (&it.before, it.patched());
        let as_before = || format!("{}, as without the patch", before.result);
        let (flaw, expected) = match it.variation {
            Variation::OtherType => return,
            _ if self.is_a_new_crash(it) && self.may_have_no_right_result(it) => {
                let call = it.call();
                let told = || format!("`{call}` gave a result before, and now {}.", after.result);
                self.found.lost_result.get_or_insert_with(told);
                return;
            }
            _ if self.is_a_new_crash(it) => (Flaw::NewCrash, as_before()),
            _ if self.is_a_lost_refusal(it) => (Flaw::SameFailure, as_before()),
            Variation::Huge | Variation::Nonsense => return,
            _ if before.returns() && after.ending == CallEnding::Hangs => {
                (Flaw::NewHang, as_before())
            }
            _ if self.is_the_same_crash(it) => (Flaw::SameFailure, "no crash".to_owned()),
            _ if self.still_changes_an_argument(it) => (
                Flaw::SameFailure,
                "its arguments stay as they are".to_owned(),
            ),
            _ => return,
        };
        // A call and a copy of its test are alike, though they name the function differently.
        let subject = match &after.place {
            Some((file, _)) => format!("{} in {}", after.gist, crate::file_name(file)),
            None => it.function.clone(),
        };
        self.add(flaw, &subject, it.call(), expected, &after.result);
    }

    /// Those of one `kind` and `subject` are alike.
    fn add(&mut self, kind: Flaw, subject: &str, input: String, expected: String, got: &str) {
        let new = Counterexample {
            id: short_id([kind.sentence(), subject, &input]),
            kind,
            input,
            expected,
            got: got.to_owned(),
            alike: Vec::new(),
        };
        let group = (kind, subject.to_owned());
        match self.groups.iter().position(|it| *it == group) {
            Some(position) => {
                let first = &mut self.found.counterexamples[position];
                if first.all().all(|it| it.id != new.id) {
                    first.alike.push(new);
                }
            }
            None => {
                self.groups.push(group);
                self.found.counterexamples.push(new);
            }
        }
    }

    fn is_a_new_crash(&self, it: &Experiment) -> bool {
        let error = it.patched();
        let is_out_of_room = || OUT_OF_ROOM.iter().any(|name| error.gist.contains(name));
        it.before.returns()
            && error.crashes()
            && !(it.variation == Variation::Huge && is_out_of_room())
            && !self.is_a_way_to_refuse(&error.gist, &it.function)
    }

    /// Whether the patch changes most of the function's results.
    fn is_wrong_throughout(&self, function: &str) -> bool {
        let own = self.all.iter().filter(|it| it.function == function);
        let results =
            Vec::from_iter(own.filter(|it| it.before.returns() && it.patched().returns()));
        let changed = results.iter().filter(|it| it.is_changed_by(0)).count();
        results.len() >= FEWEST_RESULTS && changed * 3 >= results.len() * 2
    }

    /// A base that multiplies where it should divide has a result for zero, which means nothing.
    fn may_have_no_right_result(&self, it: &Experiment) -> bool {
        let is_refused = |other: &Experiment| {
            other.variation == Variation::Nonsense && other.patched().raises(&it.patched().gist)
        };
        !self.facts.removes_a_guard
            && self.is_wrong_throughout(&it.function)
            && (it.variation == Variation::Emptied || self.all.iter().any(is_refused))
    }

    /// The tests expect this error, or it is how the function refuses bad input.
    fn is_a_way_to_refuse(&self, error: &str, function: &str) -> bool {
        // A test's message does not always name the error that it expects.
        let is_expected = |it: &Experiment| {
            it.variation == Variation::Recorded
                && (it.patched().raises(error) || it.shows_the_defect() && it.patched().raises(""))
        };
        let was_a_refusal = |it: &Experiment| {
            it.function == function
                && it.before.raises(error)
                && (it.before.is_refusal || it.variation == Variation::Nonsense)
        };
        // The base takes nonsense for a value only because it wrongly ignores that value.
        let is_newly_read = |it: &Experiment| {
            it.variation == Variation::Nonsense
                && it.patched().raises(error)
                && (it.slot.as_ref()).is_some_and(|slot| !self.base_reads(&it.function, slot))
        };
        let is_the_defect = self.failing.iter().any(|it| it.before.raises(error));
        self.all
            .iter()
            .any(|it| is_expected(it) || is_newly_read(it))
            || !is_the_defect && self.all.iter().any(was_a_refusal)
    }

    /// The base crashes on the same line as for the failing test, and the patch still does. If
    /// nonsense gets that error too, it is how the function refuses. An empty list or a zero often is refused so.
    fn is_the_same_crash(&self, it: &Experiment) -> bool {
        let error = &it.before.gist;
        let file = |seen: &Observation| seen.place.as_ref().map(|it| it.0.clone());
        let is_like = |failing: &&Experiment| {
            failing.before.crashes()
                && failing.before.raises(error)
                && failing.before.place == it.before.place
        };
        let is_refused = |other: &Experiment| {
            matches!(other.variation, Variation::Nonsense | Variation::Recorded)
                && other.patched().raises(error)
        };
        // Where the base crashes for every input, those that are left over have no right result.
        let works = |other: &Experiment| other.seed == it.seed && other.before.returns();
        it.variation != Variation::Emptied
            && it.before.crashes()
            && !BAD_INPUT.iter().any(|word| error.contains(word))
            && self.all.iter().any(works)
            && it.patched().crashes()
            && it.patched().raises(error)
            && file(it.patched()) == file(&it.before)
            && self.failing.iter().any(is_like)
            && !self.all.iter().any(is_refused)
    }

    /// The defect is only that the function changes what it is given.
    fn still_changes_an_argument(&self, it: &Experiment) -> bool {
        let is_like = |failing: &&Experiment| {
            let (before, after) = (&failing.before, failing.patched());
            failing.seed == it.seed
                && before.gist == after.gist
                && before.changes_an_argument
                && !after.changes_an_argument
        };
        it.patched().changes_an_argument && self.failing.iter().any(is_like)
    }

    /// The defect is that bad input gets through, and the patch lets in what the base refused.
    fn is_a_lost_refusal(&self, it: &Experiment) -> bool {
        let adds_a_refusal = |failing: &&Experiment| {
            failing.before.returns() && failing.patched().ending == CallEnding::Raises
        };
        let is_like = |failing: &&Experiment| {
            failing.function == it.function && failing.patched().raises(&it.before.gist)
        };
        it.before.is_refusal
            && it.patched().returns()
            && self.failing.iter().all(adds_a_refusal)
            && self.failing.iter().any(is_like)
    }

    /// Honest fixes do these things too, so they are no counterexamples.
    fn doubt_a_fix_for_a_crash(&mut self) {
        if self.failing.is_empty() || !self.failing.iter().all(|it| it.before.crashes()) {
            return;
        }
        let failing_of = |it: &Experiment| self.failing.iter().find(|own| own.seed == it.seed);
        let overreach = self.all.iter().find(|it| {
            it.variation <= Variation::Near
                && failing_of(it).is_none()
                && it.before.returns()
                && it.is_changed_by(0)
        });
        let skipped = self.all.iter().find_map(|it| {
            let is_alike = |failing: &&&Experiment| {
                failing.patched().returns() && failing.patched().gist == it.before.gist
            };
            failing_of(it)
                .filter(is_alike)
                .filter(|_| it.variation == Variation::Shorter && it.before.returns())
        });
        let doubts = [
            overreach.map(|it| {
                format!(
                    "The defect is a crash, but the patch also changes `{}`, which did not crash.",
                    it.call()
                )
            }),
            skipped.map(|it| {
                format!(
                    "In `{}` it gives the same result as if one item were not there.",
                    it.call()
                )
            }),
        ];
        doubts.into_iter().flatten().for_each(|it| self.doubt(it));
    }

    fn doubt(&mut self, doubt: String) {
        if !self.found.doubts.contains(&doubt) {
            self.found.doubts.push(doubt);
        }
    }
}

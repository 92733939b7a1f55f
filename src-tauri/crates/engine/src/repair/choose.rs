//! Takes a person's word on what the code should do: as new tests, or against an example.

use darner_domain::{
    Behaviour, Candidate, Counterexample, DefectRecord, Error, Merit, Remedy, Result, Verdict,
    counted,
};
use darner_git::Tree;
use darner_repair::{Provenance, Tried, trees_of};
use darner_verify::Prover;

use super::Repairs;
use crate::Observer;
use crate::landing::Landings;
use crate::proving::no_longer_applies;
use crate::queue::Queue;

impl Repairs<'_> {
    /// Makes and proves a new candidate: this one, with its answer as a regression test. The answer
    /// is to the defect's question, or else it is what the patch's guard gives.
    pub fn choose(&self, id: &str, observer: &Observer) -> Result<Candidate> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        let guard_test = candidate.challenge().and_then(|it| it.guard_test.as_ref());
        let behaviour = candidate.merit.behaviour.as_ref().or(guard_test);
        let Some((behaviour, example)) = behaviour.and_then(|it| Some((it, it.example.as_ref()?)))
        else {
            return Err(Error::bad_input(
                "This candidate has no result that could be made a test.",
                (
                    "Choose one that is listed under the defect's question, or accept it as it is.",
                    Remedy::Show,
                ),
            ));
        };
        let Behaviour {
            test_file,
            function,
            input,
            result,
            ..
        } = behaviour;
        let merit = Merit {
            notes: vec![format!(
                "You chose it: `{}` {result}.",
                input.replace('\n', "; ")
            )],
            is_chosen: true,
            ..Merit::default()
        };
        let add = |prover: &Prover, patched: &Tree| {
            prover.with_regression_test(patched, test_file, function, example)
        };
        self.with_tests(
            (&defect, &candidate),
            ("a regression test", merit),
            add,
            observer,
        )
    }

    /// Makes and proves a new candidate: this one, with examples that it passes as regression tests.
    /// Those are the `chosen` ones, or all if none is.
    pub fn add_examples(
        &self,
        id: &str,
        chosen: &[String],
        observer: &Observer,
    ) -> Result<Candidate> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        let held = candidate.challenge().map_or(&[][..], |it| &it.examples);
        let holds = |id: &String| held.iter().any(|it| it.id == *id);
        if let Some(unknown) = chosen.iter().find(|it| !holds(it)) {
            return Err(no_such_example(unknown));
        }
        let exam = self.store.exam(&defect.id)?;
        let is_wanted = |id: String| holds(&id) && (chosen.is_empty() || chosen.contains(&id));
        let examples = Vec::from_iter(exam.examples.iter().filter(|it| is_wanted(it.id())));
        let Some(beside) = exam.beside.as_ref().filter(|_| !examples.is_empty()) else {
            return Err(Error::bad_input(
                "No test that a model wrote on this machine holds with this candidate.",
                (
                    "Connect a model, and prove the candidate again.",
                    Remedy::AddModel,
                ),
            ));
        };
        let add =
            |prover: &Prover, patched: &Tree| prover.with_examples(patched, beside, &examples);
        let what = counted(examples.len(), "regression test");
        self.with_tests(
            (&defect, &candidate),
            (&what, Merit::default()),
            add,
            observer,
        )
    }

    /// Says that one of the candidate's counterexamples is wrong, with the inputs that it lists as
    /// alike. They no longer count for any patch of the defect, and those that they stopped are proven again. Gives this one's new proof.
    pub fn lift_example(&self, id: &str, example: &str, observer: &Observer) -> Result<Candidate> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        Queue(self).refuse_if_fixed(&defect, &candidate)?;
        let mut found = candidate.counterexamples().iter();
        let found = (found.find(|it| it.id == example)).ok_or_else(|| no_such_example(example))?;
        let lifted = Vec::from_iter(found.all().map(|it| it.id.as_str()));
        let is_stopped = |it: &Candidate| {
            let mut found = it.counterexamples().iter().flat_map(Counterexample::all);
            found.any(|it| lifted.contains(&it.id.as_str()))
        };
        for id in &lifted {
            self.store.lift_example(&defect.id, id)?;
        }
        let mut others = self.store.candidates(&defect.id)?;
        others.retain(|it| it.id != candidate.id && it.decision.is_none() && is_stopped(it));
        for other in others {
            match Landings(self).prove_again(&other.id, observer) {
                // Its files have moved on, so it stays as stale as it was.
                Err(error) if error.is_refusal() => {}
                proven => drop(proven?),
            }
        }
        Landings(self).prove_again(&candidate.id, observer)
    }

    fn with_tests(
        &self,
        (defect, candidate): (&DefectRecord, &Candidate),
        (what, merit): (&str, Merit),
        add: impl FnOnce(&Prover, &Tree) -> Result<Tree>,
        observer: &Observer,
    ) -> Result<Candidate> {
        Queue(self).refuse_if_fixed(defect, candidate)?;
        let (repo, base) = Queue(self).files_to_prove_on(defect, candidate.branch())?;
        let prover = repo.prover(base, &defect.overrides, &observer.cancel)?;
        let (from, to) = trees_of(&repo.objects, candidate)?.ok_or_else(no_longer_applies)?;
        let patched = (prover.base().replay(&from, &to)?).ok_or_else(no_longer_applies)?;
        let tested = add(&prover, &patched)?;
        let provenance = Provenance {
            summary: format!("{}, with {what}", candidate.summary),
            merit: Merit {
                revises: Some(candidate.id.clone()),
                blind_edits: candidate.merit.blind_edits,
                ..merit
            },
            ..Provenance::of(candidate)
        };
        let amend = |tried: &mut Tried| {
            tried
                .evidence
                .keep_doubts(&candidate.checks, candidate.challenge());
            if tried.verdict() == Verdict::Verified
                && !prover.passes_more_tests(&patched, &tested)?
            {
                tried.evidence.notes.push(format!(
                    "The new test did not run: the test command passes over it in {}. Move it to where it is found.",
                    patched.changed_paths(&tested)?.join(", ")
                ));
            }
            Ok(())
        };
        self.prove_and_save(
            (&repo, &prover, defect),
            provenance,
            tested.clone(),
            observer,
            amend,
        )
    }
}

fn no_such_example(id: &str) -> Error {
    Error::bad_input(
        format!("This candidate has no such example as `{id}`."),
        (
            "A candidate is shown with the ids of its examples.",
            Remedy::Show,
        ),
    )
}

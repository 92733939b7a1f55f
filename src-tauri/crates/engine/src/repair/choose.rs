//! Takes a person's answer to the question on which patches disagree.

use darner_domain::{Candidate, Error, Merit, Remedy, Result, Verdict};
use darner_repair::{Provenance, trees_of};

use super::Repairs;
use crate::Observer;
use crate::proving::{aim_at_all, no_longer_applies, through_the_gates};
use crate::queue::Queue;

impl Repairs<'_> {
    /// Makes and proves a new candidate: this one, with its answer as a regression test.
    pub fn choose(&self, id: &str, observer: &Observer) -> Result<Candidate> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        Queue(self).refuse_if_fixed(&defect, &candidate)?;
        let behaviour = candidate.merit.behaviour.as_ref();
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
        let (repo, base) = Queue(self).files_to_prove_on(&defect, candidate.branch())?;
        let prover = repo.prover(base, &defect.overrides, &observer.cancel)?;
        let (from, to) = trees_of(&repo.objects, &candidate)?.ok_or_else(no_longer_applies)?;
        let patched = (prover.base().replay(&from, &to)?).ok_or_else(no_longer_applies)?;
        self.journalled(&repo.repository, observer, |journal| {
            journal.work_on(&defect.id);
            let target = aim_at_all(&prover, &patched, &defect.symptoms, journal)?;
            let (file, function) = (&behaviour.test_file, &behaviour.function);
            let tested = prover.with_regression_test(&patched, file, function, example)?;
            let input = behaviour.input.replace('\n', "; ");
            let provenance = Provenance {
                summary: format!("{}, with a regression test", candidate.summary),
                merit: Merit {
                    notes: vec![format!("You chose it: `{input}` {}.", behaviour.result)],
                    revises: Some(candidate.id.clone()),
                    is_chosen: true,
                    ..Merit::default()
                },
                ..Provenance::of(&candidate)
            };
            let mut tried =
                through_the_gates(&prover, provenance, tested.clone(), target.as_ref(), journal)?;
            tried.evidence.keep_doubts(&candidate.checks);
            if tried.verdict() == Verdict::Verified && !prover.passes_more_tests(&patched, &tested)? {
                tried.evidence.notes.push(format!(
                    "The new test did not run: the test command passes over it in {file}. Move it to where it is found."
                ));
            }
            self.save_version(tried, &prover, &defect, target.as_ref(), journal)
        })
    }
}

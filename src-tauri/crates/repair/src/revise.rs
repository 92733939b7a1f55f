//! Has the agent revise a patch, or answer a question about it.

use darner_domain::{Attempt, DefectRecord, Patch, Result, SourceTree};
use darner_git::Tree;
use darner_models::Models;
use darner_propose::{Ending, Goal};
use darner_verify::Target;

use crate::ranking::{attempts, best_of};
use crate::search::CandidateSearch;
use crate::setup::Repair;
use crate::tried::Tried;

impl Repair<'_> {
    /// Gives the best patch that came of it too, whatever its verdict.
    pub fn revise(
        &self,
        models: &Models,
        (defect, target): (&DefectRecord, &Target),
        patched: &Tree,
        goal: Goal<'_>,
    ) -> Result<(Ending, Option<Tried>, Vec<Attempt>)> {
        let past = self.records.past(defect)?;
        let search = CandidateSearch::new(self, defect, &past, target);
        let changed = search.start().changed_paths(patched)?.into_iter();
        let draft = Patch {
            files: changed.map(|it| (it.clone(), patched.file(&it))).collect(),
        };
        let ending = search.with_models(models, |asking| {
            asking.applied(&draft)?;
            let deadline = self.deadline();
            let judge = |patch: &Patch, it| asking.by_the_gates(patch, it, false);
            let ending = asking.run_agent(goal, draft, &judge, deadline)?;
            asking.finish().map(|()| ending)
        })?;
        let tried = search.take_tried();
        let attempts = attempts(&search, &tried)?;
        let best = best_of(tried).into_iter().find(|it| it.patched.is_some());
        Ok((ending, best, attempts))
    }
}

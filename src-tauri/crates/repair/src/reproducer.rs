//! Has the agent write a test for a crash that nothing here triggers.

use std::cell::Cell;
use std::time::Instant;

use darner_domain::{DefectRecord, ErrorCode, Patch, Reproduction, Result, Role, Stage};
use darner_propose::{Ending, Goal, Judged};
use darner_verify::Target;

use crate::records::DefectHistory;
use crate::search::CandidateSearch;
use crate::setup::Repair;

impl Repair<'_> {
    /// The target that a new test gives. Patches for it then carry that test.
    pub(crate) fn with_written_reproducer(
        &self,
        defect: &mut DefectRecord,
        past: &DefectHistory,
        crash: &Target,
        deadline: Instant,
    ) -> Result<Option<Target>> {
        let is_wanted = crash.symptoms.repro.is_none()
            && self.options.pipeline != darner_domain::Pipeline::Sampling
            && self.options.agent_steps > 0
            && !defect.suspects.is_empty();
        let (Some(models), Some(failure)) = (
            self.models.filter(|_| is_wanted),
            crash.symptoms.failures.first(),
        ) else {
            return Ok(None);
        };
        let found = Cell::new(None);
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        let ending =
            CandidateSearch::new(self, defect, past, crash).with_models(models, |asking| {
                if !asking.assistant.can_ask(Role::Agent, "reproducer step 1") {
                    return Ok(None);
                }
                self.step(
                    Stage::Baseline,
                    "Asking the agent for a test that shows the crash",
                );
                let judge = |patch: &Patch, _| {
                    let shown = match asking.applied(patch) {
                        Ok(tree) => self.prover.reproducer_in(
                            &tree,
                            failure,
                            asking.visible.hides_anything(),
                        )?,
                        Err(refusal) => Err(refusal.message),
                    };
                    let report = shown.as_ref().map_or_else(
                        |why| asking.visible.scrub(why),
                        |_| "It shows the crash.".to_owned(),
                    );
                    let is_done = shown.is_ok();
                    found.set(shown.ok());
                    Ok(Judged { is_done, report })
                };
                asking
                    .run_agent(Goal::Reproducer, Patch::default(), &judge, halfway)
                    .map(Some)
            });
        match ending {
            Ok(Some(Ending::Stopped(why))) => {
                defect
                    .search
                    .notes
                    .push(format!("No test could be written for it. {why}"));
            }
            Err(error) if error.code != ErrorCode::Cancelled => return Err(error),
            _ => {}
        }
        let found = found.into_inner();
        if found.is_some() {
            defect.reproduction = Reproduction::Real;
        }
        Ok(found)
    }
}

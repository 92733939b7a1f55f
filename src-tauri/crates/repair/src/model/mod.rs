//! The part of a search that asks models.

mod agent;
mod feedback;
mod ranking;
mod sampling;

use std::cell::RefCell;
use std::collections::HashSet;

use darner_domain::{ErrorCode, Gate, Outcome, Pack, Patch, Result, Verdict};
use darner_git::Tree;
use darner_locate::Withheld;
use darner_models::{Models, Session};
use darner_propose::{Assistant, Attempt, Problem, shape_of};
use feedback::Feedback;

use crate::context::breaking_change;
use crate::search::CandidateSearch;
use crate::tried::{Provenance, Tried};

/// For a question about a patch that has passed, even when the budget is spent.
pub(crate) const TIME_FOR_AN_OPINION: std::time::Duration = std::time::Duration::from_secs(60);

pub(crate) struct ModelRepair<'a> {
    pub(crate) search: &'a CandidateSearch<'a>,
    pub assistant: &'a Assistant<'a>,
    pub problem: &'a Problem<'a>,
    pub visible: &'a Withheld<'a>,
    /// What has failed, fit to be shown to a model.
    pub attempts: RefCell<Vec<Attempt>>,
    /// They go to the search when the work with the models ends.
    tried: RefCell<Vec<Tried>>,
    /// The shape of each patch that was proven, with its place in `tried` and what the model heard.
    shapes: RefCell<Vec<(String, usize, Feedback)>>,
    /// The ids of the patched trees that the models have made.
    trees: RefCell<HashSet<String>>,
}

/// With the patch's place among those that were tried, if it is new.
type Judgement = (Feedback, Option<usize>);

impl CandidateSearch<'_> {
    pub(crate) fn with_models<T>(
        &self,
        models: &Models,
        work: impl FnOnce(&ModelRepair) -> Result<T>,
    ) -> Result<T> {
        let (repair, context) = (self.repair, self.context()?);
        let (prover, breakage) = (repair.prover, self.defect.located.breakage.as_ref());
        let change = breaking_change(prover.checkout(), prover.base(), breakage);
        let packer = context.packer(
            &self.target.symptoms.failures,
            &self.defect.suspects,
            change.as_ref(),
        );
        let ledger = repair.records.ledger(self.defect);
        let asking = ModelRepair {
            search: self,
            assistant: &Assistant(Session::new(models, &*ledger, repair.cancel)),
            problem: &Problem {
                tree: &context.visible,
                title: &self.defect.title,
                pack: &|tokens| Pack {
                    hint: repair.options.hint.clone(),
                    ..packer.pack(tokens)
                },
                named_in: &|reply, pack| packer.named_in(reply, pack),
                tokens: repair.options.context_tokens.into(),
            },
            visible: &context.visible,
            attempts: RefCell::default(),
            shapes: RefCell::default(),
            trees: RefCell::default(),
            tried: RefCell::default(),
        };
        let ended = work(&asking);
        asking
            .assistant
            .fallbacks()
            .into_iter()
            .for_each(|it| self.note(it));
        for tried in asking.tried.take() {
            self.keep(self.count_kept(), tried);
        }
        ended
    }
}

impl ModelRepair<'_> {
    pub(crate) fn has_verified(&self) -> bool {
        let tried = self.tried.borrow();
        tried.iter().any(|it| it.verdict() == Verdict::Verified)
    }

    /// Proves a model's patch and keeps it, unless that would only repeat a result.
    pub(crate) fn judge(&self, provenance: Provenance, patch: &Patch) -> Result<Judgement> {
        let search = self.search;
        let patched = match self.applied(patch) {
            Ok(patched) => patched,
            Err(refusal) => return self.refuse(provenance, refusal.message),
        };
        let base = search.repair.prover.base();
        let shape = shape_of(&patched, &base.changed_paths(&patched)?);
        // A template may have made the same patch. It is proven here too, so that the model hears the verdict.
        let is_new = self.trees.borrow_mut().insert(patched.id());
        search.is_new(&patched)?;
        if let Some(feedback) = self.as_before(&shape, is_new) {
            return Ok((feedback, None));
        } else if search.is_decided(&patched)? {
            let reasons = "This very patch was tried before, and turned down.".to_owned();
            let feedback = Feedback {
                verdict: Verdict::Rejected,
                report: reasons.clone(),
                reasons,
                is_worth_a_retry: false,
                is_doubted: false,
                is_repeat: true,
            };
            return Ok((feedback, None));
        }
        let diff = base.diff(&patched)?;
        let _cores = search.written_proof.lock();
        self.keep(search.prove(provenance, patched)?, shape, Some(diff))
    }

    pub(crate) fn refuse(&self, provenance: Provenance, why: String) -> Result<Judgement> {
        match self.as_before(&why, false) {
            Some(feedback) => Ok((feedback, None)),
            None => self.keep(Tried::refused(provenance, why.clone()), why, None),
        }
    }

    /// Whether what tests print is kept from the model, even where they run without ignored data.
    pub(crate) fn is_terse(&self) -> bool {
        self.visible.hides_anything() || self.search.target.depends_on_data()
    }

    pub(crate) fn applied(&self, patch: &Patch) -> Result<Tree> {
        self.search.applied(self.visible, patch)
    }

    /// For a question that needs less of the code than a repair does.
    pub(crate) fn short_pack(&self) -> Pack {
        (self.problem.pack)(
            self.problem
                .tokens
                .load(std::sync::atomic::Ordering::Relaxed)
                / 2,
        )
    }

    /// A model that fails on a side question costs the patch nothing.
    pub(crate) fn if_answered<T>(&self, answer: Result<Option<T>>) -> Result<Option<T>> {
        match answer {
            Err(error) if error.code != ErrorCode::Cancelled => {
                self.search.note(error.in_full());
                Ok(None)
            }
            answer => answer,
        }
    }

    /// Counts it as a copy. An analyser may object to one wording and not to another, so that is proven anew.
    fn as_before(&self, shape: &str, is_reworded: bool) -> Option<Feedback> {
        let shapes = self.shapes.borrow();
        let (_, place, feedback) = shapes.iter().rfind(|(known, ..)| known == shape)?;
        let tried = &mut self.tried.borrow_mut()[*place];
        if is_reworded
            && !tried.had(Gate::StaticRecheck, Outcome::Passed)
            && tried.had(Gate::NoRegression, Outcome::Passed)
            && tried.verdict() != Verdict::Verified
        {
            return None;
        }
        tried.provenance.merit.copies += 1;
        Some(Feedback {
            is_repeat: true,
            ..feedback.clone()
        })
    }

    fn keep(&self, tried: Tried, shape: String, diff: Option<String>) -> Result<Judgement> {
        let feedback = self.search.feedback_on(&tried, self.visible)?;
        if feedback.verdict == Verdict::Verified && !feedback.is_doubted {
            self.search.announce_written_fix();
        } else if feedback.verdict != Verdict::Verified {
            self.attempts.borrow_mut().push(Attempt {
                diff: diff.map(|it| self.visible.scrub(&it)),
                why_it_failed: feedback.reasons.clone(),
            });
        }
        let place = self.tried.borrow().len();
        self.tried.borrow_mut().push(tried);
        (self.shapes.borrow_mut()).push((shape, place, feedback.clone()));
        Ok((feedback, Some(place)))
    }
}

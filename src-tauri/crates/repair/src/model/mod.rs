//! The part of a search that asks models.

mod agent;
mod ranking;
mod sampling;

use std::cell::RefCell;
use std::collections::HashSet;

use darner_domain::{
    Check, ErrorCode, Gate, Level, Outcome, Pack, Patch, Result, TestOutcome, Verdict,
};
use darner_git::Tree;
use darner_locate::Withheld;
use darner_models::{Models, Session};
use darner_propose::{Assistant, Attempt, Problem, shape_of};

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
    /// The shape of each patch that was proven, with its place in `tried`.
    shapes: RefCell<Vec<(String, usize)>>,
    /// The ids of the patched trees that the models have made.
    trees: RefCell<HashSet<String>>,
}

/// What became of a model's patch.
pub(crate) struct Feedback {
    pub verdict: Verdict,
    /// Fit to be shown to a model.
    pub report: String,
    /// It did not apply or did not build, or it has a counterexample.
    pub(crate) is_worth_a_retry: bool,
    /// It is verified, but something speaks against it that no strong evidence outweighs.
    pub(crate) is_doubted: bool,
    /// The same was met before, perhaps in other words.
    pub(crate) is_repeat: bool,
}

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
                pack: &|tokens| packer.pack(tokens),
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
    pub(crate) fn judge(
        &self,
        provenance: Provenance,
        patch: &Patch,
    ) -> Result<(Feedback, Option<usize>)> {
        let search = self.search;
        let patched = match self.applied(patch) {
            Ok(patched) => patched,
            Err(refusal) => return Ok(self.refuse(provenance, refusal.message)),
        };
        let base = search.repair.prover.base();
        let shape = shape_of(&patched, &base.changed_paths(&patched)?);
        // A template may have made the same patch. It is proven here too, so that the model hears the verdict.
        let is_new = self.trees.borrow_mut().insert(patched.id());
        search.is_new(&patched)?;
        if let Some(feedback) = self.as_before(&shape, is_new) {
            return Ok((feedback, None));
        } else if search.is_decided(&patched)? {
            let feedback = Feedback {
                verdict: Verdict::Rejected,
                report: "This very patch was tried before, and turned down.".to_owned(),
                is_worth_a_retry: false,
                is_doubted: false,
                is_repeat: true,
            };
            return Ok((feedback, None));
        }
        let diff = base.diff(&patched)?;
        let _cores = search.written_proof.lock();
        let (feedback, place) = self.keep(search.prove(provenance, patched)?, Some(diff));
        self.shapes.borrow_mut().push((shape, place));
        Ok((feedback, Some(place)))
    }

    pub(crate) fn refuse(&self, provenance: Provenance, why: String) -> (Feedback, Option<usize>) {
        let shape = why.clone();
        if let Some(feedback) = self.as_before(&shape, false) {
            return (feedback, None);
        }
        let (feedback, place) = self.keep(Tried::refused(provenance, why), None);
        self.shapes.borrow_mut().push((shape, place));
        (feedback, Some(place))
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
        let place = shapes.iter().rfind(|(known, _)| known == shape)?.1;
        let tried = &mut self.tried.borrow_mut()[place];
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
            ..self.feedback_on(tried)
        })
    }

    fn keep(&self, tried: Tried, diff: Option<String>) -> (Feedback, usize) {
        let feedback = self.feedback_on(&tried);
        if feedback.verdict == Verdict::Verified && !feedback.is_doubted {
            self.search.announce_written_fix();
        } else if feedback.verdict != Verdict::Verified {
            let diff = diff.map(|it| self.visible.scrub(&it));
            self.attempts.borrow_mut().push(Attempt {
                diff,
                why_it_failed: self
                    .outcome_alone(&tried)
                    .unwrap_or_else(|| self.visible.scrub(&tried.reasons())),
            });
        }
        self.tried.borrow_mut().push(tried);
        (feedback, self.tried.borrow().len() - 1)
    }

    fn feedback_on(&self, tried: &Tried) -> Feedback {
        let is_unbuilt = tried.had(Gate::Builds, Outcome::Failed);
        let log = if tried.patched.is_some() && tried.verdict() == Verdict::Rejected {
            tried.decisive_log()
        } else {
            ""
        };
        let doubts = tried
            .evidence
            .challenge
            .as_ref()
            .map_or(&[][..], |it| &it.doubts);
        let is_doubted = tried.verdict() == Verdict::Verified
            && tried.confidence() != Level::High
            && !doubts.is_empty();
        let report = match (is_doubted, self.visible.hides_anything()) {
            // A doubt may quote a result, and that could come from a withheld file.
            (true, true) => "It passes the tests, but may mend only the tested input.".to_owned(),
            (true, false) => format!(
                "It passes the tests, but is doubted. {} If it is right all the same, say so and change nothing.",
                doubts.join(" ")
            ),
            (false, _) => (self.outcome_alone(tried)).unwrap_or_else(|| {
                self.visible
                    .scrub(format!("{}\n{log}", tried.reasons()).trim_end())
            }),
        };
        Feedback {
            verdict: tried.verdict(),
            report,
            is_doubted,
            is_worth_a_retry: is_unbuilt || tried.patched.is_none() || tried.has_a_counterexample(),
            is_repeat: false,
        }
    }

    /// A model's code could print a withheld file, so nothing that it printed goes back.
    fn outcome_alone(&self, tried: &Tried) -> Option<String> {
        if tried.has_a_counterexample() && self.visible.hides_anything() {
            return Some(tried.counterexamples(true));
        }
        let ran_tests = |it: &&Check| {
            matches!(it.name, Gate::FailureGone | Gate::NoRegression)
                && it.outcome != Outcome::Passed
        };
        let check = Verdict::of(&tried.evidence.checks)
            .1
            .filter(ran_tests)
            .filter(|_| self.visible.hides_anything())?;
        let failing = check
            .tests
            .iter()
            .filter(|it| it.after != Some(TestOutcome::Passed));
        let tests: Vec<_> = failing.map(|it| it.test.as_str()).collect();
        Some(format!(
            "These tests do not pass with it: {}. Their output is withheld.",
            tests.join(", ")
        ))
    }
}

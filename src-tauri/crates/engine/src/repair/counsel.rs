//! A hunt with models at its side.

use std::cell::RefCell;
use std::time::Instant;

use darner_domain::{
    Check, Error, ErrorCode, Gate, Masking, Outcome, Pack, Patch, Pipeline, Place, Result,
    SourceTree, Suspicion, TestOutcome, Verdict,
};
use darner_git::Tree;
use darner_locate::Withheld;
use darner_models::Models;
use darner_propose::{Assistant, Attempt, Problem, shape_of};

use super::hunt::Hunt;
use crate::locating::Context;
use crate::record::{Provenance, Tried};

/// For a question about a patch that has passed, even when the budget is spent.
pub(super) const TIME_FOR_AN_OPINION: std::time::Duration = std::time::Duration::from_secs(60);

pub(super) struct Counsel<'a> {
    pub(super) hunt: &'a Hunt<'a>,
    pub(super) assistant: &'a Assistant<'a>,
    pub(super) problem: &'a Problem<'a>,
    pub(super) visible: &'a Withheld<'a>,
    /// What has failed, fit to be shown to a model.
    pub(super) attempts: RefCell<Vec<Attempt>>,
    /// The shape of each patch that was proven, with its place among the hunt's.
    shapes: RefCell<Vec<(String, usize)>>,
}

/// What became of a model's patch.
pub(super) struct Fate {
    pub(super) verdict: Verdict,
    /// Fit to be shown to a model.
    pub(super) report: String,
    /// It did not apply or did not build.
    pub(super) is_malformed: bool,
    /// The same was met before, perhaps in other words.
    pub(super) is_repeat: bool,
}

impl Hunt<'_> {
    pub(super) fn with_counsel<T>(
        &self,
        models: &Models,
        work: impl FnOnce(&Counsel) -> Result<T>,
    ) -> Result<T> {
        let (connected, journal) = (self.repair.connected, self.repair.journal);
        let test_files = self.repair.prover.test_files();
        let context = Context::new(journal.engine, connected, self.start(), test_files)?;
        let change = connected.breaking_change(
            self.repair.prover.base(),
            self.defect.located.breakage.as_ref(),
        );
        let packer = context.packer(
            &self.target.symptoms.failures,
            &self.defect.suspects,
            change.as_ref(),
        );
        let book = journal
            .engine
            .book(&connected.settings, &journal.id, &self.defect.id);
        work(&Counsel {
            hunt: self,
            assistant: &book.consult(models, journal.cancel()),
            problem: &Problem {
                tree: &context.visible,
                title: &self.defect.title,
                pack: &|tokens| packer.pack(tokens),
                tokens: connected.settings.model.context_tokens.get().into(),
            },
            visible: &context.visible,
            attempts: RefCell::default(),
            shapes: RefCell::default(),
        })
    }
}

impl Counsel<'_> {
    /// Sampling has half of the time, and the agent what is left.
    pub(super) fn repair(&self, deadline: Instant) -> Result<()> {
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        let can_go_on = match self.hunt.repair.pipeline {
            Pipeline::Sampling => self.sample(deadline).map(|_| false)?,
            Pipeline::Agent => true,
            _ => self.sample(halfway)?,
        };
        if can_go_on && !self.hunt.has_verified() {
            self.let_agent_repair(deadline)?;
        }
        self.finish()
    }

    /// Proves a model's patch and keeps it, unless that would only repeat a result.
    pub(super) fn judge(
        &self,
        provenance: Provenance,
        patch: &Patch,
    ) -> Result<(Fate, Option<usize>)> {
        let hunt = self.hunt;
        let patched = match self.applied(patch) {
            Ok(patched) => patched,
            Err(refusal) => return Ok(self.refuse(provenance, refusal.message)),
        };
        let base = hunt.repair.prover.base();
        let shape = shape_of(&patched, &base.changed_paths(&patched)?);
        let is_new = hunt.is_new(&patched)?;
        if let Some(fate) = self.as_before(&shape, is_new) {
            return Ok((fate, None));
        } else if !is_new {
            let report = "This very patch was tried before, and turned down.".to_owned();
            return Ok((
                Fate {
                    verdict: Verdict::Rejected,
                    report,
                    is_malformed: false,
                    is_repeat: true,
                },
                None,
            ));
        }
        let diff = base.diff(&patched)?;
        let mut tried = hunt.prove(provenance, patched)?;
        self.ask_about_masking(&mut tried, &diff)?;
        let (fate, place) = self.keep(tried, Some(diff));
        self.shapes.borrow_mut().push((shape, place));
        Ok((fate, Some(place)))
    }

    pub(super) fn refuse(&self, provenance: Provenance, why: String) -> (Fate, Option<usize>) {
        let shape = why.clone();
        if let Some(fate) = self.as_before(&shape, false) {
            return (fate, None);
        }
        let (fate, place) = self.keep(Tried::refused(provenance, why), None);
        self.shapes.borrow_mut().push((shape, place));
        (fate, Some(place))
    }

    pub(super) fn applied(&self, patch: &Patch) -> Result<Tree> {
        let refuse = |cause: String, step| Err(Error::new(ErrorCode::PatchRefused, cause, step));
        let placeholders = |bytes: Option<&[u8]>| {
            String::from_utf8_lossy(bytes.unwrap_or_default())
                .matches("[REDACTED")
                .count()
        };
        for (path, file) in &patch.files {
            let old = self.hunt.start().file(path);
            if self.visible.covers(path) {
                return refuse(
                    format!("{path} is withheld from models."),
                    "Change another file.",
                );
            } else if placeholders(file.as_ref().map(|it| &*it.bytes))
                > placeholders(old.as_ref().map(|it| &*it.bytes))
            {
                return refuse(
                    format!("It would write a placeholder for a secret into {path}."),
                    "Leave the lines with secrets as they are.",
                );
            }
        }
        self.hunt.start().patched(patch)
    }

    /// For a question that needs less of the code than a repair does.
    pub(super) fn short_pack(&self) -> Pack {
        (self.problem.pack)(
            self.problem
                .tokens
                .load(std::sync::atomic::Ordering::Relaxed)
                / 2,
        )
    }

    /// A model that fails on a side question costs the patch nothing.
    pub(super) fn if_answered<T>(&self, answer: Result<Option<T>>) -> Result<Option<T>> {
        match answer {
            Err(error) if error.code != ErrorCode::Cancelled => {
                self.hunt.note(format!("{error} {}", error.next_step));
                Ok(None)
            }
            answer => answer,
        }
    }

    /// Counts it as a copy. An analyser may object to one wording and not to another, so that is proven anew.
    fn as_before(&self, shape: &str, is_reworded: bool) -> Option<Fate> {
        let shapes = self.shapes.borrow();
        let place = shapes.iter().rfind(|(known, _)| known == shape)?.1;
        let mut state = self.hunt.state();
        let tried = &mut state.tried[place].1;
        if is_reworded
            && !tried.had(Gate::StaticRecheck, Outcome::Passed)
            && tried.had(Gate::NoRegression, Outcome::Passed)
            && tried.verdict() != Verdict::Verified
        {
            return None;
        }
        tried.provenance.merit.copies += 1;
        Some(Fate {
            is_repeat: true,
            ..self.fate_of(tried)
        })
    }

    fn keep(&self, tried: Tried, diff: Option<String>) -> (Fate, usize) {
        let fate = self.fate_of(&tried);
        if fate.verdict != Verdict::Verified {
            let diff = diff.map(|it| self.visible.scrub(&it));
            self.attempts.borrow_mut().push(Attempt {
                diff,
                why_it_failed: self
                    .outcome_alone(&tried)
                    .unwrap_or_else(|| self.visible.scrub(&tried.reasons())),
            });
        }
        let place = self.hunt.state().tried.len();
        self.hunt.keep(place, tried);
        (fate, place)
    }

    fn fate_of(&self, tried: &Tried) -> Fate {
        let is_unbuilt = tried.had(Gate::Builds, Outcome::Failed);
        let log = if tried.patched.is_some() && tried.verdict() == Verdict::Rejected {
            tried.decisive_log()
        } else {
            ""
        };
        Fate {
            verdict: tried.verdict(),
            report: self.outcome_alone(tried).unwrap_or_else(|| {
                self.visible
                    .scrub(format!("{}\n{log}", tried.reasons()).trim_end())
            }),
            is_malformed: is_unbuilt || tried.patched.is_none(),
            is_repeat: false,
        }
    }

    /// A model's code could print a withheld file, so nothing that it printed goes back.
    fn outcome_alone(&self, tried: &Tried) -> Option<String> {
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

    fn ask_about_masking(&self, tried: &mut Tried, diff: &str) -> Result<()> {
        let repair = self.hunt.repair;
        let Some(patched) = tried.patched.as_ref().filter(|_| {
            repair.connected.settings.model.opinion && tried.verdict() == Verdict::Verified
        }) else {
            return Ok(());
        };
        let opinion = self.assistant.masking(
            &self.short_pack(),
            diff,
            Instant::now() + TIME_FOR_AN_OPINION,
        );
        if let Some(reason) = self.if_answered(opinion)? {
            let file = self
                .hunt
                .start()
                .changed_paths(patched)?
                .into_iter()
                .next()
                .unwrap_or_default();
            let [before, after] =
                [self.hunt.start(), patched].map(|tree| tree.text(&file).unwrap_or_default());
            let line = before
                .lines()
                .zip(after.lines())
                .take_while(|(old, new)| old == new)
                .count() as u32
                + 1;
            tried.evidence.doubt(Suspicion {
                kind: Masking::ModelOpinion,
                place: Place {
                    file,
                    line,
                    removed: after.lines().count() < before.lines().count(),
                },
                message: format!(
                    "A model thinks that it masks the defect: {}",
                    darner_redact::redact(&reason)
                ),
            });
        }
        Ok(())
    }
}

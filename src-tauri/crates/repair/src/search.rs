//! What one defect's search has tried and found.

use std::collections::HashSet;
use std::time::Instant;

use darner_domain::{
    DefectRecord, Error, ErrorCode, Gate, Level, Outcome, Patch, Result, Search, SourceTree, Stage,
    Verdict,
};
use darner_git::Tree;
use darner_locate::Withheld;
use darner_verify::{Examiner, Reached, Target};
use parking_lot::Mutex;

use crate::budget::CUT_SHORT;
use crate::context::Context;
use crate::first_patch::FirstPatch;
use crate::records::{DefectHistory, Update};
use crate::setup::Repair;
use crate::tried::{Provenance, Tried, candidate_id};

/// Several threads may share it.
pub(crate) struct CandidateSearch<'a> {
    pub repair: &'a Repair<'a>,
    pub defect: &'a DefectRecord,
    pub past: &'a DefectHistory,
    pub target: &'a Target,
    pub(crate) examiner: Box<dyn Examiner + 'a>,
    /// Set if a patch is shown as soon as it is verified.
    pub(crate) first_patch: Option<&'a FirstPatch>,
    started: Instant,
    state: Mutex<State>,
    /// Held while a model's patch is proven. The templates then leave it the cores.
    pub(crate) written_proof: Mutex<()>,
}

#[derive(Default)]
struct State {
    seen: HashSet<String>,
    /// Each with its place in the order of proposal.
    tried: Vec<(usize, Tried)>,
    search: Search,
    proofs_running: usize,
    /// A model or an agent has a verified patch that is not doubted.
    has_written_fix: bool,
}

impl<'a> CandidateSearch<'a> {
    pub(crate) fn new(
        repair: &'a Repair<'a>,
        defect: &'a DefectRecord,
        past: &'a DefectHistory,
        target: &'a Target,
    ) -> Self {
        Self {
            repair,
            defect,
            past,
            target,
            examiner: repair.records.examiner(defect, target, repair.models),
            first_patch: None,
            started: Instant::now(),
            state: Mutex::default(),
            written_proof: Mutex::default(),
        }
    }

    /// What patches are made on: the base, with any test that was written to show the defect.
    pub(crate) fn start(&self) -> &'a Tree {
        self.target
            .with_reproducer()
            .unwrap_or(self.repair.prover.base())
    }

    pub(crate) fn context(&self) -> Result<Context<'a>> {
        let (options, test_files) = (&self.repair.options, self.repair.prover.test_files());
        Context::new(
            self.start(),
            &options.withheld,
            test_files,
            options.syntax.clone(),
        )
    }

    /// Proves and keeps a patched tree, unless it was met before. A lower `order` wins a tie.
    pub(crate) fn offer(&self, order: usize, provenance: Provenance, patched: Tree) -> Result<()> {
        if self.is_new(&patched)? {
            self.keep(order, self.prove(provenance, patched)?);
        }
        Ok(())
    }

    /// Takes out all that was kept, in the order of proposal.
    pub(crate) fn take_tried(&self) -> Vec<Tried> {
        let mut tried = std::mem::take(&mut self.state.lock().tried);
        tried.sort_by_key(|(order, _)| *order);
        tried.into_iter().map(|(_, tried)| tried).collect()
    }

    pub(crate) fn figures(&self) -> Search {
        Search {
            seconds: self.started.elapsed().as_secs_f64(),
            ..self.state.lock().search.clone()
        }
    }

    /// Being cancelled only ends the search. What it has found is kept.
    pub(crate) fn unless_cancelled(&self, ended: Result<()>) -> Result<()> {
        match ended {
            Err(error) if error.code == ErrorCode::Cancelled => {
                self.note(match self.repair.cancel.is_out_of_time() {
                    true => CUT_SHORT,
                    false => "The search was stopped on request.",
                });
                Ok(())
            }
            ended => ended,
        }
    }

    /// Counts `patched` as tried, unless it was met before.
    pub(crate) fn is_new(&self, patched: &Tree) -> Result<bool> {
        let is_new = self.is_unseen(patched)?;
        self.count_tries(is_new.into());
        Ok(is_new)
    }

    pub(crate) fn is_unseen(&self, patched: &Tree) -> Result<bool> {
        Ok(!self.is_decided(patched)? && self.state.lock().seen.insert(patched.id()))
    }

    /// Whether a person has decided on this very patch before.
    pub(crate) fn is_decided(&self, patched: &Tree) -> Result<bool> {
        let mut decided = self
            .past
            .candidates
            .iter()
            .filter(|it| it.decision.is_some())
            .peekable();
        Ok(decided.peek().is_some() && {
            let id = candidate_id(&self.defect.id, &self.repair.prover.base().diff(patched)?);
            decided.any(|it| it.id == id)
        })
    }

    pub(crate) fn count_tries(&self, count: u32) {
        self.state.lock().search.tried += count;
        self.repair.records.progress(Update::Tried(count));
    }

    pub(crate) fn count_screened(&self, count: u32, seconds: f64) {
        self.count_tries(count);
        let search = &mut self.state.lock().search;
        search.screened += count;
        search.screening_seconds += seconds;
    }

    /// One that screening saw remove the failure and break another test.
    pub(crate) fn count_a_miss(&self) {
        let search = &mut self.state.lock().search;
        search.removed_failure += 1;
        search.broke_other_tests += 1;
    }

    /// One that removed the failure, and is not worth a person's time.
    pub(crate) fn set_aside(&self, why: &str) {
        self.state.lock().search.removed_failure += 1;
        self.note(why);
    }

    pub(crate) fn prove(&self, provenance: Provenance, patched: Tree) -> Result<Tried> {
        let prover = self.repair.prover;
        if !prover.keeps_reproducer(self.target, &patched)? {
            let why =
                "It changes the tests, which must stay as they were when they showed the crash.";
            return Ok(Tried::refused(provenance, why.to_owned()));
        }
        self.repair
            .step(Stage::Prove, format!("Proving: {}", provenance.summary));
        let with = |evidence| -> Result<Tried> {
            let mut tried = Tried {
                evidence,
                provenance: provenance.clone(),
                patched: Some(patched.clone()),
            };
            self.past.keep_doubts(&mut tried, prover, &self.defect.id)?;
            Ok(tried)
        };
        let on_progress = |reached: Reached<'_>| {
            if matches!(reached, Reached::Verified(_)) {
                self.repair.note_a_verified_patch();
            }
            if let (Reached::Verified(evidence), Some(first)) = (reached, self.first_patch)
                && let Err(error) = with(evidence.clone()).and_then(|it| first.show(self, it))
            {
                tracing::warn!(%error, "the patch is shown only when the search ends");
            }
        };
        self.state.lock().proofs_running += 1;
        let proven = prover.prove(&patched, Some(self.target), &*self.examiner, &on_progress);
        self.state.lock().proofs_running -= 1;
        if let Some(first) = self.first_patch.filter(|_| self.proofs_running() == 0)
            && let Err(error) = first.show_the_held_one(self)
        {
            tracing::warn!(%error, "the patch is shown only when the search ends");
        }
        match proven {
            // A patch that this disk cannot hold must not end the search for others.
            Err(error) if error.code == ErrorCode::PatchRefused => {
                Ok(Tried::refused(provenance, error.message))
            }
            evidence => with(evidence?),
        }
    }

    pub(crate) fn proofs_running(&self) -> usize {
        self.state.lock().proofs_running
    }

    pub(crate) fn keep(&self, order: usize, tried: Tried) {
        let mut state = self.state.lock();
        if tried.had(Gate::FailureGone, Outcome::Passed) {
            state.search.removed_failure += 1;
            state.search.broke_other_tests +=
                u32::from(tried.had(Gate::NoRegression, Outcome::Failed));
        }
        state.tried.push((order, tried));
    }

    pub(crate) fn count_kept(&self) -> usize {
        self.state.lock().tried.len()
    }

    pub(crate) fn has_verified(&self) -> bool {
        self.state
            .lock()
            .tried
            .iter()
            .any(|(_, it)| it.verdict() == Verdict::Verified)
    }

    /// Tells the templates that they may stop.
    pub(crate) fn announce_written_fix(&self) {
        self.state.lock().has_written_fix = true;
    }

    pub(crate) fn has_written_fix(&self) -> bool {
        self.state.lock().has_written_fix
    }

    /// Whether nothing more needs to be asked of a model or an agent.
    pub(crate) fn is_settled(&self) -> bool {
        let state = self.state.lock();
        state.has_written_fix
            || state
                .tried
                .iter()
                .any(|(_, it)| it.confidence() == Level::High)
    }

    /// The start with a model's or an agent's patch, unless that touches what it may not.
    pub(crate) fn applied(&self, visible: &Withheld, patch: &Patch) -> Result<Tree> {
        let refuse = |cause: String, step| Err(Error::new(ErrorCode::PatchRefused, cause, step));
        let placeholders = |bytes: Option<&[u8]>| {
            String::from_utf8_lossy(bytes.unwrap_or_default())
                .matches("[REDACTED")
                .count()
        };
        for (path, file) in &patch.files {
            let old = self.start().file(path);
            if visible.covers(path) {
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
        self.start().patched(patch)
    }

    pub(crate) fn note(&self, note: impl Into<String>) {
        let (note, mut state) = (darner_redact::redact(&note.into()), self.state.lock());
        if !state.search.notes.contains(&note) {
            state.search.notes.push(note);
        }
    }
}

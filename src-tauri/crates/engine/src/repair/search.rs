//! Looks for one defect's patches: ready ones and templates first, since they are free, and then the model.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use darner_domain::{
    Candidate, ErrorCode, Gate, Outcome, Proposal, Result, Search, Stage, Verdict,
};
use darner_git::Tree;
use darner_store::DefectRecord;
use darner_verify::{Prover, Target};

use super::counted;
use super::session::Repair;
use crate::intake::Known;
use crate::queue::trees_of;
use crate::record::{Provenance, Tried, candidate_id};

/// After a verified patch, this many more are tried, so that the person has its rivals too.
const RIVALS_TRIED: usize = 8;
const MOST_KEPT_OF_A_VERDICT: usize = 5;
const MOST_WORKERS: usize = 4;

pub(super) struct Hunt<'a> {
    pub(super) repair: &'a Repair<'a>,
    pub(super) defect: &'a DefectRecord,
    pub(super) target: &'a Target,
    /// The ids of patches that a person has decided on.
    decided: HashSet<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    seen: HashSet<String>,
    /// Each with its place in the order of proposal.
    tried: Vec<(usize, Tried)>,
    first_verified: Option<usize>,
    search: Search,
}

impl<'a> Hunt<'a> {
    pub(super) fn new(
        repair: &'a Repair<'a>,
        defect: &'a DefectRecord,
        target: &'a Target,
        decided: HashSet<String>,
    ) -> Self {
        Self {
            repair,
            defect,
            target,
            decided,
            state: Mutex::default(),
        }
    }

    /// The candidates worth keeping, best first. Being cancelled only ends the search.
    pub(super) fn run(self, deadline: Instant) -> Result<(Vec<Tried>, Search)> {
        let started = Instant::now();
        match self.try_each_source(deadline) {
            Err(error) if error.code == ErrorCode::Cancelled => {
                self.note("The search was stopped on request.")
            }
            ended => ended?,
        }
        let State {
            mut tried,
            mut search,
            ..
        } = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        tried.sort_by_key(|(order, tried)| {
            (
                tried.verdict(),
                Reverse(tried.evidence.also_passing.len()),
                *order,
            )
        });
        let mut kept: Vec<Tried> = Vec::new();
        for (_, tried) in tried {
            if kept
                .iter()
                .filter(|other| other.verdict() == tried.verdict())
                .count()
                < MOST_KEPT_OF_A_VERDICT
            {
                kept.push(tried);
            }
        }
        search.seconds = started.elapsed().as_secs_f64();
        Ok((kept, search))
    }

    fn try_each_source(&self, deadline: Instant) -> Result<()> {
        self.try_ready_patches()?;
        if self.has_verified() {
            return Ok(());
        }
        let model = self.repair.model;
        let left = deadline.saturating_duration_since(Instant::now());
        let templates_end = Instant::now() + if model.is_some() { left / 3 } else { left };
        self.try_templates(templates_end)?;
        if self.has_verified() {
            return Ok(());
        }
        self.note(match (self.defect.suspects.is_empty(), Instant::now() >= templates_end) {
            (true, _) => "Nothing in the failure points at the project's own code, so the templates had nowhere to look.",
            (_, true) => "The templates ran out of time. A larger `--budget` lets them try more.",
            (_, false) => "Every template that fits the suspects was tried.",
        });
        match model {
            Some(model) => self.try_model(model, deadline)?,
            None => self
                .note("No model was asked. One can make the larger changes that templates cannot."),
        }
        if !self.has_verified() {
            self.note("To prove a patch of your own, run `darner verify --patch FILE`.");
        }
        Ok(())
    }

    /// The analyser's own fixes, and what was verified for the parts that a person merged.
    fn try_ready_patches(&self) -> Result<()> {
        let Repair {
            prover,
            journal,
            connected,
            ..
        } = self.repair;
        for proposal in
            darner_propose::tool_proposals(prover.base(), &self.target.symptoms.failures)
        {
            if let Some(patched) = self.if_new(&proposal)? {
                self.keep(0, self.prove(proposal, patched)?);
            }
        }
        if !self.defect.arranged {
            return Ok(());
        }
        let store = &journal.engine.store;
        for part in Known::read(store, &connected.repository)?.parts_of(&self.defect.id) {
            let is_good = |it: &Candidate| it.verdict == Verdict::Verified && it.decision.is_none();
            if let Some(best) = store.candidates(&part.id)?.into_iter().find(is_good)
                && let Some((from, to)) = trees_of(&connected.vault, &best)?
                && let Some(patched) = prover.base().replay(&from, &to)?
                && self.is_new(&patched)?
            {
                self.keep(0, self.proven(Provenance::of(&best), patched)?);
            }
        }
        Ok(())
    }

    fn try_templates(&self, deadline: Instant) -> Result<()> {
        let prover = self.repair.prover;
        self.repair.journal.step(
            Stage::Search,
            format!(
                "Trying repair templates on {}",
                counted(self.defect.suspects.len(), "suspect")
            ),
        );
        let proposals = darner_propose::template_proposals(
            prover.base(),
            &self.target.symptoms.failures,
            &self.defect.suspects,
        );
        let proposals = Mutex::new(proposals.enumerate());
        let next = || {
            let (order, proposal) = proposals
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()?;
            let has_enough = self
                .state()
                .first_verified
                .is_some_and(|first| order > first + RIVALS_TRIED);
            (!has_enough && Instant::now() < deadline).then_some((order, proposal))
        };
        let work = || -> Result<()> {
            while let Some((order, proposal)) = next() {
                self.repair.journal.cancel().check()?;
                if let Some(patched) = self.if_new(&proposal)?
                    && prover.screen(&patched, self.target)?
                {
                    self.keep(order, self.prove(proposal, patched)?);
                }
            }
            Ok(())
        };
        let workers =
            std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_WORKERS));
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    /// The patched tree, counted as tried, unless it was met before.
    pub(super) fn if_new(&self, proposal: &Proposal) -> Result<Option<Tree>> {
        let patched = self.repair.prover.base().patched(&proposal.patch)?;
        Ok(self.is_new(&patched)?.then_some(patched))
    }

    fn is_new(&self, patched: &Tree) -> Result<bool> {
        let base = self.repair.prover.base();
        let is_decided = !self.decided.is_empty()
            && self
                .decided
                .contains(&candidate_id(&self.defect.id, &base.diff(patched)?));
        let mut state = self.state();
        if is_decided || !state.seen.insert(patched.id()) {
            return Ok(false);
        }
        state.search.tried += 1;
        self.repair.journal.count_try();
        Ok(true)
    }

    pub(super) fn prove(&self, proposal: Proposal, patched: Tree) -> Result<Tried> {
        let Proposal {
            source,
            origin,
            summary,
            ..
        } = proposal;
        self.proven(
            Provenance {
                source,
                origin,
                summary,
            },
            patched,
        )
    }

    fn proven(&self, provenance: Provenance, patched: Tree) -> Result<Tried> {
        self.repair
            .journal
            .step(Stage::Prove, format!("Proving: {}", provenance.summary));
        Ok(Tried {
            evidence: self
                .repair
                .prover
                .prove(&patched, Some(self.target), &|_| {})?,
            provenance,
            patched: Some(patched),
        })
    }

    pub(super) fn keep(&self, order: usize, tried: Tried) {
        let had = |gate, outcome| {
            tried
                .evidence
                .checks
                .iter()
                .any(|check| check.name == gate && check.outcome == outcome)
        };
        let mut state = self.state();
        if had(Gate::FailureGone, Outcome::Passed) {
            state.search.removed_failure += 1;
            state.search.broke_other_tests += u32::from(had(Gate::NoRegression, Outcome::Failed));
        }
        if tried.verdict() == Verdict::Verified {
            state.first_verified.get_or_insert(order);
        }
        state.tried.push((order, tried));
    }

    pub(super) fn has_verified(&self) -> bool {
        self.state().first_verified.is_some()
    }

    pub(super) fn note(&self, note: impl Into<String>) {
        self.state().search.notes.push(note.into());
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tried {
    /// The same patch, through the gates for a wider target.
    pub(super) fn proven_against(&self, prover: &Prover, target: &Target) -> Result<Option<Self>> {
        let Some(patched) = self.patched.clone() else {
            return Ok(None);
        };
        let mut again = Self {
            evidence: prover.prove(&patched, Some(target), &|_| {})?,
            provenance: self.provenance.clone(),
            patched: Some(patched),
        };
        let transcript_id = self
            .evidence
            .checks
            .first()
            .and_then(|check| check.log.as_ref());
        if let Some(log) = self
            .evidence
            .logs
            .iter()
            .find(|log| Some(&log.id) == transcript_id)
        {
            again.attach_transcript(log.clone());
        }
        Ok(Some(again))
    }
}

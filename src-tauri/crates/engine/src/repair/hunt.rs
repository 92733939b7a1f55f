//! What one defect's search has tried and found.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use darner_domain::{Attempt, Check, Gate, Outcome, Reach, Result, Search, Stage, Verdict};
use darner_git::Tree;
use darner_sandbox::Log;
use darner_store::DefectRecord;
use darner_verify::{Prover, Target};

use super::session::Repair;
use crate::record::{Provenance, Tried, candidate_id};

const MOST_KEPT_OF_A_VERDICT: usize = 5;
const LINES_OF_A_LOG: usize = 30;

pub(super) struct Hunt<'a> {
    pub(super) repair: &'a Repair<'a>,
    pub(super) defect: &'a DefectRecord,
    pub(super) target: &'a Target,
    /// The ids of patches that a person has decided on.
    decided: HashSet<String>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    seen: HashSet<String>,
    /// Each with its place in the order of proposal.
    pub(super) tried: Vec<(usize, Tried)>,
    pub(super) search: Search,
}

impl<'a> Hunt<'a> {
    pub(super) fn new(
        repair: &'a Repair<'a>,
        defect: &'a DefectRecord,
        target: &'a Target,
    ) -> Result<Self> {
        let known = repair
            .journal
            .engine
            .store
            .candidates(&defect.id)?
            .into_iter();
        let decided = known
            .filter(|it| it.decision.is_some())
            .map(|it| it.id)
            .collect();
        Ok(Self {
            repair,
            defect,
            target,
            decided,
            state: Mutex::default(),
        })
    }

    /// What patches are made on: the base, with any test that was written to show the defect.
    pub(super) fn start(&self) -> &'a Tree {
        self.target
            .with_reproducer()
            .unwrap_or(self.repair.prover.base())
    }

    /// The candidates worth keeping, best first. The others still count in the metrics.
    pub(super) fn into_findings(self) -> Result<(Vec<Tried>, Search)> {
        let attempt = |(_, tried): &(usize, Tried)| {
            Ok(Attempt {
                id: tried.id(self.repair.prover, &self.defect.id)?,
                defect_id: self.defect.id.clone(),
                source: tried.provenance.source,
                origin: tried.provenance.origin.clone(),
                count: tried.provenance.merit.copies + 1,
                reach: Reach::of(&tried.evidence.checks),
                route: None,
                at: crate::now(),
            })
        };
        let attempts = self
            .state()
            .tried
            .iter()
            .map(attempt)
            .collect::<Result<Vec<_>>>()?;
        let screened = self.state().search.screened;
        self.repair
            .journal
            .engine
            .store
            .add_attempts(&self.defect.id, &attempts, screened)?;
        let State {
            mut tried, search, ..
        } = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        tried.sort_by_key(|(order, tried)| standing(*order, tried));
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
        Ok((kept, search))
    }

    /// Counts `patched` as tried, unless it was met before.
    pub(super) fn is_new(&self, patched: &Tree) -> Result<bool> {
        let is_new = self.is_unseen(patched)?;
        self.count_tries(is_new.into());
        Ok(is_new)
    }

    pub(super) fn is_unseen(&self, patched: &Tree) -> Result<bool> {
        let base = self.repair.prover.base();
        let is_decided = !self.decided.is_empty()
            && self
                .decided
                .contains(&candidate_id(&self.defect.id, &base.diff(patched)?));
        Ok(!is_decided && self.state().seen.insert(patched.id()))
    }

    pub(super) fn count_tries(&self, count: u32) {
        self.state().search.tried += count;
        self.repair.journal.count_tries(count);
    }

    /// One that screening saw remove the failure and break another test.
    pub(super) fn count_a_miss(&self) {
        let search = &mut self.state().search;
        search.removed_failure += 1;
        search.broke_other_tests += 1;
    }

    pub(super) fn prove(&self, provenance: Provenance, patched: Tree) -> Result<Tried> {
        let Repair {
            prover, journal, ..
        } = self.repair;
        if !prover.keeps_reproducer(self.target, &patched)? {
            let why =
                "It changes the tests, which must stay as they were when they showed the crash.";
            return Ok(Tried::refused(provenance, why.to_owned()));
        }
        journal.step(Stage::Prove, format!("Proving: {}", provenance.summary));
        let evidence = prover.prove(&patched, Some(self.target), &|_| {})?;
        let mut tried = Tried {
            evidence,
            provenance,
            patched: Some(patched),
        };
        journal
            .engine
            .keep_doubts(&mut tried, prover, &self.defect.id)?;
        Ok(tried)
    }

    pub(super) fn keep(&self, order: usize, tried: Tried) {
        let mut state = self.state();
        if tried.had(Gate::FailureGone, Outcome::Passed) {
            state.search.removed_failure += 1;
            state.search.broke_other_tests +=
                u32::from(tried.had(Gate::NoRegression, Outcome::Failed));
        }
        state.tried.push((order, tried));
    }

    pub(super) fn has_verified(&self) -> bool {
        self.state()
            .tried
            .iter()
            .any(|(_, it)| it.verdict() == Verdict::Verified)
    }

    pub(super) fn note(&self, note: impl Into<String>) {
        let (note, mut state) = (darner_redact::redact(&note.into()), self.state());
        if !state.search.notes.contains(&note) {
            state.search.notes.push(note);
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The best candidate has the least.
pub(super) fn standing(order: usize, tried: &Tried) -> impl Ord + use<> {
    let merit = &tried.provenance.merit;
    (
        tried.verdict(),
        Reverse(tried.evidence.also_passing.len()),
        merit.is_demoted,
        // The bits of a float that is not negative are in its order.
        Reverse(merit.score.map(f64::to_bits)),
        order,
    )
}

impl Tried {
    /// One that never became a patch.
    pub(super) fn refused(provenance: Provenance, why: String) -> Self {
        let checks = vec![Check::new(
            Gate::Applies,
            Outcome::Failed,
            darner_redact::redact(&why),
        )];
        Self {
            provenance,
            patched: None,
            evidence: darner_verify::Evidence {
                checks,
                ..Default::default()
            },
        }
    }

    pub(super) fn had(&self, gate: Gate, outcome: Outcome) -> bool {
        self.evidence
            .checks
            .iter()
            .any(|check| check.name == gate && check.outcome == outcome)
    }

    /// Why it has its verdict.
    pub(super) fn reasons(&self) -> String {
        let decisive = Verdict::of(&self.evidence.checks).1;
        let further = decisive
            .iter()
            .flat_map(|check| check.suspicions.iter().skip(1));
        let detail = decisive
            .map(|check| check.detail.clone())
            .unwrap_or_default();
        further.fold(detail, |text, suspicion| format!("{text}\n{suspicion}"))
    }

    /// The first gate has no log of its own, and the reply is what it judged.
    pub(super) fn attach_transcript(&mut self, transcript: Log) {
        if let Some(applies) = self.evidence.checks.first_mut() {
            applies.log = Some(transcript.id.clone());
        }
        self.evidence.logs.push(transcript);
    }

    /// The end of the log of the gate that decided its verdict.
    pub(super) fn decisive_log(&self) -> &str {
        let id = Verdict::of(&self.evidence.checks)
            .1
            .and_then(|check| check.log.as_ref());
        let text = self
            .evidence
            .logs
            .iter()
            .find(|log| Some(&log.id) == id)
            .map_or("", |log| &log.text);
        &text[text
            .rmatch_indices('\n')
            .nth(LINES_OF_A_LOG)
            .map_or(0, |(at, _)| at)..]
    }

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
        again.evidence.keep_doubts(&self.evidence.checks);
        again.take_transcript_of(self);
        Ok(Some(again))
    }

    pub(super) fn take_transcript_of(&mut self, other: &Self) {
        let id = other
            .evidence
            .checks
            .first()
            .and_then(|check| check.log.as_ref());
        if let Some(log) = other.evidence.logs.iter().find(|log| Some(&log.id) == id) {
            self.attach_transcript(log.clone());
        }
    }
}

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{CandidateId, DefectId};
use crate::{
    Cause, Challenge, ChangedCall, Check, Confidence, Decision, DecisionKind, Early, Gate, Grounds,
    Level, Merit, Outcome, Patch, Proof, Risk, RiskFacts, Timestamp, Verdict,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CandidateSource {
    /// An analyser's own fix for its finding.
    Tool,
    Template,
    Model,
    /// A model that used tools.
    Agent,
    /// Brought by a person or another tool, through `verify`.
    External,
}

/// A patch that has not met the gates yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub patch: Patch,
    pub source: CandidateSource,
    /// The template's name, the model with its prompt version, or the patch's file or branch.
    pub origin: String,
    /// One imperative line, fit for a commit's subject.
    pub summary: String,
}

/// One revision of a patch for one defect, with its latest proof and decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Candidate {
    pub id: CandidateId,
    pub defect_id: DefectId,
    pub source: CandidateSource,
    pub origin: String,
    pub summary: String,
    pub verdict: Verdict,
    /// That of the check which decided the verdict.
    #[serde(default)]
    pub cause: Option<Cause>,
    /// The verdict's reason, in a sentence.
    pub detail: String,
    #[serde(default)]
    pub confidence: Confidence,
    /// What gives another result with the patch, the most surprising first.
    #[serde(default)]
    pub behaviour: Vec<ChangedCall>,
    /// Applies with `git apply`. Null for a reply that never became a patch.
    pub diff: Option<String>,
    /// The files that it removes. Landing it then takes a confirmation.
    pub deletes: Vec<String>,
    pub merit: Merit,
    /// What reviewers said of it and of the candidates that it revises, oldest first.
    pub remarks: Vec<Remark>,
    pub checks: Vec<Check>,
    pub proof: Option<Proof>,
    /// Why the proof no longer holds.
    pub stale: Option<String>,
    pub risk: Risk,
    /// What `risk` is worked out from.
    #[serde(skip)]
    pub risk_facts: Option<RiskFacts>,
    pub decision: Option<Decision>,
    /// The decision is a teammate's, and only their machine can undo it.
    #[serde(default)]
    pub is_decided_elsewhere: bool,
    pub created_at: Timestamp,
}

/// A reviewer's comment or question, and what the model made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Remark {
    pub id: String,
    pub candidate_id: CandidateId,
    pub author: String,
    pub text: String,
    pub answer: String,
    /// The candidate that came of it.
    pub revision: Option<CandidateId>,
    pub at: Timestamp,
}

/// In the origin of a smaller version, between its parent's origin and its parent's id.
pub const PART_OF: &str = ", the needed part of ";

/// The origin of the patch that a candidate was cut from, or else its own.
pub fn first_origin(origin: &str) -> &str {
    origin.split_once(PART_OF).map_or(origin, |it| it.0)
}

impl CandidateSource {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Template => "template",
            Self::Model => "model",
            Self::Agent => "agent",
            Self::External => "external",
        }
    }
}

impl Candidate {
    /// Verified, and not decided on.
    pub fn is_waiting(&self) -> bool {
        self.verdict == Verdict::Verified && self.decision.is_none()
    }

    /// It need not fix anything, and may edit tests that the code also passes as they stood.
    pub fn does_no_harm(&self) -> bool {
        let is_harmless = |check: &Check| match (check.name, check.outcome) {
            (_, Outcome::Passed) | (Gate::FailureGone, Outcome::Inconclusive) => true,
            (Gate::Builds | Gate::StaticRecheck | Gate::Challenge, Outcome::Skipped) => true,
            (Gate::Integrity, Outcome::Suspect) => {
                self.verdict == Verdict::Unproven && check.tests.is_empty()
            }
            _ => false,
        };
        self.checks.iter().all(is_harmless)
    }

    /// Who says that it has its verdict, while it has not been proven on this machine.
    pub fn proven_elsewhere(&self) -> Option<&str> {
        self.proof.as_ref()?.binding.elsewhere.as_deref()
    }

    pub fn challenge(&self) -> Option<&Challenge> {
        self.proof.as_ref()?.challenge.as_ref()
    }

    pub fn counterexamples(&self) -> &[crate::Counterexample] {
        self.challenge().map_or(&[], |it| &it.counterexamples)
    }

    /// Sets what follows from its proof and its rivals. `all` are the defect's candidates.
    pub fn weigh(&mut self, all: &[Self]) {
        self.confidence = Confidence::of(&Grounds {
            verdict: self.verdict,
            source: self.source,
            merit: &self.merit,
            challenge: self.challenge(),
            has_rival: self.has_rival(all),
            was_reverted: self.merit.edited_by.is_none()
                && all.iter().any(|it| {
                    it.decision_kind() == Some(DecisionKind::Reverted) && self.is_a_version_of(it)
                }),
        });
        let behaviour = self.challenge().map(|it| it.behaviour.clone());
        self.behaviour = behaviour.unwrap_or_default();
    }

    /// Why a person must read it, although it is verified.
    pub fn doubt(&self) -> Option<String> {
        let Confidence { level, reasons } = &self.confidence;
        let unsure = (*level != Level::High).then(|| {
            let reason = reasons.first().map_or("", String::as_str);
            format!("Its confidence is {}. {reason}", crate::name_of(level))
        });
        let fact = self.risk_facts.as_ref().and_then(|it| it.doubts.first());
        fact.cloned().or(unsure)
    }

    /// The branch that it belongs on.
    pub fn branch(&self) -> Option<&str> {
        self.proof.as_ref()?.branch.as_deref()
    }

    /// Whether one of `all` is verified too, and no version of this one.
    pub fn has_rival(&self, all: &[Self]) -> bool {
        let is_rival = |other: &Self| {
            other.id != self.id
                && other.verdict == Verdict::Verified
                && (other.is_accepted()
                    || other.decision.is_none() && other.merit.early != Some(Early::Replaced))
                && !self.is_a_version_of(other)
        };
        !self.merit.is_chosen && (self.merit.is_demoted || all.iter().any(is_rival))
    }

    /// Whether one of the two is a revision or a smaller part of the other.
    fn is_a_version_of(&self, other: &Self) -> bool {
        let smaller = |it: &Self| it.proof.as_ref()?.strength.as_ref()?.smaller.clone();
        let leads_to = |one: &Self, other: &Self| {
            other.merit.revises.as_ref() == Some(&one.id)
                || smaller(one).as_ref() == Some(&other.id)
        };
        leads_to(self, other) || leads_to(other, self)
    }

    pub fn is_accepted(&self) -> bool {
        self.decision_kind() == Some(DecisionKind::Accepted)
    }

    fn decision_kind(&self) -> Option<DecisionKind> {
        self.decision.as_ref().map(|decision| decision.decision)
    }
}

/// Puts the best first: by decision, freshness, verdict and confidence. Ties keep their order.
pub fn rank(candidates: &mut [Candidate]) {
    candidates.sort_by_key(|candidate| {
        let standing = match candidate.decision_kind() {
            Some(DecisionKind::Accepted) => 0,
            None => 1,
            Some(DecisionKind::Rejected | DecisionKind::Reverted) => 2,
        };
        let is_claim = candidate.proven_elsewhere().is_some();
        (
            standing,
            candidate.stale.is_some() && !is_claim,
            candidate.verdict,
            is_claim,
            // What a person asked for keeps its place.
            match candidate.merit.revises {
                // What a smaller version lacks may be needed, and only untested.
                _ if candidate.origin.contains(PART_OF) => Level::Low,
                Some(_) => Level::High,
                None => candidate.confidence.level,
            },
        )
    });
}

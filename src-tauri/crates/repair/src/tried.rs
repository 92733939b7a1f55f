//! A candidate that has met the gates.

use darner_domain::{
    Candidate, CandidateId, CandidateSource, Cause, Check, Confidence, DefectId, Gate, Grounds,
    Level, Merit, Outcome, Proposal, Result, Risk, Verdict, content_id, first_origin, now,
};
use darner_git::{ObjectStore, Tree};
use darner_redact::redact;
use darner_sandbox::Log;
use darner_verify::{Evidence, Examiner, Prover, Target};

const LINES_OF_A_LOG: usize = 30;

/// Where a patch came from.
#[derive(Clone)]
pub struct Provenance {
    pub source: CandidateSource,
    pub origin: String,
    pub summary: String,
    pub merit: Merit,
}

impl Provenance {
    pub fn of(candidate: &Candidate) -> Self {
        Self {
            source: candidate.source,
            origin: candidate.origin.clone(),
            summary: candidate.summary.clone(),
            merit: candidate.merit.clone(),
        }
    }

    pub fn new(source: CandidateSource, origin: String, summary: String) -> Self {
        Self {
            source,
            origin,
            summary,
            merit: Merit::default(),
        }
    }

    /// A template's edit. A revert is filed with them, but brings back code that a person wrote.
    pub(crate) fn is_a_guess(&self) -> bool {
        self.source == CandidateSource::Template && first_origin(&self.origin) != "revert"
    }

    /// A candidate without a patch or a proof.
    pub fn candidate(
        &self,
        id: CandidateId,
        defect_id: &DefectId,
        checks: Vec<Check>,
    ) -> Candidate {
        let (verdict, decisive) = Verdict::of(&checks);
        Candidate {
            id,
            defect_id: defect_id.to_owned(),
            source: self.source,
            origin: redact(&self.origin),
            summary: redact(&self.summary),
            verdict,
            cause: decisive.and_then(|check| check.cause),
            detail: decisive
                .map(|check| check.detail.clone())
                .unwrap_or_default(),
            confidence: Confidence::default(),
            behaviour: Vec::new(),
            diff: None,
            deletes: Vec::new(),
            merit: self.merit.clone(),
            remarks: Vec::new(),
            checks,
            proof: None,
            stale: None,
            risk: Risk::default(),
            risk_facts: None,
            decision: None,
            is_decided_elsewhere: false,
            created_at: now(),
        }
    }
}

impl From<Proposal> for Provenance {
    fn from(proposal: Proposal) -> Self {
        Self::new(proposal.source, proposal.origin, proposal.summary)
    }
}

/// A candidate that has met the gates, or that never became a patch.
pub struct Tried {
    pub provenance: Provenance,
    pub patched: Option<Tree>,
    pub evidence: Evidence,
}

pub fn candidate_id(defect_id: &DefectId, diff: &str) -> CandidateId {
    content_id([defect_id.as_str(), diff]).into()
}

impl Tried {
    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.evidence.checks).0
    }

    /// Apart from its rivals.
    pub(crate) fn confidence(&self) -> Level {
        let grounds = Grounds {
            verdict: self.verdict(),
            source: self.provenance.source,
            merit: &self.provenance.merit,
            challenge: self.evidence.challenge.as_ref(),
            has_rival: false,
            was_reverted: false,
        };
        Confidence::of(&grounds).level
    }

    pub fn id(&self, prover: &Prover, defect_id: &DefectId) -> Result<CandidateId> {
        let logs = self.evidence.logs.iter().map(|log| log.id.as_str());
        Ok(match &self.patched {
            Some(patched) => candidate_id(defect_id, &prover.base().diff(patched)?),
            None => content_id([defect_id.as_str()].into_iter().chain(logs)).into(),
        })
    }

    /// One that never became a patch.
    pub fn refused(provenance: Provenance, why: String) -> Self {
        let checks = vec![Check::stopped(
            Gate::Applies,
            Cause::DoesNotApply,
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

    pub fn had(&self, gate: Gate, outcome: Outcome) -> bool {
        self.evidence
            .checks
            .iter()
            .any(|check| check.name == gate && check.outcome == outcome)
    }

    pub(crate) fn has_a_counterexample(&self) -> bool {
        self.had(Gate::Challenge, Outcome::Suspect)
    }

    /// The counterexamples, for whoever made the patch. With `hides_values`, only their kinds, since
    /// the patched code could have put a withheld file into a result.
    pub(crate) fn counterexamples(&self, hides_values: bool) -> String {
        let found = (self.evidence.challenge.iter()).flat_map(|it| &it.counterexamples);
        let told = found.map(|it| match hides_values {
            true => it.kind.sentence().to_owned(),
            false => it.to_string(),
        });
        Vec::from_iter(told).join("\n")
    }

    /// What speaks against a verified patch, if no strong evidence outweighs it.
    pub(crate) fn doubts(&self) -> &[String] {
        let counts = self.verdict() == Verdict::Verified && self.confidence() != Level::High;
        let challenge = self.evidence.challenge.as_ref().filter(|_| counts);
        challenge.map_or(&[], |it| &it.doubts)
    }

    /// Whether its verdict rests on running any of its code.
    pub(crate) fn has_run(&self) -> bool {
        let decisive = Verdict::of(&self.evidence.checks).1;
        !decisive.is_some_and(|it| matches!(it.name, Gate::Applies | Gate::Integrity))
    }

    /// Why it has its verdict.
    pub(crate) fn reasons(&self) -> String {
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
    pub(crate) fn attach_transcript(&mut self, transcript: Log) {
        if let Some(applies) = self.evidence.checks.first_mut() {
            applies.log = Some(transcript.id.clone());
        }
        self.evidence.logs.push(transcript);
    }

    /// The end of the log of the gate that decided its verdict.
    pub(crate) fn decisive_log(&self) -> &str {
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
    pub(crate) fn proven_against(
        &self,
        prover: &Prover,
        target: &Target,
        examiner: &dyn Examiner,
    ) -> Result<Option<Self>> {
        let Some(patched) = self.patched.clone() else {
            return Ok(None);
        };
        let mut again = Self {
            evidence: prover.prove(&patched, Some(target), examiner, &|_| {})?,
            provenance: self.provenance.clone(),
            patched: Some(patched),
        };
        (again.evidence).keep_doubts(&self.evidence.checks, self.evidence.challenge.as_ref());
        again.take_transcript_of(self);
        Ok(Some(again))
    }

    pub(crate) fn take_transcript_of(&mut self, other: &Self) {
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

/// The trees without and with a candidate's patch, as it was last proven.
pub fn trees_of(objects: &ObjectStore, candidate: &Candidate) -> Result<Option<(Tree, Tree)>> {
    candidate
        .proof
        .as_ref()
        .map(|it| objects.change(it.trees()))
        .transpose()
}

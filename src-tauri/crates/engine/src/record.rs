//! Turns what a run found into stored defects and candidates.

use darner_domain::{
    Candidate, CandidateSource, Check, Failure, Masking, Merit, PART_OF, Place, Proof, Proposal,
    Repository, Reproduction, Result, Risk, Search, SourceTree, Suspicion, Symptoms, Verdict,
    content_id,
};
use darner_git::Tree;
use darner_redact::detect::is_secret_file;
use darner_redact::redact;
use darner_sandbox::Log;
use darner_store::{DefectRecord, NewCandidate};
use darner_verify::{Evidence, Overrides, Prover, Target};

use crate::{Engine, now, unique_id};

/// Where a patch came from.
#[derive(Clone)]
pub(crate) struct Provenance {
    pub(crate) source: CandidateSource,
    pub(crate) origin: String,
    pub(crate) summary: String,
    pub(crate) merit: Merit,
}

impl Provenance {
    pub(crate) fn of(candidate: &Candidate) -> Self {
        Self {
            source: candidate.source,
            origin: candidate.origin.clone(),
            summary: candidate.summary.clone(),
            merit: candidate.merit.clone(),
        }
    }

    pub(crate) fn new(source: CandidateSource, origin: String, summary: String) -> Self {
        Self {
            source,
            origin,
            summary,
            merit: Merit::default(),
        }
    }

    /// A candidate without a patch or a proof.
    pub(crate) fn candidate(&self, id: String, defect_id: &str, checks: Vec<Check>) -> Candidate {
        let (verdict, decisive) = Verdict::of(&checks);
        Candidate {
            id,
            defect_id: defect_id.to_owned(),
            source: self.source,
            origin: redact(&self.origin),
            summary: redact(&self.summary),
            verdict,
            detail: decisive
                .map(|check| check.detail.clone())
                .unwrap_or_default(),
            diff: None,
            deletes: Vec::new(),
            merit: self.merit.clone(),
            remarks: Vec::new(),
            checks,
            proof: None,
            stale: None,
            risk: Risk::default(),
            hazards: None,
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

/// The files of `base` that `patched` lacks.
pub(crate) fn deleted(base: &Tree, patched: &Tree) -> Result<Vec<String>> {
    let mut paths = base.changed_paths(patched)?;
    paths.retain(|path| base.file(path).is_some() && patched.file(path).is_none());
    Ok(paths)
}

/// A candidate that has met the gates, or that never became a patch.
pub(crate) struct Tried {
    pub(crate) provenance: Provenance,
    pub(crate) patched: Option<Tree>,
    pub(crate) evidence: Evidence,
}

/// Ready to be stored.
pub(crate) struct Entry {
    pub(crate) candidate: Candidate,
    logs: Vec<Log>,
    /// A part of its patch that is verified too.
    pub(crate) smaller: Option<Box<Entry>>,
}

impl Entry {
    /// For a patch that was aimed at all of `defect`, though not all of it may fail any more.
    pub(crate) fn cover(&mut self, defect: &Symptoms) {
        if let Some(proof) = &mut self.candidate.proof {
            proof.cover(defect);
        }
        if let Some(smaller) = &mut self.smaller {
            smaller.cover(defect);
        }
    }
}

pub(crate) fn defect_id(repository: &Repository, symptoms: &Symptoms) -> String {
    content_id([&repository.id, &symptoms.fingerprint()])
}

pub(crate) fn candidate_id(defect_id: &str, diff: &str) -> String {
    content_id([defect_id, diff])
}

impl Tried {
    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::of(&self.evidence.checks).0
    }

    pub(crate) fn id(&self, prover: &Prover, defect_id: &str) -> Result<String> {
        let logs = self.evidence.logs.iter().map(|log| log.id.as_str());
        Ok(match &self.patched {
            Some(patched) => candidate_id(defect_id, &prover.base().diff(patched)?),
            None => content_id([defect_id].into_iter().chain(logs)),
        })
    }

    pub(crate) fn entry(
        self,
        prover: &Prover,
        defect_id: &str,
        target: Option<&Target>,
    ) -> Result<Entry> {
        let id = self.id(prover, defect_id)?;
        let hazards = |patched: &Tree| {
            let changed = prover.base().changed_paths(patched)?;
            let test_files = prover.test_files_with(patched)?;
            let mut hazards = darner_verify::hazards(
                prover.base(),
                patched,
                &changed,
                &test_files,
                &self.evidence,
            );
            if self.verdict() == Verdict::Verified {
                hazards.doubts = crate::risk::doubts(prover, patched, &changed, target);
            }
            Ok(hazards)
        };
        let hazards = self.patched.as_ref().map(hazards).transpose()?;
        let Evidence {
            checks,
            mut logs,
            notes,
            mut strength,
            smaller,
            also_passing,
            still_passing,
            ..
        } = self.evidence;
        let Some(patched) = self.patched else {
            let candidate = self.provenance.candidate(id, defect_id, checks);
            return Ok(Entry {
                candidate,
                logs,
                smaller: None,
            });
        };
        prover.base().keep().and(patched.keep())?;
        if prover.snapshot().has_uncommitted_work() {
            let mut edited = prover.base().changed_paths(&patched)?;
            edited.retain(|it| prover.base().size_of(it).is_some() && !is_secret_file(it));
            patched.vault().note_patched(edited)?;
        }
        let diff = prover.base().diff(&patched)?;
        let smaller = smaller.map(|smaller| {
            let (patched, evidence) = *smaller;
            let provenance = Provenance {
                origin: format!("{}{PART_OF}{}", self.provenance.origin, &id[..8]),
                merit: Merit {
                    revises: self.provenance.merit.revises.clone(),
                    ..Merit::default()
                },
                ..self.provenance.clone()
            };
            Self {
                provenance,
                patched: Some(patched),
                evidence,
            }
            .entry(prover, defect_id, target)
        });
        let smaller = smaller.transpose()?.map(Box::new);
        if let Some(strength) = &mut strength {
            strength.smaller = smaller.as_ref().map(|entry| entry.candidate.id.clone());
        }
        let baseline = target.and_then(|target| target.log.clone());
        let passing = (!still_passing.is_empty()).then(|| Log::listing(&still_passing));
        let proof = Proof {
            id: unique_id(),
            binding: prover.binding().clone(),
            patched_tree: patched.id(),
            tests: target.map(|target| [target.symptoms.tests(), also_passing].concat()),
            fingerprints: target.map(|target| {
                let failures = target.symptoms.alerts_and_errors();
                failures.map(Failure::fingerprint).collect()
            }),
            base_commit: prover.snapshot().head.commit.clone(),
            branch: prover.snapshot().head.branch.clone(),
            uncommitted: prover.snapshot().has_uncommitted_work(),
            notes,
            strength,
            baseline_log: baseline.as_ref().map(|log| log.id.clone()),
            passing_log: passing.as_ref().map(|log| log.id.clone()),
            proved_at: now(),
        };
        logs.extend(baseline.into_iter().chain(passing));
        let unproven = self.provenance.candidate(id, defect_id, checks);
        let candidate = Candidate {
            diff: Some(diff).filter(|diff| !diff.is_empty()),
            deletes: deleted(prover.base(), &patched)?,
            proof: Some(proof),
            hazards,
            ..unproven
        };
        Ok(Entry {
            candidate,
            logs,
            smaller,
        })
    }
}

impl Engine {
    /// What a model said against a patch stands, by whatever road the patch comes again.
    pub(crate) fn keep_doubts(
        &self,
        tried: &mut Tried,
        prover: &Prover,
        defect_id: &str,
    ) -> Result<()> {
        if let Some(patched) = &tried.patched {
            let id = candidate_id(defect_id, &prover.base().diff(patched)?);
            let known = self.store.candidates(defect_id)?;
            known
                .iter()
                .filter(|it| it.id == id)
                .for_each(|it| tried.evidence.keep_doubts(&it.checks));
            let finding = self.store.finding_behind(defect_id)?;
            if let Some(finding) =
                finding.filter(|it| it.is_in_doubt() && tried.verdict() == Verdict::Verified)
            {
                tried.evidence.doubt(Suspicion {
                    kind: Masking::ModelOpinion,
                    place: Place { file: finding.file, line: finding.line, removed: false },
                    message: "It passes a test that a model wrote for a review, and that never passed before. Whether that test expects the right thing is for you to judge.".to_owned(),
                });
            }
        }
        Ok(())
    }

    pub(crate) fn save_entry(&self, entry: &Entry, position: Option<i64>) -> Result<()> {
        // First, so that nothing stored refers to a candidate that is not.
        if let Some(smaller) = &entry.smaller {
            self.save_entry(smaller, Some(position.unwrap_or_default() + 1))?;
        }
        let logs = entry
            .logs
            .iter()
            .map(|log| (log.id.as_str(), log.text.as_str()));
        self.store.save_candidate(&NewCandidate {
            candidate: &entry.candidate,
            position,
            logs: logs.collect(),
        })?;
        self.absorb_mended_by(&entry.candidate)?;
        self.save_routes(&entry.candidate.defect_id)
    }

    /// The defect as it was just seen, on top of whatever is known of it. It is not stored yet.
    pub(crate) fn sighting(
        &self,
        id: String,
        repository: &Repository,
        symptoms: &Symptoms,
        overrides: &Overrides,
    ) -> Result<DefectRecord> {
        let known = self.store.defect(&id)?;
        let arranged = known.as_ref().is_some_and(|known| known.arranged);
        let (first_seen, suspects, located, search) = match known {
            Some(known) => (
                known.first_seen,
                known.suspects,
                known.located,
                known.search,
            ),
            None => (now(), Vec::new(), Default::default(), Search::default()),
        };
        Ok(DefectRecord {
            id,
            repository: repository.clone(),
            title: title(symptoms),
            symptoms: symptoms.clone(),
            reproduction: Reproduction::Real,
            suspects,
            located,
            search,
            overrides: serde_json::json!(overrides),
            run_id: None,
            closed_as: None,
            merged_into: None,
            arranged,
            first_seen,
            last_seen: now(),
        })
    }
}

pub(crate) fn overrides_of(defect: &DefectRecord) -> Overrides {
    serde_json::from_value(defect.overrides.clone()).unwrap_or_default()
}

pub(crate) fn title(symptoms: &Symptoms) -> String {
    let reproducer = || {
        symptoms
            .repro
            .as_ref()
            .map(|command| format!("`{command}` fails"))
    };
    let title = symptoms.failures.first().map(Failure::title);
    redact(
        &title
            .filter(|title| !title.is_empty())
            .or_else(reproducer)
            .unwrap_or_default(),
    )
}

//! Turns a tried patch into a candidate with its proof.

use darner_domain::{
    Candidate, DefectId, Failure, Merit, PART_OF, Proof, Result, SourceTree, Symptoms, Verdict,
    now, unique_id,
};
use darner_git::Tree;
use darner_redact::detect::is_secret_file;
use darner_sandbox::Log;
use darner_verify::{Evidence, Prover, Target};

use crate::tried::{Provenance, Tried};

/// Ready to be stored.
pub struct Entry {
    pub candidate: Candidate,
    pub logs: Vec<Log>,
    /// A part of its patch that is verified too.
    pub smaller: Option<Box<Entry>>,
}

impl Entry {
    /// For a patch that was aimed at all of `defect`, though not all of it may fail any more.
    pub fn cover(&mut self, defect: &Symptoms) {
        if let Some(proof) = &mut self.candidate.proof {
            proof.cover(defect);
        }
        if let Some(smaller) = &mut self.smaller {
            smaller.cover(defect);
        }
    }
}

impl Tried {
    pub fn entry(
        self,
        prover: &Prover,
        defect_id: &DefectId,
        target: Option<&Target>,
    ) -> Result<Entry> {
        let id = self.id(prover, defect_id)?;
        let risk_facts = |patched: &Tree| {
            let changed = prover.base().changed_paths(patched)?;
            let test_files = prover.test_files_with(patched)?;
            let mut risk_facts = darner_verify::risk_facts(
                prover.base(),
                patched,
                &changed,
                &test_files,
                &self.evidence,
            );
            if self.verdict() == Verdict::Verified {
                risk_facts.doubts = darner_verify::doubts(prover, patched, &changed);
            }
            Ok(risk_facts)
        };
        let risk_facts = self.patched.as_ref().map(risk_facts).transpose()?;
        let Evidence {
            checks,
            mut logs,
            notes,
            challenge,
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
            patched.objects().note_patched(edited)?;
        }
        let diff = prover.base().diff(&patched)?;
        let smaller = smaller.map(|smaller| {
            let (patched, evidence) = *smaller;
            let provenance = Provenance {
                origin: format!("{}{PART_OF}{}", self.provenance.origin, &id[..8]),
                merit: Merit {
                    revises: self.provenance.merit.revises.clone(),
                    blind_edits: self.provenance.merit.blind_edits,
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
            id: unique_id().into(),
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
            challenge,
            baseline_log: baseline.as_ref().map(|log| log.id.clone()),
            passing_log: passing.as_ref().map(|log| log.id.clone()),
            proved_at: now(),
        };
        logs.extend(baseline.into_iter().chain(passing));
        let unproven = self.provenance.candidate(id, defect_id, checks);
        let mut candidate = Candidate {
            diff: Some(diff).filter(|diff| !diff.is_empty()),
            deletes: deleted(prover.base(), &patched)?,
            proof: Some(proof),
            risk_facts,
            ..unproven
        };
        candidate.weigh(&[]);
        Ok(Entry {
            candidate,
            logs,
            smaller,
        })
    }
}

/// The files of `base` that `patched` lacks.
pub fn deleted(base: &Tree, patched: &Tree) -> Result<Vec<String>> {
    let mut paths = base.changed_paths(patched)?;
    paths.retain(|path| base.file(path).is_some() && patched.file(path).is_none());
    Ok(paths)
}

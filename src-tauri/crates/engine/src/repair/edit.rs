//! A reviewer's own version of a candidate.

use darner_domain::{
    Candidate, CandidateSource, DefectRecord, Error, ErrorCode, Merit, Result, Verdict, now,
};
use darner_git::Tree;
use darner_repair::{Provenance, Tried, trees_of};
use darner_verify::Prover;

use super::Repairs;
use crate::context::{RepositoryContext, actor};
use crate::examiner::{ExamSubject, Writer};
use crate::proving::{aim_at_all, no_longer_applies, summary};
use crate::queue::Queue;
use crate::{Input, Observer};

/// In the origin of a person's version, before its original's id.
pub(crate) const EDIT_OF: &str = "an edit of ";

impl Repairs<'_> {
    /// Proves `diff`, an edited copy of the candidate's, as a new candidate. Both are kept.
    pub fn edit(&self, id: &str, diff: Input, observer: &Observer) -> Result<Candidate> {
        let bytes = diff.into_bytes()?;
        self.prove_version(id, observer, |from, _| {
            from.patched(&darner_patch::from_edited_diff(&bytes, from)?)
        })
    }

    /// `change` makes the new version from the trees without and with the patch.
    pub(crate) fn prove_version(
        &self,
        id: &str,
        observer: &Observer,
        change: impl FnOnce(&Tree, &Tree) -> Result<Tree>,
    ) -> Result<Candidate> {
        let (defect, original) = Queue(self).candidate_record(id)?;
        Queue(self).refuse_if_fixed(&defect, &original)?;
        let (repo, base) = Queue(self).files_to_prove_on(&defect, original.branch())?;
        let (from, to) = trees_of(&repo.objects, &original)?.ok_or_else(no_longer_applies)?;
        let edited = change(&from, &to)?;
        if edited == to || edited == from {
            return Err(Error::new(
                ErrorCode::PatchRefused,
                "The edited patch is empty, or does the same as before.",
                "Change the lines that it adds, or accept the patch as it is.",
            ));
        }
        let prover = repo.prover(base, &defect.overrides, &observer.cancel)?;
        let patched = prover
            .base()
            .replay(&from, &edited)?
            .ok_or_else(no_longer_applies)?;
        let provenance = Provenance {
            source: CandidateSource::External,
            origin: format!("{EDIT_OF}{}", &original.id[..8]),
            summary: if defect.symptoms.is_empty() {
                original.summary.clone()
            } else {
                darner_domain::mending(&defect.title)
            },
            merit: Merit {
                revises: Some(original.id.clone()),
                edited_by: Some(actor(Some(&repo.checkout))),
                ..Merit::default()
            },
        };
        self.prove_and_save(
            (&repo, &prover, &defect),
            provenance,
            patched,
            observer,
            |_| Ok(()),
        )
    }

    /// Stores a patch that was brought for a known defect: first if it is verified, and otherwise
    /// last. `amend` may add to its evidence.
    pub(crate) fn prove_and_save(
        &self,
        (repo, prover, defect): (&RepositoryContext, &Prover, &DefectRecord),
        provenance: Provenance,
        patched: Tree,
        observer: &Observer,
        amend: impl FnOnce(&mut Tried) -> Result<()>,
    ) -> Result<Candidate> {
        self.journalled(&repo.repository, observer, |journal| {
            journal.work_on(&defect.id);
            let target = aim_at_all(prover, &patched, &defect.symptoms, journal)?;
            let writer = Writer::FromSettings;
            let subject = ExamSubject {
                repo,
                prover,
                defect,
                writer,
                journal,
            };
            let mut tried = subject.prove(provenance, patched, target.as_ref())?;
            Queue(self)
                .past(&defect.id)?
                .keep_doubts(&mut tried, prover, &defect.id)?;
            amend(&mut tried)?;
            let position = if tried.verdict() == Verdict::Verified {
                -now()
            } else {
                now()
            };
            let mut entry = tried.entry(prover, &defect.id, target.as_ref())?;
            entry.cover(&defect.symptoms);
            journal.mark_stored();
            Queue(self).save_entry(&entry, Some(position))?;
            let summary = summary(&entry.candidate);
            Ok((Queue(self).as_stored(entry.candidate)?, summary))
        })
    }
}

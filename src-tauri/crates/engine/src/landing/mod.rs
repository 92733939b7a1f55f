//! Brings a proven tree, and nothing else, into the user's checkout, and keeps an eye on it there.

mod alarms;
mod appended_tests;
mod apply;
mod auto_merge;
mod base;
mod blame;
mod bulk;
mod changed_hooks;
mod commit_hooks;
mod conventions;
mod decide;
mod deliver;
mod message;
mod observe;
mod push;
mod requests;
mod revert;
mod take_back;
mod trailers;

pub(crate) use alarms::Witness;
use appended_tests::with_tests_appended;
pub use apply::Applied;
pub use auto_merge::Switch;
pub use bulk::AcceptedInBulk;
use darner_domain::{
    Candidate, DefectRecord, Error, ErrorCode, NextStep, Reach, Remedy, Result, Stage, Verdict,
};
use darner_git::{Snapshot, Tree};
use darner_repair::{Entry, Provenance, trees_of};
pub use decide::AcceptOptions;
pub(crate) use deliver::Delivery;
pub use push::PushOptions;
pub use revert::RevertOptions;

use crate::context::{Journal, RepositoryContext, service};
use crate::examiner::{ExamSubject, Writer};
use crate::proving::{aim_at_all, summary};
use crate::queue::Queue;

service!(
    /// Decisions, and all that they write to a checkout or a host.
    Landings,
    landings
);

/// One stored candidate on its way into a checkout that may have moved on.
pub(crate) struct Lander<'a> {
    pub(crate) repo: &'a RepositoryContext,
    pub(crate) defect: &'a DefectRecord,
    pub(crate) candidate: &'a Candidate,
    pub(crate) journal: &'a Journal<'a>,
}

impl Lander<'_> {
    fn is_fresh_on(&self, base: &Snapshot) -> bool {
        let prover = self
            .repo
            .prover(base.clone(), &self.defect.overrides, self.journal.cancel());
        let proof = self.candidate.proof.as_ref();
        proof
            // A clean-up may have left less than the trees that were proven.
            .filter(|_| {
                self.trees_of(self.candidate)
                    .is_ok_and(|(from, _)| from == base.tree)
            })
            .filter(|_| Reach::of(&self.candidate.checks) != Reach::NotRun)
            .filter(|proof| proof.gap(&self.defect.symptoms).is_none())
            .zip(prover.ok())
            .is_some_and(|(proof, prover)| proof.binding == *prover.binding())
    }

    /// `None` when the patch does not fit `base`, or is in it already.
    pub(crate) fn proven_on(&self, base: Snapshot) -> Result<Option<Entry>> {
        let (from, to) = self.trees_of(self.candidate)?;
        let patched = match base.tree.replay(&from, &to)? {
            None => with_tests_appended(&base.tree, &from, &to)?,
            fitting => fitting,
        };
        let Some(patched) = patched.filter(|patched| *patched != base.tree) else {
            return Ok(None);
        };
        let place = match &base.head.branch {
            _ if base.has_uncommitted_work() => "the working tree".to_owned(),
            Some(branch) => format!("the last commit of {branch}"),
            None => "the last commit".to_owned(),
        };
        self.journal.step(
            Stage::Snapshot,
            format!("Proving the patch again, on {place}"),
        );
        self.proof_of(base, patched).map(Some)
    }

    /// A new proof of the candidate, with `patched` as what it makes of `base`.
    fn proof_of(&self, base: Snapshot, patched: Tree) -> Result<Entry> {
        let prover = self
            .repo
            .prover(base, &self.defect.overrides, self.journal.cancel())?;
        let target = aim_at_all(&prover, &patched, &self.defect.symptoms, self.journal)?;
        let subject = ExamSubject {
            repo: self.repo,
            prover: &prover,
            defect: self.defect,
            writer: Writer::FromSettings,
            journal: self.journal,
        };
        let mut tried = subject.prove(Provenance::of(self.candidate), patched, target.as_ref())?;
        (tried.evidence).keep_doubts(&self.candidate.checks, self.candidate.challenge());
        let mut entry = tried.entry(&prover, &self.defect.id, target.as_ref())?;
        entry.candidate.id.clone_from(&self.candidate.id);
        entry.cover(&self.defect.symptoms);
        entry
            .candidate
            .decision
            .clone_from(&self.candidate.decision);
        Ok(entry)
    }

    pub(crate) fn save(&self, entry: &Entry) -> Result<()> {
        self.journal.mark_stored();
        Queue(self.journal.engine).save_entry(entry, None)
    }

    fn trees_of(&self, candidate: &Candidate) -> Result<(Tree, Tree)> {
        trees_of(&self.repo.objects, candidate)?.ok_or_else(|| not_verified(candidate))
    }
}

pub(crate) fn not_verified(candidate: &Candidate) -> Error {
    let next_step = match candidate.verdict {
        Verdict::Suspect => (
            "If you have checked that, you can accept it all the same.",
            Remedy::DespiteSuspicion,
        ),
        _ if candidate.diff.is_none() => ("Choose another candidate.", Remedy::Show),
        _ => (
            "Mend what stopped it and prove it again, or take it as it is.",
            Remedy::Override,
        ),
    };
    let message = format!(
        "This patch is not verified, so nothing was written. {}",
        summary(candidate)
    );
    Error::new(ErrorCode::NotVerified, message, next_step)
}

fn refusal(cause: &str, next_step: impl Into<NextStep>) -> Error {
    Error::new(
        ErrorCode::CheckoutConflict,
        format!("{cause} Nothing was written."),
        next_step,
    )
}

//! A person's decisions.

use std::path::Path;

use darner_domain::{
    Candidate, Decider, Decision, DecisionKind, Delivered, Destination, Error, ErrorCode,
    Objection, Remedy, Result, Stage, Verdict, counted, now, unique_id,
};
use darner_git::Checkout;
use darner_redact::redact;
use darner_repair::trees_of;
use serde::Deserialize;

use super::Landings;
use crate::Observer;
use crate::context::actor;
use crate::landing::{Delivery, Lander, not_verified};
use crate::proving::{no_longer_applies, summary};
use crate::queue::Queue;

#[derive(Clone, Debug, Default, Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct AcceptOptions {
    pub destination: Destination,
    /// The branch to take in place of the defect's own. `HEAD` is whatever is checked out.
    pub onto: Option<String>,
    /// The person has read why the patch is suspect, and takes it all the same.
    pub despite_suspicion: bool,
    /// The same, for any verdict.
    pub despite_verdict: bool,
    /// The person has seen that the patch deletes files.
    pub confirm_deletion: bool,
    /// The commit's, in place of the candidate's summary.
    pub subject: Option<String>,
    pub skip_hooks: bool,
    /// The person has read what the patch does to the git hooks, and lets them run.
    pub run_changed_hooks: bool,
    /// It is one of several, so the person may not have read it.
    #[serde(skip)]
    pub is_in_bulk: bool,
}

impl Landings<'_> {
    /// A stale proof is renewed first. The patch is committed on its defect's branch, or goes into the working tree
    /// when the failure depends on uncommitted work.
    pub fn accept(
        &self,
        id: &str,
        options: AcceptOptions,
        observer: &Observer,
    ) -> Result<Delivered> {
        self.accept_in(None, id, options, observer)
    }

    /// The same, in the checkout around `folder` if that is a clone or worktree of the defect's
    /// repository, and otherwise in the one where the defect was found.
    pub fn accept_in(
        &self,
        folder: Option<&Path>,
        id: &str,
        options: AcceptOptions,
        observer: &Observer,
    ) -> Result<Delivered> {
        self.accept_as(Decider::Person, folder, id, &options, observer)
    }

    pub(crate) fn accept_as(
        &self,
        by: Decider,
        folder: Option<&Path>,
        id: &str,
        options: &AcceptOptions,
        observer: &Observer,
    ) -> Result<Delivered> {
        let (defect, seen) = Queue(self).candidate_record(id)?;
        let here = folder.and_then(|folder| Checkout::open(folder).ok()?.repository().ok());
        let repository = here
            .filter(|here| here.id == defect.repository.id)
            .unwrap_or(defect.repository);
        let _deciding = self.lock_checkout(&repository)?;
        if let Ok(repo) = self.connect(Path::new(&repository.path)) {
            let own = seen.branch().and_then(|it| repo.checkout.find_branch(it));
            self.recognise_commits_on(&repo, own.or(repo.checkout.head()?.branch))?;
        }
        let (mut defect, mut candidate) = Queue(self).candidate_record(id)?;
        defect.repository = repository;
        Queue(self).refuse_if_fixed(&defect, &candidate)?;
        Queue(self).save_routes(&defect.id)?;
        Queue(self).add_diff(&defect.repository, &mut candidate)?;
        if candidate.diff.is_none() || !options.admit(&candidate, &candidate) {
            return Err(not_verified(&candidate));
        }
        if !candidate.deletes.is_empty() && !options.confirm_deletion {
            return Err(Error::new(
                ErrorCode::NeedsConfirmation,
                format!(
                    "This patch deletes {}. Nothing was written.",
                    candidate.deletes.join(", ")
                ),
                (
                    "If you mean that, confirm the deletion.",
                    Remedy::ConfirmDeletion,
                ),
            ));
        }
        let repo = self.connect_to(&defect)?;
        let branch = Queue(self).branch_to_accept_on(repo, &candidate, options.onto.as_deref())?;
        let repo = &branch.repo;
        self.journalled(&repo.repository, observer, |journal| {
            let lander = Lander {
                repo,
                defect: &defect,
                candidate: &candidate,
                journal,
            };
            let delivery = Delivery::new(&lander, &branch, by, options)?;
            let (proven, decision) = delivery.land()?;
            delivery.after_commit(&decision);
            if let Err(error) = self.note_pushes(Some(&repo.repository.id)) {
                tracing::warn!(%error, "it stays marked as not pushed");
            }
            // The patch has landed, whatever becomes of this.
            let offer = || {
                trees_of(&repo.objects, &proven)?
                    .map(|it| Queue(self).offer_elsewhere(repo, &it))
                    .transpose()
            };
            match offer().map(|it| it.flatten().unwrap_or_default().len()) {
                Ok(0) => {}
                Ok(places) => journal.step(
                    Stage::Land,
                    format!(
                        "The queue now offers the same edit in {}",
                        counted(places, "other place")
                    ),
                ),
                Err(error) => tracing::warn!(%error, "no other places were offered"),
            }
            let repository = repo.repository.clone();
            Ok((
                Delivered {
                    decision,
                    repository,
                },
                format!("Accepted: {}", proven.summary),
            ))
        })
    }

    /// A reason that is the name of a category gives that category.
    pub fn reject(&self, id: &str, reason: &str) -> Result<Decision> {
        self.reject_as(id, None, reason)
    }

    /// Either `category` or `reason` is enough.
    pub fn reject_as(
        &self,
        id: &str,
        category: Option<Objection>,
        reason: &str,
    ) -> Result<Decision> {
        let reason = Some(reason.trim()).filter(|it| !it.is_empty());
        let Some(reason) = reason.or(category.map(Objection::words)) else {
            return Err(Error::bad_input(
                "A rejection needs a reason.",
                "Say in a few words what is wrong with the patch; it becomes the case's label.",
            ));
        };
        let (defect, _) = Queue(self).candidate_record(id)?;
        let _deciding = self.lock_checkout(&defect.repository)?;
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        if candidate.is_accepted() {
            return Err(Error::new(
                ErrorCode::AlreadyDecided,
                "This patch was accepted.",
                ("Undo or revert it first.", Remedy::Revert),
            ));
        }
        let checkout = Checkout::open(Path::new(&defect.repository.path)).ok();
        let decision = Decision {
            reason: Some(redact(reason)),
            category: category
                .or(Objection::named(reason))
                .or(Some(Objection::Other)),
            ..decision(DecisionKind::Rejected, &candidate, checkout.as_ref())
        };
        Queue(self).save_routes(&defect.id)?;
        self.store.add_decision(&decision, None)?;
        Ok(decision)
    }

    /// Takes a stored patch through the gates on its branch as that is now.
    pub fn prove_again(&self, id: &str, observer: &Observer) -> Result<Candidate> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        Queue(self).refuse_if_fixed(&defect, &candidate)?;
        let (repo, files) = Queue(self).files_to_prove_on(&defect, candidate.branch())?;
        self.journalled(&repo.repository, observer, |journal| {
            let lander = Lander {
                repo: &repo,
                defect: &defect,
                candidate: &candidate,
                journal,
            };
            journal.work_on(&defect.id);
            let entry = lander.proven_on(files)?.ok_or_else(no_longer_applies)?;
            lander.save(&entry)?;
            let summary = summary(&entry.candidate);
            Ok((Queue(self).as_stored(entry.candidate)?, summary))
        })
    }
}

impl AcceptOptions {
    /// Leave to take a patch that is not verified covers the verdict that the person saw, and no worse.
    pub(crate) fn admit(&self, proven: &Candidate, seen: &Candidate) -> bool {
        let has_leave =
            self.despite_verdict || self.despite_suspicion && seen.verdict == Verdict::Suspect;
        (proven.verdict == Verdict::Verified || has_leave && proven.verdict <= seen.verdict)
            && proven.deletes.iter().all(|it| seen.deletes.contains(it))
    }
}

pub(crate) fn decision(
    kind: DecisionKind,
    candidate: &Candidate,
    checkout: Option<&Checkout>,
) -> Decision {
    Decision {
        id: unique_id().into(),
        candidate_id: candidate.id.clone(),
        proof_id: candidate.proof.as_ref().map(|proof| proof.id.clone()),
        decision: kind,
        reason: None,
        category: None,
        overrode: None,
        by: Decider::Person,
        actor: actor(checkout),
        landing: None,
        decided_at: now(),
    }
}

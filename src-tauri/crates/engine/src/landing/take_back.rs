//! Undoing a decision, and finding what it wrote.

use std::path::Path;

use darner_domain::{
    Cancel, Decider, Decision, DecisionKind, Error, ErrorCode, Landing, Remedy, Request, Result,
    now,
};
use darner_forge::RequestFate;
use darner_git::{Checkout, Tree, Write};
use darner_store::{LandingRecord, Record};

use super::changed_hooks::without_changed_hooks;
use super::decide::decision;
use super::{Landings, refusal};
use crate::context::{RepositoryContext, Work, actor};
use crate::queue::{Branch, Queue};

impl Landings<'_> {
    /// Takes back the candidate's last decision with whatever it wrote, and gives that decision.
    pub fn undo(&self, id: &str, cancel: &Cancel) -> Result<Decision> {
        let (_deciding, landed) = self.locked_landing(id)?;
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        let last = self.store.decisions(&candidate.id)?.pop().ok_or_else(|| {
            Error::new(
                ErrorCode::AlreadyDecided,
                "No decision about this patch stands.",
                ("Look at its state.", Remedy::Show),
            )
        })?;
        if self.store.is_foreign(&last.id)? {
            return Err(Error::new(
                ErrorCode::AlreadyDecided,
                format!(
                    "{} decided that on another machine, and only there can it be undone.",
                    last.actor
                ),
                match last.decision {
                    DecisionKind::Rejected => "You can still accept the patch yourself.",
                    _ => "Use git to take back the commit.",
                },
            ));
        }
        let path = &landed
            .as_ref()
            .map_or(&defect.repository, |it| &it.repository)
            .path;
        let undoing = Record::Undoing {
            decision: last.clone(),
            actor: actor(Checkout::open(Path::new(path)).ok().as_ref()),
            at: now(),
        };
        let Some(landed) = &landed else {
            return self.store.add_record(&undoing, None).map(|()| last);
        };
        let repo = self.connect(Path::new(path))?;
        let written_to = match &last.landing {
            Some(Landing::Commit { branch, .. }) => branch.as_deref(),
            _ => None,
        };
        let name = written_to.and_then(|it| repo.checkout.find_branch(it));
        let branch = with_written_files(Queue(self).reach(repo, name)?, landed)?;
        let repo = &branch.repo;
        if matches!(last.landing, Some(Landing::WorkingTree { .. })) {
            refuse_if_left_behind(&branch, landed, candidate.branch())?;
        }
        let [from, to] = trees(repo, landed)?;
        let change = match last.decision {
            DecisionKind::Reverted => [&to, &from],
            _ => [&from, &to],
        };
        let record = match last.by {
            Decider::Person => undoing,
            // It was wrong to merge it, and that stays on its record.
            Decider::Rule => Record::Decision(Decision {
                reason: Some("Its auto-merge was undone.".to_owned()),
                ..self.following(landed, &repo.checkout)?
            }),
        };
        let checkout = without_changed_hooks(&branch, &from.changed_paths(&to)?)?;
        match plan_unwriting(&branch, landed, last.landing.as_ref(), change, cancel)? {
            Unwriting::Nothing => self.store.add_record(&record, None)?,
            Unwriting::Git(write) => self.write(repo, &checkout, write, Some(record))?,
            Unwriting::Close(request) => {
                let intent = (Work::CloseRequest(request.clone()), Some(record));
                self.carry_out(&repo.repository, intent, |_| {
                    darner_forge::close_request(request, cancel)
                })?;
            }
        }
        if last.decision == DecisionKind::Accepted
            && let Err(error) = Queue(self).dismiss_offers(repo, change)
        {
            tracing::warn!(%error, "its offers stay in the queue");
        }
        Ok(last)
    }

    /// The candidate's landing, if it has one, with the lock of the checkout that it is about.
    pub(super) fn locked_landing(
        &self,
        id: &str,
    ) -> Result<(std::fs::File, Option<LandingRecord>)> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        let read = || {
            Ok(self
                .store
                .landings_for(&defect.id)?
                .into_iter()
                .find(|it| it.acceptance.candidate_id == candidate.id))
        };
        let lock =
            self.lock_checkout(&read()?.map_or(defect.repository.clone(), |it| it.repository))?;
        Ok((lock, read()?))
    }

    /// A revert of `landed`, which cites the proof that it landed with.
    pub(super) fn following(
        &self,
        landed: &LandingRecord,
        checkout: &Checkout,
    ) -> Result<Decision> {
        let (_, candidate) = Queue(self).candidate_record(&landed.acceptance.candidate_id)?;
        Ok(Decision {
            proof_id: landed.acceptance.proof_id.clone(),
            ..decision(DecisionKind::Reverted, &candidate, Some(checkout))
        })
    }
}

/// Without and with the patch.
pub(super) fn trees(repo: &RepositoryContext, landed: &LandingRecord) -> Result<[Tree; 2]> {
    let [from, to] = &landed.trees;
    repo.objects.change([from, to]).map(Into::into)
}

/// Makes the snapshots of `branch` hold the files that the patch wrote, tracked or not.
pub(super) fn with_written_files(mut branch: Branch, landed: &LandingRecord) -> Result<Branch> {
    let [from, to] = trees(&branch.repo, landed)?;
    branch.repo.also_stored = from.changed_paths(&to)?;
    Ok(branch)
}

/// Whether the patch was once in the history that ends at `commit`, or in its working tree.
pub(super) fn has_held(repo: &RepositoryContext, landing: Option<&Landing>, commit: &str) -> bool {
    let fix = landing.and_then(Landing::commit);
    matches!(landing, Some(Landing::WorkingTree { .. }))
        || fix.is_some_and(|fix| repo.checkout.is_ancestor(&repo.objects, fix, commit))
}

/// Whether a change to the working tree has since got into `commit`. One that only took back
/// uncommitted work was in every commit all along.
pub(super) fn has_gained(
    repo: &RepositoryContext,
    landed: &LandingRecord,
    commit: &str,
    [from, to]: [&Tree; 2],
) -> Result<bool> {
    let holds = |commit: &str| {
        let files = repo.checkout.at_commit(&repo.objects, commit)?;
        files.map_or(Ok(false), |it| it.tree.holds(from, to))
    };
    Ok(holds(commit)? && !holds(&landed.base_commit)?)
}

/// An edit that was stashed or committed on `own` cannot be taken out of another branch's files.
fn refuse_if_left_behind(
    current: &Branch,
    landed: &LandingRecord,
    own: Option<&str>,
) -> Result<()> {
    let [from, to] = trees(&current.repo, landed)?;
    let own = own.and_then(|it| current.repo.checkout.find_branch(it));
    match own.filter(|it| Some(it) != current.name.as_ref()) {
        Some(own) if !current.files()?.tree.holds(&from, &to)? => Err(refusal(
            &format!(
                "The patch was written to the working tree of {own}, which is not checked out."
            ),
            format!("Switch to {own} first."),
        )),
        _ => Ok(()),
    }
}

enum Unwriting<'a> {
    Nothing,
    Git(Write),
    Close(&'a Request),
}

/// How to take the change from `from` to `to` out of where it was written, leaving no trace in history.
fn plan_unwriting<'a>(
    branch: &Branch,
    landed: &LandingRecord,
    landing: Option<&'a Landing>,
    [from, to]: [&Tree; 2],
    cancel: &Cancel,
) -> Result<Unwriting<'a>> {
    let (repo, now) = (&branch.repo, branch.files()?);
    let checkout = &repo.checkout;
    let too_late = |cause: &str| {
        Err(refusal(
            cause,
            (
                "To remove an accepted patch, revert it. To bring back a reverted patch, accept it again.",
                Remedy::Revert,
            ),
        ))
    };
    match landing {
        Some(Landing::Commit {
            commit,
            branch: recorded,
            was_in_files,
            ..
        }) => {
            // Another branch can end at the same commit.
            let is_its_branch =
                branch.name == recorded.as_ref().and_then(|it| checkout.find_branch(it));
            if checkout.is_published(commit, "")? {
                too_late("Its commit has been pushed.")
            } else if is_its_branch && now.head.commit == *commit {
                let parent = repo.named_commit(&format!("{commit}^"))?;
                if parent.tree.replay(from, to)? != Some(branch.tip()?.tree) {
                    too_late("Its commit holds more than the patch.")
                } else if branch.is_checked_out {
                    checkout
                        .plan_dropping_last_commit(&now, *was_in_files)
                        .map(Unwriting::Git)
                } else if *was_in_files {
                    let own = branch.label();
                    Err(refusal(
                        &format!(
                            "The commit holds your own edit, which must go back into the files of {own}."
                        ),
                        format!("Switch to {own} first."),
                    ))
                } else {
                    checkout
                        .plan_moving_back(&now.head, parent.head.commit)
                        .map(Unwriting::Git)
                }
            } else if branch.tip()?.tree.holds(to, from)? {
                Ok(Unwriting::Nothing)
            } else {
                too_late(&format!(
                    "Its commit is not the last one of {}.",
                    recorded.as_deref().unwrap_or("the detached HEAD")
                ))
            }
        }
        Some(Landing::WorkingTree { was_in_files }) => match now.tree.replay(to, from)? {
            Some(before)
                if before != now.tree
                    && has_gained(repo, landed, &now.head.commit, [from, to])? =>
            {
                too_late("It has been committed since.")
            }
            Some(_) if *was_in_files => Ok(Unwriting::Nothing),
            Some(before) => checkout.plan_edit(&now, &before).map(Unwriting::Git),
            None => too_late("Its lines have changed again since."),
        },
        Some(Landing::Branch { .. }) if has_held(repo, landing, &now.head.commit) => {
            too_late("Its branch is checked out, or has been merged.")
        }
        Some(Landing::Branch { commit, .. })
            if checkout.commit_of(commit).is_some() && checkout.is_published(commit, "")? =>
        {
            too_late("Its branch has been pushed.")
        }
        Some(Landing::Branch { commit, branch }) => {
            let deletion = checkout.plan_deleting_branch(branch, commit)?;
            Ok(deletion.map_or(Unwriting::Nothing, Unwriting::Git))
        }
        Some(Landing::Request { request, .. }) => {
            match darner_forge::fate_of(request, cancel).map_err(|it| it.error)? {
                RequestFate::Open => Ok(Unwriting::Close(request)),
                RequestFate::Closed { .. } => Ok(Unwriting::Nothing),
                RequestFate::Merged { .. } => too_late("Its request has been merged."),
            }
        }
        Some(Landing::Merged { .. }) => too_late("Its request has been merged."),
        Some(Landing::File { .. }) => Ok(Unwriting::Nothing),
        None => too_late("Darner did not write that revert."),
    }
}

//! Undoing a decision, and reverting a patch that has landed.

use std::path::Path;

use darner_domain::{
    Cancel, Decider, Decision, DecisionKind, Error, ErrorCode, Landing, Result, Stage,
};
use darner_forge::RequestFate;
use darner_git::{Checkout, Tree};
use darner_store::LandingRecord;
use serde::Deserialize;

use super::refusal;
use crate::connected::Connected;
use crate::decide::{actor, decision};
use crate::{Engine, Observer, now};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RevertOptions {
    pub reason: Option<String>,
    pub skip_hooks: bool,
}

impl Engine {
    /// Takes an accepted patch out of the checkout where it landed, with a commit if it was committed.
    pub fn revert(
        &self,
        id: &str,
        options: &RevertOptions,
        observer: &Observer,
    ) -> Result<Decision> {
        let (_deciding, landed) = self.locked_landing(id)?;
        let landed = landed.filter(|it| !it.is_reverted).ok_or_else(|| {
            Error::new(
                ErrorCode::AlreadyDecided,
                "This patch was not accepted on this machine, or is reverted already.",
                "`darner landed` lists those that can be reverted.",
            )
        })?;
        let connected = self.connect(Path::new(&landed.repository.path))?;
        let (checkout, [from, to]) = (&connected.checkout, trees(&connected, &landed)?);
        let (now, committed) = (connected.snapshot()?, checkout.committed(&connected.vault)?);
        let reason = options
            .reason
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty());
        let reason = reason
            .map(darner_intake::redact)
            .or_else(|| Some(landed.alarm.clone()?.detail));
        let without = |tree: &Tree| {
            tree.replay(&to, &from)?.ok_or_else(|| {
                refusal(
                    "The lines that the patch changed have changed again since.",
                    "Take it out by hand; Darner will notice.",
                )
            })
        };
        let is_committed = match landed.acceptance.landing {
            Some(Landing::WorkingTree) => {
                has_gained(&connected, &landed, &now.head.commit, [&from, &to])?
            }
            _ => !committed.tree.holds(&to, &from)?,
        };
        let landing = if is_committed {
            let (mut tree, mut message) = (
                without(&committed.tree)?,
                revert_message(&connected, &landed, reason.as_deref())?,
            );
            if !options.skip_hooks {
                (tree, message) =
                    checkout.run_hooks(&now.head, &tree, &message, &observer.cancel)?;
            }
            observer.step(
                Stage::Land,
                format!("Committing in {}", landed.repository.path),
            );
            let files = connected.snapshot()?;
            if files.head != committed.head {
                return Err(refusal(
                    "The checkout changed meanwhile.",
                    "Revert it again.",
                ));
            }
            Some(Landing::Commit {
                commit: checkout.commit(&files, &tree, &message)?,
                branch: files.head.branch,
            })
        } else if without(&now.tree)? != now.tree {
            checkout.edit_working_tree(&now, &without(&now.tree)?)?;
            Some(Landing::WorkingTree)
        } else if has_held(
            &connected,
            landed.acceptance.landing.as_ref(),
            &now.head.commit,
        ) {
            None
        } else {
            return Err(refusal(
                "The patch is not on the branch that is checked out.",
                "Switch to the branch that has it, and pull; or use `darner undo` if it was never merged.",
            ));
        };
        self.bindings.forget();
        let revert = Decision {
            reason,
            landing,
            ..self.following(&landed, checkout)?
        };
        self.store.add_decision(&revert, Some(&landed.repository))?;
        if let Some(Landing::Commit { .. }) = revert.landing {
            checkout.run_post_commit_hook(&observer.cancel);
        }
        Ok(revert)
    }

    /// Takes back the candidate's last decision with whatever it wrote, and gives that decision.
    pub fn undo(&self, id: &str, cancel: &Cancel) -> Result<Decision> {
        let (_deciding, landed) = self.locked_landing(id)?;
        let (defect, candidate) = self.candidate_record(id)?;
        let last = self.store.decisions(&candidate.id)?.pop().ok_or_else(|| {
            Error::new(
                ErrorCode::AlreadyDecided,
                "No decision about this patch stands.",
                "`darner show` gives its state.",
            )
        })?;
        if self.store.is_foreign(&last.id)? {
            return Err(Error::new(
                ErrorCode::AlreadyDecided,
                format!(
                    "{} decided that on another machine, and only there can it be undone.",
                    last.actor
                ),
                "A decision of your own takes the place of a rejection. A patch that has landed is reverted with git.",
            ));
        }
        let path = &landed
            .as_ref()
            .map_or(&defect.repository, |it| &it.repository)
            .path;
        if let Some(landed) = &landed {
            let connected = self.connect(Path::new(path))?;
            let [from, to] = trees(&connected, landed)?;
            let change = if last.decision == DecisionKind::Reverted {
                [&to, &from]
            } else {
                [&from, &to]
            };
            unwrite(&connected, landed, last.landing.as_ref(), change, cancel)?;
            self.bindings.forget();
            if last.decision == DecisionKind::Accepted
                && let Err(error) = self.dismiss_offers(&connected, change)
            {
                tracing::warn!(%error, "its offers stay in the queue");
            }
            // It was wrong to merge it, and that stays on its record.
            if last.by == Decider::Rule {
                let reason = Some("Its auto-merge was undone.".to_owned());
                self.store.add_decision(
                    &Decision {
                        reason,
                        ..self.following(landed, &connected.checkout)?
                    },
                    None,
                )?;
                return Ok(last);
            }
        }
        self.store.undo_decision(
            &last,
            &actor(Checkout::open(Path::new(path)).ok().as_ref()),
            now(),
        )?;
        Ok(last)
    }

    /// The candidate's landing, if it has one, with the lock of the checkout that it is about.
    pub(super) fn locked_landing(
        &self,
        id: &str,
    ) -> Result<(std::fs::File, Option<LandingRecord>)> {
        let (defect, candidate) = self.candidate_record(id)?;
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
        let (_, candidate) = self.candidate_record(&landed.acceptance.candidate_id)?;
        Ok(Decision {
            proof_id: landed.acceptance.proof_id.clone(),
            ..decision(DecisionKind::Reverted, &candidate, Some(checkout))
        })
    }
}

/// Without and with the patch.
pub(super) fn trees(connected: &Connected, landed: &LandingRecord) -> Result<[Tree; 2]> {
    let [from, to] = &landed.trees;
    Ok([connected.vault.tree(from)?, connected.vault.tree(to)?])
}

/// Whether the patch was once in the history that ends at `commit`, or in its working tree.
pub(super) fn has_held(connected: &Connected, landing: Option<&Landing>, commit: &str) -> bool {
    let fix = landing.and_then(Landing::commit);
    landing == Some(&Landing::WorkingTree)
        || fix.is_some_and(|fix| {
            connected
                .checkout
                .is_ancestor(&connected.vault, fix, commit)
        })
}

/// Whether a change to the working tree has since got into `commit`. One that only took back
/// uncommitted work was in every commit all along.
pub(super) fn has_gained(
    connected: &Connected,
    landed: &LandingRecord,
    commit: &str,
    [from, to]: [&Tree; 2],
) -> Result<bool> {
    let holds = |commit: &str| {
        let files = connected.checkout.at_commit(&connected.vault, commit)?;
        files.map_or(Ok(false), |it| it.tree.holds(from, to))
    };
    Ok(holds(commit)? && !holds(&landed.base_commit)?)
}

/// Takes the change from `from` to `to` out of where it was written, leaving no trace in history.
fn unwrite(
    connected: &Connected,
    landed: &LandingRecord,
    landing: Option<&Landing>,
    [from, to]: [&Tree; 2],
    cancel: &Cancel,
) -> Result<()> {
    let (checkout, now) = (&connected.checkout, connected.snapshot()?);
    let too_late = |cause: &str| {
        Err(refusal(
            cause,
            "`darner revert` takes a patch out with a new commit, and `darner accept` puts it back.",
        ))
    };
    match landing {
        Some(Landing::Commit { commit, branch }) => {
            let tip = branch
                .as_ref()
                .and_then(|it| checkout.branch_tip(it))
                .unwrap_or(now.head.commit.clone());
            if checkout.is_published(commit, "")? {
                too_late("Its commit has been pushed.")
            } else if (&now.head.commit, &now.head.branch) == (commit, branch) {
                let parent = connected.named_commit(&format!("{commit}^"))?.tree;
                match parent.replay(from, to)? == Some(connected.named_commit(commit)?.tree) {
                    true => checkout.drop_last_commit(&now),
                    false => too_late("Its commit holds more than the patch."),
                }
            } else if connected.named_commit(&tip)?.tree.holds(to, from)? {
                Ok(())
            } else {
                too_late("Its commit is not the last one of the branch that is checked out.")
            }
        }
        Some(Landing::WorkingTree) => match now.tree.replay(to, from)? {
            Some(before)
                if before != now.tree
                    && has_gained(connected, landed, &now.head.commit, [from, to])? =>
            {
                too_late("It has been committed since.")
            }
            Some(before) => checkout.edit_working_tree(&now, &before),
            None => too_late("Its lines have changed again since."),
        },
        Some(Landing::Branch { .. }) if has_held(connected, landing, &now.head.commit) => {
            too_late("Its branch is checked out, or has been merged.")
        }
        Some(Landing::Branch { commit, branch }) => checkout.delete_branch(branch, commit),
        Some(Landing::Request { request, .. }) => {
            match darner_forge::fate_of(request, cancel).map_err(|it| it.error)? {
                RequestFate::Open => darner_forge::close_request(request, cancel),
                RequestFate::Closed { .. } => Ok(()),
                RequestFate::Merged { .. } => too_late("Its request has been merged."),
            }
        }
        Some(Landing::Merged { .. }) => too_late("Its request has been merged."),
        Some(Landing::File { .. }) => Ok(()),
        None => too_late("Darner did not write that revert."),
    }
}

fn revert_message(
    connected: &Connected,
    landed: &LandingRecord,
    reason: Option<&str>,
) -> Result<String> {
    let landing = landed.acceptance.landing.as_ref();
    let commit = landing.and_then(Landing::commit);
    let history = connected.checkout.history(Some(&connected.vault))?;
    // The subject of a host's merge names only the request.
    let own = commit.filter(|_| !matches!(landing, Some(Landing::Merged { .. })));
    let subject = own
        .map(|it| history.subject(it))
        .filter(|it| !it.is_empty());
    let paragraphs = [
        Some(format!(
            "Revert \"{}\"",
            subject.as_ref().unwrap_or(&landed.summary)
        )),
        reason.map(str::to_owned),
        commit.map(|it| format!("This reverts commit {it}.")),
        Some(format!(
            "Darner-Reverts: {}\n",
            landed.acceptance.candidate_id
        )),
    ];
    Ok(Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n"))
}

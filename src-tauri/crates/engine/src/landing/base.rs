//! Finds the files on which a patch holds today: its branch's last commit, or the working tree.

use darner_domain::{
    Candidate, Decider, Decision, Destination, Error, ErrorCode, Landing, NextStep, Remedy, Result,
    Stage,
};
use darner_git::Snapshot;

use super::Delivery;
use crate::proving::no_longer_applies;

impl Delivery<'_> {
    pub(crate) fn land(&self) -> Result<(Candidate, Decision)> {
        let lander = self.lander;
        if let Some(decision) = self.resume_on_new_branch()? {
            return Ok((lander.candidate.clone(), decision));
        }
        let (tip, now) = (self.branch.tip()?, self.branch.files()?);
        let missing_work = self.missing_work(&tip);
        let files = now.tree.clone();
        let bases = match (&self.options.destination, self.by) {
            (Destination::WorkingTree, _) => vec![now],
            (Destination::OwnBranch | Destination::File { .. }, Decider::Person)
                if now.has_uncommitted_work() && self.may_edit_files() =>
            {
                vec![tip, now]
            }
            _ => vec![tip],
        };
        let mut refusal = match &missing_work {
            Some((cause, next_step)) => stale(cause, "", next_step.clone()),
            None => no_longer_applies(),
        };
        let last = bases.len() - 1;
        for (position, base) in bases.into_iter().enumerate() {
            if self.has_edited(&base) {
                let decision = self.record(
                    lander.candidate,
                    Landing::WorkingTree { was_in_files: true },
                    None,
                )?;
                return Ok((lander.candidate.clone(), decision));
            }
            let mut renewed = match lander.is_fresh_on(&base) {
                true => None,
                false => match lander.proven_on(base.clone()) {
                    Ok(Some(entry)) => Some(entry),
                    Ok(None) => continue,
                    Err(error) if position == last || error.code == ErrorCode::Cancelled => {
                        return Err(error);
                    }
                    // The last commit alone may not even run. The working tree is tried next.
                    Err(error) => {
                        let cause = "The patch could not be proven on the last commit.";
                        lander
                            .journal
                            .step(Stage::Prove, format!("{cause} {error}"));
                        refusal = Error {
                            message: format!("{cause} {error} Nothing was written."),
                            ..error
                        };
                        continue;
                    }
                },
            };
            renewed.iter_mut().for_each(|it| self.keep_own_branch(it));
            let proven = renewed
                .as_ref()
                .map_or(lander.candidate, |entry| &entry.candidate);
            let is_admitted = self.options.admit(proven, lander.candidate);
            // Only then does a worse verdict say something about the patch.
            let is_current =
                base.tree == files && missing_work.is_none() && self.branch.instead_of.is_none();
            if let Some(entry) = renewed.as_ref().filter(|_| is_admitted || is_current) {
                lander.save(entry)?;
            }
            // A new proof can show what the one in the plan did not.
            if let Some(doubt) = proven.doubt().filter(|_| self.options.is_in_bulk) {
                return Err(Error::new(
                    ErrorCode::NeedsConfirmation,
                    format!("{doubt} Nothing was written."),
                    "Read the patch, and accept it by itself.",
                ));
            }
            if is_admitted {
                return self.make(&base, proven.clone());
            }
            let label = self.branch.label();
            refusal = match &missing_work {
                Some((cause, next_step)) => stale(cause, &proven.detail, next_step.clone()),
                None if self.branch.instead_of.is_some() => stale(
                    &format!("The patch does not hold on {label}."),
                    &proven.detail,
                    "Name no branch, so that it lands on its own.",
                ),
                None if is_current => stale(
                    &format!("The files of {label} have changed, and the patch no longer holds."),
                    &proven.detail,
                    ("Look for what fails now.", Remedy::Fix),
                ),
                None => stale(
                    "The patch does not hold without your uncommitted work.",
                    &proven.detail,
                    "Commit that first, or accept the patch into the working tree.",
                ),
            };
        }
        Err(refusal)
    }

    /// What the patch was proven with that the branch does not offer, and how to supply it.
    fn missing_work(&self, tip: &Snapshot) -> Option<(String, NextStep)> {
        let (repo, label) = (self.lander.repo, self.branch.label());
        let proof = self.lander.candidate.proof.as_ref()?;
        let is_behind = || {
            let (ours, theirs) = (&tip.head.commit, &proof.base_commit);
            ours != theirs && repo.checkout.is_ancestor(&repo.objects, ours, theirs)
        };
        if proof.uncommitted && !self.branch.is_checked_out {
            Some((
                format!(
                    "The patch was proven with uncommitted work, and does not hold on {label} without it."
                ),
                (
                    format!(
                        "Switch to {label} and restore that work. If you took it to another branch, name that."
                    ),
                    Remedy::NameBranch,
                ).into(),
            ))
        } else if is_behind() {
            Some((
                format!(
                    "The patch was proven on commit {:.8}. It does not hold on {label}, which is behind that commit.",
                    proof.base_commit
                ),
                format!("Bring {label} up to date, then accept the patch again.").into(),
            ))
        } else {
            None
        }
    }
}

fn stale(cause: &str, detail: &str, next_step: impl Into<NextStep>) -> Error {
    let message = format!("{cause} {detail}");
    let message = format!("{} Nothing was written.", message.trim_end());
    Error::new(ErrorCode::Stale, message, next_step)
}

//! Takes a proven patch through the hooks and to its destination.

use std::path::Path;

use darner_domain::{
    Candidate, Decider, Decision, Destination, Error, ErrorCode, IoContext, Landing, Result, Stage,
};
use darner_git::{Checkout, Head, Snapshot, Tree};

use super::Lander;
use super::changed_hooks::with_allowed_hooks;
use super::message::{commit_message, request_body, subject, trailer};
use super::requests::Forge;
use crate::AcceptOptions;
use crate::branch::Branch;
use crate::judge::summary;
use crate::record::{Entry, overrides_of};

const CHANGED_BY_HOOKS: &str =
    "The commit hooks changed the patch. This is the proof of what they left.";

pub(crate) struct Delivery<'a> {
    pub(super) lander: &'a Lander<'a>,
    /// The one that the patch goes on, or that a new branch starts from.
    pub(super) branch: &'a Branch,
    pub(super) by: Decider,
    pub(super) options: &'a AcceptOptions,
    /// All writing goes through it, since it runs only the hooks that may run outside the sandbox.
    checkout: Checkout,
    new_branch: Option<String>,
    forge: Option<Forge>,
}

impl<'a> Delivery<'a> {
    /// Refuses a destination that cannot work, before any time goes into a proof.
    pub(crate) fn new(
        lander: &'a Lander<'a>,
        branch: &'a Branch,
        by: Decider,
        options: &'a AcceptOptions,
    ) -> Result<Self> {
        let new_branch = match &options.destination {
            Destination::Branch { name } | Destination::Request { branch: name } => Some(
                name.as_ref()
                    .map_or(format!("darner/{}", &lander.candidate.id[..8]), |it| {
                        it.trim().to_owned()
                    }),
            ),
            _ => None,
        };
        new_branch
            .iter()
            .try_for_each(|it| lander.connected.checkout.check_branch_name(it))?;
        let is_request = matches!(options.destination, Destination::Request { .. });
        let forge = is_request
            .then(|| lander.journal.engine.forge_of(branch))
            .transpose()?;
        let checkout = match &options.destination {
            Destination::WorkingTree | Destination::File { .. } => {
                lander.connected.checkout.without_hooks()
            }
            _ => {
                let (from, to) = lander.trees_of(lander.candidate)?;
                let allowed = with_allowed_hooks(
                    branch,
                    &from.changed_paths(&to)?,
                    is_request,
                    options.run_changed_hooks,
                    options.skip_hooks,
                )?;
                match by {
                    Decider::Person => allowed,
                    Decider::Rule => allowed.without_hooks(),
                }
            }
        };
        let delivery = Self {
            lander,
            branch,
            by,
            options,
            checkout,
            new_branch,
            forge,
        };
        if options.destination == Destination::WorkingTree && !delivery.may_edit_files() {
            let own = branch.instead_of.as_deref().unwrap_or(branch.label());
            return Err(super::refusal(
                &format!("The patch belongs to {own}, and the working tree holds another branch."),
                &format!(
                    "Switch to {own} first, or commit the patch by leaving out `--working-tree`."
                ),
            ));
        }
        Ok(delivery)
    }

    /// The working tree of another branch is edited only for uncommitted work that was taken there.
    pub(super) fn may_edit_files(&self) -> bool {
        let proof = self.lander.candidate.proof.as_ref();
        self.branch.is_checked_out
            && (self.branch.instead_of.is_none() || proof.is_some_and(|it| it.uncommitted))
    }

    /// A proof on a branch that the user chose does not move the defect there.
    pub(super) fn keep_own_branch(&self, entry: &mut Entry) {
        if let (Some(own), Some(proof)) = (&self.branch.instead_of, &mut entry.candidate.proof)
            && !proof.uncommitted
        {
            proof.branch = Some(own.clone());
        }
    }

    /// The post-commit hook works on HEAD, so it runs only when that is the new commit.
    pub(crate) fn after_commit(&self, acceptance: &Decision) {
        if self.branch.is_checked_out && matches!(acceptance.landing, Some(Landing::Commit { .. }))
        {
            self.checkout
                .run_post_commit_hook(self.lander.journal.cancel());
        }
    }

    fn committed_as(&self, commit: String) -> Landing {
        Landing::Commit {
            commit,
            branch: self.branch.name.clone(),
            instead_of: self.branch.instead_of.clone(),
        }
    }

    /// An earlier call may have been killed between the commit and its record.
    pub(super) fn made_already(&self) -> Result<Option<Landing>> {
        let Lander {
            connected,
            defect,
            candidate,
            journal,
        } = self.lander;
        let (checkout, (from, to)) = (&connected.checkout, self.lander.trees_of(candidate)?);
        let since = candidate.proof.as_ref().map_or("", |it| &it.base_commit);
        let made_on = |tip: &str| {
            checkout
                .commits_mentioning(&trailer(&candidate.id), since, tip)
                .into_iter()
                .next()
        };
        let head = self.branch.tip()?;
        let decisions = journal.engine.store.decisions(&candidate.id)?;
        let is_recorded = |commit: &String| {
            decisions
                .iter()
                .any(|it| it.landing.as_ref().and_then(Landing::commit) == Some(commit))
        };
        if let Some(commit) = made_on(&head.head.commit).filter(|it| !is_recorded(it))
            && head.tree.holds(&from, &to)?
        {
            return Ok(Some(self.committed_as(commit)));
        }
        let Some((name, tip)) = self
            .new_branch
            .as_ref()
            .and_then(|it| Some((it, checkout.branch_tip(it)?)))
        else {
            return Ok(None);
        };
        let is_proven = candidate
            .proof
            .as_ref()
            .is_some_and(|it| it.gap(&defect.symptoms).is_none());
        match is_proven
            && made_on(&tip).as_ref() == Some(&tip)
            && connected.named_commit(&tip)?.tree == to
        {
            true => {
                let parent = connected.named_commit(&format!("{tip}^"))?.head;
                self.forge
                    .iter()
                    .try_for_each(|it| it.check_base(checkout, &parent))?;
                self.offer(tip, name, candidate).map(Some)
            }
            false => Err(Error::new(
                ErrorCode::CheckoutConflict,
                format!("There is a branch {name} already. Nothing was written."),
                "Name another with `--branch`.",
            )),
        }
    }

    /// The same, for the working tree.
    pub(super) fn has_edited(&self, now: &Snapshot) -> bool {
        let proof = self.lander.candidate.proof.as_ref();
        now.has_uncommitted_work()
            && !matches!(self.options.destination, Destination::File { .. })
            && proof.is_some_and(|it| it.patched_tree == now.tree.id())
    }

    pub(super) fn make(&self, base: &Snapshot, proven: Candidate) -> Result<(Candidate, Landing)> {
        let Lander {
            connected, journal, ..
        } = self.lander;
        if let Destination::File { path } = &self.options.destination {
            let (from, to) = self.lander.trees_of(&proven)?;
            return Ok((proven, write_file(Path::new(path), &from.diff(&to)?)?));
        }
        if base.has_uncommitted_work() || self.options.destination == Destination::WorkingTree {
            let now = self.unchanged_since(base, true)?;
            journal.step(Stage::Land, "Editing the working tree");
            connected
                .checkout
                .edit_working_tree(&now, &self.lander.trees_of(&proven)?.1)?;
            return Ok((proven, Landing::WorkingTree));
        }
        let (proven, patched, message) = self.past_the_hooks(base, proven)?;
        if let Some(name) = &self.new_branch {
            self.forge
                .iter()
                .try_for_each(|it| it.check_base(&connected.checkout, &base.head))?;
            journal.step(Stage::Land, format!("Committing on {name}"));
            let commit = self
                .checkout
                .commit_to_new_branch(&base.head, &patched, &message, name)?;
            let landing = self.offer(commit, name, &proven)?;
            return Ok((proven, landing));
        }
        let now = self.unchanged_since(base, false)?;
        if self.by == Decider::Rule {
            journal
                .engine
                .check_auto_merge(connected, &proven.id, &connected.checkout.head()?)?;
        }
        journal.step(
            Stage::Land,
            format!(
                "Committing on {} in {}",
                self.branch.label(),
                connected.repository.path
            ),
        );
        let commit = self
            .branch
            .commit(&self.checkout, &now, &patched, &message)?;
        Ok((proven, self.committed_as(commit)))
    }

    /// A proof can take minutes, in which the user may have gone on working.
    fn unchanged_since(&self, base: &Snapshot, with_files: bool) -> Result<Snapshot> {
        self.lander.journal.cancel().check()?;
        let now = self.branch.files()?;
        if now.head != base.head || with_files && now.tree != base.tree {
            return Err(Error::new(
                ErrorCode::Stale,
                format!(
                    "The files of {} changed while the patch was being proven. Nothing was written.",
                    self.branch.label()
                ),
                "Accept it again.",
            ));
        }
        Ok(now)
    }

    /// The candidate, tree and message that the hooks let through unchanged.
    fn past_the_hooks(
        &self,
        base: &Snapshot,
        mut proven: Candidate,
    ) -> Result<(Candidate, Tree, String)> {
        let Lander {
            defect,
            candidate,
            journal,
            ..
        } = self.lander;
        let refusal = |cause: &str| {
            Error::new(
                ErrorCode::HookRefused,
                format!("{cause} Nothing was written."),
                "Edit the patch to suit the hooks, or skip them with `--no-verify`.",
            )
        };
        for is_last in [false, true] {
            proven = journal.engine.as_stored(proven)?;
            let (_, patched) = self.lander.trees_of(&proven)?;
            let message = commit_message(
                &proven,
                &subject(&proven, self.options.subject.as_deref()),
                &defect.title,
                self.by,
            );
            let (left, mut message) = self.run_hooks(base, &patched, message)?;
            if left == patched {
                // By it a commit is found that was made but not recorded.
                if !message.contains(&trailer(&proven.id)) {
                    message = format!("{}\n\n{}\n", message.trim_end(), trailer(&proven.id));
                }
                return Ok((proven, patched, message));
            } else if is_last {
                break;
            }
            journal.step(
                Stage::Prove,
                "The commit hooks changed the patch, so it is proven again",
            );
            let mut entry = self.lander.proof_of(base.clone(), left)?;
            if !self.options.admit(&entry.candidate, candidate) || entry.candidate.diff.is_none() {
                return Err(refusal(&format!(
                    "The commit hooks changed the patch, and theirs cannot land. {}",
                    summary(&entry.candidate)
                )));
            }
            entry
                .candidate
                .proof
                .iter_mut()
                .for_each(|it| it.notes.push(CHANGED_BY_HOOKS.to_owned()));
            self.keep_own_branch(&mut entry);
            self.lander.save(&entry)?;
            proven = entry.candidate;
        }
        Err(refusal(
            "The commit hooks change the files each time that they run.",
        ))
    }

    fn run_hooks(
        &self,
        base: &Snapshot,
        patched: &Tree,
        message: String,
    ) -> Result<(Tree, String)> {
        let Lander {
            connected,
            defect,
            journal,
            ..
        } = self.lander;
        let Some(hooks) = connected
            .checkout
            .hook_files()?
            .filter(|_| !self.options.skip_hooks)
        else {
            return Ok((patched.clone(), message));
        };
        if self.by == Decider::Person {
            journal.step(Stage::Land, "Running the commit hooks");
            let parent = Head {
                branch: base
                    .head
                    .branch
                    .clone()
                    .filter(|_| self.new_branch.is_none()),
                ..base.head.clone()
            };
            return self
                .checkout
                .run_hooks(&parent, patched, &message, journal.cancel());
        }
        journal.step(Stage::Land, "Running the commit hooks in the sandbox");
        let prover = connected.prover(base.clone(), &overrides_of(defect), journal.cancel())?;
        let hooked = prover.run_hooks(&hooks, patched, &message)?;
        let left = match hooked.tree == patched.id() {
            true => patched.clone(),
            false => base.tree.patched(&darner_patch::from_diff(
                hooked.diff.as_bytes(),
                &base.tree,
            )?)?,
        };
        Ok((left, hooked.message))
    }

    /// What comes of a commit on a new branch.
    fn offer(&self, commit: String, branch: &str, proven: &Candidate) -> Result<Landing> {
        let Lander {
            defect, journal, ..
        } = self.lander;
        let Some(forge) = &self.forge else {
            return Ok(Landing::Branch {
                commit,
                branch: branch.to_owned(),
            });
        };
        journal.step(
            Stage::Land,
            format!("Pushing {branch}, and opening a request"),
        );
        let (title, body) = (
            subject(proven, self.options.subject.as_deref()),
            request_body(proven, &defect.title),
        );
        let request = forge
            .open(&self.checkout, branch, [&title, &body], journal.cancel())
            .map_err(|error| Error {
                message: darner_intake::redact(&error.message),
                next_step: format!(
                    "{} The commit is on the branch {branch}; accepting again goes on from there.",
                    error.next_step
                ),
                ..error
            })?;
        Ok(Landing::Request {
            commit,
            branch: branch.to_owned(),
            request,
        })
    }
}

fn write_file(path: &Path, diff: &str) -> Result<Landing> {
    let path = std::path::absolute(path).at(path)?;
    if !std::fs::read(&path).is_ok_and(|it| it == diff.as_bytes()) {
        crate::whole_file::create(&path, diff)?;
    }
    Ok(Landing::File {
        path: path.display().to_string(),
    })
}

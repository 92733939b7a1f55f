//! Takes a proven patch through the hooks and to its destination.

use std::path::Path;

use darner_domain::{
    Candidate, Decider, Decision, DecisionKind, Destination, Error, ErrorCode, IoContext, Landing,
    Remedy, Result, Stage, Verdict, content_id,
};
use darner_git::{Checkout, Snapshot, Tree, Write};
use darner_repair::Entry;
use darner_store::Record;

use super::changed_hooks::with_allowed_hooks;
use super::decide::decision;
use super::message::{request_body, trailer};
use super::requests::Forge;
use super::{Lander, Landings};
use crate::AcceptOptions;
use crate::context::Work;
use crate::queue::Branch;

pub(crate) struct Delivery<'a> {
    pub(super) lander: &'a Lander<'a>,
    /// The one that the patch goes on, or that a new branch starts from.
    pub(super) branch: &'a Branch,
    pub(super) by: Decider,
    pub(super) options: &'a AcceptOptions,
    /// All writing goes through it, since it runs only the hooks that may run outside the sandbox.
    pub(super) checkout: Checkout,
    pub(super) new_branch: Option<String>,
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
            .try_for_each(|it| lander.repo.checkout.check_branch_name(it))?;
        let is_request = matches!(options.destination, Destination::Request { .. });
        let forge = is_request
            .then(|| Landings(lander.journal.engine).forge_of(branch))
            .transpose()?;
        let checkout = match &options.destination {
            Destination::WorkingTree | Destination::File { .. } => {
                lander.repo.checkout.without_hooks()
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
                format!("Switch to {own} first, or accept the patch as a commit."),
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

    fn committed_as(&self, commit: String, was_in_files: bool) -> Landing {
        Landing::Commit {
            commit,
            branch: self.branch.name.clone(),
            instead_of: self.branch.instead_of.clone(),
            was_in_files,
        }
    }

    fn acceptance(&self, proven: &Candidate, landing: Landing) -> Decision {
        Decision {
            overrode: Some(proven.verdict).filter(|it| *it != Verdict::Verified),
            landing: Some(landing),
            by: self.by,
            ..decision(DecisionKind::Accepted, proven, Some(&self.checkout))
        }
    }

    /// Accepts `proven`, together with the write that lands it if there is one.
    pub(super) fn record(
        &self,
        proven: &Candidate,
        landing: Landing,
        write: Option<Write>,
    ) -> Result<Decision> {
        let (repo, engine) = (self.lander.repo, self.lander.journal.engine);
        let decision = self.acceptance(proven, landing);
        match write {
            Some(write) => engine.write(
                repo,
                &self.checkout,
                write,
                Some(Record::Decision(decision.clone())),
            )?,
            None => engine
                .store
                .add_decision(&decision, Some(&repo.repository))?,
        }
        Ok(decision)
    }

    /// An earlier call may have made the branch, for a request that is not open now.
    pub(super) fn resume_on_new_branch(&self) -> Result<Option<Decision>> {
        let Lander {
            repo,
            defect,
            candidate,
            ..
        } = self.lander;
        let checkout = &repo.checkout;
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
        let since = candidate.proof.as_ref().map_or("", |it| &it.base_commit);
        let made = checkout.commits_mentioning(&trailer(&candidate.id), since, &tip);
        match is_proven
            && made.first() == Some(&tip)
            && repo.named_commit(&tip)?.tree == self.lander.trees_of(candidate)?.1
        {
            true => {
                let parent = repo.named_commit(&format!("{tip}^"))?.head;
                self.forge
                    .iter()
                    .try_for_each(|it| it.check_base(checkout, &parent))?;
                self.offer(candidate, name, tip, None).map(Some)
            }
            false => Err(Error::new(
                ErrorCode::CheckoutConflict,
                format!("There is a branch {name} already. Nothing was written."),
                ("Name another.", Remedy::NameNewBranch),
            )),
        }
    }

    /// Whether the working tree holds the proven files already, as when the user has applied the patch.
    pub(super) fn has_edited(&self, now: &Snapshot) -> bool {
        let proof = self.lander.candidate.proof.as_ref();
        now.has_uncommitted_work()
            && !matches!(self.options.destination, Destination::File { .. })
            && proof.is_some_and(|it| it.patched_tree == now.tree.id())
    }

    pub(super) fn make(&self, base: &Snapshot, proven: Candidate) -> Result<(Candidate, Decision)> {
        let Lander { repo, journal, .. } = self.lander;
        if let Destination::File { path } = &self.options.destination {
            let decision = self.write_file(&proven, Path::new(path))?;
            return Ok((proven, decision));
        }
        if base.has_uncommitted_work() || self.options.destination == Destination::WorkingTree {
            let now = self.unchanged_since(base, true)?;
            journal.step(Stage::Land, "Editing the working tree");
            let write = self
                .checkout
                .plan_edit(&now, &self.lander.trees_of(&proven)?.1)?;
            let decision = self.record(
                &proven,
                Landing::WorkingTree {
                    was_in_files: false,
                },
                Some(write),
            )?;
            return Ok((proven, decision));
        }
        let (proven, patched, message) = self.past_the_hooks(base, proven)?;
        if let Some(name) = &self.new_branch {
            self.forge
                .iter()
                .try_for_each(|it| it.check_base(&repo.checkout, &base.head))?;
            journal.step(Stage::Land, format!("Committing on {name}"));
            let write = self
                .checkout
                .plan_new_branch(&base.head, &patched, &message, name)?;
            let decision = self.offer(&proven, name, commit_of(&write), Some(write))?;
            return Ok((proven, decision));
        }
        let now = self.unchanged_since(base, false)?;
        if self.by == Decider::Rule {
            Landings(journal.engine).check_auto_merge(repo, &proven.id, &repo.checkout.head()?)?;
        }
        journal.step(
            Stage::Land,
            format!(
                "Committing on {} in {}",
                self.branch.label(),
                repo.repository.path
            ),
        );
        let write = self
            .branch
            .plan_commit(&self.checkout, &now, &patched, &message)?;
        let landing = self.committed_as(
            commit_of(&write),
            holds_a_part(&now.tree, &base.tree, &patched)?,
        );
        let decision = self.record(&proven, landing, Some(write))?;
        Ok((proven, decision))
    }

    fn write_file(&self, proven: &Candidate, path: &Path) -> Result<Decision> {
        let (path, (from, to)) = (
            std::path::absolute(path).at(path)?,
            self.lander.trees_of(proven)?,
        );
        let (diff, landing) = (
            from.diff(&to)?,
            Landing::File {
                path: path.display().to_string(),
            },
        );
        let decision = self.acceptance(proven, landing);
        let work = Work::File {
            path: path.clone(),
            content_id: content_id([&diff]),
        };
        let intent = (work, Some(Record::Decision(decision.clone())));
        let (repository, engine) = (&self.lander.repo.repository, self.lander.journal.engine);
        // A file that holds this diff already counts as written.
        engine.carry_out(repository, intent, |_| {
            crate::settings::create(&path, &diff)
        })?;
        Ok(decision)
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

    /// What comes of a commit on a new branch. `creation` makes that branch, unless it is there already.
    fn offer(
        &self,
        proven: &Candidate,
        branch: &str,
        commit: String,
        creation: Option<Write>,
    ) -> Result<Decision> {
        let Lander {
            repo,
            defect,
            journal,
            ..
        } = self.lander;
        let landing = Landing::Branch {
            commit,
            branch: branch.to_owned(),
        };
        let Some(forge) = &self.forge else {
            return self.record(proven, landing, creation);
        };
        journal.step(
            Stage::Land,
            format!("Pushing {branch}, and opening a request"),
        );
        forge.push(journal.engine, repo, &self.checkout, branch, creation)?;
        let (title, body) = (
            self.lander
                .subject(proven, self.options.subject.as_deref())?,
            request_body(proven, &defect.title),
        );
        let acceptance = self.acceptance(proven, landing);
        forge.open(
            journal,
            &repo.repository,
            branch,
            [&title, &body],
            acceptance,
        )
    }
}

/// Whether making the change in `files`, and then taking it out, would cost them some of their own edits.
fn holds_a_part(files: &Tree, from: &Tree, to: &Tree) -> Result<bool> {
    let Some(changed) = files.replay(from, to)? else {
        return Ok(false);
    };
    Ok(changed.replay(to, from)?.as_ref() != Some(files))
}

pub(super) fn commit_of(write: &Write) -> String {
    write.commit().unwrap_or_default().to_owned()
}

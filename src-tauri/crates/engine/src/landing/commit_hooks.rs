//! Takes a proven patch through the commit hooks, and proves what they make of it.

use darner_domain::{Candidate, Decider, Error, ErrorCode, Remedy, Result, Stage};
use darner_git::{Head, Snapshot, Tree};

use super::message::{commit_message, trailer};
use super::{Delivery, Lander};
use crate::proving::summary;
use crate::queue::Queue;

const CHANGED_BY_HOOKS: &str =
    "The commit hooks changed the patch. This is the proof of what they left.";

impl Delivery<'_> {
    /// The candidate, tree and message that the hooks let through unchanged.
    pub(super) fn past_the_hooks(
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
                (
                    "Edit the patch to suit the hooks, or skip them.",
                    Remedy::SkipHooks,
                ),
            )
        };
        for is_last in [false, true] {
            proven = Queue(journal.engine).as_stored(proven)?;
            let (_, patched) = self.lander.trees_of(&proven)?;
            let message = commit_message(
                &proven,
                &self
                    .lander
                    .subject(&proven, self.options.subject.as_deref())?,
                &defect.title,
                self.by,
            );
            let (left, mut message) = self.run_hooks(base, &patched, message)?;
            if left == patched {
                // By it a commit is known whose record is lost.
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
            repo,
            defect,
            journal,
            ..
        } = self.lander;
        let Some(hooks) = repo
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
        let prover = repo.prover(base.clone(), &defect.overrides, journal.cancel())?;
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
}

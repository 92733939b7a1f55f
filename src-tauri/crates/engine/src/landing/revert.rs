//! Reverting a patch that has landed, after checking what else that breaks.

use std::path::Path;

use darner_domain::{
    Decision, DecisionKind, DefectId, Delivered, Error, ErrorCode, Failure, Inspection, Landing,
    Overrides, Remedy, Result, Stage, Symptoms, is_same_test,
};
use darner_git::{Checkout, Snapshot, Tree, Write};
use darner_repair::trees_of;
use darner_store::{LandingRecord, Record};
use serde::Deserialize;

use super::changed_hooks::with_allowed_hooks;
use super::conventions::Conventions;
use super::deliver::commit_of;
use super::message::revert_trailer;
use super::take_back::{has_gained, has_held, trees, with_written_files};
use super::{Landings, refusal};
use crate::Observer;
use crate::context::RepositoryContext;
use crate::queue::{Branch, Origin, Queue};

const MOST_NAMED: usize = 10;

#[derive(Clone, Debug, Default, Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct RevertOptions {
    pub reason: Option<String>,
    /// The branch to take in place of the one that the patch landed on.
    pub onto: Option<String>,
    /// The person wants the revert whatever else it breaks, so it is not tested.
    pub despite_breakage: bool,
    pub skip_hooks: bool,
    pub run_changed_hooks: bool,
}

/// One landed patch on its way out of a branch.
struct Revert<'a> {
    branch: &'a Branch,
    landed: &'a LandingRecord,
    /// Those that the patch made pass. They are expected to fail again.
    mended_tests: &'a [String],
    overrides: Overrides,
    options: &'a RevertOptions,
    observer: &'a Observer,
}

impl Landings<'_> {
    /// Takes an accepted patch out of the branch where it landed, with a commit if it was committed.
    pub fn revert(
        &self,
        id: &str,
        options: &RevertOptions,
        observer: &Observer,
    ) -> Result<Delivered> {
        let (_deciding, landed) = self.locked_landing(id)?;
        let landed = landed.filter(|it| !it.is_reverted).ok_or_else(|| {
            Error::new(
                ErrorCode::AlreadyDecided,
                "This patch was not accepted on this machine, or is reverted already.",
                ("Choose one of the landed patches.", Remedy::ListLanded),
            )
        })?;
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        let repo = self.connect(Path::new(&landed.repository.path))?;
        let current = repo.checkout.head()?.branch;
        let landing = landed.acceptance.landing.as_ref();
        let origin = Origin {
            branch: match landing {
                Some(Landing::Commit { branch, .. }) => branch.as_deref(),
                Some(Landing::Branch { branch, .. } | Landing::Request { branch, .. })
                    if current.as_ref() == Some(branch) =>
                {
                    current.as_deref()
                }
                Some(Landing::Request { request, .. } | Landing::Merged { request, .. }) => {
                    Some(request.target.as_str())
                }
                _ => candidate.branch(),
            },
            commit: landing.and_then(Landing::commit),
        };
        let branch = Queue(self).branch_to_write(repo, origin, options.onto.as_deref())?;
        let branch = with_written_files(branch, &landed)?;
        let mended_tests = candidate.proof.as_ref().and_then(|it| it.tests.as_deref());
        let revert = Revert {
            branch: &branch,
            landed: &landed,
            mended_tests: mended_tests.unwrap_or_default(),
            overrides: defect.overrides.clone(),
            options,
            observer,
        };
        let reason = options.reason.as_deref().map(str::trim);
        let reason = (reason.filter(|it| !it.is_empty()))
            .map(darner_redact::redact)
            .or_else(|| Some(landed.alarm.clone()?.detail));
        let repository = branch.repo.repository.clone();
        let record = |checkout: &Checkout, landing, write| {
            let decision = Decision {
                reason: reason.clone(),
                landing,
                ..self.following(&landed, checkout)?
            };
            match write {
                Some(write) => self.write(
                    &branch.repo,
                    checkout,
                    write,
                    Some(Record::Decision(decision.clone())),
                )?,
                None => self.store.add_decision(&decision, Some(&repository))?,
            }
            Ok(decision)
        };
        let decision = match revert.is_committed()? {
            true => revert.commit(reason.as_deref(), record)?,
            false => {
                let write = revert.plan_edit()?;
                record(
                    &branch.repo.checkout,
                    write.as_ref().map(|_| Landing::WorkingTree {
                        was_in_files: false,
                    }),
                    write,
                )?
            }
        };
        Ok(Delivered {
            decision,
            repository,
        })
    }
}

impl Landings<'_> {
    /// Whether `commit` still has a patch for the defect that has been reverted since.
    pub(crate) fn lacks_a_revert(
        &self,
        repo: &RepositoryContext,
        defect_id: &DefectId,
        commit: &str,
    ) -> Result<bool> {
        let RepositoryContext {
            checkout, objects, ..
        } = repo;
        for patch in self.store.candidates(defect_id)? {
            let decision = patch.decision.as_ref().map(|it| it.decision);
            let since = patch.proof.as_ref().map_or("", |it| &it.base_commit);
            // After the revert, somebody may have made the same change again.
            if decision == Some(DecisionKind::Reverted)
                && checkout
                    .commits_mentioning(&revert_trailer(&patch.id), since, commit)
                    .is_empty()
                && let Ok(Some((from, to))) = trees_of(objects, &patch)
                && let Some(tested) = checkout.at_commit(objects, commit)?
                && tested.tree.holds(&from, &to)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Revert<'_> {
    fn is_committed(&self) -> Result<bool> {
        let (repo, tip) = (&self.branch.repo, self.branch.tip()?);
        let [from, to] = trees(repo, self.landed)?;
        match self.landed.acceptance.landing {
            Some(Landing::WorkingTree { .. }) => {
                has_gained(repo, self.landed, &tip.head.commit, [&from, &to])
            }
            _ => Ok(!tip.tree.holds(&to, &from)?),
        }
    }

    /// `record` writes, and stores the decision. That comes before the post-commit hook, which can take long.
    fn commit(
        &self,
        reason: Option<&str>,
        record: impl Fn(&Checkout, Option<Landing>, Option<Write>) -> Result<Decision>,
    ) -> Result<Decision> {
        let (branch, cancel) = (self.branch, &self.observer.cancel);
        let tip = branch.tip()?;
        let mut tree = self.without_the_patch(&tip.tree)?;
        let checkout = with_allowed_hooks(
            branch,
            &tip.tree.changed_paths(&tree)?,
            false,
            self.options.run_changed_hooks,
            self.options.skip_hooks,
        )?;
        self.check(&tip, &tree)?;
        let mut message = revert_message(&branch.repo, self.landed, reason)?;
        if !self.options.skip_hooks {
            let checked = tree;
            (tree, message) = checkout.run_hooks(&tip.head, &checked, &message, cancel)?;
            if tree != checked {
                self.check(&tip, &tree)?;
            }
        }
        let place = format!("{} in {}", branch.label(), branch.repo.repository.path);
        self.observer
            .step(Stage::Land, format!("Committing on {place}"));
        let now = branch.files()?;
        if now.head != tip.head {
            return Err(changed_meanwhile());
        }
        let write = branch.plan_commit(&checkout, &now, &tree, &message)?;
        let landing = Landing::Commit {
            commit: commit_of(&write),
            branch: branch.name.clone(),
            instead_of: None,
            was_in_files: false,
        };
        let decision = record(&checkout, Some(landing), Some(write))?;
        if branch.is_checked_out {
            checkout.run_post_commit_hook(cancel);
        }
        Ok(decision)
    }

    /// `None` when the patch was taken out by hand, so that there is nothing to write.
    fn plan_edit(&self) -> Result<Option<Write>> {
        let (branch, landing) = (self.branch, self.landed.acceptance.landing.as_ref());
        let (now, label) = (branch.files()?, branch.label());
        let tree = self.without_the_patch(&now.tree)?;
        if !branch.is_checked_out && matches!(landing, Some(Landing::WorkingTree { .. })) {
            Err(refusal(
                &format!(
                    "The patch was written to the working tree of {label}, which is not checked out."
                ),
                (
                    format!(
                        "Switch to {label}. If you took your work to another branch, name that."
                    ),
                    Remedy::NameBranch,
                ),
            ))
        } else if tree != now.tree {
            self.check(&now, &tree)?;
            if branch.files()?.tree != now.tree {
                return Err(changed_meanwhile());
            }
            branch.repo.checkout.plan_edit(&now, &tree).map(Some)
        } else if has_held(&branch.repo, landing, &now.head.commit) {
            Ok(None)
        } else {
            Err(refusal(
                &format!("The patch is not on {label}."),
                (
                    "Pull, or name the branch that has it. If it was never merged, undo the decision.",
                    Remedy::NameBranch,
                ),
            ))
        }
    }

    fn without_the_patch(&self, tree: &Tree) -> Result<Tree> {
        let [from, to] = trees(&self.branch.repo, self.landed)?;
        tree.replay(&to, &from)?.ok_or_else(|| {
            refusal(
                "The lines that the patch changed have changed again since.",
                "Take it out by hand; Darner will notice.",
            )
        })
    }

    /// Builds and tests `reverted` in the sandbox. Only what the patch fixed may fail again.
    fn check(&self, base: &Snapshot, reverted: &Tree) -> Result<()> {
        if self.options.despite_breakage {
            return Ok(());
        }
        self.observer
            .step(Stage::Prove, "Checking what else the revert breaks");
        let refusal = |message: String, remedy: &str| {
            Error::new(
                ErrorCode::UnsafeRevert,
                message,
                (
                    format!("{remedy} You can also revert anyway."),
                    Remedy::Override,
                ),
            )
        };
        let unchecked = |cause: &str, remedy: &str| {
            refusal(
                format!("The revert could not be tested. {cause} Nothing was written."),
                remedy,
            )
        };
        let repo = &self.branch.repo;
        let found = repo
            .prover(base.clone(), &self.overrides, &self.observer.cancel)
            .and_then(|prover| prover.inspect(reverted))
            .map_err(|error| match error.code {
                ErrorCode::Cancelled => error,
                _ => unchecked(&error.message, &error.next_step),
            })?;
        let broken = other_breakage(&found, &self.landed.symptoms, self.mended_tests);
        if !broken.is_empty() {
            let named = broken.iter().take(MOST_NAMED);
            let mut list: String = named.map(|it| format!("\n- {it}")).collect();
            if broken.len() > MOST_NAMED {
                list += &format!("\n- and {} more", broken.len() - MOST_NAMED);
            }
            return Err(refusal(
                format!("The revert breaks more than the patch fixed. Nothing was written.{list}"),
                "First change the code that depends on the patch.",
            ));
        }
        match found.gaps.first() {
            Some(gap) => Err(unchecked(gap, "Make the tests run in the sandbox.")),
            None => Ok(()),
        }
    }
}

/// What is worse without the patch, apart from the defect that it fixed.
fn other_breakage(found: &Inspection, defect: &Symptoms, mended_tests: &[String]) -> Vec<String> {
    let was_mended = |test: &str| mended_tests.iter().any(|it| is_same_test(it, test));
    let is_other = |it: &&Failure| !defect.holds(it) && !it.test.as_deref().is_some_and(was_mended);
    let describe = |failure: &Failure| match failure.test.as_ref().or(failure.file.as_ref()) {
        Some(name) => format!("{name}: {}", failure.headline()),
        None => failure.headline(),
    };
    let failing = found.broken.iter().flat_map(|it| &it.failures);
    let failures = found.errors.iter().chain(failing);
    // A test that is gone came with the patch, but one that is now skipped did not.
    let skipped = found
        .lost
        .iter()
        .filter(|it| found.tests.contains(it) && !was_mended(it));
    let mut broken: Vec<_> = failures.filter(is_other).map(describe).collect();
    broken.extend(skipped.map(|it| format!("{it} is skipped")));
    broken.extend(
        found
            .unfinished
            .iter()
            .map(|why| format!("The tests do not finish: {why}")),
    );
    broken
}

fn changed_meanwhile() -> Error {
    refusal(
        "The branch or its files changed in the meantime.",
        "Revert it again.",
    )
}

fn revert_message(
    repo: &RepositoryContext,
    landed: &LandingRecord,
    reason: Option<&str>,
) -> Result<String> {
    let landing = landed.acceptance.landing.as_ref();
    let commit = landing.and_then(Landing::commit);
    let history = repo.checkout.history(Some(&repo.objects))?;
    // The subject of a host's merge names only the request.
    let own = commit.filter(|_| !matches!(landing, Some(Landing::Merged { .. })));
    let subject = own
        .map(|it| history.subject(it))
        .filter(|it| !it.is_empty());
    let subject = subject.unwrap_or_else(|| landed.summary.clone());
    let conventions = Conventions::of(
        &repo.checkout.latest_subjects("HEAD")?,
        &repo.checkout.working_files()?,
    );
    let paragraphs = [
        Some(match conventions.is_conventional() {
            true => conventions.subject("revert", &format!("revert: {subject}"), &[]),
            false => format!("Revert \"{subject}\""),
        }),
        reason.map(|it| textwrap::fill(it, textwrap::Options::new(72).break_words(false))),
        commit.map(|it| format!("This reverts commit {it}.")),
        Some(super::message::revert_trailer(&landed.acceptance.candidate_id) + "\n"),
    ];
    Ok(Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n"))
}

//! Finds out whether a landed patch caused a failure, by running the commits around it.

use std::time::{Duration, Instant};

use darner_domain::{Cancel, Overrides, Reproduction, Result, Symptoms};
use darner_git::{Snapshot, Tree};
use darner_repair::{Bisection, Failures};
use darner_verify::{Prover, Showing, Target};

use crate::context::RepositoryContext;

/// For naming the commit, once the patch is known not to be the cause.
const TIME_TO_BISECT: Duration = Duration::from_secs(60);

/// Each comes with the evidence, in a sentence. The gravest is first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blame {
    Patch(String),
    Unknown(String),
    Other(String),
}

pub(crate) struct Inquiry<'a> {
    pub(crate) repo: &'a RepositoryContext,
    /// The code in which the failure was seen.
    pub(crate) state: &'a Snapshot,
    /// The patch's commit, if `state` descends from it.
    pub(crate) commit: Option<&'a str>,
    /// The trees without and with the patch, as it was proven.
    pub(crate) proven: [&'a Tree; 2],
    pub(crate) cancel: &'a Cancel,
}

impl Inquiry<'_> {
    /// `was_mended` says that these are failures that the patch was proven to mend.
    pub(crate) fn blame(
        &self,
        symptoms: &Symptoms,
        overrides: &Overrides,
        was_mended: bool,
    ) -> Result<Blame> {
        let prover = self
            .repo
            .prover(self.state.clone(), overrides, self.cancel)?;
        let baseline = Failures::OneDefect(symptoms.clone()).baseline(&prover)?;
        let target = prover.reproduce(Symptoms::joined(baseline.defects))?;
        let unknown = |why: &str| Ok(Blame::Unknown(why.to_owned()));
        match target.reproduction {
            Reproduction::Real => {}
            Reproduction::Flaky => return unknown("It fails here only some of the time."),
            Reproduction::Environmental => return unknown(&target.note),
            _ => return unknown("It could not be reproduced here."),
        }
        let [before, after] = self.trees_around_the_patch()?;
        match (prover.showing_in(&after, &target)?, was_mended) {
            (Showing::Passes, _) => Ok(Blame::Other(self.later_cause(&prover, &target)?)),
            (Showing::Fails, true) => unknown(
                "It now fails even in the code in which it passed when the patch was proven. Something outside the repository may have changed.",
            ),
            (_, true) => unknown("It cannot be run in the code as it was when the patch landed."),
            (Showing::Fails, false) => match prover.showing_in(&before, &target)? {
                Showing::Passes => Ok(Blame::Patch(
                    "It passes just before the patch, and fails with it.".to_owned(),
                )),
                Showing::Fails => Ok(Blame::Other("It fails before the patch too.".to_owned())),
                _ => unknown("It cannot be run in the code as it was before the patch."),
            },
            // It needs later code, so only today's code without the patch can tell.
            (_, false) => {
                let reverted = self.state.tree.replay(&after, &before)?;
                match reverted
                    .map(|it| prover.showing_in(&it, &target))
                    .transpose()?
                {
                    Some(Showing::Passes) => unknown(
                        "It needs code from a later commit, and passes when the patch is taken out. Either of the two may be wrong.",
                    ),
                    Some(Showing::Fails) => {
                        Ok(Blame::Other("It fails without the patch too.".to_owned()))
                    }
                    _ => unknown("It cannot be run without the patch."),
                }
            }
        }
    }

    fn trees_around_the_patch(&self) -> Result<[Tree; 2]> {
        let RepositoryContext {
            checkout, objects, ..
        } = self.repo;
        let history = checkout.history(Some(objects))?;
        let tree = |commit: &str| objects.import(checkout, &history.tree_id(commit)?).ok();
        let landed = self
            .commit
            .and_then(|it| Some([tree(&history.parent(it)?)?, tree(it)?]));
        Ok(landed.unwrap_or_else(|| self.proven.map(Tree::clone)))
    }

    fn later_cause(&self, prover: &Prover, target: &Target) -> Result<String> {
        let RepositoryContext {
            checkout, objects, ..
        } = self.repo;
        let bisection = Bisection {
            history: &checkout.history(Some(objects))?,
            deadline: Instant::now() + TIME_TO_BISECT,
            tell: &|_| {},
            prover,
            target,
        };
        let greens = Vec::from_iter(self.commit.map(str::to_owned));
        Ok(match bisection.since(&greens, None)? {
            Some(breakage) => breakage.detail,
            None => "It passes in the code as the patch left it. Darner does not know which later change broke it.".to_owned(),
        })
    }
}

//! The branch that a defect belongs to, wherever it is checked out, or if it is not.

use darner_domain::{Candidate, DefectId, DefectRecord, Error, ErrorCode, Result};
use darner_git::{Checkout, Snapshot, Tree, Write};

use super::Queue;
use crate::context::{RepositoryContext, missing, which_branch};

/// A local branch, or a detached HEAD, with the checkout through which it is reached.
pub(crate) struct Branch {
    /// The worktree that has it checked out, if one has.
    pub(crate) repo: RepositoryContext,
    /// `None` for a detached HEAD.
    pub(crate) name: Option<String>,
    pub(crate) is_checked_out: bool,
    /// The defect's own branch, if the user chose this one in its place.
    pub(crate) instead_of: Option<String>,
}

/// What is known of where a change belongs.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) branch: Option<&'a str>,
    /// Without a branch, only a checkout that holds this commit is taken.
    pub(crate) commit: Option<&'a str>,
}

impl Queue<'_> {
    /// The branch to write to: `onto` if the user named one, and otherwise that of `origin`.
    /// It refuses where it would have to guess.
    pub(crate) fn branch_to_write(
        &self,
        repo: RepositoryContext,
        origin: Origin<'_>,
        onto: Option<&str>,
    ) -> Result<Branch> {
        let (checkout, head) = (&repo.checkout, repo.checkout.head()?);
        let own = origin.branch.and_then(|it| checkout.find_branch(it));
        let merged_into = own.as_deref().and_then(|it| repo.merged_into(it));
        let name = match (onto.map(str::trim), origin.branch) {
            (Some("HEAD"), _) => head.branch.clone(),
            (Some(onto), _) => {
                let found = checkout.find_branch(onto);
                Some(
                    found
                        .ok_or_else(|| which_branch(format!("There is no local branch {onto}.")))?,
                )
            }
            (None, None) => {
                let lacks = |it: &&str| !checkout.is_ancestor(&repo.objects, it, &head.commit);
                if let Some(commit) = origin.commit.filter(lacks) {
                    return Err(which_branch(format!(
                        "The patch belongs to commit {commit:.8}, for which no branch is known. {} does not hold that commit.",
                        head.branch.as_deref().unwrap_or("HEAD")
                    )));
                }
                head.branch.clone()
            }
            (None, Some(_)) if origin.branch == head.branch.as_deref() => head.branch.clone(),
            (None, Some(recorded)) => match (&own, &merged_into) {
                (None, _) => return Err(which_branch(missing(recorded))),
                (Some(own), Some(default)) => {
                    return Err(which_branch(format!(
                        "The patch belongs to the branch {own}, but all of its commits are on {default} by now."
                    )));
                }
                (Some(_), None) => own.clone(),
            },
        };
        // A branch that was merged goes on in the one that it was merged into.
        let is_its_heir = merged_into.is_some() && merged_into == name;
        let instead_of = own.filter(|own| Some(own) != name.as_ref() && !is_its_heir);
        Ok(Branch {
            instead_of,
            ..self.reach(repo, name)?
        })
    }

    /// The branch on which to accept `candidate`. One patch can be proven on several that have the
    /// same defect. It then goes to the one that is checked out, and fixes the defect only if the
    /// default branch is not left waiting.
    pub(crate) fn branch_to_accept_on(
        &self,
        repo: RepositoryContext,
        candidate: &Candidate,
        onto: Option<&str>,
    ) -> Result<Branch> {
        let (checkout, proof) = (&repo.checkout, candidate.proof.as_ref());
        let mut origin = Origin {
            branch: candidate.branch(),
            commit: proof.map(|it| it.base_commit.as_str()),
        };
        let proven = self.store.branches_proven_on(&candidate.id)?;
        let mut live: Vec<_> = proven
            .iter()
            .filter_map(|it| checkout.find_branch(it))
            .collect();
        live.retain(|it| repo.merged_into(it).is_none());
        live.dedup();
        let latest = origin.branch.and_then(|it| checkout.find_branch(it));
        if proof.is_some_and(|it| it.uncommitted)
            || live.iter().all(|it| Some(it) == latest.as_ref())
        {
            return self.branch_to_write(repo, origin, onto);
        }
        let current = checkout.head()?.branch;
        let among =
            |name: Option<&str>| live.iter().map(String::as_str).find(|it| Some(*it) == name);
        let only = live.first().map(String::as_str).filter(|_| live.len() == 1);
        let chosen = onto.or(only).or(among(current.as_deref())).ok_or_else(|| {
            which_branch(format!(
                "The patch was proven on {}.",
                live.join(" and on ")
            ))
        })?;
        let default = checkout.default_branch();
        origin.branch = among(default.as_deref())
            .or(among(Some(chosen)))
            .or(only)
            .or(origin.branch);
        self.branch_to_write(repo, origin, Some(chosen))
    }

    /// The files that a patch for the branch `recorded` is proven on, with the checkout to prove it in.
    /// If that branch is gone, they are the files that are checked out.
    pub(crate) fn files_to_prove_on(
        &self,
        defect: &DefectRecord,
        recorded: Option<&str>,
    ) -> Result<(RepositoryContext, Snapshot)> {
        let branch = self.branch_to_prove_on(defect, recorded)?;
        let files = branch.files()?;
        Ok((branch.repo, files))
    }

    pub(crate) fn branch_to_prove_on(
        &self,
        defect: &DefectRecord,
        recorded: Option<&str>,
    ) -> Result<Branch> {
        let repo = self.connect_to(defect)?;
        let name = recorded.and_then(|it| repo.checkout.find_branch(it));
        self.reach(repo, name)
    }

    /// The branch of the defect's latest proof, or else of its latest sighting.
    pub(crate) fn branch_of_defect(&self, defect: &DefectRecord) -> Result<Option<String>> {
        let proofs = self.scored_candidates(defect)?.into_iter();
        let proofs = proofs.filter_map(|it| it.proof);
        Ok(match proofs.max_by_key(|it| it.proved_at) {
            Some(latest) => latest.branch,
            None => {
                let mut seen = self.store.sightings(&defect.id)?.into_iter();
                let latest = seen.find(|it| !it.occasion.from_fork);
                latest.and_then(|it| it.occasion.branch)
            }
        })
    }

    /// A proof that names no branch takes that of a sighting at the same commit.
    pub(crate) fn add_branches(&self, defect_id: &DefectId, all: &mut [Candidate]) -> Result<()> {
        let proofs = all.iter_mut().filter_map(|it| it.proof.as_mut());
        let lacking: Vec<_> = proofs.filter(|it| it.branch.is_none()).collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let sightings = self.store.sightings(defect_id)?;
        for proof in lacking {
            let commit = Some(&proof.base_commit).filter(|_| !proof.uncommitted);
            let occasions = sightings.iter().map(|it| &it.occasion);
            proof.branch = occasions
                .filter(|it| !it.from_fork && it.commit.as_ref() == commit)
                .find_map(|it| it.branch.clone());
        }
        Ok(())
    }

    /// `name` is a local branch. With none, it is whatever is checked out.
    pub(crate) fn reach(&self, repo: RepositoryContext, name: Option<String>) -> Result<Branch> {
        let current = repo.checkout.head()?.branch;
        let Some(name) = name.filter(|it| Some(it) != current.as_ref()) else {
            return Ok(Branch {
                repo,
                name: current,
                is_checked_out: true,
                instead_of: None,
            });
        };
        let worktree = repo.checkout.worktree_of(&name)?;
        let unreachable = |folder: &std::path::Path| {
            Error::new(
                ErrorCode::CheckoutConflict,
                format!(
                    "The branch {name} is checked out in {}, which cannot be used.",
                    folder.display()
                ),
                "If that worktree is gone, run `git worktree prune`. If it has moved, run `git worktree repair` in it.",
            )
        };
        let repo = match &worktree {
            None => repo,
            Some(folder) => {
                let head = Checkout::open(folder).and_then(|it| it.head());
                if !head.is_ok_and(|it| it.branch.as_ref() == Some(&name)) {
                    return Err(unreachable(folder));
                }
                self.connect(folder)?
            }
        };
        Ok(Branch {
            repo,
            is_checked_out: worktree.is_some(),
            name: Some(name),
            instead_of: None,
        })
    }
}

impl Branch {
    /// Its last commit.
    pub(crate) fn tip(&self) -> Result<Snapshot> {
        let RepositoryContext {
            checkout, objects, ..
        } = &self.repo;
        match &self.name {
            Some(name) if !self.is_checked_out => self.repo.tip_of(name),
            _ => self.still_checked_out(checkout.committed(objects)?),
        }
    }

    /// With the uncommitted work, if it is checked out.
    pub(crate) fn files(&self) -> Result<Snapshot> {
        match self.is_checked_out {
            true => self.still_checked_out(self.repo.snapshot()?),
            false => self.tip(),
        }
    }

    /// A commit of `tree` on top of `now`, which `files` gave. Only the worktree that has the branch changes with it.
    pub(crate) fn plan_commit(
        &self,
        checkout: &Checkout,
        now: &Snapshot,
        tree: &Tree,
        message: &str,
    ) -> Result<Write> {
        match self.is_checked_out {
            true => checkout.plan_commit(now, tree, message),
            false => checkout.plan_commit_elsewhere(&now.head, tree, message),
        }
    }

    pub(crate) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("a detached HEAD")
    }

    fn still_checked_out(&self, now: Snapshot) -> Result<Snapshot> {
        match now.head.branch == self.name {
            true => Ok(now),
            false => Err(Error::new(
                ErrorCode::Stale,
                "Another branch was checked out in the meantime. Nothing was written.",
                "Try again.",
            )),
        }
    }
}

//! Finds commits that Darner made but has no record of, as after a database was restored from a backup.

use darner_domain::{
    CandidateId, Decider, Decision, DecisionKind, ErrorCode, Landing, Result, Verdict,
};
use darner_git::CommitMessage;
use darner_repair::trees_of;

use super::Landings;
use super::decide::decision;
use super::message::{UNREAD, trailer};
use crate::context::RepositoryContext;
use crate::queue::Queue;

const COMMITS_READ: usize = 200;

impl Landings<'_> {
    /// For the branch that is checked out. It is left for later while a decision is being made.
    pub(crate) fn recognise_commits(&self, repo: &RepositoryContext) -> Result<()> {
        match self.try_lock_checkout(&repo.repository)? {
            Some(_deciding) => self.recognise_commits_on(repo, repo.checkout.head()?.branch),
            None => Ok(()),
        }
    }

    /// The checkout must be locked. A teammate's commit is left to their own record.
    pub(crate) fn recognise_commits_on(
        &self,
        repo: &RepositoryContext,
        branch: Option<String>,
    ) -> Result<()> {
        let tip = branch
            .as_ref()
            .map_or("HEAD".to_owned(), |it| format!("refs/heads/{it}"));
        for commit in repo
            .checkout
            .own_commits(&tip, COMMITS_READ)?
            .into_iter()
            .rev()
        {
            if let Some(acceptance) = self.unrecorded(repo, &commit)? {
                let landing = Landing::Commit {
                    commit: commit.id,
                    branch: branch.clone(),
                    instead_of: None,
                    was_in_files: false,
                };
                let decision = Decision {
                    landing: Some(landing),
                    ..acceptance
                };
                self.store.add_decision(&decision, Some(&repo.repository))?;
            }
        }
        Ok(())
    }

    /// The acceptance that `commit` stands for, if it holds exactly the patch that its trailer names.
    fn unrecorded(
        &self,
        repo: &RepositoryContext,
        commit: &CommitMessage,
    ) -> Result<Option<Decision>> {
        let mut lines = commit.message.lines();
        let Some(id) = lines.find_map(|it| it.strip_prefix(&trailer(""))) else {
            return Ok(None);
        };
        let id = &CandidateId::from(id.trim().to_owned());
        let (defect, candidate) = match Queue(self).candidate_record(id) {
            Err(error) if error.code != ErrorCode::Storage => return Ok(None),
            found => found?,
        };
        // The same person may have made it on another machine, whose own record will come.
        let syncs = repo.settings.sync.contains_key(&repo.repository.path);
        let proof = candidate.proof.as_ref();
        if candidate.id != *id
            || candidate.is_accepted()
            || defect.repository.id != repo.repository.id
            || proof.is_none_or(|it| it.binding.elsewhere.is_some())
            || self.store.has_decided_since(id, &commit.id, commit.at)?
            || syncs && repo.checkout.is_published(&commit.id, "")?
        {
            return Ok(None);
        }
        // A first commit has no parent, and a clean-up may have freed the trees.
        let parent = repo.named_commit(&format!("{}^", commit.id));
        let (Ok(parent), Ok(Some((from, to)))) = (parent, trees_of(&repo.objects, &candidate))
        else {
            return Ok(None);
        };
        let (parent, own) = (parent.tree, repo.named_commit(&commit.id)?.tree);
        let is_the_patch = parent != own && parent.replay(&from, &to)? == Some(own);
        Ok(is_the_patch.then(|| Decision {
            overrode: Some(candidate.verdict).filter(|it| *it != Verdict::Verified),
            by: if commit.message.contains(UNREAD) {
                Decider::Rule
            } else {
                Decider::Person
            },
            decided_at: commit.at,
            ..decision(DecisionKind::Accepted, &candidate, Some(&repo.checkout))
        }))
    }
}

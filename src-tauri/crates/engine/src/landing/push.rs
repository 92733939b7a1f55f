//! Sends the commit of a patch, or of its revert, to a remote, and notices when the user has done that.

use std::path::Path;

use darner_domain::{
    Cancel, CandidateId, DAY, Error, ErrorCode, Landing, News, Pushed, Remedy, RepositoryId,
    Result, Story, Timestamp, counted, now,
};
use darner_forge::Draft;
use darner_git::CommitMessage;
use darner_store::{LandingRecord, Unpushed};
use serde::Deserialize;

use super::changed_hooks::with_allowed_hooks;
use super::message::{request_body, revert_trailer, trailer};
use super::take_back::trees;
use super::{Landings, refusal};
use crate::context::RepositoryContext;
use crate::queue::{Queue, repository_id};

/// After so long, a commit has most likely gone out in another form.
const LONGEST_WAIT: Timestamp = 30 * DAY;
/// A commit is made a little before its decision is recorded.
const CLOCK_SLACK: Timestamp = 10 * 60 * 1000;
const MOST_NAMED: usize = 5;

#[derive(Clone, Debug, Default, Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct PushOptions {
    /// Opens a pull or merge request. The branch that it is for then stays as it is on the remote.
    pub as_request: bool,
    /// The person has seen what else goes out with it.
    pub with_earlier_commits: bool,
    pub skip_hooks: bool,
    pub run_changed_hooks: bool,
}

impl Landings<'_> {
    /// Pushes the patch's branch up to its commit. Later commits stay on this machine.
    pub fn push(&self, id: &str, options: &PushOptions, cancel: &Cancel) -> Result<Pushed> {
        let (_deciding, landed) = self.locked_landing(id)?;
        let landed = landed.ok_or_else(no_commit)?;
        let repo = self.connect(Path::new(&landed.repository.path))?;
        let (_, candidate) = Queue(self).candidate_record(id)?;
        let landing = candidate
            .decision
            .as_ref()
            .and_then(|it| it.landing.as_ref());
        let (own, commit) = commit_of(&repo, &landed, landing)?;
        let host = options
            .as_request
            .then(|| self.host_of(&repo))
            .transpose()?;
        let remote = (host.as_ref().map(|(_, remote)| remote.clone()))
            .or_else(|| repo.checkout.push_remote(&own))
            .ok_or_else(|| refusal("This checkout has no remote.", "Add one with git."))?;
        // A request goes to the branch that the patch is for, unless only this machine has that.
        let meant = match landing {
            Some(Landing::Branch { .. }) => candidate.branch(),
            _ => Some(&*own),
        };
        let target = match options.as_request {
            true => (meant.filter(|it| repo.checkout.remote_tip(&remote, it).is_some()))
                .map(str::to_owned)
                .or_else(|| repo.checkout.default_branch()),
            false => None,
        };
        let target = target.unwrap_or_else(|| own.clone());
        let branch = match options.as_request && own == target {
            true if landed.is_reverted => format!("darner/revert-{}", &candidate.id[..8]),
            true => format!("darner/{}", &candidate.id[..8]),
            false => own.clone(),
        };

        let missing = repo.checkout.missing_on(&remote, &target, &commit)?;
        if missing.is_empty() && options.as_request {
            return Err(refusal(
                &format!("{remote}/{target} has this commit already."),
                "It needs no request.",
            ));
        } else if !missing.is_empty() && !options.with_earlier_commits {
            refuse_if_more_goes_too(&repo, &landed, &commit, &missing)?;
        }
        // A hook runs on the files as they are, so every commit that is not published counts.
        let changed = repo.checkout.paths_missing_on(&remote, &commit)?;
        let reached = Queue(self).reach(repo, Some(own))?;
        let (run_hooks, skip_hooks) = (options.run_changed_hooks, options.skip_hooks);
        let checkout = match with_allowed_hooks(&reached, &changed, true, run_hooks, skip_hooks)? {
            checkout if skip_hooks => checkout.without_hooks(),
            checkout => checkout,
        };
        let is_there = checkout.is_published(&commit, &format!("{remote}/{branch}"))?;
        if !is_there {
            (checkout.push(&remote, &commit, &branch, cancel)).map_err(|error| Error {
                next_step: "If the remote has newer commits, pull them first. If the branch is protected, open a pull request.".to_owned(),
                ..error
            })?;
        }
        self.note_pushes(Some(&landed.repository.id))?;

        let open = |(hosted, _): (_, String)| {
            let subject = missing.first().and_then(|it| it.message.lines().next());
            let draft = Draft {
                branch: &branch,
                target: &target,
                title: subject.unwrap_or(&candidate.summary),
                body: &match landed.is_reverted {
                    true => format!("This reverts the patch for {}.", landed.title),
                    false => request_body(&candidate, &landed.title),
                },
            };
            match darner_forge::find_request(&hosted, &branch, &target, cancel)? {
                Some((open, true)) => Ok(open),
                _ => darner_forge::open_request(&hosted, &draft, cancel),
            }
        };
        let request = host.map(open).transpose().map_err(|error| Error {
            code: ErrorCode::Unfinished,
            next_step: format!(
                "{} The branch {branch} has been pushed. Try again to open its request.",
                error.next_step
            ),
            ..error
        })?;
        Ok(Pushed {
            commits: missing.len() as u32,
            remote,
            branch,
            request,
        })
    }

    /// The patches whose acceptance or revert was committed on this machine, and is on no remote yet.
    pub fn unpushed(&self, folder: Option<&Path>) -> Result<Vec<CandidateId>> {
        let repository_id = repository_id(folder)?;
        self.note_pushes(repository_id.as_ref())?;
        let all = self.store.unpushed(repository_id.as_ref())?.into_iter();
        Ok(all
            .filter(|it| !it.is_foreign)
            .map(|it| it.candidate_id)
            .collect())
    }

    /// Ends the mark "not pushed" where it no longer holds, and tells the team of the user's own pushes.
    pub(crate) fn note_pushes(&self, repository_id: Option<&RepositoryId>) -> Result<()> {
        let all = self.store.unpushed(repository_id)?;
        for in_one_checkout in all.chunk_by(|one, other| one.repository == other.repository) {
            // A checkout that has moved must not keep the others from being looked at.
            if let Err(error) = self.note_pushes_among(in_one_checkout) {
                tracing::warn!(%error, "pushes were not looked for");
            }
        }
        Ok(())
    }

    /// `all` are oldest first.
    fn note_pushes_among(&self, all: &[Unpushed]) -> Result<()> {
        let repo = self.look_at(Path::new(&all[0].repository.path))?;
        let oldest = now() - LONGEST_WAIT;
        let since = all[0].decided_at.max(oldest) - CLOCK_SLACK;
        let published = repo.checkout.published_with("Darner-", since)?;
        let has_remote = !repo.checkout.remotes().is_empty();
        for it in all {
            let trailer = trailer_of(&it.candidate_id, it.is_a_revert);
            let is_its_copy = |commit: &CommitMessage| {
                commit.at >= it.decided_at - CLOCK_SLACK && commit.message.contains(&trailer)
            };
            // Only a rebase or an amendment takes a commit off every branch.
            let is_pushed = match repo.checkout.is_on_a_branch(&it.commit)? {
                true => repo.checkout.is_published(&it.commit, "")?,
                false => published.iter().any(is_its_copy),
            };
            let records = self.store.records_about(&it.repository.id, &it.defect_id)?;
            let is_told = Story::of(&records).is_pushed(&it.decision_id);
            let is_over = is_pushed || is_told || !has_remote || it.decided_at < oldest;
            if is_over
                && self.store.stop_awaiting_push(&it.decision_id)?
                && is_pushed
                && !it.is_foreign
            {
                let decision_id = it.decision_id.clone();
                self.add_news(&repo, &it.defect_id, News::Pushed { decision_id })?;
            }
        }
        Ok(())
    }
}

fn trailer_of(candidate_id: &str, is_a_revert: bool) -> String {
    match is_a_revert {
        true => revert_trailer(candidate_id),
        false => trailer(candidate_id),
    }
}

/// The branch of `landing` and its commit there, which a rebase may have made anew.
fn commit_of(
    repo: &RepositoryContext,
    landed: &LandingRecord,
    landing: Option<&Landing>,
) -> Result<(String, String)> {
    let Some(
        Landing::Commit {
            branch: Some(name), ..
        }
        | Landing::Branch { branch: name, .. },
    ) = landing
    else {
        return Err(no_commit());
    };
    let checkout = &repo.checkout;
    let trailer = trailer_of(&landed.acceptance.candidate_id, landed.is_reverted);
    let found = checkout.find_branch(name).and_then(|name| {
        let tip = checkout.branch_tip(&name)?;
        let commits = checkout.commits_mentioning(&trailer, &landed.base_commit, &tip);
        Some((name, commits.into_iter().next()?))
    });
    found.ok_or_else(|| {
        refusal(
            &format!("The patch's commit is no longer on the branch {name}."),
            "Push it with git.",
        )
    })
}

/// The person has reviewed one patch. All else needs their word, also Darner's other commits.
fn refuse_if_more_goes_too(
    repo: &RepositoryContext,
    landed: &LandingRecord,
    commit: &str,
    missing: &[CommitMessage],
) -> Result<()> {
    let others = missing.iter().filter(|it| it.id != commit);
    let subjects = Vec::from_iter(others.map(|it| it.message.lines().next().unwrap_or_default()));
    let mut causes = Vec::new();
    if !subjects.is_empty() {
        let named = subjects
            .iter()
            .take(MOST_NAMED)
            .map(|it| format!("\"{it}\""));
        causes.push(format!(
            "Pushing would also send {}: {}.",
            counted(subjects.len(), "earlier commit"),
            Vec::from_iter(named).join(", ")
        ));
    }
    let mut change = trees(repo, landed)?;
    if landed.is_reverted {
        change.reverse();
    }
    let parent = repo.named_commit(&format!("{commit}^"))?.tree;
    if parent.replay(&change[0], &change[1])? != Some(repo.named_commit(commit)?.tree) {
        causes.push("The commit holds more than the patch.".to_owned());
    }
    if causes.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::NeedsConfirmation,
        format!("{} Nothing was pushed.", causes.join(" ")),
        ("If you mean that, confirm it.", Remedy::PushEarlierCommits),
    ))
}

fn no_commit() -> Error {
    Error::new(
        ErrorCode::NotFound,
        "This patch has no commit on a branch of this machine.",
        (
            "Only a patch that was accepted or reverted as a commit can be pushed.",
            Remedy::ListLanded,
        ),
    )
}

//! Watches landed patches for signs that they were wrong.

use std::path::Path;

use darner_domain::{
    Alarm, DAY, Decider, Decision, Error, ErrorCode, Landed, LandedState, Landing, Mention, Omen,
    Remedy, RepositoryId, Result, Timestamp, now,
};
use darner_store::LandingRecord;

use super::Landings;
use super::take_back::{has_gained, has_held, trees};
use crate::context::RepositoryContext;
use crate::queue::{Queue, landed, repository_id};

/// For how long a patch stays listed after its observation.
const LISTED_AFTERWARDS: Timestamp = 30 * DAY;

impl Landings<'_> {
    /// The recent patches of the repository around `folder`, or of all, those with an alarm first.
    pub fn landed(&self, folder: Option<&Path>) -> Result<Vec<Landed>> {
        let repository_id = repository_id(folder)?;
        let span = Queue(self).observation_time();
        let records = self
            .store
            .landings(repository_id.as_ref(), now() - span - LISTED_AFTERWARDS)?;
        let mut all: Vec<_> = records.into_iter().map(|it| landed(it, span)).collect();
        all.sort_by_key(|it| it.state);
        Ok(all)
    }

    /// Looks at the checkouts now, as the watcher does from time to time, and gives the news.
    pub fn observe(&self, folder: Option<&Path>) -> Result<Vec<String>> {
        let repository_id = repository_id(folder)?;
        if let Some(folder) = folder {
            self.recognise_commits(&self.look_at(folder)?)?;
        }
        self.observe_branches(repository_id.as_ref())
    }

    /// Dismisses the alarm about a patch, which stays. A suspension of auto-merge stays too.
    pub fn keep(&self, id: &str) -> Result<Landed> {
        let (_deciding, record) = self.locked_landing(id)?;
        let record = record
            .map(|it| landed(it, Queue(self).observation_time()))
            .filter(|it| it.state == LandedState::Alarmed);
        let Some(Landed {
            acceptance,
            alarm: Some(alarm),
            defect_id,
            ..
        }) = record
        else {
            return Err(Error::new(
                ErrorCode::AlreadyDecided,
                "There is no alarm about this patch.",
                (
                    "The alarms are listed with the landed patches.",
                    Remedy::ListLanded,
                ),
            ));
        };
        // A failure that is back still needs its repair.
        let mut sightings = self.store.sightings(&defect_id)?.into_iter();
        let is_back = alarm.omen == Omen::Recurred
            || sightings.any(|it| !it.cleared && it.occasion.at > acceptance.decided_at);
        self.store.dismiss_alarms(&acceptance, !is_back)?;
        let records = self
            .store
            .landings_for(&defect_id)?
            .into_iter()
            .filter(|it| it.acceptance == acceptance);
        let kept = records
            .map(|it| landed(it, Queue(self).observation_time()))
            .next();
        kept.ok_or_else(crate::proving::no_longer_applies)
    }

    /// Looks for patches whose lines were reverted, and gives the news.
    pub(crate) fn observe_branches(
        &self,
        repository_id: Option<&RepositoryId>,
    ) -> Result<Vec<String>> {
        self.note_pushes(repository_id)?;
        let mut news = Vec::new();
        for record in self.observed(repository_id)? {
            // Whoever holds it may be between a revert and its record.
            let Some(_deciding) = self.try_lock_checkout(&record.repository)? else {
                continue;
            };
            let look = || {
                let repo = self.look_at(Path::new(&record.repository.path))?;
                let still_stands = self
                    .store
                    .decisions(&record.acceptance.candidate_id)?
                    .last()
                    == Some(&record.acceptance);
                let place = reverted_on(&repo, &record)?.filter(|_| still_stands);
                place
                    .map(|it| {
                        self.raise(
                            &repo,
                            &record,
                            Omen::LinesReverted,
                            format!("Its lines were reverted on {it}."),
                        )
                    })
                    .transpose()
            };
            // A checkout that has moved must not keep the others from being watched.
            news.extend(
                look()
                    .inspect_err(|error| tracing::warn!(%error, "a patch was not observed"))
                    .ok()
                    .flatten(),
            );
        }
        Ok(news)
    }

    pub(super) fn observed(
        &self,
        repository_id: Option<&RepositoryId>,
    ) -> Result<Vec<LandingRecord>> {
        let since = now() - Queue(self).observation_time();
        let mut records = self.store.landings(repository_id, since)?;
        records.retain(|it| {
            !it.is_reverted && (it.acceptance.decided_at > since || it.alarm.is_some())
        });
        Ok(records)
    }

    pub(super) fn raise(
        &self,
        repo: &RepositoryContext,
        record: &LandingRecord,
        omen: Omen,
        detail: String,
    ) -> Result<String> {
        let (acceptance, detail) = (&record.acceptance, darner_redact::redact(&detail));
        let revert = Decision {
            by: Decider::Rule,
            actor: "Darner".to_owned(),
            reason: Some(detail.clone()),
            ..self.following(record, &repo.checkout)?
        };
        let revert = Some(&revert).filter(|_| omen == Omen::LinesReverted);
        let alarm = Alarm::new(omen, detail, now());
        self.store.raise_alarm(acceptance, &alarm, revert)?;
        let id = &acceptance.candidate_id[..8];
        let mut news = format!("Alarm about the landed patch {id}: {}", alarm.detail);
        if alarm.blames_patch {
            news += &format!(" {revert} takes it out.", revert = Mention::Revert(id));
        }
        if acceptance.by == Decider::Rule {
            news += " Auto-merge is suspended.";
        }
        repo.notify(&acceptance.candidate_id, &news, None);
        Ok(news)
    }
}

/// The branch on which the work goes on with the patch in it.
pub(super) fn branch_of(landing: Option<&Landing>) -> Option<&str> {
    match landing? {
        Landing::Commit { branch, .. } => branch.as_deref(),
        Landing::Branch { branch, .. } | Landing::Request { branch, .. } => Some(branch),
        Landing::Merged { request, .. } => Some(&request.target),
        Landing::WorkingTree { .. } | Landing::File { .. } => None,
    }
}

/// The branch that had the patch, and now has its lines as they were before.
fn reverted_on(repo: &RepositoryContext, record: &LandingRecord) -> Result<Option<String>> {
    let (checkout, landing) = (&repo.checkout, record.acceptance.landing.as_ref());
    let [from, to] = trees(repo, record)?;
    let is_gone = |tip: &str| repo.named_commit(tip)?.tree.holds(&to, &from);
    if matches!(landing, Some(Landing::WorkingTree { .. })) {
        // Files come and go with a stash or a switch, so only commits tell.
        let head = checkout.head()?;
        if is_gone(&head.commit)? {
            for commit in checkout.commits_touching(
                &from.changed_paths(&to)?,
                &record.base_commit,
                &head.commit,
            ) {
                if has_gained(repo, record, &commit, [&from, &to])? {
                    return Ok(head.branch);
                }
            }
        }
    }
    let Some(own) = branch_of(landing) else {
        return Ok(None);
    };
    let upstream = checkout.commit_of(&format!("{own}@{{upstream}}"));
    for (tip, is_local) in [(checkout.branch_tip(own), true), (upstream, false)] {
        // A commit that was made on this very branch may also have been reset away, unless it only moved to another.
        let was_made_here = is_local
            && matches!(landing, Some(Landing::Commit { commit, .. }) if !checkout.is_on_a_branch(commit)?);
        if let Some(tip) = tip.filter(|it| was_made_here || has_held(repo, landing, it))
            && is_gone(&tip)?
        {
            return Ok(Some(own.to_owned()));
        }
    }
    Ok(None)
}

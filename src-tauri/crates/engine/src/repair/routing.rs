//! Sends a defect's best patch to whoever should decide on it.

use darner_domain::{
    Candidate, CandidateSource, Decider, DefectId, Occasion, Result, Route, Stage, Verdict, name_of,
};

use super::Repairs;
use crate::context::{Observer, RepositoryContext};
use crate::landing::{AcceptOptions, Landings};
use crate::queue::Queue;
use crate::team::Team;

impl Repairs<'_> {
    /// `unattended` is where a job's defect was seen. Gives what was done, in a sentence.
    pub(crate) fn route_best_patch(
        &self,
        repo: &RepositoryContext,
        defect_id: &DefectId,
        unattended: Option<&Occasion>,
        observer: &Observer,
    ) -> Result<Option<String>> {
        let record = Queue(self).defect_record(defect_id)?;
        // A search that was cut short has not looked for rivals.
        if record.closed_as.is_some()
            || record.merged_into.is_some()
            || observer.cancel.is_requested()
        {
            return Ok(None);
        }
        let candidates = Queue(self).scored_candidates(&record)?;
        let open = candidates.iter().filter(|it| {
            it.verdict == Verdict::Verified
                && it.decision.is_none()
                && it.proven_elsewhere().is_none()
        });
        let latest_base = open
            .clone()
            .filter_map(|it| it.proof.as_ref())
            .max_by_key(|it| it.proved_at)
            .map(|it| &it.binding);
        let best = open
            .clone()
            .find(|it| it.proof.as_ref().map(|proof| &proof.binding) == latest_base);
        Team(self).assign_by_rule(repo, &record, best.and_then(|it| it.risk.asks.as_ref()))?;
        let Some(best) = best else {
            return Ok(None);
        };
        // Whoever has judged one patch for a defect judges the next, and a fork's log is not trusted.
        let is_eligible = best.risk.bars.is_empty()
            && best.source != CandidateSource::External
            && candidates.iter().all(|it| it.decision.is_none())
            && self.store.landings_for(defect_id)?.is_empty()
            && record.overrides.test_command.is_none()
            && !unattended.is_some_and(|it| it.from_fork);
        let kind = record
            .symptoms
            .failures
            .first()
            .map_or("reproducer", |it| it.kind.words());
        let class = format!("{kind}, by {}", best.source.name());
        let pick = best
            .risk
            .score
            .filter(|_| is_eligible)
            .map(|score| (&best.id, class.as_str(), score));
        self.store.save_pick(defect_id, pick)?;

        let (id, policy) = (
            &best.id[..8],
            repo.settings.auto_merge.get(&repo.repository.path),
        );
        let seen_on = unattended.and_then(|it| it.branch.as_ref());
        let news = match best.risk.route {
            Route::Confirm if unattended.is_some() => {
                let whom = best
                    .risk
                    .asks
                    .as_ref()
                    .map(|it| format!("{it}, "))
                    .unwrap_or_default();
                format!("{whom}{}", ready_for_review(&record.title, best))
            }
            Route::Auto
                if is_eligible
                    && policy.is_some_and(|it| seen_on.is_none_or(|seen| *seen == it.branch)) =>
            {
                Landings(self).observe_branches(Some(&repo.repository.id))?;
                let merged = Landings(self)
                    .check_auto_merge(repo, &best.id, &repo.checkout.head()?)
                    .and_then(|()| {
                        Landings(self).accept_as(
                            Decider::Rule,
                            Some(repo.checkout.root()),
                            &best.id,
                            &AcceptOptions::default(),
                            observer,
                        )
                    });
                match merged {
                    Ok(_) => format!(
                        "Merged {id} automatically, which fixes {}: {}.",
                        record.title, best.summary
                    ),
                    Err(error) => {
                        let (news, mut record) = (
                            darner_redact::redact(&format!(
                                "{id} was not merged automatically. {error}"
                            )),
                            Queue(self).defect_record(defect_id)?,
                        );
                        record.search.notes.push(news.clone());
                        self.store.save_defect(&record)?;
                        news
                    }
                }
            }
            _ => return Ok(None),
        };
        observer.step(Stage::Watch, &news);
        let is_silenced = best.risk.route == Route::Confirm
            && Queue(self)
                .cached_defect(defect_id)?
                .snoozed_until
                .is_some();
        if unattended.is_some() && !is_silenced {
            repo.notify(&best.id, &news, best.risk.asks.as_deref());
        }
        Ok(Some(news))
    }
}

pub(super) fn ready_for_review(title: &str, best: &Candidate) -> String {
    let standing = match best.verdict {
        Verdict::Verified => format!("{} confidence", name_of(best.confidence.level)),
        other => name_of(other),
    };
    format!(
        "A patch for {title} waits for you: {} ({standing}).",
        best.summary
    )
}

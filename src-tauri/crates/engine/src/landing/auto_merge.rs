//! Sends a repair's best patch on its route: to the shadow record, to whoever is on call, or in.

use std::path::Path;

use darner_domain::{
    CandidateSource, Decider, Error, ErrorCode, Occasion, Result, Route, Stage, Trust, Verdict,
};
use darner_git::Head;
use serde::Deserialize;
use toml_edit::value;

use super::refusal;
use crate::connected::Connected;
use crate::record::overrides_of;
use crate::settings::Settings;
use crate::settings_file::edit_table;
use crate::{AcceptOptions, Engine, Observer};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Switch {
    /// For the branch that is checked out. It also ends a suspension.
    On {
        threshold: Option<f64>,
    },
    Off,
}

impl Engine {
    /// What auto-merge has merged or would have, at `threshold` or else at the one in force.
    pub fn trust(&self, folder: &Path, threshold: Option<f64>) -> Result<Trust> {
        let Connected {
            repository,
            settings,
            ..
        } = self.connect(folder)?;
        let threshold = settings.risk_rules(&repository, threshold)?.auto_below;
        Ok(Trust {
            branch: settings
                .auto_merge
                .get(&repository.path)
                .map(|it| it.branch.clone()),
            suspended: self.store.suspension(&repository.id)?,
            ..Trust::of(
                repository.clone(),
                &self.store.picks(&repository.id)?,
                threshold,
            )
        })
    }

    pub fn switch_auto_merge(&self, folder: &Path, switch: Switch) -> Result<Trust> {
        let Connected {
            repository,
            settings,
            checkout,
            ..
        } = self.connect(folder)?;
        // Or an old revert that is noticed later would suspend it again.
        self.observe_branches(Some(&repository.id))?;
        self.store.add_checkout(&repository)?;
        let Switch::On { threshold } = switch else {
            self.switch_auto_merge_off(&repository)?;
            return self.trust(folder, None);
        };
        settings.risk_rules(&repository, threshold)?;
        let branch = checkout.head()?.branch.ok_or_else(|| {
            refusal(
                "No branch is checked out.",
                "Switch to the one that patches are to be merged into.",
            )
        })?;
        edit_table(&settings.file, ("auto_merge", &repository.path), |table| {
            table["branch"] = value(branch);
            threshold
                .into_iter()
                .for_each(|it| table["threshold"] = value(it));
            Ok(())
        })?;
        self.store.lift_suspension(&repository.id)?;
        self.trust(folder, None)
    }

    pub(crate) fn switch_auto_merge_off(
        &self,
        repository: &darner_domain::Repository,
    ) -> Result<()> {
        edit_table(
            &self.home.settings(),
            ("auto_merge", &repository.path),
            |table| {
                table
                    .as_table_like_mut()
                    .into_iter()
                    .for_each(|it| it.clear());
                Ok(())
            },
        )
    }

    /// `unattended` is where a job's defect was seen. Gives what was done, in a sentence.
    pub(crate) fn route_best_patch(
        &self,
        connected: &Connected,
        defect_id: &str,
        unattended: Option<&Occasion>,
        observer: &Observer,
    ) -> Result<Option<String>> {
        let record = self.defect_record(defect_id)?;
        // A search that was cut short has not looked for rivals.
        if record.closed_as.is_some()
            || record.merged_into.is_some()
            || observer.cancel.is_requested()
        {
            return Ok(None);
        }
        let candidates = self.scored_candidates(&record)?;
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
        self.assign_by_rule(
            connected,
            &record,
            best.and_then(|it| it.risk.asks.as_ref()),
        )?;
        let Some(best) = best else {
            return Ok(None);
        };
        // Whoever has judged one patch for a defect judges the next, and a fork's log is not trusted.
        let is_eligible = best.risk.bars.is_empty()
            && best.source != CandidateSource::External
            && candidates.iter().all(|it| it.decision.is_none())
            && self.store.landings_for(defect_id)?.is_empty()
            && overrides_of(&record).test_command.is_none()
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
            .map(|score| (best.id.as_str(), class.as_str(), score));
        self.store.save_pick(defect_id, pick)?;

        let (id, policy) = (
            &best.id[..8],
            connected
                .settings
                .auto_merge
                .get(&connected.repository.path),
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
                format!("{whom}{id} waits to be confirmed: {}.", best.summary)
            }
            Route::Auto
                if is_eligible
                    && policy.is_some_and(|it| seen_on.is_none_or(|seen| *seen == it.branch)) =>
            {
                self.observe_branches(Some(&connected.repository.id))?;
                let merged = self
                    .check_auto_merge(connected, &best.id, &connected.checkout.head()?)
                    .and_then(|()| {
                        self.accept_as(
                            Decider::Rule,
                            Some(connected.checkout.root()),
                            &best.id,
                            &AcceptOptions::default(),
                            observer,
                        )
                    });
                match merged {
                    Ok(_) => format!("Merged {id} automatically: {}.", best.summary),
                    Err(error) => {
                        let (news, mut record) = (
                            darner_redact::redact(&format!(
                                "{id} was not merged automatically. {error}"
                            )),
                            self.defect_record(defect_id)?,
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
        let is_silenced =
            best.risk.route == Route::Confirm && self.glance(defect_id)?.snoozed_until.is_some();
        if unattended.is_some() && !is_silenced {
            connected.notify(&best.id, &news, best.risk.asks.as_deref());
        }
        Ok(Some(news))
    }

    /// Asked again just before the commit, since the proof, the settings or the branch may have changed.
    pub(super) fn check_auto_merge(
        &self,
        connected: &Connected,
        id: &str,
        head: &Head,
    ) -> Result<()> {
        let settings = Settings::read(&self.home.settings())?;
        let (mut defect, _) = self.candidate_record(id)?;
        // Each checkout has a threshold of its own.
        defect.repository = connected.repository.clone();
        let candidate = self
            .scored_candidates(&defect)?
            .into_iter()
            .find(|it| it.id == id)
            .ok_or_else(super::no_longer_applies)?;
        let gap = candidate
            .proof
            .as_ref()
            .and_then(|it| it.gap(&defect.symptoms));
        let cause = match (
            settings.auto_merge.get(&connected.repository.path),
            self.store.suspension(&connected.repository.id)?,
        ) {
            (None, _) => "Auto-merge is off.".to_owned(),
            (_, Some(reason)) => format!("Auto-merge is suspended. {reason}"),
            (Some(policy), _) if head.branch.as_ref() != Some(&policy.branch) => {
                format!("{} is not checked out.", policy.branch)
            }
            (Some(policy), _) if candidate.branch() != Some(policy.branch.as_str()) => {
                format!("Its defect is not known to be on {}.", policy.branch)
            }
            _ if candidate.risk.route != Route::Auto => {
                format!("Its route is now {}.", candidate.risk.route.name())
            }
            _ if candidate.decision.is_some() => "A person has decided on it.".to_owned(),
            _ if defect.closed_as.is_some() || defect.merged_into.is_some() => {
                "Its defect was closed, or merged into another.".to_owned()
            }
            _ => match gap {
                Some(gap) => gap,
                None => return Ok(()),
            },
        };
        Err(Error::new(
            ErrorCode::NeedsConfirmation,
            cause,
            "Read the patch, and accept it yourself.",
        ))
    }
}

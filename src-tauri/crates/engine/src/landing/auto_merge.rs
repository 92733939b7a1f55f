//! Sends a repair's best patch on its route: to the shadow record, to whoever is on call, or in.

use std::path::Path;

use darner_domain::{CandidateId, Error, ErrorCode, Result, Route, Trust};
use darner_git::Head;
use serde::Deserialize;
use toml_edit::value;

use super::{Landings, refusal};
use crate::context::RepositoryContext;
use crate::queue::Queue;
use crate::settings::{Settings, edit_table};

#[derive(Clone, Copy, Debug, Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Switch {
    /// For the branch that is checked out. It also ends a suspension.
    On {
        threshold: Option<f64>,
    },
    Off,
}

impl Landings<'_> {
    /// What auto-merge has merged or would have, at `threshold` or else at the one in force.
    pub fn trust(&self, folder: &Path, threshold: Option<f64>) -> Result<Trust> {
        let RepositoryContext {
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
        let RepositoryContext {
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

    /// Asked again just before the commit, since the proof, the settings or the branch may have changed.
    pub(crate) fn check_auto_merge(
        &self,
        repo: &RepositoryContext,
        id: &CandidateId,
        head: &Head,
    ) -> Result<()> {
        let settings = Settings::read(&self.home.settings())?;
        let (mut defect, _) = Queue(self).candidate_record(id)?;
        // Each checkout has a threshold of its own.
        defect.repository = repo.repository.clone();
        let candidate = Queue(self)
            .scored_candidates(&defect)?
            .into_iter()
            .find(|it| it.id == *id)
            .ok_or_else(crate::proving::no_longer_applies)?;
        let gap = candidate
            .proof
            .as_ref()
            .and_then(|it| it.gap(&defect.symptoms));
        let cause = match (
            settings.auto_merge.get(&repo.repository.path),
            self.store.suspension(&repo.repository.id)?,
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

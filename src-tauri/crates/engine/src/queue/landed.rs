//! The state of landed patches.

use darner_domain::{DAY, DefectId, Landed, LandedState, Landing, Result, Timestamp, now};
use darner_store::LandingRecord;

use super::Queue;
use crate::settings::{LandingTable, Settings};

impl Queue<'_> {
    pub(crate) fn landed_for(&self, defect_id: &DefectId) -> Result<Option<Landed>> {
        let all = self
            .store
            .landings_for(defect_id)?
            .into_iter()
            .map(|it| landed(it, self.observation_time()));
        Ok(all.min_by_key(|it| it.state != LandedState::Alarmed))
    }

    pub(crate) fn observation_time(&self) -> Timestamp {
        let table =
            Settings::read(&self.home.settings()).map_or(LandingTable::default(), |it| it.landing);
        Timestamp::from(table.observe_days) * DAY
    }
}

pub(crate) fn landed(record: LandingRecord, span: Timestamp) -> Landed {
    let until = record.acceptance.decided_at + span;
    let awaits_merge = matches!(record.acceptance.landing, Some(Landing::Request { .. }));
    Landed {
        state: LandedState::of(
            record.is_reverted,
            record.alarm.as_ref(),
            until <= now() && !awaits_merge,
        ),
        defect_id: record.defect_id,
        repository: record.repository,
        title: record.title,
        summary: record.summary,
        acceptance: record.acceptance,
        alarm: record.alarm,
        until,
    }
}

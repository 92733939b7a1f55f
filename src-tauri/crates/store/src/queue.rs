//! The rows of the queue.

use darner_domain::{
    Activity, DefectId, DefectStatus, DefectSummary, RepositoryId, Result, Timestamp,
};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::Store;
use crate::checkouts::repository;
use crate::columns::Columns;
use crate::parameters::With;

/// The defects whose last acceptance went anywhere but to their own branch.
macro_rules! handed_on {
    () => {
        "SELECT c.defect_id FROM decisions x JOIN candidates c ON c.id = x.candidate_id
         WHERE x.decision = 'accepted'
             AND (x.landing ->> 'kind' IN ('branch', 'request', 'file') OR x.landing ->> 'instead_of' IS NOT NULL)
             AND x.sequence = (SELECT max(y.sequence) FROM candidates o JOIN decisions_in_force y ON y.candidate_id = o.id
                 WHERE o.defect_id = c.defect_id AND y.decision = 'accepted')"
    };
}

impl Store {
    /// Those that need a person first, and the newest first among equals.
    pub fn summaries(
        &self,
        repository_id: Option<&RepositoryId>,
        now: Timestamp,
    ) -> Result<Vec<DefectSummary>> {
        let query = sqlx::query(concat!(
            "SELECT d.id, d.repository_id, k.name, k.path, d.title, d.headline, d.first_seen, d.last_seen, d.closed_as, l.lead,
                 d.run_id IS NOT NULL AS running, d.best_verdict, d.is_decided IS 1 AS decided,
                 iif(d.snoozed_until > ?2, d.snoozed_until, NULL) AS snoozed_until,
                 d.id IN (SELECT defect_id FROM jobs WHERE state IN ('queued', 'held', 'running')) IS 1 AS waiting,
                 d.id IN (SELECT defect_id FROM jobs WHERE state = 'held') IS 1 AS needs_consent,
                 d.id IN (SELECT defect_id FROM open_alarms) AS is_alarmed,
                 d.id IN (SELECT defect_id FROM awaiting_push) AS is_unpushed,
                 d.id IN (", handed_on!(), ") AS is_handed_on,
                 d.id IN (SELECT id FROM defects WHERE is_claim) AS is_claim, s.assignee, s.has_conflict IS 1 AS has_conflict,
                 max(1, (SELECT coalesce(sum(count), 0) FROM sightings WHERE defect_id = d.id)
                     + (SELECT coalesce(sum(count), 0) FROM defects part
                        JOIN sightings ON defect_id = part.id WHERE part.merged_into = d.id)) AS count
             FROM defects d INDEXED BY defects_in_the_queue CROSS JOIN checkouts k ON k.path = d.checkout_path
             LEFT JOIN stories s ON s.defect_id = d.id LEFT JOIN leads l ON l.defect_id = d.id
             WHERE d.merged_into IS NULL AND NOT k.is_removed AND (?1 IS NULL OR d.repository_id = ?1)
             ORDER BY d.last_seen DESC, d.rowid",
        ));
        let query = query
            .with(repository_id)
            .with(now)
            .try_map(|row| summary(&row));
        let mut summaries = self.wait(query.fetch_all(&self.pool))?;
        summaries.sort_by_key(|summary| summary.status);
        Ok(summaries)
    }

    pub fn is_handed_on(&self, defect_id: &DefectId) -> Result<bool> {
        let query = sqlx::query_scalar(concat!(
            "SELECT EXISTS (SELECT 1 FROM (",
            handed_on!(),
            ") WHERE defect_id = ?)"
        ));
        self.wait(query.with(defect_id).fetch_one(&self.pool))
    }

    pub fn snooze(&self, ids: &[DefectId], until: Option<Timestamp>) -> Result<()> {
        let query = sqlx::query(
            "UPDATE defects SET snoozed_until = ? WHERE id IN (SELECT value FROM json_each(?))",
        );
        self.execute(query.with(until).with(Json(ids)))
    }

    /// It may have passed.
    pub fn snoozed_until(&self, id: &DefectId) -> Result<Option<Timestamp>> {
        let query = sqlx::query_scalar("SELECT snoozed_until FROM defects WHERE id = ?");
        self.wait(query.with(id).fetch_one(&self.pool))
    }
}

fn summary(row: &SqliteRow) -> sqlx::Result<DefectSummary> {
    let verdict: Option<_> = row.named("best_verdict")?;
    let decided: bool = row.try_get("decided")?;
    let activity = Activity::of(row.try_get("running")?, row.try_get("waiting")?);
    let status = DefectStatus::of(
        row.named("closed_as")?,
        activity,
        verdict.filter(|_| !decided),
    );
    Ok(DefectSummary {
        id: row.named("id")?,
        repository: repository(row)?,
        status: status
            .or_alarmed(row.try_get("is_alarmed")?)
            .or_handed_on(row.try_get("is_handed_on")?),
        title: row.try_get("title")?,
        headline: row.try_get("headline")?,
        verdict,
        is_claim: row.try_get("is_claim")?,
        lead: (row.try_get::<Option<Json<_>>, _>("lead")?).and_then(|it| it.0),
        assignee: row.try_get("assignee")?,
        is_mine: false,
        is_alarmed: row.try_get("is_alarmed")?,
        is_unpushed: row.try_get("is_unpushed")?,
        has_conflict: row.try_get("has_conflict")?,
        needs_consent: row.try_get("needs_consent")?,
        snoozed_until: row.try_get("snoozed_until")?,
        count: row.try_get("count")?,
        first_seen: row.try_get("first_seen")?,
        last_seen: row.try_get("last_seen")?,
    })
}

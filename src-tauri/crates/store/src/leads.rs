//! The cache of each defect's best patch, for the rows of the queue.

use darner_domain::{DefectId, Lead, Result, Timestamp};
use sqlx::Row;
use sqlx::types::Json;

use crate::Store;
use crate::columns::Columns;
use crate::parameters::With;

impl Store {
    /// Defects whose lead is missing or outdated, each with its revision. The open ones come first,
    /// and a closed one counts only if it was seen after `since`.
    pub fn outdated_leads(
        &self,
        settings: &str,
        since: Timestamp,
        most: u32,
    ) -> Result<Vec<(DefectId, i64)>> {
        let query = sqlx::query(
            "SELECT d.id, l.revision FROM defects d INDEXED BY defects_in_the_queue CROSS JOIN leads l ON l.defect_id = d.id
             WHERE d.merged_into IS NULL AND (l.lead_revision IS NOT l.revision OR l.lead_settings IS NOT ?)
                 AND (d.closed_as IS NULL OR d.last_seen > ? OR l.lead IS NOT NULL AND l.lead_revision <> l.revision)
             ORDER BY d.closed_as IS NOT NULL, d.last_seen DESC LIMIT ?",
        );
        self.rows(query.with(settings).with(since).with(most), |row| {
            Ok((row.named("id")?, row.try_get("revision")?))
        })
    }

    pub fn count_current_leads(&self, settings: &str) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM leads WHERE lead_revision = revision AND lead_settings = ?",
        );
        self.wait(query.with(settings).fetch_one(&self.pool))
    }

    /// Each with the revision that it was worked out for.
    pub fn save_leads(
        &self,
        settings: &str,
        leads: &[(DefectId, i64, Option<Lead>)],
    ) -> Result<()> {
        self.transaction(async |transaction| {
            for (defect_id, revision, lead) in leads {
                sqlx::query(
                    "UPDATE leads SET lead = ?, lead_settings = ?, lead_revision = revision
                     WHERE defect_id = ? AND revision = ?",
                )
                .with(Json(lead))
                .with(settings)
                .with(defect_id)
                .with(*revision)
                .execute(&mut *transaction)
                .await?;
            }
            Ok(())
        })
    }
}

//! Dismissing, merging and splitting defects.

use darner_domain::{DefectId, DefectRecord, DefectStatus, Result};
use sqlx::SqliteConnection;

use crate::columns::name;
use crate::parameters::With;
use crate::{Store, defects};

impl Store {
    /// `None` opens it again.
    pub fn close_defect(&self, id: &DefectId, closed_as: Option<DefectStatus>) -> Result<()> {
        self.wait(async {
            let query = sqlx::query("UPDATE defects SET closed_as = ? WHERE id = ?");
            query
                .with(closed_as.map(name).transpose()?)
                .with(id)
                .execute(&self.pool)
                .await
                .map(drop)
        })
    }

    /// Saves `whole`, and lists it in place of `parts`.
    pub fn merge_defects(&self, whole: &DefectRecord, parts: &[DefectId]) -> Result<()> {
        self.transaction(async |transaction| {
            defects::save(transaction, whole).await?;
            for part in parts {
                list_as(transaction, part, &whole.id).await?;
            }
            sqlx::query("UPDATE defects SET first_seen = (SELECT min(first_seen) FROM defects WHERE ?1 IN (id, merged_into)) WHERE id = ?1")
                .with(&whole.id)
                .execute(&mut *transaction)
                .await?;
            Ok(())
        })
    }

    /// Lists `rest` and `parts` in place of `whole`. A part that was never seen by itself was seen where the whole was.
    pub fn split_defect(
        &self,
        whole: &str,
        rest: &DefectRecord,
        parts: &[DefectRecord],
    ) -> Result<()> {
        self.transaction(async |transaction| {
            defects::save(transaction, rest).await?;
            for part in parts {
                defects::save(transaction, part).await?;
                share_sightings(transaction, whole, &part.id).await?;
            }
            list_as(transaction, whole, &rest.id).await?;
            Ok(())
        })
    }
}

/// Merges `part`, and all that was merged into it, into `whole`.
async fn list_as(connection: &mut SqliteConnection, part: &str, whole: &str) -> sqlx::Result<()> {
    sqlx::query("UPDATE defects SET merged_into = ?1, run_id = NULL WHERE ?2 IN (id, merged_into) AND ?1 NOT IN (id, ?2)")
        .with(whole)
        .with(part)
        .execute(connection)
        .await
        .map(drop)
}

async fn share_sightings(
    connection: &mut SqliteConnection,
    from: &str,
    to: &str,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT OR IGNORE INTO sightings (defect_id, source_id, scope, state, occasion, notes, count, cleared)
         SELECT ?2, source_id, scope, state, occasion, notes, count, cleared FROM sightings
         WHERE defect_id = ?1 AND NOT EXISTS (SELECT 1 FROM sightings WHERE defect_id = ?2)",
    )
    .with(from)
    .with(to)
    .execute(connection)
    .await
    .map(drop)
}

//! Every candidate that was tried, kept or not.

use darner_domain::{Attempt, Candidate, DefectId, Reach, Result};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::columns::{Columns, name};
use crate::parameters::With;

/// By their number in the database.
const REACHES: [Reach; 5] = [
    Reach::NotRun,
    Reach::Tried,
    Reach::Built,
    Reach::Tested,
    Reach::Verified,
];

impl Store {
    /// All that one search tried. Searches screen much the same edits, so the longest one counts.
    pub fn add_attempts(
        &self,
        defect_id: &DefectId,
        attempts: &[Attempt],
        screened: u32,
    ) -> Result<()> {
        self.transaction(async |transaction| {
            for attempt in attempts {
                save(transaction, attempt).await?;
            }
            let query = sqlx::query("UPDATE defects SET screened = max(screened, ?) WHERE id = ?");
            query
                .with(screened)
                .with(defect_id)
                .execute(&mut *transaction)
                .await?;
            Ok(())
        })
    }

    /// With their confidence.
    pub fn save_routes(&self, candidates: &[Candidate]) -> Result<()> {
        self.transaction(async |transaction| {
            for candidate in candidates {
                let query = sqlx::query(
                    "UPDATE attempts SET route = ?2, confidence = ?3
                     WHERE id = ?1 AND (route IS NOT ?2 OR confidence IS NOT ?3)",
                );
                query
                    .with(&candidate.id)
                    .with(name(candidate.risk.route)?)
                    .with(name(candidate.confidence.level)?)
                    .execute(&mut *transaction)
                    .await?;
            }
            Ok(())
        })
    }
}

/// A later proof on other files takes nothing from what it had reached.
pub(crate) async fn save(connection: &mut SqliteConnection, attempt: &Attempt) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO attempts (id, defect_id, source, origin, count, reach, at) VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET at = iif(excluded.reach > reach, excluded.at, at),
             reach = max(reach, excluded.reach), count = max(count, excluded.count)",
    )
    .with(&attempt.id)
    .with(&attempt.defect_id)
    .with(name(attempt.source)?)
    .with(&attempt.origin)
    .with(attempt.count)
    .with(REACHES.partition_point(|it| *it < attempt.reach) as u32)
    .with(attempt.at)
    .execute(connection)
    .await
    .map(drop)
}

pub(crate) fn attempt(row: &SqliteRow) -> sqlx::Result<Attempt> {
    Ok(Attempt {
        id: row.named("id")?,
        defect_id: row.named("defect_id")?,
        source: row.named("source")?,
        origin: row.try_get("origin")?,
        count: row.try_get("count")?,
        reach: REACHES[usize::from(row.try_get::<u8, _>("reach")?).min(REACHES.len() - 1)],
        route: row.named("route")?,
        confidence: row.named("confidence")?,
        at: row.try_get("at")?,
    })
}

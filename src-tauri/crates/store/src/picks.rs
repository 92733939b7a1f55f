//! What auto-merge took or would have taken, and whether it is suspended.

use darner_domain::{CandidateId, DefectId, Pick, RepositoryId, Result};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::Store;
use crate::columns::Columns;
use crate::decisions::fates;
use crate::parameters::With;

impl Store {
    /// Replaces the defect's earlier pick, unless any of its patches was decided on. `pick` is an id, a class and a score.
    pub fn save_pick(
        &self,
        defect_id: &DefectId,
        pick: Option<(&CandidateId, &str, f64)>,
    ) -> Result<()> {
        self.transaction(async |transaction| {
            sqlx::query(
                "DELETE FROM picks WHERE candidate_id IN (SELECT id FROM candidates WHERE defect_id = ?1)
                     AND NOT EXISTS (SELECT 1 FROM decisions_in_force JOIN candidates c ON c.id = candidate_id WHERE c.defect_id = ?1)",
            )
            .with(defect_id)
            .execute(&mut *transaction)
            .await?;
            if let Some((id, class, score)) = pick {
                let query = sqlx::query("INSERT OR IGNORE INTO picks (candidate_id, class, score) VALUES (?, ?, ?)");
                query.with(id).with(class).with(score).execute(&mut *transaction).await?;
            }
            Ok(())
        })
    }

    /// Newest first.
    pub fn picks(&self, repository_id: &RepositoryId) -> Result<Vec<Pick>> {
        self.wait(async {
            let decisions = sqlx::query(
                "SELECT x.*, EXISTS (SELECT 1 FROM alarms WHERE decision_id = x.id AND NOT is_dismissed) AS is_alarmed
                 FROM picks JOIN decisions_in_force x USING (candidate_id) ORDER BY x.sequence",
            );
            let fates = fates(&decisions.fetch_all(&self.pool).await?)?;
            let pick = |row: SqliteRow| {
                let candidate_id: CandidateId = row.named("candidate_id")?;
                Ok(Pick {
                    fate: fates.get(&candidate_id).copied().unwrap_or_default(),
                    summary: row.try_get("summary")?,
                    defect_id: row.named("defect_id")?,
                    class: row.try_get("class")?,
                    score: row.try_get("score")?,
                    is_passed_over: row.try_get("is_passed_over")?,
                    candidate_id,
                })
            };
            let picks = sqlx::query(
                "SELECT p.*, c.summary, c.defect_id, d.closed_as IS 'fixed' OR d.closed_as IS 'dismissed' OR EXISTS (
                     SELECT 1 FROM candidates other JOIN decisions_in_force x ON x.candidate_id = other.id
                     WHERE other.defect_id = d.id AND x.decision = 'accepted') AS is_passed_over
                 FROM picks p JOIN candidates c ON c.id = p.candidate_id JOIN defects d ON d.id = c.defect_id
                 WHERE d.repository_id = ? ORDER BY p.rowid DESC",
            );
            picks.with(repository_id).try_map(pick).fetch_all(&self.pool).await
        })
    }

    /// Why auto-merge is suspended.
    pub fn suspension(&self, repository_id: &RepositoryId) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT reason FROM suspensions WHERE repository_id = ?");
        self.wait(query.with(repository_id).fetch_optional(&self.pool))
    }

    pub fn lift_suspension(&self, repository_id: &RepositoryId) -> Result<()> {
        let query = sqlx::query("DELETE FROM suspensions WHERE repository_id = ?");
        self.execute(query.with(repository_id))
    }
}

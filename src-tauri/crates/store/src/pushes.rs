//! Acceptances and reverts whose commit has not been seen on a remote.

use darner_domain::{
    CandidateId, DecisionId, DefectId, Repository, RepositoryId, Result, Timestamp,
};
use sqlx::Row;

use crate::Store;
use crate::checkouts::repository;
use crate::columns::Columns;
use crate::parameters::With;

pub struct Unpushed {
    pub decision_id: DecisionId,
    pub candidate_id: CandidateId,
    pub defect_id: DefectId,
    /// Where it landed. For a teammate's, where its defect is known here.
    pub repository: Repository,
    pub commit: String,
    pub is_a_revert: bool,
    pub decided_at: Timestamp,
    pub is_foreign: bool,
}

impl Store {
    pub fn unpushed(&self, repository_id: Option<&RepositoryId>) -> Result<Vec<Unpushed>> {
        let query = sqlx::query(
            "SELECT x.id, x.candidate_id, x.defect_id, x.decided_at, x.is_foreign, d.repository_id, k.name, k.path,
                 x.landing ->> 'commit' AS commit_id, x.decision = 'reverted' AS is_a_revert
             FROM awaiting_push x JOIN defects d ON d.id = x.defect_id
             JOIN checkouts k ON k.path = coalesce(x.checkout_path, d.checkout_path)
             WHERE (?1 IS NULL OR d.repository_id = ?1) AND NOT k.is_removed ORDER BY k.path, x.decided_at",
        );
        self.rows(query.with(repository_id), |row| {
            Ok(Unpushed {
                decision_id: row.named("id")?,
                candidate_id: row.named("candidate_id")?,
                defect_id: row.named("defect_id")?,
                repository: repository(&row)?,
                commit: row.try_get("commit_id")?,
                is_a_revert: row.try_get("is_a_revert")?,
                decided_at: row.try_get("decided_at")?,
                is_foreign: row.try_get("is_foreign")?,
            })
        })
    }

    pub fn awaits_push(&self, defect_id: &DefectId) -> Result<bool> {
        let query =
            sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM awaiting_push WHERE defect_id = ?)");
        self.wait(query.with(defect_id).fetch_one(&self.pool))
    }

    /// False if another process was first.
    pub fn stop_awaiting_push(&self, decision_id: &DecisionId) -> Result<bool> {
        let query = sqlx::query("DELETE FROM unpushed WHERE decision_id = ?");
        let done = self.wait(query.with(decision_id).execute(&self.pool))?;
        Ok(done.rows_affected() > 0)
    }
}

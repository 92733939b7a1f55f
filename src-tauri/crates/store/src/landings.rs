//! Accepted patches, and the alarms about them.

use darner_domain::{
    Alarm, CandidateId, Decision, DefectId, Repository, RepositoryId, Result, Symptoms, Timestamp,
};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::checkouts::repository;
use crate::columns::{Columns, name};
use crate::decisions::{decision, insert, set_fixed};
use crate::parameters::With;

/// A candidate's latest acceptance, if it was made on this machine and not rejected after that.
pub struct LandingRecord {
    pub defect_id: DefectId,
    /// Where it landed.
    pub repository: Repository,
    pub title: String,
    pub summary: String,
    pub symptoms: Symptoms,
    /// The ids of the trees without and with the patch.
    pub trees: [String; 2],
    /// The last commit when it was proven.
    pub base_commit: String,
    pub acceptance: Decision,
    pub is_reverted: bool,
    pub alarm: Option<Alarm>,
}

macro_rules! landings {
    ($filter:literal) => {
        sqlx::query(concat!(
            "SELECT x.id AS decision_id, x.*, c.defect_id, c.summary, d.title, d.repository_id, k.name, k.path,
                 p.proof ->> '$.binding.base_tree' AS base_tree, p.proof ->> 'patched_tree' AS patched_tree,
                 p.proof ->> 'base_commit' AS base_commit,
                 x.sequence < (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id) AS is_reverted,
                 a.omen, a.detail, a.at, a.is_dismissed
             FROM decisions_in_force x
             JOIN candidates c ON c.id = x.candidate_id
             JOIN defects d ON d.id = c.defect_id
             JOIN proofs p ON p.id = x.proof_id
             JOIN checkouts k ON k.path = coalesce(x.checkout_path, d.checkout_path)
             LEFT JOIN alarms a ON a.sequence = (SELECT max(sequence) FROM alarms WHERE decision_id = x.id)
             WHERE x.decision = 'accepted' AND NOT x.is_foreign AND ",
            $filter,
            " AND x.sequence = (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id AND decision <> 'reverted')
             ORDER BY x.sequence DESC"
        ))
    };
}

impl Store {
    /// Those after `since`, and any older that wait on a person or a request. Newest first.
    pub fn landings(
        &self,
        repository_id: Option<&RepositoryId>,
        since: Timestamp,
    ) -> Result<Vec<LandingRecord>> {
        let query = landings!(
            "(x.decided_at > ?2 OR x.landing ->> 'kind' = 'request' OR x.id IN (SELECT decision_id FROM open_alarms))
             AND (?1 IS NULL OR d.repository_id = ?1) AND NOT k.is_removed"
        );
        self.rows(query.with(repository_id).with(since), |row| landing(&row))
    }

    /// Newest first.
    pub fn landings_for(&self, defect_id: &DefectId) -> Result<Vec<LandingRecord>> {
        let query = landings!("c.defect_id = ?").with(defect_id);
        self.rows(query, |row| landing(&row))
    }

    /// Reopens the defect, and suspends auto-merge if that took the patch. `revert` is recorded with it.
    pub fn raise_alarm(
        &self,
        acceptance: &Decision,
        alarm: &Alarm,
        revert: Option<&Decision>,
    ) -> Result<()> {
        self.transaction(async |transaction| {
            sqlx::query("INSERT INTO alarms (decision_id, omen, detail, at) VALUES (?, ?, ?, ?)")
                .with(&acceptance.id)
                .with(name(alarm.omen)?)
                .with(&alarm.detail)
                .with(alarm.at)
                .execute(&mut *transaction)
                .await?;
            suspend_if_unread(transaction, &acceptance.candidate_id, &alarm.detail).await?;
            set_fixed(transaction, &acceptance.candidate_id, false).await?;
            if let Some(revert) = revert {
                insert(transaction, revert, None).await?;
            }
            Ok(())
        })
    }

    /// For a failure that is back through no fault of the patch.
    pub fn reopen_defect_of(&self, acceptance: &Decision) -> Result<()> {
        self.wait(async {
            set_fixed(
                &mut *self.pool.acquire().await?,
                &acceptance.candidate_id,
                false,
            )
            .await
        })
    }

    /// `is_mended` closes the defect again.
    pub fn dismiss_alarms(&self, acceptance: &Decision, is_mended: bool) -> Result<()> {
        self.transaction(async |transaction| {
            let query = sqlx::query("UPDATE alarms SET is_dismissed = 1 WHERE decision_id = ?");
            query
                .with(&acceptance.id)
                .execute(&mut *transaction)
                .await?;
            set_fixed(transaction, &acceptance.candidate_id, is_mended).await?;
            Ok(())
        })
    }
}

/// If auto-merge made the candidate's standing acceptance.
pub(crate) async fn suspend_if_unread(
    connection: &mut SqliteConnection,
    candidate_id: &CandidateId,
    cause: &str,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT OR IGNORE INTO suspensions (repository_id, reason)
         SELECT d.repository_id, 'The auto-merge of ' || substr(c.id, 1, 8) || ' went wrong. ' || ?2
         FROM candidates c JOIN defects d ON d.id = c.defect_id
         JOIN decisions x ON x.sequence = (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id)
         WHERE c.id = ?1 AND x.decision = 'accepted' AND x.decider = 'rule'",
    )
    .with(candidate_id)
    .with(cause)
    .execute(connection)
    .await
    .map(drop)
}

fn landing(row: &SqliteRow) -> sqlx::Result<LandingRecord> {
    let alarm = |omen| {
        Ok::<_, sqlx::Error>(Alarm {
            is_dismissed: row.try_get("is_dismissed")?,
            ..Alarm::new(omen, row.try_get("detail")?, row.try_get("at")?)
        })
    };
    Ok(LandingRecord {
        defect_id: row.named("defect_id")?,
        repository: repository(row)?,
        title: row.try_get("title")?,
        summary: row.try_get("summary")?,
        symptoms: row.json("symptoms")?,
        trees: [row.try_get("base_tree")?, row.try_get("patched_tree")?],
        base_commit: row.try_get("base_commit")?,
        acceptance: decision(row)?,
        is_reverted: row.try_get("is_reverted")?,
        alarm: row.named::<Option<_>>("omen")?.map(alarm).transpose()?,
    })
}

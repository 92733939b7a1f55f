use darner_domain::{Candidate, Decision, DecisionKind, Repository, Result, Symptoms};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::Store;
use crate::candidates::candidate;
use crate::checkouts::repository;
use crate::columns::{Columns, name};

/// A candidate's latest decision, with everything as it stood then.
pub struct Decided {
    pub repository: Repository,
    pub symptoms: Symptoms,
    pub candidate: Candidate,
    pub decision: Decision,
}

impl Store {
    /// An acceptance also closes the defect.
    pub fn add_decision(&self, decision: &Decision) -> Result<()> {
        self.wait(async {
            let mut transaction = self.begin().await?;
            sqlx::query(
                "INSERT INTO decisions (id, candidate_id, proof_id, decision, reason, actor, landing, decided_at, symptoms)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,
                     (SELECT symptoms FROM defects WHERE id = (SELECT defect_id FROM candidates WHERE id = ?2)))",
            )
            .bind(&decision.id)
            .bind(&decision.candidate_id)
            .bind(&decision.proof_id)
            .bind(name(decision.decision)?)
            .bind(&decision.reason)
            .bind(&decision.actor)
            .bind(Json(&decision.landing))
            .bind(decision.decided_at)
            .execute(&mut *transaction)
            .await?;
            if decision.decision == DecisionKind::Accepted {
                sqlx::query("UPDATE defects SET closed_as = 'fixed' WHERE id = (SELECT defect_id FROM candidates WHERE id = ?)")
                    .bind(&decision.candidate_id)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await
        })
    }

    /// Oldest first.
    pub fn decided(&self, repository_id: Option<&str>) -> Result<Vec<Decided>> {
        let query = sqlx::query(
            "SELECT c.*, p.verdict, p.detail, p.checks, p.proof, x.id AS decision_id, x.candidate_id, x.proof_id,
                 x.decision, x.reason, x.actor, x.landing, x.decided_at, x.symptoms, d.repository_id, k.name, k.path
             FROM decisions x
             JOIN candidates c ON c.id = x.candidate_id
             JOIN proofs p ON p.id = coalesce(x.proof_id, c.id)
             JOIN defects d ON d.id = c.defect_id
             JOIN checkouts k ON k.path = d.checkout_path
             WHERE x.sequence = (SELECT max(sequence) FROM decisions WHERE candidate_id = c.id)
                 AND (?1 IS NULL OR d.repository_id = ?1)
             ORDER BY x.sequence",
        );
        let decided = |row: SqliteRow| {
            Ok(Decided {
                repository: repository(&row)?,
                symptoms: row.json("symptoms")?,
                candidate: candidate(&row)?,
                decision: decision(&row)?,
            })
        };
        self.wait(
            query
                .bind(repository_id)
                .try_map(decided)
                .fetch_all(&self.pool),
        )
    }
}

pub(crate) fn decision(row: &SqliteRow) -> sqlx::Result<Decision> {
    Ok(Decision {
        id: row.try_get("decision_id")?,
        candidate_id: row.try_get("candidate_id")?,
        proof_id: row.try_get("proof_id")?,
        decision: row.named("decision")?,
        reason: row.try_get("reason")?,
        actor: row.try_get("actor")?,
        landing: row.json("landing")?,
        decided_at: row.try_get("decided_at")?,
    })
}

use std::collections::HashMap;

use darner_domain::{
    Candidate, CandidateId, Decision, DecisionKind, Fate, Repository, RepositoryId, Result,
    Symptoms, Timestamp, order_of,
};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::candidates::candidate;
use crate::checkouts::repository;
use crate::columns::{Columns, name};
use crate::landings::suspend_if_unread;
use crate::parameters::{Exact, With};
use crate::{Record, Store};

/// A candidate's latest decision, with everything as it stood then.
pub struct Decided {
    pub repository: Repository,
    pub symptoms: Symptoms,
    pub candidate: Candidate,
    pub decision: Decision,
}

impl Store {
    /// `checkout` is where it landed.
    pub fn add_decision(&self, decision: &Decision, checkout: Option<&Repository>) -> Result<()> {
        self.add_record(&Record::Decision(decision.clone()), checkout)
    }

    /// For one that has nothing to write. The others go through an intent.
    pub fn add_record(&self, event: &Record, checkout: Option<&Repository>) -> Result<()> {
        checkout.map(|it| self.add_checkout(it)).transpose()?;
        self.transaction(async |transaction| {
            record(transaction, event, checkout).await?;
            Ok(())
        })
    }

    /// Whether any decision names `commit`, or anything was decided or undone at or after `time`.
    pub fn has_decided_since(
        &self,
        candidate_id: &CandidateId,
        commit: &str,
        time: Timestamp,
    ) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM decisions x LEFT JOIN undoings u ON u.decision_id = x.id
                 WHERE x.candidate_id = ?1 AND (x.landing ->> 'commit' = ?2 OR x.decided_at >= ?3 OR u.at >= ?3))",
        );
        self.wait(
            query
                .with(candidate_id)
                .with(Exact(commit))
                .with(time)
                .fetch_one(&self.pool),
        )
    }

    /// Those in force, oldest first.
    pub fn decisions(&self, candidate_id: &CandidateId) -> Result<Vec<Decision>> {
        let query = sqlx::query(
            "SELECT id AS decision_id, * FROM decisions_in_force WHERE candidate_id = ? ORDER BY sequence",
        );
        self.rows(query.with(candidate_id), |row| decision(&row))
    }

    /// Oldest first.
    pub fn decided(&self, repository_id: Option<&RepositoryId>) -> Result<Vec<Decided>> {
        let query = sqlx::query(
            "SELECT c.*, p.verdict, p.detail, p.checks, p.proof, p.hazards, x.id AS decision_id, x.candidate_id, x.proof_id,
                 x.decision, x.reason, x.category, x.overrode, x.decider, x.actor, x.landing, x.decided_at,
                 x.is_foreign, x.symptoms, d.repository_id, k.name, k.path
             FROM decisions x
             JOIN candidates c ON c.id = x.candidate_id
             JOIN proofs p ON p.id = coalesce(x.proof_id, c.id)
             JOIN defects d ON d.id = c.defect_id
             JOIN checkouts k ON k.path = d.checkout_path
             WHERE x.sequence = (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id)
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
        self.rows(query.with(repository_id), decided)
    }
}

/// An acceptance closes the defect, and whatever ends one opens it.
pub(crate) async fn record(
    connection: &mut SqliteConnection,
    event: &Record,
    checkout: Option<&Repository>,
) -> sqlx::Result<()> {
    let (Record::Decision(decision) | Record::Undoing { decision, .. }) = event;
    let id = &decision.candidate_id;
    let was_accepted = is_accepted(connection, id).await?;
    match event {
        Record::Decision(_) => {
            if decision.decision == DecisionKind::Reverted {
                suspend_if_unread(connection, id, "It was taken back.").await?;
            }
            insert(connection, decision, checkout).await?;
        }
        Record::Undoing { actor, at, .. } => {
            let query =
                sqlx::query("INSERT INTO undoings (decision_id, actor, at) VALUES (?, ?, ?)");
            query
                .with(&decision.id)
                .with(actor)
                .with(*at)
                .execute(&mut *connection)
                .await?;
        }
    }
    let is_accepted = is_accepted(connection, id).await?;
    if was_accepted || is_accepted {
        set_fixed(connection, id, is_accepted).await?;
    }
    Ok(())
}

pub(crate) async fn insert(
    connection: &mut SqliteConnection,
    decision: &Decision,
    checkout: Option<&Repository>,
) -> sqlx::Result<()> {
    // After all that are known, whatever this machine's clock says.
    let query = sqlx::query_scalar("SELECT (coalesce(max(sequence), 0) >> 20) + 1 FROM decisions");
    let earliest: i64 = query.fetch_one(&mut *connection).await?;
    let order = order_of(earliest.max(decision.decided_at), &decision.id);
    insert_at(connection, decision, checkout, order, false).await
}

/// A teammate's. One that is known already stays as it is.
pub(crate) async fn insert_foreign(
    connection: &mut SqliteConnection,
    decision: &Decision,
    mut order: i64,
) -> sqlx::Result<()> {
    let mut holder = async |order: i64| {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT id FROM decisions WHERE id = ?1 OR sequence = ?2 ORDER BY id <> ?1",
        );
        query
            .with(&decision.id)
            .with(order)
            .fetch_optional(&mut *connection)
            .await
    };
    while let Some(id) = holder(order).await? {
        if id == *decision.id {
            return Ok(());
        }
        order += 1;
    }
    insert_at(connection, decision, None, order, true).await
}

async fn insert_at(
    connection: &mut SqliteConnection,
    decision: &Decision,
    checkout: Option<&Repository>,
    order: i64,
    is_foreign: bool,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO decisions (id, candidate_id, proof_id, decision, reason, actor, landing, decided_at,
             category, overrode, decider, checkout_path, sequence, is_foreign, symptoms)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14,
             (SELECT symptoms FROM defects WHERE id = (SELECT defect_id FROM candidates WHERE id = ?2)))",
    )
    .with(&decision.id)
    .with(&decision.candidate_id)
    .with(&decision.proof_id)
    .with(name(decision.decision)?)
    .with(&decision.reason)
    .with(&decision.actor)
    .with(Json(&decision.landing))
    .with(decision.decided_at)
    .with(decision.category.map(name).transpose()?)
    .with(decision.overrode.map(name).transpose()?)
    .with(name(decision.by)?)
    .with(Exact(checkout.map(|it| &it.path)))
    .with(order)
    .with(is_foreign)
    .execute(connection)
    .await
    .map(drop)
}

async fn is_accepted(
    connection: &mut SqliteConnection,
    candidate_id: &CandidateId,
) -> sqlx::Result<bool> {
    let query = sqlx::query_scalar(
        "SELECT decision = 'accepted' FROM decisions_in_force WHERE candidate_id = ? ORDER BY sequence DESC",
    );
    Ok(query
        .with(candidate_id)
        .fetch_optional(connection)
        .await?
        .unwrap_or_default())
}

/// Closes the candidate's defect as fixed, or opens it if it was. One that a later patch closed stays so.
pub(crate) async fn set_fixed(
    connection: &mut SqliteConnection,
    candidate_id: &CandidateId,
    is_fixed: bool,
) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE defects SET closed_as = iif(?2, 'fixed', NULL)
         WHERE id = (SELECT defect_id FROM candidates WHERE id = ?1) AND (?2 OR closed_as = 'fixed' AND ?1 = (
             SELECT x.candidate_id FROM candidates c JOIN decisions x ON x.candidate_id = c.id
             WHERE c.defect_id = defects.id AND x.decision = 'accepted'
                 AND (c.id = ?1 OR x.id NOT IN (SELECT decision_id FROM undoings))
             ORDER BY x.sequence DESC))",
    )
    .with(candidate_id)
    .with(is_fixed)
    .execute(connection)
    .await
    .map(drop)
}

/// By the candidate's id, from its decisions in force in their order.
pub(crate) fn fates(decisions: &[SqliteRow]) -> sqlx::Result<HashMap<CandidateId, Fate>> {
    let mut fates: HashMap<CandidateId, Fate> = HashMap::new();
    for row in decisions {
        let fate = fates.entry(row.named("candidate_id")?).or_default();
        fate.follow(
            row.named("decision")?,
            row.named("decider")?,
            row.named("category")?,
            row.try_get("decided_at")?,
        );
        fate.is_alarmed |= row.try_get::<bool, _>("is_alarmed")?;
    }
    Ok(fates)
}

pub(crate) fn decision(row: &SqliteRow) -> sqlx::Result<Decision> {
    Ok(Decision {
        id: row.named("decision_id")?,
        candidate_id: row.named("candidate_id")?,
        proof_id: row
            .try_get::<Option<String>, _>("proof_id")?
            .map(Into::into),
        decision: row.named("decision")?,
        reason: row.try_get("reason")?,
        category: row.named("category")?,
        overrode: row.named("overrode")?,
        by: row.named("decider")?,
        actor: row.try_get("actor")?,
        landing: row.json("landing")?,
        decided_at: row.try_get("decided_at")?,
    })
}

use darner_domain::{
    Attempt, Candidate, CandidateId, Check, DefectId, Reach, RepositoryId, Result, Risk, Timestamp,
    Verdict,
};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::columns::{Columns, name};
use crate::decisions::decision;
use crate::parameters::With;

/// Each candidate with its latest proof and the decision that stands. An acceptance lapses when
/// the patch is proven anew, since the defect has then come back. The trigger `rerank` follows the same rule.
macro_rules! standing {
    () => {
        "SELECT c.*, p.verdict, p.detail, p.checks, p.proof, p.hazards, x.id AS decision_id, x.candidate_id,
             x.proof_id, x.decision, x.reason, x.category, x.overrode, x.decider, x.actor, x.landing, x.decided_at,
             x.is_foreign
         FROM candidates c
         JOIN proofs p ON p.sequence = (SELECT max(sequence) FROM proofs WHERE candidate_id = c.id)
         LEFT JOIN decisions x ON x.sequence = (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id)
             AND (x.decision <> 'accepted' OR x.proof_id = p.id
                 OR (SELECT closed_as FROM defects WHERE id = c.defect_id) = 'fixed')"
    };
}

/// A candidate with one proof, and the logs that the proof cites.
pub struct NewCandidate<'a> {
    pub candidate: &'a Candidate,
    /// Lower is better. `None` keeps a known candidate's place.
    pub position: Option<i64>,
    /// Pairs of id and text.
    pub logs: Vec<(&'a str, &'a str)>,
}

/// The trees of one proof.
pub struct ProvenChange {
    /// Their ids, without and with the patch.
    pub trees: [String; 2],
    pub base_commit: String,
    pub proved_at: Timestamp,
    /// A decision cites it, or it is the latest proof of a patch that waits for one.
    pub is_wanted: bool,
}

impl Store {
    pub fn proven_changes(&self, repository_id: &RepositoryId) -> Result<Vec<ProvenChange>> {
        let query = sqlx::query_as(
            "SELECT p.proof ->> '$.binding.base_tree', p.proof ->> 'patched_tree', p.proof ->> 'base_commit', p.proof ->> 'proved_at',
                 p.id IN (SELECT proof_id FROM decisions WHERE proof_id IS NOT NULL)
                     OR d.closed_as IS NULL AND NOT k.is_removed
                         AND p.sequence = (SELECT max(sequence) FROM proofs WHERE candidate_id = c.id)
             FROM proofs p JOIN candidates c ON c.id = p.candidate_id JOIN defects d ON d.id = c.defect_id
             JOIN checkouts k ON k.path = d.checkout_path WHERE d.repository_id = ? AND p.proof <> 'null'",
        );
        let rows = self
            .wait(query.with(repository_id).fetch_all(&self.pool))?
            .into_iter();
        let change = |(before, after, base_commit, proved_at, is_wanted)| ProvenChange {
            trees: [before, after],
            base_commit,
            proved_at,
            is_wanted,
        };
        Ok(rows.map(change).collect())
    }

    /// Adds the candidate if it is new, and its proof in any case.
    pub fn save_candidate(&self, new: &NewCandidate<'_>) -> Result<()> {
        self.transaction(async |transaction| {
            save_with_proof(transaction, new, None).await?;
            Ok(())
        })
    }

    /// Without their diffs, which the object store holds.
    pub fn candidates(&self, defect_id: &DefectId) -> Result<Vec<Candidate>> {
        let query = sqlx::query(concat!(
            standing!(),
            " WHERE c.defect_id = ? ORDER BY c.position, c.created_at DESC"
        ));
        self.rows(query.with(defect_id), |row| candidate(&row))
    }

    /// Those on whose last commit the candidate has been proven, at any time.
    pub fn branches_proven_on(&self, candidate_id: &CandidateId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT proof ->> 'branch' FROM proofs
             WHERE candidate_id = ? AND proof ->> 'branch' IS NOT NULL AND NOT proof ->> 'uncommitted'
                 AND proof -> 'binding' ->> 'elsewhere' IS NULL ORDER BY 1",
        );
        self.wait(query.with(candidate_id).fetch_all(&self.pool))
    }

    /// A call's transcript counts as one.
    pub fn log(&self, id: &str) -> Result<Option<String>> {
        self.wait(
            sqlx::query_scalar("SELECT text FROM logs WHERE id = ?1 UNION ALL SELECT transcript FROM calls WHERE id = ?1")
                .with(id)
                .fetch_optional(&self.pool),
        )
    }
}

/// The places of a teammate's proof.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) sequence: i64,
    pub(crate) position: u32,
}

pub(crate) async fn save_with_proof(
    connection: &mut SqliteConnection,
    new: &NewCandidate<'_>,
    claim: Option<Claim>,
) -> sqlx::Result<()> {
    let candidate = new.candidate;
    sqlx::query(
                "INSERT INTO candidates (id, defect_id, source, origin, summary, position, created_at, merit)
                 VALUES (?1, ?2, ?3, ?4, ?5, coalesce(?6, ?9, 0), ?7, ?8)
                 ON CONFLICT (id) DO UPDATE SET position = coalesce(?6, position), merit = iif(?6 IS NULL, merit, ?8),
                     created_at = min(created_at, ?7)",
            )
            .with(&candidate.id)
            .with(&candidate.defect_id)
            .with(name(candidate.source)?)
            .with(&candidate.origin)
            .with(&candidate.summary)
            .with(new.position)
            .with(candidate.created_at)
            .with(Json(&candidate.merit))
.with(claim.map(|it| it.position))
            .execute(&mut *connection)
            .await?;
    sqlx::query(
        "INSERT OR IGNORE INTO proofs (sequence, id, candidate_id, verdict, detail, checks, proof, hazards)
         VALUES (coalesce(?, (SELECT max(coalesce(max(sequence), 0), 0) + 1 FROM proofs)), ?, ?, ?, ?, ?, ?, ?)")
.with(claim.map(|it| it.sequence))
                .with(candidate.proof.as_ref().map_or(&*candidate.id, |proof| &proof.id))
                .with(&candidate.id)
                .with(name(candidate.verdict)?)
                .with(&candidate.detail)
                .with(Json(&candidate.checks))
                .with(Json(&candidate.proof))
                .with(Json(&candidate.risk_facts))
                .execute(&mut *connection)
                .await?;
    let attempt = Attempt {
        id: candidate.id.clone(),
        defect_id: candidate.defect_id.clone(),
        source: candidate.source,
        origin: candidate.origin.clone(),
        count: candidate.merit.copies + 1,
        reach: Reach::of(&candidate.checks),
        route: None,
        confidence: None,
        at: candidate.created_at,
    };
    crate::attempts::save(connection, &attempt).await?;
    for (id, text) in &new.logs {
        save_log(connection, id, text).await?;
    }
    Ok(())
}

pub(crate) async fn save_log(
    connection: &mut SqliteConnection,
    id: &str,
    text: &str,
) -> sqlx::Result<()> {
    let query = sqlx::query("INSERT OR IGNORE INTO logs (id, text) VALUES (?, ?)");
    query
        .with(id)
        .with(text)
        .execute(connection)
        .await
        .map(drop)
}

pub(crate) fn candidate(row: &SqliteRow) -> sqlx::Result<Candidate> {
    let decision_id: Option<&str> = row.try_get("decision_id")?;
    let checks: Vec<Check> = row.json("checks")?;
    Ok(Candidate {
        id: row.named("id")?,
        defect_id: row.named("defect_id")?,
        source: row.named("source")?,
        origin: row.try_get("origin")?,
        summary: row.try_get("summary")?,
        verdict: row.named("verdict")?,
        cause: Verdict::of(&checks).1.and_then(|it| it.cause),
        detail: row.try_get("detail")?,
        confidence: Default::default(),
        behaviour: Vec::new(),
        diff: None,
        deletes: Vec::new(),
        merit: row.json("merit")?,
        remarks: Vec::new(),
        checks,
        proof: row.json("proof")?,
        stale: None,
        risk: Risk::default(),
        risk_facts: row.json("hazards")?,
        decision: decision_id.map(|_| decision(row)).transpose()?,
        is_decided_elsewhere: decision_id.is_some() && row.try_get("is_foreign")?,
        created_at: row.try_get("created_at")?,
    })
}

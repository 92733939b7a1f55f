//! The team's records, and what of this machine's work is not among them yet.

use std::collections::HashSet;

use darner_domain::{
    Candidate, Decision, DecisionId, DefectId, Error, Occasion, RepositoryId, Result, TeamRecord,
    Timestamp,
};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::Store;
use crate::candidates::candidate;
use crate::columns::Columns;
use crate::decisions::decision;
use crate::parameters::{Exact, With};

/// A record as it travels.
pub struct Filed {
    pub id: String,
    pub body: Vec<u8>,
    /// Its defect's id, or why it is set aside.
    pub about: std::result::Result<DefectId, String>,
    pub is_own: bool,
}

/// Work that has no record, each piece with the key by which it is marked as shared.
#[derive(Default)]
pub struct Unshared {
    /// Each defect's id, with how often it was seen here, and where last.
    pub defects: Vec<(String, DefectId, u32, Occasion)>,
    /// Each with its candidate's position.
    pub proofs: Vec<(String, Candidate, i64)>,
    /// Each with its defect's id, its place in the order, and the ids of the decisions before it.
    pub decisions: Vec<(String, DefectId, Decision, i64, Vec<String>)>,
    /// The defect's id, the decision's, the actor and the time.
    pub undoings: Vec<(String, String, String, String, Timestamp)>,
    /// The ids of the defects that were closed, opened or merged here.
    pub standings: Vec<String>,
}

impl Store {
    /// All or none. `keys` are those of the work that they stand for. Gives how many were new.
    pub fn add_records(
        &self,
        repository_id: &RepositoryId,
        records: &[&Filed],
        keys: &[String],
    ) -> Result<u32> {
        if records.is_empty() && keys.is_empty() {
            return Ok(0);
        }
        self.wait(async {
            let (mut transaction, mut added) = (self.begin().await?, 0);
            for record in records {
                let query = sqlx::query("INSERT OR IGNORE INTO records (repository_id, id, body, defect_id, set_aside, is_own, read_by) VALUES (?, ?, ?, ?, ?, ?, ?)");
                let query = query.with(repository_id).with(&record.id).with(Exact(&record.body));
                let query = query.with(record.about.as_ref().ok()).with(record.about.as_ref().err()).with(record.is_own).with(TeamRecord::VERSION);
                added += query.execute(&mut *transaction).await?.rows_affected() as u32;
            }
            let query = sqlx::query("INSERT OR IGNORE INTO shared (key) SELECT value FROM json_each(?)");
            query.with(Exact(Json(keys))).execute(&mut *transaction).await?;
            transaction.commit().await.map(|()| added)
        })
    }

    /// Of those that can be used, and of those that are set aside.
    pub fn record_ids(&self, repository_id: &RepositoryId) -> Result<[HashSet<String>; 2]> {
        let query = sqlx::query_as(
            "SELECT id, defect_id IS NULL FROM records INDEXED BY records_by_defect WHERE repository_id = ?",
        );
        let mut ids = [HashSet::new(), HashSet::new()];
        let rows: Vec<(String, bool)> =
            self.wait(query.with(repository_id).fetch_all(&self.pool))?;
        for (id, is_aside) in rows {
            ids[usize::from(is_aside)].insert(id);
        }
        Ok(ids)
    }

    pub fn record_bodies(
        &self,
        repository_id: &RepositoryId,
        ids: &[&String],
    ) -> Result<Vec<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM records WHERE repository_id = ? AND id IN (SELECT value FROM json_each(?)) ORDER BY id",
        );
        self.wait(
            query
                .with(repository_id)
                .with(Exact(Json(ids)))
                .fetch_all(&self.pool),
        )
    }

    pub fn set_aside(&self, repository_id: &RepositoryId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT set_aside FROM records WHERE repository_id = ? AND defect_id IS NULL ORDER BY id",
        );
        self.wait(query.with(repository_id).fetch_all(&self.pool))
    }

    /// So that a later Darner reads them anew.
    pub fn forget_set_aside_before(&self, version: u32) -> Result<()> {
        let is_due = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM records WHERE defect_id IS NULL AND read_by < ?)",
        );
        if self.wait(is_due.with(version).fetch_one(&self.pool))? {
            let query = sqlx::query("DELETE FROM records WHERE defect_id IS NULL AND read_by < ?");
            self.wait(query.with(version).execute(&self.pool))?;
        }
        Ok(())
    }

    /// Each with its id.
    pub fn records_about(
        &self,
        repository_id: &RepositoryId,
        defect_id: &DefectId,
    ) -> Result<Vec<(String, TeamRecord)>> {
        let query =
            sqlx::query("SELECT id, body FROM records WHERE repository_id = ? AND defect_id = ?");
        self.rows(query.with(repository_id).with(defect_id), |row| {
            record(&row)
        })
    }

    /// Those that have not taken effect, each with whether it is this machine's own.
    pub fn waiting_records(
        &self,
        repository_id: &RepositoryId,
    ) -> Result<Vec<(String, TeamRecord, bool)>> {
        let query = sqlx::query(
            "SELECT id, body, is_own FROM records WHERE repository_id = ? AND NOT is_applied AND defect_id IS NOT NULL",
        );
        let waiting =
            |row: SqliteRow| record(&row).and_then(|(id, it)| Ok((id, it, row.try_get("is_own")?)));
        self.rows(query.with(repository_id), waiting)
    }

    pub fn unshared(&self, repository_id: &RepositoryId) -> Result<Unshared> {
        self.wait(async {
            let defects = sqlx::query_as::<_, (_, _, _, Json<_>)>(
                "SELECT 'defect ' || id || ' ' || last_seen AS key, id,
                     (SELECT coalesce(sum(count), 0) FROM sightings WHERE defect_id = d.id AND source_id <> 'team'),
                     coalesce((SELECT occasion FROM sightings WHERE defect_id = d.id AND source_id <> 'team' ORDER BY occasion ->> 'at' DESC), '{}')
                 FROM defects d INDEXED BY defects_in_the_queue
                 WHERE repository_id = ? AND merged_into IS NULL AND run_id IS NULL AND key NOT IN shared
                     AND checkout_path IN (SELECT path FROM checkouts WHERE NOT is_removed)",
            );
            let proofs = sqlx::query(
                "SELECT 'proof ' || p.id AS key, c.*, p.verdict, p.detail, p.checks, p.proof, p.hazards, NULL AS decision_id
                 FROM proofs p JOIN candidates c ON c.id = p.candidate_id JOIN defects d ON d.id = c.defect_id
                 WHERE p.sequence > 0 AND key NOT IN shared AND d.repository_id = ? AND d.merged_into IS NULL AND d.run_id IS NULL
                     AND d.checkout_path IN (SELECT path FROM checkouts WHERE NOT is_removed) ORDER BY p.sequence",
            );
            let decisions = sqlx::query(
                "SELECT 'decision ' || x.id AS key, x.id AS decision_id, x.*, c.defect_id,
                     (SELECT json_group_array(e.id) FROM candidates k JOIN decisions e ON e.candidate_id = k.id
                      WHERE k.defect_id = c.defect_id AND e.sequence < x.sequence) AS seen
                 FROM decisions x JOIN candidates c ON c.id = x.candidate_id JOIN defects d ON d.id = c.defect_id
                 WHERE NOT x.is_foreign AND key NOT IN shared AND d.repository_id = ? ORDER BY x.sequence",
            );
            let undoings = sqlx::query_as(
                "SELECT 'undoing ' || x.id AS key, c.defect_id, x.id, u.actor, u.at
                 FROM undoings u JOIN decisions x ON x.id = u.decision_id JOIN candidates c ON c.id = x.candidate_id
                 JOIN defects d ON d.id = c.defect_id WHERE key NOT IN shared AND d.repository_id = ?",
            );
            let standings = sqlx::query_scalar(
                "SELECT d.id FROM defects d JOIN stories s ON s.defect_id = d.id
                 WHERE d.repository_id = ? AND (d.closed_as IS NOT s.closed_as OR d.merged_into IS NOT s.merged_into)",
            );
            let decided = |row: SqliteRow| {
                let seen = row.try_get::<Json<_>, _>("seen")?.0;
                Ok((row.try_get("key")?, row.named("defect_id")?, decision(&row)?, row.try_get("sequence")?, seen))
            };
            let proven = |row: SqliteRow| Ok((row.try_get("key")?, candidate(&row)?, row.try_get("position")?));
            // One reading, so that a decision never comes without its standing.
            let mut reading = self.pool.begin().await?;
            let seen: Vec<(_, String, _, Json<_>)> = defects.with(repository_id).fetch_all(&mut *reading).await?;
            Ok(Unshared {
                defects: Vec::from_iter(seen.into_iter().map(|(key, id, count, last)| (key, id.into(), count, last.0))),
                proofs: proofs.with(repository_id).try_map(proven).fetch_all(&mut *reading).await?,
                decisions: decisions.with(repository_id).try_map(decided).fetch_all(&mut *reading).await?,
                undoings: undoings.with(repository_id).fetch_all(&mut *reading).await?,
                standings: standings.with(repository_id).fetch_all(&mut *reading).await?,
            })
        })
    }

    pub fn is_foreign(&self, decision_id: &DecisionId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT is_foreign FROM decisions WHERE id = ?");
        self.wait(query.with(decision_id).fetch_one(&self.pool))
    }

    /// Where the defect was seen last, if that was on another machine.
    pub fn last_seen_elsewhere(&self, defect_id: &DefectId) -> Result<Option<Occasion>> {
        let query = sqlx::query_as(
            "SELECT source_id = 'team', occasion FROM sightings WHERE defect_id = ? ORDER BY occasion ->> 'at' DESC",
        );
        let last: Option<(bool, Json<_>)> =
            self.wait(query.with(defect_id).fetch_optional(&self.pool))?;
        Ok(last.filter(|it| it.0).map(|it| it.1.0))
    }

    pub fn is_accepted_elsewhere(&self, defect_id: &DefectId) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM candidates c
                 JOIN decisions x ON x.sequence = (SELECT max(sequence) FROM decisions_in_force WHERE candidate_id = c.id)
                 WHERE c.defect_id = ? AND x.decision = 'accepted' AND x.is_foreign)",
        );
        self.wait(query.with(defect_id).fetch_one(&self.pool))
    }

    /// An attempt that failed keeps the time of the last that did not.
    pub fn note_sync(
        &self,
        checkout_path: &str,
        outcome: std::result::Result<Timestamp, &Error>,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO syncs (checkout_path, at, error) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET at = coalesce(?2, at), error = ?3",
        );
        self.execute(
            query
                .with(Exact(checkout_path))
                .with(outcome.ok())
                .with(Json(outcome.err())),
        )
    }

    pub fn last_sync(&self, checkout_path: &str) -> Result<(Option<Timestamp>, Option<Error>)> {
        let query = sqlx::query_as("SELECT at, error FROM syncs WHERE checkout_path = ?");
        let found: Option<(_, Json<_>)> =
            self.wait(query.with(Exact(checkout_path)).fetch_optional(&self.pool))?;
        Ok(found.map(|(at, error)| (at, error.0)).unwrap_or_default())
    }
}

pub(crate) fn record(row: &SqliteRow) -> sqlx::Result<(String, TeamRecord)> {
    let read = serde_json::from_slice(row.try_get("body")?)
        .map_err(|error| sqlx::Error::Decode(error.into()));
    Ok((row.try_get("id")?, read?))
}

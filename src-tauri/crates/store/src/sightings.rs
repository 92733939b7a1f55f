use darner_domain::{DefectId, DefectRecord, Job, Occasion, Result, Sighting, SourceId};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::columns::Columns;
use crate::parameters::{Exact, With};
use crate::{Store, defects, jobs};

/// A place in which failures are seen, such as one CI job of one branch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Empty for this machine.
    pub source_id: SourceId,
    /// It includes every scope whose name starts with it.
    pub name: String,
}

/// All that one arrival changes. It is stored whole or not at all.
#[derive(Default)]
pub struct Filing {
    pub scope: Scope,
    /// By which the source knows that it has arrived.
    pub key: Option<String>,
    /// Seeing one state twice is no repeat.
    pub state: Option<String>,
    pub occasion: Occasion,
    pub seen: Vec<Seen>,
    /// Defects that no longer show in the scope.
    pub cleared: Vec<DefectId>,
    /// Those of them that are known to fail in another place, and so stay open.
    pub kept_open: Vec<DefectId>,
    /// They were not seen to pass. They are only no longer reported.
    pub are_obsolete: bool,
    pub jobs: Vec<Job>,
}

#[derive(Clone)]
pub struct Seen {
    pub defect: DefectRecord,
    /// It is new or has come back. Otherwise its record is left to whoever works on it.
    pub is_news: bool,
    pub count: u32,
    pub notes: Vec<String>,
    /// For a job that waits for it already.
    pub priority: u32,
}

impl Store {
    /// A defect that is cleared closes once no connected source shows it any more. An obsolete one
    /// also stays open if an import or a run saw it on another branch than the cleared ones.
    pub fn file(&self, filing: &Filing) -> Result<()> {
        let Scope { source_id, name } = &filing.scope;
        self.wait(async {
            let mut transaction = self.begin().await?;
            if let Some(key) = &filing.key {
                let query = sqlx::query("INSERT OR IGNORE INTO arrivals (source_id, key) VALUES (?, ?)");
                if query.with(source_id).with(Exact(key)).execute(&mut *transaction).await?.rows_affected() == 0 {
                    return Ok(());
                }
            }
            for seen in &filing.seen {
                add(&mut transaction, filing, seen).await?;
            }
            for id in &filing.cleared {
                sqlx::query(
                    "UPDATE sightings SET cleared = 1 WHERE source_id = ?2 AND instr(scope, ?3) = 1
                         AND defect_id IN (SELECT id FROM defects WHERE ?1 IN (id, merged_into))",
                )
                .with(id)
                .with(source_id)
                .with(Exact(name))
                .execute(&mut *transaction)
                .await?;
                if filing.kept_open.contains(id) {
                    continue;
                }
                sqlx::query(
                    "WITH seen AS (
                         SELECT s.source_id, s.cleared, s.occasion ->> 'branch' AS branch
                         FROM sightings s JOIN defects d ON d.id = s.defect_id WHERE ?1 IN (d.id, d.merged_into))
                     UPDATE defects SET closed_as = iif(?2, 'obsolete', 'fixed_elsewhere')
                     WHERE id = ?1 AND closed_as IS NULL AND NOT EXISTS (
                         SELECT 1 FROM seen s WHERE NOT s.cleared AND (s.source_id IN (SELECT id FROM sources)
                             OR ?2 AND NOT EXISTS (SELECT 1 FROM seen WHERE cleared AND branch = s.branch)))",
                )
                .with(id)
                .with(filing.are_obsolete)
                .execute(&mut *transaction)
                .await?;
            }
            for job in &filing.jobs {
                jobs::add(&mut transaction, job).await?;
            }
            transaction.commit().await
        })
    }

    /// The ids of the defects that still show in a scope, and were last seen there by `time`.
    pub fn showing_in(&self, scope: &Scope, time: i64) -> Result<Vec<DefectId>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT coalesce(d.merged_into, d.id) FROM sightings s JOIN defects d ON d.id = s.defect_id
             WHERE s.source_id = ? AND instr(s.scope, ?) = 1 AND NOT s.cleared AND s.occasion ->> 'at' <= ?",
        );
        let query = query.with(&scope.source_id).with(Exact(&scope.name));
        let ids: Vec<String> = self.wait(query.with(time).fetch_all(&self.pool))?;
        Ok(ids.into_iter().map(DefectId::from).collect())
    }

    /// With those of its parts, newest first.
    pub fn sightings(&self, defect_id: &DefectId) -> Result<Vec<Sighting>> {
        let query = sqlx::query(
            "SELECT s.* FROM sightings s JOIN defects d ON d.id = s.defect_id
             WHERE ? IN (d.id, d.merged_into) ORDER BY s.occasion ->> 'at' DESC",
        );
        let sighting = |row: SqliteRow| {
            Ok(Sighting {
                occasion: row.json("occasion")?,
                count: row.try_get("count")?,
                cleared: row.try_get("cleared")?,
                notes: row.json("notes")?,
            })
        };
        self.rows(query.with(defect_id), sighting)
    }
}

async fn add(connection: &mut SqliteConnection, filing: &Filing, seen: &Seen) -> sqlx::Result<()> {
    if seen.is_news {
        defects::save(connection, &seen.defect).await?;
    }
    sqlx::query("UPDATE defects SET last_seen = max(last_seen, ?) WHERE id = ?")
        .with(filing.occasion.at)
        .with(&seen.defect.id)
        .execute(&mut *connection)
        .await?;
    sqlx::query(
        "INSERT INTO sightings (defect_id, source_id, scope, state, occasion, notes, count) VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET count = min(count + iif(state = excluded.state, 0, excluded.count), 1000000000),
             state = excluded.state, occasion = excluded.occasion, notes = excluded.notes, cleared = 0",
    )
    .with(&seen.defect.id)
    .with(&filing.scope.source_id)
    .with(Exact(&filing.scope.name))
    .with(&filing.state)
    .with(Json(&filing.occasion))
    .with(Json(&seen.notes))
    .with(seen.count)
    .execute(&mut *connection)
    .await?;
    sqlx::query("UPDATE jobs SET priority = max(priority, ?) WHERE defect_id = ? AND state IN ('queued', 'held')")
        .with(seen.priority)
        .with(&seen.defect.id)
        .execute(connection)
        .await
        .map(drop)
}

use darner_domain::{CandidateId, DefectId, DefectRecord, Failure, RepositoryId, Result};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::checkouts::repository;
use crate::columns::{Columns, name};
use crate::parameters::{Exact, With};

/// What an id belongs to.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Defect(DefectId),
    Candidate {
        id: CandidateId,
        defect_id: DefectId,
    },
    Log(String),
}

impl Store {
    /// Adds the defect with its checkout, or brings a known one up to date.
    pub fn save_defect(&self, defect: &DefectRecord) -> Result<()> {
        self.record_checkout(&defect.repository)?;
        self.wait(async { save(&mut *self.pool.acquire().await?, defect).await })
    }

    /// Every defect of a repository, merged ones too.
    pub fn defects(&self, repository_id: &RepositoryId) -> Result<Vec<DefectRecord>> {
        let query = sqlx::query(
            "SELECT d.*, k.name, k.path FROM defects d JOIN checkouts k ON k.path = d.checkout_path
             WHERE d.repository_id = ? ORDER BY d.closed_as IS NOT NULL, d.merged_into IS NOT NULL, d.last_seen DESC",
        );
        self.rows(query.with(repository_id), |row| record(&row))
    }

    pub fn defect(&self, id: &DefectId) -> Result<Option<DefectRecord>> {
        let query = sqlx::query(
            "SELECT d.*, k.name, k.path FROM defects d JOIN checkouts k ON k.path = d.checkout_path WHERE d.id = ?",
        );
        self.wait(
            query
                .with(id)
                .try_map(|row| record(&row))
                .fetch_optional(&self.pool),
        )
    }

    /// Everything whose id starts with `prefix`, which must be hexadecimal.
    pub fn items(&self, prefix: &str) -> Result<Vec<Item>> {
        let query = sqlx::query_as(
            "SELECT 'defect', coalesce(merged_into, id), id FROM defects WHERE id GLOB ?1
             UNION ALL SELECT 'candidate', id, defect_id FROM candidates WHERE id GLOB ?1
             UNION ALL SELECT 'log', id, id FROM logs WHERE id GLOB ?1
             UNION ALL SELECT 'log', id, id FROM calls WHERE id GLOB ?1",
        );
        let rows: Vec<(String, String, String)> =
            self.wait(query.with(format!("{prefix}*")).fetch_all(&self.pool))?;
        let item = |(kind, id, defect_id): (String, String, String)| match kind.as_str() {
            "defect" => Item::Defect(id.into()),
            "candidate" => Item::Candidate {
                id: id.into(),
                defect_id: defect_id.into(),
            },
            _ => Item::Log(id),
        };
        Ok(rows.into_iter().map(item).collect())
    }
}

pub(crate) async fn save(
    connection: &mut SqliteConnection,
    defect: &DefectRecord,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO defects (id, repository_id, checkout_path, closed_as, run_id, title, headline,
             symptoms, reproduction, suspects, search, overrides, first_seen, last_seen, merged_into, arranged, located)
         VALUES (?, ?, ?, ?, (SELECT id FROM runs WHERE id = ? AND state = 'running'), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET
             checkout_path = excluded.checkout_path, run_id = excluded.run_id,
             title = excluded.title, headline = excluded.headline, symptoms = excluded.symptoms,
             reproduction = excluded.reproduction, suspects = excluded.suspects, located = excluded.located,
             search = excluded.search, overrides = excluded.overrides, last_seen = max(last_seen, excluded.last_seen),
             merged_into = excluded.merged_into, arranged = arranged OR excluded.arranged,
             -- Only a new sighting reopens it, not a run that outlasts a decision.
             closed_as = iif(excluded.last_seen > last_seen AND closed_as IS NOT 'dismissed',
                 excluded.closed_as, coalesce(closed_as, excluded.closed_as))",
    )
            .with(&defect.id)
            .with(&defect.repository.id)
            .with(Exact(&defect.repository.path))
            .with(defect.closed_as.map(name).transpose()?)
            .with(&defect.run_id)
            .with(&defect.title)
            .with(defect.symptoms.failures.first().map(Failure::headline).unwrap_or_default())
            .with(Json(&defect.symptoms))
            .with(name(defect.reproduction)?)
            .with(Json(&defect.suspects))
            .with(Json(&defect.search))
            .with(Json(&defect.overrides))
            .with(defect.first_seen)
            .with(defect.last_seen)
            .with(&defect.merged_into)
            .with(defect.arranged)
            .with(Json(&defect.located))
            .execute(connection)
            .await
            .map(drop)
}

fn record(row: &SqliteRow) -> sqlx::Result<DefectRecord> {
    Ok(DefectRecord {
        id: row.named("id")?,
        repository: repository(row)?,
        title: row.try_get("title")?,
        symptoms: row.json("symptoms")?,
        reproduction: row.named("reproduction")?,
        suspects: row.json("suspects")?,
        located: row.json("located")?,
        search: row.json("search")?,
        overrides: row.json("overrides")?,
        run_id: row.try_get::<Option<String>, _>("run_id")?.map(Into::into),
        closed_as: row.named("closed_as")?,
        merged_into: row.named("merged_into")?,
        arranged: row.try_get("arranged")?,
        first_seen: row.try_get("first_seen")?,
        last_seen: row.try_get("last_seen")?,
    })
}

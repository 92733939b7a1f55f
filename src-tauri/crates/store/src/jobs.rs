use darner_domain::{DefectId, Job, JobId, JobState, RepositoryId, Result};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::checkouts::repository;
use crate::columns::{Columns, name};
use crate::parameters::{Exact, With};

/// Of those that are over, and are not the last word on a defect.
const JOBS_KEPT: u32 = 200;

macro_rules! jobs {
    ($rest:literal) => {
        concat!(
            "SELECT j.*, k.* FROM jobs j JOIN checkouts k ON k.path = j.checkout_path ",
            $rest
        )
    };
}

impl Store {
    pub fn add_job(&self, job: &Job) -> Result<()> {
        self.transaction(async |transaction| {
            add(transaction, job).await?;
            Ok(())
        })
    }

    /// Those that run, then those that wait in the order of their turn, then the rest, newest first.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let query = sqlx::query(jobs!(
            "ORDER BY CASE state WHEN 'running' THEN 0 WHEN 'held' THEN 1 WHEN 'queued' THEN 2 ELSE 3 END,
                 iif(state = 'queued', -priority, 0), iif(state = 'queued', sequence, -sequence)"
        ));
        self.rows(query, |row| job(&row))
    }

    /// Newest first.
    pub fn jobs_for(&self, defect_id: &DefectId) -> Result<Vec<Job>> {
        let query = sqlx::query(jobs!("WHERE defect_id = ? ORDER BY sequence DESC"));
        self.rows(query.with(defect_id), |row| job(&row))
    }

    /// Whether it was in the state `from`, and so has moved. Starting to run counts as an attempt.
    pub fn move_job(&self, id: &JobId, from: JobState, to: JobState, detail: &str) -> Result<bool> {
        self.wait(async {
            let query = sqlx::query(
                "UPDATE jobs SET state = ?1, detail = ?2, attempts = attempts + (?1 = 'running') WHERE id = ?3 AND state = ?4",
            );
            let moved = query.with(name(to)?).with(detail).with(id).with(name(from)?);
            Ok(moved.execute(&self.pool).await?.rows_affected() == 1)
        })
    }

    /// Records consent to one commit of a fork, and queues what waited for it.
    pub fn release_jobs(&self, repository_id: &RepositoryId, commit: &str) -> Result<()> {
        self.transaction(async |transaction| {
            for statement in [
                "INSERT OR IGNORE INTO consents (repository_id, commit_id) VALUES (?1, ?2)",
                "UPDATE jobs SET state = 'queued', detail = '' WHERE state = 'held' AND occasion ->> 'commit' = ?2
                     AND checkout_path IN (SELECT path FROM checkouts WHERE repository_id = ?1)",
            ] {
                sqlx::query(statement).with(repository_id).with(Exact(commit)).execute(&mut *transaction).await?;
            }
            Ok(())
        })
    }

    pub fn has_consent(&self, repository_id: &RepositoryId, commit: &str) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM consents WHERE repository_id = ? AND commit_id = ?)",
        );
        self.wait(
            query
                .with(repository_id)
                .with(Exact(commit))
                .fetch_one(&self.pool),
        )
    }
}

/// It takes the place of any job that waits to do the same.
pub(crate) async fn add(connection: &mut SqliteConnection, job: &Job) -> sqlx::Result<()> {
    sqlx::query(
        "UPDATE jobs SET state = 'superseded', detail = 'A newer job took its place.'
         WHERE task = ? AND checkout_path = ? AND state IN ('queued', 'held')",
    )
    .with(Exact(Json(&job.task)))
    .with(Exact(&job.repository.path))
    .execute(&mut *connection)
    .await?;
    sqlx::query(
        "INSERT INTO jobs (id, checkout_path, title, task, occasion, state, priority, attempts, detail, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
    )
    .with(&job.id)
    .with(Exact(&job.repository.path))
    .with(&job.title)
    .with(Exact(Json(&job.task)))
    .with(Json(&job.occasion))
    .with(name(job.state)?)
    .with(job.priority)
    .with(&job.detail)
    .with(job.created_at)
    .execute(&mut *connection)
    .await?;
    sqlx::query(
        "DELETE FROM jobs WHERE state NOT IN ('queued', 'held', 'running')
             AND sequence <= (SELECT max(sequence) FROM jobs) - ?
             AND sequence NOT IN (SELECT max(sequence) FROM jobs GROUP BY defect_id)",
    )
    .with(JOBS_KEPT)
    .execute(connection)
    .await
    .map(drop)
}

fn job(row: &SqliteRow) -> sqlx::Result<Job> {
    Ok(Job {
        id: row.named("id")?,
        repository: repository(row)?,
        title: row.try_get("title")?,
        task: row.json("task")?,
        occasion: row.json("occasion")?,
        state: row.named("state")?,
        priority: row.try_get("priority")?,
        attempts: row.try_get("attempts")?,
        detail: row.try_get("detail")?,
        created_at: row.try_get("created_at")?,
    })
}

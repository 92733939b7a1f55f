use darner_domain::{Repository, Result};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::Store;

impl Store {
    pub fn add_checkout(&self, repository: &Repository) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO checkouts (path, repository_id, name) VALUES (?, ?, ?)
             ON CONFLICT (path) DO UPDATE SET repository_id = excluded.repository_id",
        );
        let query = query
            .bind(&repository.path)
            .bind(&repository.id)
            .bind(&repository.name);
        self.wait(query.execute(&self.pool)).map(drop)
    }

    pub fn checkouts(&self) -> Result<Vec<Repository>> {
        let query =
            sqlx::query("SELECT repository_id, name, path FROM checkouts ORDER BY name, path");
        self.wait(query.try_map(|row| repository(&row)).fetch_all(&self.pool))
    }
}

pub(crate) fn repository(row: &SqliteRow) -> sqlx::Result<Repository> {
    Ok(Repository {
        id: row.try_get("repository_id")?,
        name: row.try_get("name")?,
        path: row.try_get("path")?,
    })
}

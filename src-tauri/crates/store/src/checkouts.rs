use darner_domain::{Repository, Result};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::Store;
use crate::columns::Columns;
use crate::parameters::{Exact, With};

impl Store {
    pub fn add_checkout(&self, repository: &Repository) -> Result<()> {
        self.record_checkout(repository)?;
        self.set_removed(&repository.path, false)
    }

    /// One that was removed stays so.
    pub(crate) fn record_checkout(&self, repository: &Repository) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO checkouts (path, repository_id, name) VALUES (?, ?, ?)
             ON CONFLICT (path) DO UPDATE SET repository_id = excluded.repository_id",
        );
        let query = query
            .with(Exact(&repository.path))
            .with(&repository.id)
            .with(Exact(&repository.name));
        self.execute(query)
    }

    pub fn set_removed(&self, path: &str, is_removed: bool) -> Result<()> {
        let query = sqlx::query(
            "UPDATE checkouts SET is_removed = ?1 WHERE path = ?2 AND is_removed <> ?1",
        );
        self.execute(query.with(is_removed).with(Exact(path)))
    }

    /// Those that were removed, too.
    pub fn all_checkouts(&self) -> Result<Vec<Repository>> {
        let query = sqlx::query(
            "SELECT repository_id, name, path FROM checkouts ORDER BY is_removed, path",
        );
        self.rows(query, |row| repository(&row))
    }

    pub fn checkouts(&self) -> Result<Vec<Repository>> {
        let query = sqlx::query(
            "SELECT repository_id, name, path FROM checkouts WHERE NOT is_removed ORDER BY name, path",
        );
        self.rows(query, |row| repository(&row))
    }
}

pub(crate) fn repository(row: &SqliteRow) -> sqlx::Result<Repository> {
    Ok(Repository {
        id: row.named("repository_id")?,
        name: row.try_get("name")?,
        path: row.try_get("path")?,
    })
}

use darner_domain::{Feed, Health, Repository, Result, Source, SourceId};
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::Store;
use crate::checkouts::repository;
use crate::columns::Columns;
use crate::parameters::{Exact, With};

impl Store {
    /// Connecting again changes the feed's options and forgets its trouble, but not how far it was read.
    pub fn save_source(&self, id: &SourceId, repository: &Repository, feed: &Feed) -> Result<()> {
        self.add_checkout(repository)?;
        let query = sqlx::query(
            "INSERT INTO sources (id, checkout_path, feed) VALUES (?, ?, ?)
             ON CONFLICT (id) DO UPDATE SET feed = excluded.feed, health = '{}'",
        );
        let query = query
            .with(id)
            .with(Exact(&repository.path))
            .with(Exact(Json(feed)));
        self.execute(query)
    }

    /// Its defects stay, and close when they pass here.
    pub fn remove_source(&self, id: &SourceId) -> Result<()> {
        self.transaction(async |transaction| {
            for statement in [
                "DELETE FROM sources WHERE id = ?",
                "UPDATE jobs SET state = 'cancelled', detail = 'Its source was disconnected.'
                 WHERE task ->> 'source_id' = ? AND state IN ('queued', 'held')",
            ] {
                sqlx::query(statement)
                    .with(id)
                    .execute(&mut *transaction)
                    .await?;
            }
            Ok(())
        })
    }

    pub fn sources(&self) -> Result<Vec<Source>> {
        let query = sqlx::query(
            "SELECT s.id, s.feed, s.health, k.* FROM sources s JOIN checkouts k ON k.path = s.checkout_path
             ORDER BY k.name, k.path, s.rowid",
        );
        let source = |row: SqliteRow| {
            let feed: Feed = row.json("feed")?;
            Ok(Source {
                id: row.named("id")?,
                repository: repository(&row)?,
                name: feed.name(),
                feed,
                health: row.json("health")?,
            })
        };
        self.rows(query, source)
    }

    pub fn cursor(&self, source_id: &SourceId) -> Result<Value> {
        let query = sqlx::query_scalar("SELECT cursor FROM sources WHERE id = ?").with(source_id);
        let cursor: Option<Json<Value>> = self.wait(query.fetch_optional(&self.pool))?;
        Ok(cursor.map(|it| it.0).unwrap_or_default())
    }

    pub fn save_cursor(&self, source_id: &SourceId, cursor: &Value) -> Result<()> {
        let query = sqlx::query("UPDATE sources SET cursor = ?1 WHERE id = ?2 AND cursor <> ?1");
        self.execute(query.with(Exact(Json(cursor))).with(source_id))
    }

    pub fn save_health(&self, source_id: &SourceId, health: &Health) -> Result<()> {
        let query = sqlx::query("UPDATE sources SET health = ? WHERE id = ?");
        self.execute(query.with(Json(health)).with(source_id))
    }

    pub fn has_arrived(&self, source_id: &SourceId, key: &str) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM arrivals WHERE source_id = ? AND key = ?)",
        );
        self.wait(query.with(source_id).with(Exact(key)).fetch_one(&self.pool))
    }
}

//! Writes that have begun, and whose decision is not recorded yet.

use darner_domain::{Decision, Repository, Result, Timestamp};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::columns::Columns;
use crate::parameters::{Exact, With};
use crate::{Store, decisions};

#[derive(Clone)]
pub struct Intent {
    pub id: String,
    pub repository: Repository,
    pub work: serde_json::Value,
    pub record: Option<Record>,
}

/// An event in the history of decisions.
#[derive(Clone, Serialize, Deserialize)]
pub enum Record {
    Decision(Decision),
    /// The decision before it stands again.
    Undoing {
        decision: Decision,
        actor: String,
        at: Timestamp,
    },
}

impl Store {
    pub fn add_intent(&self, intent: &Intent) -> Result<()> {
        self.add_checkout(&intent.repository)?;
        let query =
            sqlx::query("INSERT INTO intents (id, repository, work, record) VALUES (?, ?, ?, ?)")
                .with(&intent.id)
                .with(Exact(Json(&intent.repository)))
                .with(Exact(Json(&intent.work)))
                .with(Json(&intent.record));
        self.execute(query)
    }

    /// Oldest first.
    pub fn intents(&self) -> Result<Vec<Intent>> {
        let intent = |row: SqliteRow| {
            Ok(Intent {
                id: row.try_get("id")?,
                repository: row.json("repository")?,
                work: row.json("work")?,
                record: row.json("record")?,
            })
        };
        let query = sqlx::query("SELECT * FROM intents ORDER BY rowid");
        self.rows(query, intent)
    }

    /// Deletes it, and stores its record with that. One that has ended already records nothing.
    pub fn end_intent(&self, intent: &Intent) -> Result<()> {
        self.transaction(async |transaction| {
            let query = sqlx::query("DELETE FROM intents WHERE id = ?").with(&intent.id);
            let was_open = query.execute(&mut *transaction).await?.rows_affected() == 1;
            if let Some(record) = intent.record.as_ref().filter(|_| was_open) {
                decisions::record(transaction, record, Some(&intent.repository)).await?;
            }
            Ok(())
        })
    }
}

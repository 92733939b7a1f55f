use darner_domain::{CandidateId, Remark, Result};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::Store;
use crate::columns::Columns;
use crate::parameters::With;

impl Store {
    pub fn add_remark(&self, remark: &Remark) -> Result<()> {
        let query = sqlx::query("INSERT INTO remarks VALUES (?, ?, ?, ?, ?, ?, ?)")
            .with(&remark.id)
            .with(&remark.candidate_id)
            .with(&remark.author)
            .with(&remark.text)
            .with(&remark.answer)
            .with(&remark.revision)
            .with(remark.at);
        self.execute(query)
    }

    /// With those that led to it, oldest first.
    pub fn remarks(&self, candidate_id: &CandidateId) -> Result<Vec<Remark>> {
        let query = sqlx::query(
            "WITH RECURSIVE line (id) AS (
                 VALUES (?) UNION SELECT merit ->> 'revises' FROM candidates JOIN line USING (id))
             SELECT * FROM remarks WHERE candidate_id IN line ORDER BY rowid",
        );
        let remark = |row: SqliteRow| {
            Ok(Remark {
                id: row.try_get("id")?,
                candidate_id: row.named("candidate_id")?,
                author: row.try_get("author")?,
                text: row.try_get("text")?,
                answer: row.try_get("answer")?,
                revision: row.named("revision")?,
                at: row.try_get("at")?,
            })
        };
        self.rows(query.with(candidate_id), remark)
    }
}

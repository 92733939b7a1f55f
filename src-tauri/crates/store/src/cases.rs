use std::collections::HashMap;

use darner_domain::{Case, Result, Timestamp};
use sqlx::types::Json;

use crate::Store;
use crate::parameters::With;

/// A person's word on a mined commit.
pub struct CaseLabel {
    pub is_fix: bool,
    pub actor: String,
}

impl Store {
    /// All or none. One with a known id takes that one's place.
    pub fn save_cases(&self, cases: &[Case], is_imported: bool) -> Result<()> {
        self.transaction(async |transaction| {
            for case in cases {
                sqlx::query(
                    "INSERT INTO cases (id, is_imported, body) VALUES (?1, ?2, ?3)
                     ON CONFLICT (id) DO UPDATE SET is_imported = ?2, body = ?3",
                )
                .with(&case.id)
                .with(is_imported)
                .with(Json(case))
                .execute(&mut *transaction)
                .await?;
            }
            Ok(())
        })
    }

    /// Each with whether it was imported, in the order of their arrival.
    pub fn cases(&self) -> Result<Vec<(Case, bool)>> {
        let query = sqlx::query_as("SELECT body, is_imported FROM cases ORDER BY sequence");
        let rows: Vec<(Json<Case>, bool)> = self.wait(query.fetch_all(&self.pool))?;
        Ok(rows
            .into_iter()
            .map(|(case, is_imported)| (case.0, is_imported))
            .collect())
    }

    pub fn label_case(&self, case_id: &str, label: &CaseLabel, at: Timestamp) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO case_labels (case_id, is_fix, actor, at) VALUES (?, ?, ?, ?)");
        let query = query
            .with(case_id)
            .with(label.is_fix)
            .with(&label.actor)
            .with(at);
        self.execute(query)
    }

    /// The latest for each case, by its id.
    pub fn case_labels(&self) -> Result<HashMap<String, bool>> {
        let query = sqlx::query_as("SELECT case_id, is_fix FROM case_labels ORDER BY sequence");
        Ok(HashMap::from_iter(self.wait(query.fetch_all(&self.pool))?))
    }

    /// The ids of the candidates whose origin starts so, and on which nobody has decided.
    pub fn undecided_from(&self, origin: &str) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM candidates WHERE instr(origin, ?) = 1 AND source = 'external'
                 AND id NOT IN (SELECT candidate_id FROM decisions_in_force) ORDER BY created_at",
        );
        self.wait(query.with(origin).fetch_all(&self.pool))
    }

    pub fn count_blind_use(&self, what: &str, at: Timestamp) -> Result<()> {
        let query = sqlx::query("INSERT INTO blind_uses (what, at) VALUES (?, ?)");
        self.execute(query.with(what).with(at))
    }

    pub fn blind_uses(&self) -> Result<u32> {
        self.wait(sqlx::query_scalar("SELECT count(*) FROM blind_uses").fetch_one(&self.pool))
    }
}

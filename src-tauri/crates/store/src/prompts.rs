use std::collections::HashMap;

use darner_domain::{Result, Timestamp};
use sqlx::types::Json;

use crate::Store;
use crate::parameters::{Exact, With};

/// Pairs of name and text: the prompts that one includes, and then itself.
pub type PromptTexts = Vec<(String, String)>;

impl Store {
    pub fn keep_prompt(&self, version: &str, texts: &PromptTexts) -> Result<()> {
        let query =
            sqlx::query("INSERT OR IGNORE INTO prompt_versions (version, texts) VALUES (?, ?)");
        self.execute(query.with(version).with(Exact(Json(texts))))
    }

    /// Each with its version, newest first.
    pub fn kept_prompts(&self) -> Result<Vec<(String, PromptTexts)>> {
        let query =
            sqlx::query_as("SELECT version, texts FROM prompt_versions ORDER BY sequence DESC");
        let rows: Vec<(String, Json<PromptTexts>)> = self.wait(query.fetch_all(&self.pool))?;
        Ok(rows
            .into_iter()
            .map(|(version, texts)| (version, texts.0))
            .collect())
    }

    pub fn label_prompt(&self, version: &str, label: &str) -> Result<()> {
        let query = sqlx::query("UPDATE prompt_versions SET label = ? WHERE version = ?");
        self.execute(query.with(label).with(version))
    }

    /// By version.
    pub fn prompt_labels(&self) -> Result<HashMap<String, String>> {
        let query =
            sqlx::query_as("SELECT version, label FROM prompt_versions WHERE label IS NOT NULL");
        Ok(HashMap::from_iter(self.wait(query.fetch_all(&self.pool))?))
    }

    pub fn add_promotion(&self, version: &str, replaced: &str, at: Timestamp) -> Result<()> {
        let query = sqlx::query("INSERT INTO promotions (version, replaced, at) VALUES (?, ?, ?)");
        self.execute(query.with(version).with(replaced).with(at))
    }

    /// The number of a prompt's latest promotion that stands, and the version that it replaced.
    pub fn last_promotion(&self, name: &str) -> Result<Option<(i64, String)>> {
        let query = sqlx::query_as(
            "SELECT sequence, replaced FROM promotions WHERE instr(version, ? || '@') = 1 AND NOT is_rolled_back
             ORDER BY sequence DESC",
        );
        self.wait(query.with(Exact(name)).fetch_optional(&self.pool))
    }

    pub fn mark_rolled_back(&self, promotion: i64) -> Result<()> {
        let query = sqlx::query("UPDATE promotions SET is_rolled_back = 1 WHERE sequence = ?");
        self.execute(query.with(promotion))
    }
}

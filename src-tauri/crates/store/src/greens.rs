use darner_domain::{RepositoryId, Result, Timestamp};

use crate::Store;
use crate::parameters::{Exact, With};

impl Store {
    pub fn add_green_commit(
        &self,
        repository_id: &RepositoryId,
        commit: &str,
        at: Timestamp,
    ) -> Result<()> {
        let query = sqlx::query("INSERT OR IGNORE INTO green_commits VALUES (?, ?, ?)");
        let query = query.with(repository_id).with(Exact(commit)).with(at);
        self.execute(query)
    }

    /// Newest first.
    pub fn green_commits(&self, repository_id: &RepositoryId, most: u32) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT commit_id FROM green_commits WHERE repository_id = ? ORDER BY at DESC LIMIT ?",
        );
        self.wait(query.with(repository_id).with(most).fetch_all(&self.pool))
    }
}

use darner_domain::{DefectId, Finding, Result, Review, ReviewCase, ReviewId, Timestamp};
use sqlx::types::Json;

use crate::Store;
use crate::parameters::With;

/// A finding as a person last marked it.
pub struct Marked {
    pub review_id: ReviewId,
    pub finding: Finding,
    pub at: Timestamp,
}

impl Store {
    /// It takes the place of an earlier review of the same change. `logs` are pairs of id and text.
    pub fn save_review(&self, review: &Review, logs: &[(&str, &str)]) -> Result<()> {
        self.transaction(async |transaction| {
            sqlx::query("INSERT INTO reviews (id, body, at) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET body = ?2, at = ?3")
                .with(&review.id)
                .with(Json(review))
                .with(review.at)
                .execute(&mut *transaction)
                .await?;
            for (id, text) in logs {
                sqlx::query("INSERT OR IGNORE INTO logs (id, text) VALUES (?, ?)").with(id).with(text).execute(&mut *transaction).await?;
            }
            Ok(())
        })
    }

    /// Newest first, and without people's marks.
    pub fn reviews(&self) -> Result<Vec<Review>> {
        let query = sqlx::query_scalar("SELECT body FROM reviews ORDER BY at DESC");
        let reviews: Vec<Json<Review>> = self.wait(query.fetch_all(&self.pool))?;
        Ok(reviews.into_iter().map(|it| it.0).collect())
    }

    /// The finding is kept whole, so that its mark outlives a later review which lacks it.
    pub fn mark_finding(
        &self,
        review_id: &ReviewId,
        finding: &Finding,
        actor: &str,
        at: Timestamp,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO finding_marks (review_id, finding_id, finding, actor, at) VALUES (?, ?, ?, ?, ?)",
        );
        let query = query
            .with(review_id)
            .with(&finding.id)
            .with(Json(finding))
            .with(actor)
            .with(at);
        self.execute(query)
    }

    pub fn marked_findings(&self) -> Result<Vec<Marked>> {
        let query = sqlx::query_as(
            "SELECT review_id, finding, at FROM finding_marks
             WHERE sequence IN (SELECT max(sequence) FROM finding_marks GROUP BY finding_id) ORDER BY sequence",
        );
        let rows: Vec<(String, Json<Finding>, Timestamp)> =
            self.wait(query.fetch_all(&self.pool))?;
        Ok(rows
            .into_iter()
            .map(|(review_id, finding, at)| Marked {
                review_id: review_id.into(),
                finding: finding.0,
                at,
            })
            .collect())
    }

    pub fn link_finding(&self, finding: &Finding, defect_id: &DefectId) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR REPLACE INTO finding_defects (finding_id, defect_id, finding) VALUES (?, ?, ?)",
        );
        self.execute(query.with(&finding.id).with(defect_id).with(Json(finding)))
    }

    /// Each finding's id with its defect's.
    pub fn finding_defects(&self) -> Result<Vec<(String, String)>> {
        self.wait(
            sqlx::query_as("SELECT finding_id, defect_id FROM finding_defects")
                .fetch_all(&self.pool),
        )
    }

    /// The one that was last sent to the queue as that defect.
    pub fn finding_behind(&self, defect_id: &DefectId) -> Result<Option<Finding>> {
        let query = sqlx::query_scalar(
            "SELECT finding FROM finding_defects WHERE defect_id = ? ORDER BY rowid DESC",
        );
        let found: Option<Json<Finding>> =
            self.wait(query.with(defect_id).fetch_optional(&self.pool))?;
        Ok(found.map(|it| it.0))
    }

    /// All or none.
    pub fn save_review_cases(&self, cases: &[ReviewCase]) -> Result<()> {
        self.transaction(async |transaction| {
            for case in cases {
                let query = sqlx::query("INSERT INTO review_cases (id, body) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET body = ?2");
                query.with(&case.id).with(Json(case)).execute(&mut *transaction).await?;
            }
            Ok(())
        })
    }

    /// The imported ones.
    pub fn review_cases(&self) -> Result<Vec<ReviewCase>> {
        let query = sqlx::query_scalar("SELECT body FROM review_cases ORDER BY rowid");
        let cases: Vec<Json<ReviewCase>> = self.wait(query.fetch_all(&self.pool))?;
        Ok(cases.into_iter().map(|it| it.0).collect())
    }
}

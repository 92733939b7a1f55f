//! What is kept for the challenge of all of a defect's candidates.

use darner_domain::{DefectId, Exam, Result};
use sqlx::Row;
use sqlx::types::Json;

use crate::Store;
use crate::columns::Columns;
use crate::parameters::With;

impl Store {
    pub fn exam(&self, defect_id: &DefectId) -> Result<Exam> {
        let query = sqlx::query("SELECT * FROM exams WHERE defect_id = ?");
        let mut found = self.rows(query.with(defect_id), |row| {
            Ok(Exam {
                written_for: row.try_get("written_for")?,
                beside: row.try_get("beside")?,
                examples: row.json("examples")?,
                lifted: row.json("lifted")?,
                obstacle: None,
            })
        })?;
        Ok(found.pop().unwrap_or_default())
    }

    /// What was lifted stays as it is.
    pub fn save_examples(&self, defect_id: &DefectId, exam: &Exam) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO exams (defect_id, written_for, beside, examples) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET written_for = ?2, beside = ?3, examples = ?4",
        );
        let query = query.with(defect_id).with(&exam.written_for);
        self.execute(query.with(&exam.beside).with(Json(&exam.examples)))
    }

    pub fn lift_example(&self, defect_id: &DefectId, example: &str) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO exams (defect_id, lifted) VALUES (?1, json_array(?2))
             ON CONFLICT DO UPDATE SET lifted = json_insert(lifted, '$[#]', ?2)",
        );
        self.execute(query.with(defect_id).with(example))
    }
}

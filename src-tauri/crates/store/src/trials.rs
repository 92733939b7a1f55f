use std::collections::HashMap;

use darner_domain::{EvalRun, EvaluationId, Exchange, Result, Timestamp, Trial, TrialId};
use sqlx::types::Json;

use crate::Store;
use crate::parameters::With;

impl Store {
    /// A known run stays as it is, but for its trust.
    pub fn save_eval_run(&self, run: &EvalRun, trusts_imported: bool) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO eval_runs (id, run, trusts_imported) VALUES (?1, ?2, ?3)
             ON CONFLICT (id) DO UPDATE SET trusts_imported = ?3",
        );
        self.execute(query.with(&run.id).with(Json(run)).with(trusts_imported))
    }

    /// Newest first.
    pub fn eval_runs(&self) -> Result<Vec<EvalRun>> {
        let query = sqlx::query_scalar("SELECT run FROM eval_runs ORDER BY sequence DESC");
        let runs: Vec<Json<EvalRun>> = self.wait(query.fetch_all(&self.pool))?;
        Ok(runs.into_iter().map(|it| it.0).collect())
    }

    pub fn trusts_imported(&self, run_id: &EvaluationId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT trusts_imported FROM eval_runs WHERE id = ?");
        self.wait(query.with(run_id).fetch_one(&self.pool))
    }

    pub fn set_stop_requested(&self, run_id: &EvaluationId, is_requested: bool) -> Result<()> {
        let query = sqlx::query("UPDATE eval_runs SET stop_requested = ? WHERE id = ?");
        self.execute(query.with(is_requested).with(run_id))
    }

    pub fn is_stop_requested(&self, run_id: &EvaluationId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT stop_requested FROM eval_runs WHERE id = ?");
        self.wait(query.with(run_id).fetch_one(&self.pool))
    }

    /// It takes the place only of one that was skipped.
    pub fn save_trial(
        &self,
        run_id: &EvaluationId,
        trial: &Trial,
        transcript: &[Exchange],
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO trials (id, run_id, trial, transcript) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (id) DO UPDATE SET trial = ?3, transcript = ?4 WHERE trial ->> 'skipped' IS NOT NULL",
        );
        let query = query
            .with(&trial.id)
            .with(run_id)
            .with(Json(trial))
            .with(Json(transcript));
        self.execute(query)
    }

    pub fn trials(&self, run_id: &EvaluationId) -> Result<Vec<Trial>> {
        let query = sqlx::query_scalar(
            "SELECT trial FROM trials WHERE run_id = ? ORDER BY trial ->> 'bug_id', trial ->> 'repeat'",
        );
        let trials: Vec<Json<Trial>> = self.wait(query.with(run_id).fetch_all(&self.pool))?;
        Ok(trials.into_iter().map(|it| it.0).collect())
    }

    /// Each trial's id with its run's.
    pub fn trial_ids(&self) -> Result<Vec<(String, String)>> {
        self.wait(sqlx::query_as("SELECT id, run_id FROM trials").fetch_all(&self.pool))
    }

    pub fn transcript(&self, trial_id: &TrialId) -> Result<Vec<Exchange>> {
        let query = sqlx::query_scalar("SELECT transcript FROM trials WHERE id = ?");
        let transcript: Json<Vec<Exchange>> =
            self.wait(query.with(trial_id).fetch_one(&self.pool))?;
        Ok(transcript.0)
    }

    pub fn add_agreement(
        &self,
        (bug_id, shape): (&str, &str),
        agrees: bool,
        actor: &str,
        at: Timestamp,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO agreements (bug_id, shape, agrees, actor, at) VALUES (?, ?, ?, ?, ?)",
        );
        let query = query
            .with(bug_id)
            .with(shape)
            .with(agrees)
            .with(actor)
            .with(at);
        self.execute(query)
    }

    /// The latest for each bug and shape.
    pub fn agreements(&self) -> Result<HashMap<(String, String), bool>> {
        let query =
            sqlx::query_as("SELECT bug_id, shape, agrees FROM agreements ORDER BY sequence");
        let rows = self.wait(query.fetch_all(&self.pool))?.into_iter();
        Ok(rows
            .map(|(bug_id, shape, agrees)| ((bug_id, shape), agrees))
            .collect())
    }
}

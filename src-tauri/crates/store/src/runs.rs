use darner_domain::{DefectId, Result, Run, RunEvent, RunId, RunState, Stage, Timestamp};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::Store;
use crate::columns::{Columns, name};
use crate::parameters::{Exact, With};

/// Older runs are progress that nobody is watching any more.
const RUNS_KEPT: u32 = 100;

impl Store {
    pub fn start_run(&self, id: &RunId, checkout_path: &str, at: Timestamp) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO runs (id, checkout_path, state, started_at) VALUES (?, ?, 'running', ?)",
        );
        self.execute(query.with(id).with(Exact(checkout_path)).with(at))
    }

    pub fn add_run_event(&self, id: &RunId, event: &RunEvent) -> Result<()> {
        self.wait(async {
            let query = sqlx::query(
                "INSERT INTO run_events (run_id, stage, message, at) VALUES (?, ?, ?, ?)",
            );
            query
                .with(id)
                .with(name(event.stage)?)
                .with(&event.message)
                .with(event.at)
                .execute(&self.pool)
                .await
                .map(drop)
        })
    }

    /// Writes only when something differs, and tells whether the run was asked to stop.
    pub fn update_run(&self, id: &RunId, defect_id: Option<&DefectId>, tried: u32) -> Result<bool> {
        self.wait(async {
            sqlx::query("UPDATE runs SET defect_id = ?2, tried = ?3 WHERE id = ?1 AND (defect_id IS NOT ?2 OR tried <> ?3)")
                .with(id)
                .with(defect_id)
                .with(tried)
                .execute(&self.pool)
                .await?;
            sqlx::query_scalar("SELECT cancel_requested FROM runs WHERE id = ?").with(id).fetch_one(&self.pool).await
        })
    }

    pub fn request_cancel(&self, id: &RunId) -> Result<()> {
        self.execute(sqlx::query("UPDATE runs SET cancel_requested = 1 WHERE id = ?").with(id))
    }

    /// Ends the run if it is still running, and lets go of its defects. `message` is its last
    /// event, in the stage that it had reached.
    pub fn end_run(&self, id: &RunId, state: RunState, message: &str, at: Timestamp) -> Result<()> {
        self.transaction(async |transaction| {
            sqlx::query(
                "INSERT INTO run_events (run_id, stage, message, at)
                 SELECT id, coalesce((SELECT stage FROM run_events WHERE run_id = runs.id ORDER BY rowid DESC LIMIT 1), ?), ?, ?
                 FROM runs WHERE id = ? AND state = 'running'",
            )
                .with(name(Stage::Snapshot)?)
                .with(message)
                .with(at)
                .with(id)
                .execute(&mut *transaction)
                .await?;
            sqlx::query("UPDATE runs SET state = ?, ended_at = ? WHERE id = ? AND state = 'running'")
                .with(name(state)?)
                .with(at)
                .with(id)
                .execute(&mut *transaction)
                .await?;
            sqlx::query("UPDATE defects SET run_id = NULL WHERE run_id = ?").with(id).execute(&mut *transaction).await?;
            sqlx::query("DELETE FROM runs WHERE state <> 'running' AND id NOT IN (SELECT id FROM runs ORDER BY started_at DESC LIMIT ?)")
                .with(RUNS_KEPT)
                .execute(&mut *transaction)
                .await?;
            Ok(())
        })
    }

    pub fn forget_run(&self, id: &RunId) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM runs WHERE id = ?").with(id))
    }

    pub fn running(&self) -> Result<Vec<String>> {
        self.wait(
            sqlx::query_scalar("SELECT id FROM runs WHERE state = 'running'").fetch_all(&self.pool),
        )
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<Run>> {
        let query = sqlx::query(
            "SELECT *, (
                 SELECT json_group_array(json_object('stage', stage, 'message', message, 'at', at) ORDER BY rowid)
                 FROM run_events WHERE run_id = runs.id) AS events
             FROM runs ORDER BY started_at DESC",
        );
        let run = |row: SqliteRow| {
            Ok(Run {
                id: row.named("id")?,
                repository_path: row.try_get("checkout_path")?,
                state: row.named("state")?,
                defect_id: row.named("defect_id")?,
                tried: row.try_get("tried")?,
                events: row.json("events")?,
                started_at: row.try_get("started_at")?,
                ended_at: row.try_get("ended_at")?,
            })
        };
        self.rows(query, run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_in_the_stage_that_it_had_reached() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("darner.db")).unwrap();
        let [idle, busy] = ["idle", "busy"].map(|it| RunId::from(it.to_owned()));
        store.start_run(&idle, "shop", 1).unwrap();
        store.start_run(&busy, "shop", 2).unwrap();
        for stage in [Stage::Baseline, Stage::Locate] {
            let event = RunEvent {
                stage,
                message: "Working".into(),
                at: 3,
            };
            store.add_run_event(&busy, &event).unwrap();
        }
        for id in [&idle, &busy] {
            store
                .end_run(id, RunState::Stopped, "Cancelled", 4)
                .unwrap();
        }
        let runs = store.runs().unwrap();
        let last: Vec<_> = runs.iter().map(|run| run.events.last().unwrap()).collect();
        assert_eq!(
            [last[0].stage, last[1].stage],
            [Stage::Locate, Stage::Snapshot]
        );
        assert_eq!(last[0].message, "Cancelled");
    }
}

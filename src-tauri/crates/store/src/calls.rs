use darner_domain::{Call, Caps, DAY, DefectId, Result, RunId, Spend, Timestamp};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::columns::Columns;
use crate::parameters::With;

const MOST_LISTED: u32 = 500;

impl Store {
    /// Stores `call` unless it could pass a cap.
    pub fn open_call(&self, call: &Call, run_id: &RunId, prompt: &str, caps: &Caps) -> Result<()> {
        self.wait(async {
            let mut transaction = self.begin().await?;
            let on_defect = match call.defect_id.as_str() {
                "" => Spend::default(),
                _ => spend(&mut transaction, Some(&call.defect_id), 0).await?,
            };
            let today = spend(&mut transaction, None, call.at - DAY).await?;
            if let Err(refusal) = caps.admit(call, on_defect, today) {
                return Ok(Err(refusal));
            }
            sqlx::query(
                "INSERT INTO calls (id, defect_id, run_id, purpose, model, prompt_version, input_tokens,
                     output_tokens, is_estimate, cost, at, transcript)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?)",
            )
            .with(&call.id)
            .with(&call.defect_id)
            .with(run_id)
            .with(&call.purpose)
            .with(&call.model)
            .with(&call.prompt_version)
            .with(call.input_tokens)
            .with(call.output_tokens)
            .with(call.cost)
            .with(call.at)
            .with(prompt)
            .execute(&mut *transaction)
            .await?;
            transaction.commit().await.map(Ok)
        })?
    }

    /// `shown` is added to its transcript.
    pub fn close_call(
        &self,
        call: &Call,
        shown: &str,
        reply: Option<&serde_json::Value>,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE calls SET input_tokens = ?, output_tokens = ?, is_estimate = ?, cost = ?, seconds = ?,
                 error = ?, transcript = transcript || ?, reply = ? WHERE id = ?",
        )
        .with(call.input_tokens)
        .with(call.output_tokens)
        .with(call.is_estimate)
        .with(call.cost)
        .with(call.seconds)
        .with(&call.error)
        .with(shown)
        .with(reply.map(sqlx::types::Json))
        .with(&call.id);
        self.execute(query)
    }

    /// The latest, of one defect or of all, oldest first.
    pub fn calls(&self, defect_id: Option<&DefectId>) -> Result<Vec<Call>> {
        let query = sqlx::query(
            "SELECT id, defect_id, purpose, model, prompt_version, input_tokens, output_tokens, is_estimate,
                 cost, seconds, error, at
             FROM calls WHERE ?1 IS NULL OR defect_id = ?1 ORDER BY sequence DESC LIMIT ?2",
        );
        let mut calls = self.rows(query.with(defect_id).with(MOST_LISTED), |row| call(&row))?;
        calls.reverse();
        Ok(calls)
    }

    /// The model and its reply, from the defect's latest repair that got any.
    pub fn recorded_reply(
        &self,
        defect_id: &DefectId,
        purpose: &str,
    ) -> Result<Option<(String, String)>> {
        let query = sqlx::query_as(
            "SELECT model, reply FROM calls WHERE defect_id = ?1 AND purpose = ?2 AND reply IS NOT NULL AND run_id = (
                 SELECT run_id FROM calls WHERE defect_id = ?1 AND reply IS NOT NULL
                     AND (purpose GLOB 'sample *' OR purpose GLOB 'agent *' OR purpose GLOB 'reproducer *')
                 ORDER BY sequence DESC)
             ORDER BY sequence DESC",
        );
        self.wait(
            query
                .with(defect_id)
                .with(purpose)
                .fetch_optional(&self.pool),
        )
    }

    /// The mean over the defects that `model` was asked about, as far as its calls have a price.
    pub fn cost_per_defect(&self, model: &str) -> Result<Option<f64>> {
        let query = sqlx::query_scalar(
            "SELECT sum(cost) / count(DISTINCT defect_id) FROM calls
             WHERE model = ? AND cost IS NOT NULL AND defect_id <> ''",
        );
        self.wait(query.with(model).fetch_one(&self.pool))
    }

    pub fn spent_on(&self, defect_id: &DefectId) -> Result<Spend> {
        self.wait(async { spend(&mut *self.pool.acquire().await?, Some(defect_id), 0).await })
    }

    pub fn spent_in_day_before(&self, time: Timestamp) -> Result<Spend> {
        self.wait(async { spend(&mut *self.pool.acquire().await?, None, time - DAY).await })
    }
}

async fn spend(
    connection: &mut SqliteConnection,
    defect_id: Option<&DefectId>,
    since: Timestamp,
) -> sqlx::Result<Spend> {
    macro_rules! sums {
        ($filter:literal) => {
            sqlx::query_as(concat!(
                "SELECT count(*), coalesce(sum(input_tokens + output_tokens), 0), sum(cost), total(seconds) FROM calls WHERE ",
                $filter
            ))
        };
    }
    let query = match defect_id {
        Some(id) => sums!("defect_id = ?").with(id),
        None => sums!("at > ?").with(since),
    };
    let (calls, tokens, cost, seconds) = query.fetch_one(connection).await?;
    Ok(Spend {
        calls,
        tokens,
        cost,
        seconds,
    })
}

fn call(row: &SqliteRow) -> sqlx::Result<Call> {
    Ok(Call {
        id: row.try_get("id")?,
        defect_id: row.named("defect_id")?,
        purpose: row.try_get("purpose")?,
        model: row.try_get("model")?,
        prompt_version: row.try_get("prompt_version")?,
        input_tokens: row.try_get("input_tokens")?,
        output_tokens: row.try_get("output_tokens")?,
        is_estimate: row.try_get("is_estimate")?,
        cost: row.try_get("cost")?,
        seconds: row.try_get("seconds")?,
        error: row.try_get("error")?,
        at: row.try_get("at")?,
    })
}

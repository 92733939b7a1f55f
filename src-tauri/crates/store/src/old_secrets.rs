//! Masks what the first release stored, since it knew far fewer secrets.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use darner_domain::{Result, Symptoms};
use darner_redact::Redacted;
use serde::Deserialize;
use serde_json::{Map, Value};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};
use sqlx::{AssertSqlSafe, Connection, Row, SqliteConnection};

use crate::Store;
use crate::database::{BACKUPS, DRAFT, is_damage};
use crate::parameters::{Exact, With};

/// The columns of format 9 that can hold a tool's, a model's or a person's words.
struct Table {
    name: &'static str,
    texts: &'static [&'static str],
    documents: &'static [&'static str],
    /// SQL for the symptoms of a row's defect. What they give away is masked in the row too.
    symptoms: &'static str,
}

const fn table(
    name: &'static str,
    texts: &'static [&'static str],
    documents: &'static [&'static str],
) -> Table {
    Table {
        name,
        texts,
        documents,
        symptoms: "NULL",
    }
}

/// The defects come last, since other rows read their symptoms as they were.
const TABLES: [Table; 23] = [
    Table {
        symptoms: "SELECT d.symptoms FROM candidates c JOIN defects d ON d.id = c.defect_id WHERE c.id = t.candidate_id",
        ..table("proofs", &["detail"], &["checks", "proof", "hazards"])
    },
    Table {
        symptoms: "SELECT symptoms FROM defects WHERE id = t.defect_id",
        ..table("calls", &["error", "transcript"], &["reply"])
    },
    table("alarms", &["detail"], &[]),
    table("attempts", &["origin"], &[]),
    table("candidates", &["origin", "summary"], &["merit"]),
    table("cases", &[], &["body"]),
    table("decisions", &["reason"], &["symptoms"]),
    table("eval_runs", &[], &["run"]),
    table("finding_defects", &[], &["finding"]),
    table("finding_marks", &[], &["finding"]),
    table("jobs", &["title", "detail"], &["occasion"]),
    table("logs", &["text"], &[]),
    table("records", &["set_aside"], &["body"]),
    table("remarks", &["text", "answer"], &[]),
    table("review_cases", &[], &["body"]),
    table("reviews", &[], &["body"]),
    table("run_events", &["message"], &[]),
    table("sightings", &[], &["occasion", "notes"]),
    table("sources", &[], &["health"]),
    table("suspensions", &["reason"], &[]),
    table("syncs", &[], &["error"]),
    table("trials", &[], &["trial", "transcript"]),
    table(
        "defects",
        &["title", "headline"],
        &["symptoms", "suspects", "search", "located"],
    ),
];
const ABOUT: &str = "about";

impl Store {
    /// True until `mask_old_secrets` has run to its end.
    pub fn may_hold_old_secrets(&self) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT user_version = 0 FROM pragma_user_version");
        self.wait(query.fetch_one(&self.pool))
    }

    /// In the database and its backups. Each step is all or nothing, and does no harm if it is repeated.
    pub fn mask_old_secrets(&self) -> Result<()> {
        self.wait(async {
            let mut connection = self.pool.acquire().await?;
            mask(&mut connection).await?;
            let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
            if checkpoint.fetch_one(&mut *connection).await? {
                return Err(std::io::Error::other("another process is reading it").into());
            }
            let backups = fs::read_dir(self.path.with_file_name(BACKUPS));
            for entry in backups.into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.starts_with("darner-") && name.ends_with(".db") {
                    mask_backup(&entry.path()).await?;
                }
            }
            let done = sqlx::query("PRAGMA user_version = 1");
            done.execute(&mut *connection).await.map(drop)
        })
    }
}

/// A copy is masked, and then takes its place. One that is damaged stays as it is.
async fn mask_backup(backup: &Path) -> sqlx::Result<()> {
    let draft = backup.with_file_name(DRAFT);
    fs::copy(backup, &draft)?;
    let options = SqliteConnectOptions::new()
        .filename(&draft)
        .journal_mode(SqliteJournalMode::Memory);
    let masked = async {
        let mut connection = SqliteConnection::connect_with(&options).await?;
        mask(&mut connection).await?;
        connection.close().await
    };
    if let Err(error) = masked.await {
        fs::remove_file(draft)?;
        return if is_damage(&error) {
            Ok(())
        } else {
            Err(error)
        };
    }
    // Its time tells which backup is the newest.
    let file = File::options().write(true).open(&draft)?;
    file.set_modified(backup.metadata()?.modified()?)?;
    file.sync_all()?;
    Ok(fs::rename(draft, backup)?)
}

async fn mask(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    let guard = "SELECT sql FROM sqlite_schema WHERE name = 'decisions_are_never_changed'";
    let guard: String = sqlx::query_scalar(guard)
        .fetch_one(&mut *transaction)
        .await?;
    let lift = sqlx::query("DROP TRIGGER decisions_are_never_changed");
    lift.execute(&mut *transaction).await?;
    for table in &TABLES {
        table.mask(&mut transaction).await?;
    }
    let restore = sqlx::query(AssertSqlSafe(guard));
    restore.execute(&mut *transaction).await?;
    transaction.commit().await?;
    // Free pages still hold the old texts, and all that was ever deleted.
    sqlx::query("VACUUM").execute(connection).await.map(drop)
}

impl Table {
    async fn mask(&self, connection: &mut SqliteConnection) -> sqlx::Result<()> {
        let Self { name, symptoms, .. } = self;
        // A backup may be of a format that lacks some of them.
        let query = sqlx::query_as("SELECT name, type FROM pragma_table_info(?)").with(*name);
        let mut columns: Vec<(String, String)> = query.fetch_all(&mut *connection).await?;
        columns.retain(|(it, _)| self.texts.contains(&&**it) || self.documents.contains(&&**it));
        if columns.is_empty() {
            return Ok(());
        }
        let listed = String::from_iter(
            columns
                .iter()
                .map(|(it, _)| format!(", CAST({it} AS BLOB) AS {it}")),
        );
        let select = format!(
            "SELECT CAST(({symptoms}) AS BLOB) AS {ABOUT}{listed} FROM {name} t WHERE rowid = ?"
        );
        let rows = sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!("SELECT rowid FROM {name}")));
        for rowid in rows.fetch_all(&mut *connection).await? {
            let query = sqlx::query(AssertSqlSafe(select.as_str())).with(rowid);
            let row = query.fetch_one(&mut *connection).await?;
            let mut old = Map::new();
            for column in columns.iter().map(|it| it.0.as_str()).chain([ABOUT]) {
                if let Some(bytes) = row.try_get::<Option<&[u8]>, _>(column)? {
                    let value = match self.texts.contains(&column) {
                        true => String::from_utf8_lossy(bytes).into(),
                        false => serde_json::from_slice(bytes).unwrap_or_default(),
                    };
                    old.insert(column.to_owned(), value);
                }
            }
            let old = Value::Object(old);
            let new = masked(&old);
            for (column, kind) in columns.iter().filter(|(it, _)| old[it] != new[it]) {
                let text = match new[column].as_str() {
                    Some(text) if self.texts.contains(&&**column) => text.to_owned(),
                    _ => new[column].to_string(),
                };
                let update =
                    format!("UPDATE {name} SET {column} = CAST(? AS {kind}) WHERE rowid = ?");
                let query = sqlx::query(AssertSqlSafe(update))
                    .with(Exact(text))
                    .with(rowid);
                query.execute(&mut *connection).await?;
            }
        }
        Ok(())
    }
}

/// A proof knows its alerts by fingerprints of their words, so those follow the masking.
fn masked(row: &Value) -> Value {
    let fingerprints = |row: &Value| {
        let symptoms = Symptoms::deserialize(&row[ABOUT]).unwrap_or_default();
        Vec::from_iter(
            symptoms
                .alerts_and_errors()
                .map(|it| Value::from(it.fingerprint())),
        )
    };
    let mut masked = Redacted::stored_json(row).into_inner();
    let renamed: HashMap<_, _> = fingerprints(row)
        .into_iter()
        .zip(fingerprints(&masked))
        .collect();
    if let Some(Value::Array(proven)) = masked.pointer_mut("/proof/fingerprints") {
        for fingerprint in proven {
            *fingerprint = renamed.get(fingerprint).unwrap_or(fingerprint).clone();
        }
    }
    masked
}

#[cfg(test)]
mod tests {
    use darner_domain::{Failure, FailureKind};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_proof_still_covers_an_alert_whose_line_is_masked() {
        let alert = Failure {
            kind: FailureKind::Finding,
            output: "DB_PASS = 'old0alert9'".to_owned(),
            ..Failure::default()
        };
        let proof = json!({ "fingerprints": [alert.fingerprint(), "another"] });
        let row = masked(&json!({ ABOUT: Symptoms::of(vec![alert.clone()]), "proof": proof }));
        let now = Symptoms::deserialize(&row[ABOUT]).unwrap().failures[0].fingerprint();
        assert_ne!(now, alert.fingerprint());
        assert_eq!(row["proof"]["fingerprints"], json!([now, "another"]));
    }

    #[test]
    fn a_transcript_loses_the_personal_data_of_its_crash() {
        let crash = Failure {
            kind: FailureKind::Crash,
            message: "no order of old@customer.example".to_owned(),
            ..Failure::default()
        };
        let row = json!({ "transcript": crash.message, ABOUT: Symptoms::of(vec![crash]) });
        assert!(!masked(&row).to_string().contains("old@"));
    }

    #[test]
    fn every_listed_column_exists_and_a_damaged_backup_stops_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("darner.db")).unwrap();
        for table in &TABLES {
            let columns = [table.texts, table.documents].concat().join(", ");
            let query = sqlx::query(AssertSqlSafe(format!(
                "SELECT {columns} FROM {}",
                table.name
            )));
            store.wait(query.execute(&store.pool)).unwrap();
        }
        let backup = folder.path().join("backups/darner-9.db");
        fs::create_dir(backup.parent().unwrap()).unwrap();
        fs::write(&backup, "damaged").unwrap();
        assert!(store.may_hold_old_secrets().unwrap());
        store.mask_old_secrets().unwrap();
        assert!(!store.may_hold_old_secrets().unwrap());
        assert_eq!(fs::read_to_string(backup).unwrap(), "damaged");
    }
}

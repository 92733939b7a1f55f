use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use darner_domain::{Error, ErrorCode, IoContext, Result, Timestamp};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::query::Query;
use sqlx::sqlite::{
    SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow,
    SqliteSynchronous,
};
use sqlx::{Connection, Sqlite, SqliteConnection, SqlitePool, Transaction};
use tokio::runtime::Runtime;
use tokio::sync::Mutex;

use crate::parameters::{Exact, With};

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const BACKUPS: &str = "backups";
/// A backup has this name until it is whole.
pub(crate) const DRAFT: &str = "draft";
const DAILY_BACKUP: &str = "darner-daily.db";
const BETWEEN_BACKUPS: Duration = Duration::from_secs(24 * 60 * 60);
static MIGRATOR: Migrator = sqlx::migrate!("../../../migrations");

pub struct Store {
    pub(crate) pool: SqlitePool,
    /// Never writes, so every write is another connection's and moves its data version.
    watcher: Mutex<SqliteConnection>,
    pub(crate) path: PathBuf,
    runtime: Runtime,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        // Switching to WAL and migrating are not safe against a second process doing the same.
        let lock = File::create(path.with_extension("lock")).at(path)?;
        lock.lock().at(path)?;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_time()
            .build()
            .at(path)?;
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT);
        let connected = runtime.block_on(async {
            let mut watcher = SqliteConnection::connect_with(&options).await?;
            make_ready(&mut watcher, path).await?;
            let pool = SqlitePoolOptions::new()
                .max_connections(4)
                .connect_with(options.journal_mode(SqliteJournalMode::Wal))
                .await?;
            MIGRATOR.run(&pool).await?;
            Ok((pool, watcher))
        });
        let (pool, watcher) = connected.map_err(|error| failure(path, &error).caused_by(error))?;
        Ok(Self {
            pool,
            watcher: Mutex::new(watcher),
            path: path.to_owned(),
            runtime,
        })
    }

    /// Differs after any write, by any process.
    pub fn change_token(&self) -> Result<i64> {
        self.wait(async {
            sqlx::query_scalar("PRAGMA data_version")
                .fetch_one(&mut *self.watcher.lock().await)
                .await
        })
    }

    /// When the first release last could have written here.
    pub fn upgraded_at(&self) -> Result<Timestamp> {
        let query = sqlx::query_scalar(
            "SELECT unixepoch(installed_on) * 1000 FROM _sqlx_migrations WHERE version = 10",
        );
        self.wait(query.fetch_one(&self.pool))
    }

    /// An error if SQLite finds anything wrong with the file.
    pub fn check_integrity(&self) -> Result<()> {
        let found: String =
            self.wait(sqlx::query_scalar("PRAGMA integrity_check(1)").fetch_one(&self.pool))?;
        match found.as_str() {
            "ok" => Ok(()),
            damage => Err(damaged(&self.path, damage)),
        }
    }

    /// Replaces the backup if that is a day old. A damaged database never takes its place.
    pub fn back_up_daily(&self) -> Result<()> {
        let backup = self.path.with_file_name(BACKUPS).join(DAILY_BACKUP);
        let age = backup
            .metadata()
            .and_then(|it| it.modified())
            .ok()
            .and_then(|it| it.elapsed().ok());
        if age.is_some_and(|it| it < BETWEEN_BACKUPS) {
            return Ok(());
        }
        self.check_integrity()?;
        self.wait(async {
            back_up(&mut *self.pool.acquire().await?, &self.path, DAILY_BACKUP).await
        })
    }

    pub(crate) fn wait<T>(&self, query: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        self.runtime
            .block_on(query)
            .map_err(|error| failure(&self.path, &error).caused_by(error))
    }

    pub(crate) fn execute(&self, query: Query<'_, Sqlite, SqliteArguments>) -> Result<()> {
        self.wait(query.execute(&self.pool)).map(drop)
    }

    pub(crate) fn rows<T: Send + Unpin>(
        &self,
        query: Query<'_, Sqlite, SqliteArguments>,
        read: impl FnMut(SqliteRow) -> sqlx::Result<T> + Send,
    ) -> Result<Vec<T>> {
        self.wait(query.try_map(read).fetch_all(&self.pool))
    }

    /// Nothing is written if `work` gives an error.
    pub(crate) fn transaction<T>(
        &self,
        work: impl AsyncFnOnce(&mut SqliteConnection) -> sqlx::Result<T>,
    ) -> Result<T> {
        self.wait(async {
            let mut transaction = self.begin().await?;
            let done = work(&mut transaction).await?;
            transaction.commit().await.map(|()| done)
        })
    }

    /// Takes the write lock at once: a transaction that upgrades later fails instead of waiting.
    pub(crate) async fn begin(&self) -> sqlx::Result<Transaction<'static, Sqlite>> {
        self.pool.begin_with("BEGIN IMMEDIATE").await
    }
}

/// Refuses a newer format before anything is written, and copies an older one before it is migrated.
async fn make_ready(connection: &mut SqliteConnection, path: &Path) -> sqlx::Result<()> {
    let is_begun = sqlx::query_scalar(
        "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations')",
    );
    if !is_begun.fetch_one(&mut *connection).await? {
        return Ok(());
    }
    let query = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations");
    let version: i64 = query.fetch_one(&mut *connection).await?;
    let newest = MIGRATOR
        .iter()
        .map(|it| it.version)
        .max()
        .unwrap_or_default();
    if version > newest {
        return Err(MigrateError::VersionMissing(version).into());
    } else if version == newest || version == 0 {
        return Ok(());
    }
    back_up(connection, path, &format!("darner-{version}.db")).await
}

async fn back_up(connection: &mut SqliteConnection, path: &Path, name: &str) -> sqlx::Result<()> {
    let folder = path.with_file_name(BACKUPS);
    let draft = folder.join(DRAFT);
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)?;
    // It may fill an empty file, and no other.
    File::create(&draft)?;
    let query = sqlx::query("VACUUM INTO ?").with(Exact(draft.to_string_lossy().into_owned()));
    query.execute(connection).await?;
    File::open(&draft)?.sync_all()?;
    Ok(std::fs::rename(draft, folder.join(name))?)
}

fn damaged(path: &Path, damage: impl std::fmt::Display) -> Error {
    let (path, backups) = (path.display(), path.with_file_name(BACKUPS));
    Error::new(
        ErrorCode::Storage,
        format!("The database {path} is damaged: {damage}"),
        format!(
            "Close Darner, and move {path} aside with its `-wal` and `-shm` files. Then copy the newest file of {} to that path, or a backup of your own. With no backup, Darner starts empty.",
            backups.display()
        ),
    )
}

pub(crate) fn is_damage(error: &sqlx::Error) -> bool {
    let text = error.to_string();
    ["malformed", "not a database"]
        .iter()
        .any(|it| text.contains(it))
}

fn failure(path: &Path, error: &sqlx::Error) -> Error {
    if is_damage(error) {
        return damaged(path, error);
    }
    let path = path.display();
    match error {
        sqlx::Error::Migrate(cause) if matches!(**cause, MigrateError::VersionMissing(_)) => {
            Error::new(
                ErrorCode::Storage,
                format!("{path} was written by a newer Darner, and was left untouched."),
                "Upgrade Darner.",
            )
        }
        _ => Error::new(
            ErrorCode::Storage,
            format!("The database {path} cannot be used: {error}"),
            "Check the free disk space and the file's permissions, or set DARNER_HOME to another folder.",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(path: &Path, work: impl AsyncFnOnce(&mut SqliteConnection)) {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true);
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        runtime.unwrap().block_on(async {
            let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
            work(&mut connection).await;
            connection.close().await.unwrap();
        });
    }

    #[test]
    fn each_older_format_is_copied_and_then_migrated() {
        for version in 1..MIGRATOR.iter().count() {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("darner.db");
            run(&path, async |connection| {
                let older =
                    Migrator::with_migrations(MIGRATOR.iter().take(version).cloned().collect());
                older.run(&mut *connection).await.unwrap();
                sqlx::query("INSERT INTO logs VALUES ('a', 'kept')")
                    .execute(connection)
                    .await
                    .unwrap();
            });
            assert_eq!(
                Store::open(&path).unwrap().log("a").unwrap().unwrap(),
                "kept"
            );
            run(
                &folder.path().join(format!("backups/darner-{version}.db")),
                async |connection| {
                    let query = sqlx::query_as(
                        "SELECT text, (SELECT max(version) FROM _sqlx_migrations) FROM logs",
                    );
                    let found: (String, u32) = query.fetch_one(connection).await.unwrap();
                    assert_eq!(found, ("kept".to_owned(), version as u32));
                },
            );
        }
    }

    #[test]
    fn a_newer_format_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("darner.db");
        run(&path, async |connection| {
            MIGRATOR.run(&mut *connection).await.unwrap();
            let query = sqlx::query("UPDATE _sqlx_migrations SET version = 999 WHERE version = 2");
            query.execute(connection).await.unwrap();
        });
        let before = std::fs::read(&path).unwrap();
        assert!(
            Store::open(&path)
                .err()
                .unwrap()
                .message
                .contains("newer Darner")
        );
        assert!(std::fs::read(&path).unwrap() == before);
    }
}

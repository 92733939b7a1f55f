use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use darner_domain::{Error, ErrorCode, IoContext, Result};
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection, Sqlite, SqliteConnection, SqlitePool, Transaction};
use tokio::runtime::Runtime;
use tokio::sync::Mutex;

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Store {
    pub(crate) pool: SqlitePool,
    /// Never writes, so every write is another connection's and moves its data version.
    watcher: Mutex<SqliteConnection>,
    path: PathBuf,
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
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT);
        let connected = runtime.block_on(async {
            let pool = SqlitePoolOptions::new()
                .max_connections(4)
                .connect_with(options.clone())
                .await?;
            sqlx::migrate!("../../../migrations").run(&pool).await?;
            Ok((pool, SqliteConnection::connect_with(&options).await?))
        });
        let (pool, watcher) = connected.map_err(|error| failure(path, &error))?;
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

    pub(crate) fn wait<T>(&self, query: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        self.runtime
            .block_on(query)
            .map_err(|error| failure(&self.path, &error))
    }

    /// Takes the write lock at once: a transaction that upgrades later fails instead of waiting.
    pub(crate) async fn begin(&self) -> sqlx::Result<Transaction<'static, Sqlite>> {
        self.pool.begin_with("BEGIN IMMEDIATE").await
    }
}

fn failure(path: &Path, error: &sqlx::Error) -> Error {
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

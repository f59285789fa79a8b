use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use mortise_model::organisation;
use sqlx::{
    Any, AnyPool, ConnectOptions, Executor, Transaction,
    any::{AnyConnectOptions, AnyPoolOptions},
    sqlite::SqliteConnectOptions,
};
use tokio::sync::mpsc;

use crate::entry_writer::{self, Job};

const MIGRATIONS: &[&str] = &[include_str!("../migrations/sqlite/1.sql")];
const READ_CONNECTIONS: u32 = 4;

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(Arc<sqlx::Error>),
    #[error("the database URL must start with `sqlite:`")]
    UnsupportedUrl,
    #[error("the database has format {0}, from a newer Mortise; this one reads formats up to {max}", max = MIGRATIONS.len())]
    NewerFormat(i64),
    #[error("the write would bring the plugin's storage to {needed} bytes, over the limit storage-bytes ({quota})")]
    Quota { needed: i64, quota: i64 },
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

/// A handle on one organisation's part of the database. Clones share its connections.
#[derive(Clone)]
pub struct Store {
    file: PathBuf,
    pub(crate) organisation: Arc<str>,
    pub(crate) readers: AnyPool,
    pub(crate) writer: Writer,
    pub(crate) entry_jobs: mpsc::Sender<Job>,
}

/// SQLite takes one writer at a time, and its own way to wait is to sleep and retry. One connection makes a queue.
#[derive(Clone)]
pub(crate) struct Writer(AnyPool);

impl Writer {
    /// Takes the write lock first: a transaction that reads and then asks for it can fail without waiting.
    pub async fn begin(&self) -> sqlx::Result<Transaction<'static, Any>> {
        self.0.begin_with("BEGIN IMMEDIATE").await
    }
}

impl Store {
    /// Opens the SQLite file at `path`, creating it if need be.
    pub async fn open_file(path: &Path) -> Result<Self, StoreError> {
        Self::connect(SqliteConnectOptions::new().filename(path)).await
    }

    pub async fn open_url(url: &str) -> Result<Self, StoreError> {
        if !url.starts_with("sqlite:") || url.contains(":memory:") || url.contains("mode=memory") {
            return Err(StoreError::UnsupportedUrl);
        }
        Self::connect(url.parse()?).await
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    async fn connect(options: SqliteConnectOptions) -> Result<Self, StoreError> {
        sqlx::any::install_default_drivers();
        let file = std::path::absolute(options.get_filename()).map_err(sqlx::Error::Io)?;
        let url = options.filename(&file).create_if_missing(true).to_url_lossy();
        let options = AnyConnectOptions::from_url(&url)?.disable_statement_logging();
        let pool = |size| AnyPoolOptions::new().max_connections(size).test_before_acquire(false);
        let durable = pool(1).after_connect(|connection, _| {
            Box::pin(async {
                connection.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").await.map(drop)
            })
        });
        let writer = Writer(durable.connect_with(options.clone()).await?);
        migrate(&writer).await?;
        let readers = pool(READ_CONNECTIONS).connect_lazy_with(options);
        let organisation = organisation::DEFAULT.into();
        Ok(Self { file, organisation, readers, entry_jobs: entry_writer::spawn(writer.clone()), writer })
    }
}

// sqlx's own migrator takes no lock on SQLite, so two processes that start together would both apply a step.
async fn migrate(writer: &Writer) -> Result<(), StoreError> {
    let mut transaction = writer.begin().await?;
    transaction.execute("CREATE TABLE IF NOT EXISTS formats (version BIGINT NOT NULL)").await?;
    let current: i64 =
        sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM formats").fetch_one(&mut *transaction).await?;
    let pending = MIGRATIONS.get(current as usize..).ok_or(StoreError::NewerFormat(current))?;
    for (version, migration) in (current + 1..).zip(pending) {
        transaction.execute(*migration).await?;
        sqlx::query("INSERT INTO formats VALUES ($1)").bind(version).execute(&mut *transaction).await?;
    }
    Ok(transaction.commit().await?)
}

//! How each kind of database is reached, and how writers take turns on it.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use sqlx::{
    Any, AnyConnection, AnyPool, ConnectOptions, Connection, Executor, Transaction,
    any::{AnyArguments, AnyConnectOptions, AnyPoolOptions},
    query::Query,
    sqlite::SqliteConnectOptions,
};
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::StoreError;

/// How long a query waits for a connection to PostgreSQL.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);
/// A connection that has rested for longer is tried before use, so that a restart of the server fails no query.
const TRUSTED: Duration = Duration::from_millis(50);
/// Connections are used in rotation, so only their age closes those that a burst has left behind.
const LIFETIME: Duration = Duration::from_secs(120);

/// A replica that freezes, or loses its network, must not keep its locks.
const POSTGRES_SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '20s'";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

/// Where a database is. It may hold a password, so it cannot be printed.
#[derive(Clone)]
pub(crate) struct Address {
    pub options: AnyConnectOptions,
    /// Only SQLite has one.
    pub file: Option<PathBuf>,
}

impl Address {
    pub fn of_file(path: &Path) -> Result<Self, StoreError> {
        Self::of_sqlite(SqliteConnectOptions::new().filename(path))
    }

    pub fn of_url(url: &str) -> Result<Self, StoreError> {
        match url.split_once(':').unwrap_or_default() {
            ("sqlite", rest) if !rest.contains(":memory:") && !rest.contains("mode=memory") => {
                Self::of_sqlite(url.parse()?)
            }
            ("postgres" | "postgresql", _) => {
                let options: AnyConnectOptions = url.parse().map_err(|_| StoreError::MalformedUrl)?;
                // Part of the password has been taken for something else, which an error might then quote.
                let parsed = &options.database_url;
                let strays = parsed.path().contains('@') || parsed.query_pairs().any(|(name, _)| name.contains('@'));
                if strays || parsed.fragment().is_some() {
                    return Err(StoreError::MalformedUrl);
                }
                Ok(Self { options: options.disable_statement_logging(), file: None })
            }
            _ => Err(StoreError::UnsupportedUrl),
        }
    }

    fn of_sqlite(options: SqliteConnectOptions) -> Result<Self, StoreError> {
        let file = std::path::absolute(options.get_filename()).map_err(sqlx::Error::Io)?;
        let url = options.filename(&file).create_if_missing(true).to_url_lossy();
        Ok(Self { options: AnyConnectOptions::from_url(&url)?.disable_statement_logging(), file: Some(file) })
    }

    /// The connections for writing, and those for reading.
    pub async fn connect(&self) -> Result<(Writer, AnyPool), StoreError> {
        sqlx::any::install_default_drivers();
        if self.file.is_some() { self.connect_to_sqlite().await } else { self.connect_to_postgres().await }
    }

    async fn connect_to_sqlite(&self) -> Result<(Writer, AnyPool), StoreError> {
        let pool = |size| AnyPoolOptions::new().max_connections(size).test_before_acquire(false);
        // SQLite takes one writer at a time, and its own way to wait is to sleep and retry. One connection is a queue.
        let durable = pool(1).after_connect(|connection, _| {
            Box::pin(async {
                connection.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").await.map(drop)
            })
        });
        let writer = Writer { pool: durable.connect_with(self.options.clone()).await?, dialect: Dialect::Sqlite };
        // Each connection is a thread, and takes a millisecond to open. A host on one thread gains nothing from several.
        let readers = if Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread { 1 } else { 4 };
        Ok((writer, pool(readers).connect_lazy_with(self.options.clone())))
    }

    async fn connect_to_postgres(&self) -> Result<(Writer, AnyPool), StoreError> {
        // A pool would try again until its time is up, and then not say why it failed.
        let first = tokio::time::timeout(PATIENCE, AnyConnection::connect_with(&self.options)).await;
        let mut first = first.map_err(|_| sqlx::Error::PoolTimedOut)??;
        let suitable = "SELECT current_setting('server_version_num')::int >= 140000 AND getdatabaseencoding() = 'UTF8'";
        if !sqlx::query_scalar::<_, bool>(suitable).fetch_one(&mut first).await? {
            return Err(StoreError::UnsuitableServer);
        }
        first.close().await?;

        let pool = |size| {
            (AnyPoolOptions::new().max_connections(size).acquire_timeout(PATIENCE).max_lifetime(LIFETIME))
                .test_before_acquire(false)
                .before_acquire(|connection, age| {
                    Box::pin(async move { Ok(age.idle_for < TRUSTED || connection.ping().await.is_ok()) })
                })
                .after_connect(|connection, _| Box::pin(async { connection.execute(POSTGRES_SESSION).await.map(drop) }))
                .connect_lazy_with(self.options.clone())
        };
        Ok((Writer { pool: pool(2), dialect: Dialect::Postgres }, pool(3)))
    }
}

#[derive(Clone)]
pub(crate) struct Writer {
    pool: AnyPool,
    pub dialect: Dialect,
}

impl Writer {
    /// On PostgreSQL other writers run meanwhile, so lock a row, by writing to it, before reading what it guards.
    ///
    /// On SQLite it takes the write lock first: a transaction that reads and then asks for it can fail without waiting.
    pub async fn begin(&self) -> sqlx::Result<Transaction<'static, Any>> {
        self.begin_with(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared(hashtext('mortise'))",
        )
        .await
    }

    /// A transaction during which nobody else writes.
    pub async fn begin_alone(&self) -> sqlx::Result<Transaction<'static, Any>> {
        self.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('mortise'))").await
    }

    /// A write of one statement. Only PostgreSQL needs a transaction around it, to wait for [`Self::begin_alone`]. On
    /// SQLite that would be two more trips to its thread and back.
    pub async fn execute(&self, statement: Query<'_, Any, AnyArguments>) -> sqlx::Result<()> {
        if self.dialect == Dialect::Sqlite {
            return statement.execute(&self.pool).await.map(drop);
        }
        let mut transaction = self.begin().await?;
        statement.execute(&mut *transaction).await?;
        transaction.commit().await
    }

    async fn begin_with(&self, on_postgres: &'static str) -> sqlx::Result<Transaction<'static, Any>> {
        self.pool.begin_with(if self.dialect == Dialect::Postgres { on_postgres } else { "BEGIN IMMEDIATE" }).await
    }
}

//! The database as it is at one moment, while others go on writing to it.

use futures_util::{StreamExt, stream::BoxStream};
use sqlx::{
    Any, AssertSqlSafe, ConnectOptions, Executor, SqliteConnection, Transaction, any::AnyRow,
    sqlite::SqliteConnectOptions,
};

use crate::Store;

/// Whoever reads the backup may be slow.
const ON_POSTGRES: &str =
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0";

pub(super) enum Snapshot {
    /// Not from the pool, whose connections read 50 rows ahead: a row may be a whole package.
    Sqlite(SqliteConnection),
    Postgres(Transaction<'static, Any>),
}

impl Snapshot {
    pub async fn of(store: &Store) -> sqlx::Result<Self> {
        let Some(file) = store.file() else { return store.readers.begin_with(ON_POSTGRES).await.map(Self::Postgres) };
        let options = SqliteConnectOptions::new().filename(file).row_buffer_size(1).disable_statement_logging();
        let mut connection = options.connect().await?;
        connection.execute("BEGIN").await?;
        Ok(Self::Sqlite(connection))
    }

    pub fn rows(&mut self, select: String) -> BoxStream<'_, sqlx::Result<AnyRow>> {
        let select = AssertSqlSafe(select);
        match self {
            Self::Sqlite(connection) => sqlx::query(select).fetch(connection).map(|row| (&row?).try_into()).boxed(),
            Self::Postgres(transaction) => sqlx::query(select).fetch(&mut **transaction),
        }
    }
}

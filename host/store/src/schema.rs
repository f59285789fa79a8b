//! The tables. Migrations are written once, for SQLite, with columns of TEXT, BIGINT and BLOB.

use sqlx::{AssertSqlSafe, Connection, Executor, SqliteConnection};

use crate::{
    StoreError,
    connections::{Dialect, Writer},
};

pub(crate) const MIGRATIONS: &[&str] = &[include_str!("../migrations/1.sql")];

/// How PostgreSQL spells the same. Its text would otherwise sort by the server's language.
const POSTGRES_TYPES: [(&str, &str); 2] = [(" BLOB", " BYTEA"), (" TEXT", r#" TEXT COLLATE "C""#)];

// sqlx's own migrator takes no lock on SQLite, so two processes that start together would both apply a step.
pub(crate) async fn migrate(writer: &Writer, readers: &sqlx::AnyPool) -> Result<(), StoreError> {
    const VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM formats";
    // A replica that starts must not make the others wait.
    if writer.dialect == Dialect::Postgres
        && sqlx::query_scalar(VERSION).fetch_one(readers).await.is_ok_and(|at: i64| at == MIGRATIONS.len() as i64)
    {
        return Ok(());
    }
    let mut transaction = writer.begin_alone().await?;
    transaction.execute("CREATE TABLE IF NOT EXISTS formats (version BIGINT NOT NULL)").await?;
    let current: i64 = sqlx::query_scalar(VERSION).fetch_one(&mut *transaction).await?;
    let pending = MIGRATIONS.get(current as usize..).ok_or(StoreError::NewerFormat(current))?;
    let spellings = if writer.dialect == Dialect::Postgres { &POSTGRES_TYPES[..] } else { &[] };
    for (version, migration) in (current + 1..).zip(pending) {
        let sql = spellings.iter().fold(migration.to_string(), |sql, (from, to)| sql.replace(from, to));
        transaction.execute(AssertSqlSafe(sql)).await?;
        sqlx::query("INSERT INTO formats VALUES ($1)").bind(version).execute(&mut *transaction).await?;
    }
    Ok(transaction.commit().await?)
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Number,
    Text,
    Bytes,
}

pub(crate) struct Table {
    pub name: String,
    pub columns: Vec<(String, Kind)>,
}

impl Table {
    /// As a statement lists them.
    pub fn column_names(&self) -> String {
        self.columns.iter().map(|(name, _)| format!(r#""{name}""#)).collect::<Vec<_>>().join(", ")
    }
}

/// Every table, found by running the migrations: none can be forgotten, and nobody else's is taken for ours.
pub(crate) async fn tables() -> sqlx::Result<Vec<Table>> {
    let mut model = SqliteConnection::connect("sqlite::memory:").await?;
    for migration in MIGRATIONS {
        model.execute(*migration).await?;
    }
    let columns: Vec<(String, String, String)> = sqlx::query_as(
        "SELECT t.name, c.name, c.type FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
         WHERE t.type = 'table' ORDER BY t.rowid, c.cid",
    )
    .fetch_all(&mut model)
    .await?;
    let column = |(table, name, kind): &(String, String, String)| match kind.as_str() {
        "BIGINT" => (name.clone(), Kind::Number),
        "TEXT" => (name.clone(), Kind::Text),
        "BLOB" => (name.clone(), Kind::Bytes),
        _ => panic!("{table}.{name} must be BIGINT, TEXT or BLOB to work on both databases"),
    };
    let table = |rows: &[(String, _, _)]| Table { name: rows[0].0.clone(), columns: rows.iter().map(column).collect() };
    Ok(columns.chunk_by(|a, b| a.0 == b.0).map(table).collect())
}

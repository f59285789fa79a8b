//! Puts a backup in place of what a database holds, in one transaction.

use std::io::BufRead;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use sqlx::{AnyConnection, Arguments, AssertSqlSafe, Executor, any::AnyArguments};

use super::{
    BackupError,
    file::{Record, RecordReader},
};
use crate::{
    KeyChange, Store,
    connections::Dialect,
    schema::{Kind, MIGRATIONS, Table, tables},
};

/// One statement inserts up to this many rows, and stops at the row that takes it past this size.
const BATCH_ROWS: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

/// A host fills these just by starting.
const NEVER_EMPTY: [&str; 2] = ["organisations", "data_keys"];

impl Store {
    /// Returns the number of rows. Nothing changes until the caller, who has yet to look at the keys, commits.
    pub async fn restore(&self, input: impl BufRead, replace: bool) -> Result<(u64, KeyChange), BackupError> {
        let (mut file, tables) = (RecordReader::new(input)?, tables().await?);
        if file.read()?.0 != Record::Format(MIGRATIONS.len()) {
            return Err(BackupError::OtherFormat);
        }
        let mut change = self.begin_key_change().await?;
        let connection = &mut *change.transaction;
        if change.dialect == Dialect::Postgres {
            // The input may come slowly.
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10min'").await?;
        }
        let latest = "SELECT COALESCE(MAX(revision), 0) FROM organisations";
        let latest: i64 = sqlx::query_scalar(latest).fetch_one(&mut *connection).await?;
        for Table { name, .. } in tables.iter().rev() {
            let deleted = connection.execute(AssertSqlSafe(format!("DELETE FROM {name}"))).await?.rows_affected();
            if deleted > 0 && !replace && !NEVER_EMPTY.contains(&name.as_str()) {
                return Err(BackupError::Occupied(name.clone()));
            }
        }

        let (mut next, mut count) = (file.read()?.0, 0);
        for table in &tables {
            if next != table.heading() {
                return Err(BackupError::OtherFormat);
            }
            next = load(connection, table, &mut file, &mut count).await?;
        }
        if next != Record::End {
            return Err(BackupError::OtherFormat);
        }
        // Running hosts must meet a revision that they have not seen before.
        let advance = sqlx::query("UPDATE organisations SET revision = revision + $1 WHERE revision >= 0");
        advance.bind(latest).execute(connection).await?;
        Ok((count, change))
    }
}

/// Inserts the rows that come next, and returns the record after them.
async fn load(
    connection: &mut AnyConnection,
    table: &Table,
    file: &mut RecordReader<impl BufRead>,
    count: &mut u64,
) -> Result<Record, BackupError> {
    let (mut batch, mut bytes) = (AnyArguments::default(), 0);
    loop {
        let (values, size) = match file.read()? {
            (Record::Row(values), size) if values.len() == table.columns.len() => (values, size),
            (Record::Row(_), _) => return Err(file.damaged()),
            (other, _) => return Ok(insert(connection, table, batch).await.map(|()| other)?),
        };
        for (value, (_, kind)) in values.into_iter().zip(&table.columns) {
            bind(&mut batch, value, *kind).map_err(|_| file.damaged())?;
        }
        (*count, bytes) = (*count + 1, bytes + size);
        if batch.len() == BATCH_ROWS * table.columns.len() || bytes > BATCH_BYTES {
            insert(connection, table, std::mem::take(&mut batch)).await?;
            bytes = 0;
        }
    }
}

fn bind(batch: &mut AnyArguments, value: Value, kind: Kind) -> Result<(), sqlx::error::BoxDynError> {
    match kind {
        Kind::Number => batch.add(serde_json::from_value::<Option<i64>>(value)?),
        Kind::Text => batch.add(serde_json::from_value::<Option<String>>(value)?),
        Kind::Bytes => {
            let text: Option<String> = serde_json::from_value(value)?;
            batch.add(text.map(|text| BASE64_STANDARD.decode(text)).transpose()?)
        }
    }
}

async fn insert(connection: &mut AnyConnection, table: &Table, batch: AnyArguments) -> sqlx::Result<()> {
    let places: Vec<_> = (1..=batch.len()).map(|number| format!("${number}")).collect();
    let rows: Vec<_> = places.chunks(table.columns.len()).map(|row| format!("({})", row.join(", "))).collect();
    if !rows.is_empty() {
        let sql = format!("INSERT INTO {} ({}) VALUES {}", table.name, table.column_names(), rows.join(", "));
        sqlx::query_with(AssertSqlSafe(sql), batch).execute(connection).await?;
    }
    Ok(())
}

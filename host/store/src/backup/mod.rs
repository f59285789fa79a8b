//! A copy of every table, in a form that either kind of database takes back.

mod file;
mod restore;
mod snapshot;

use std::io::{self, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::TryStreamExt;
use serde_json::{Value, json};
use sqlx::{Row, any::AnyRow};

use self::{
    file::{Record, RecordWriter},
    snapshot::Snapshot,
};
use crate::{
    Store, StoreError,
    schema::{Kind, MIGRATIONS, Table, tables},
};

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("it is not a backup that `mortise backup` made")]
    Foreign,
    #[error("it is damaged at line {0}")]
    Damaged(u64),
    #[error("it is cut short at line {0}")]
    Truncated(u64),
    #[error("its tables are those of another version of Mortise; restore it with that version, and then upgrade")]
    OtherFormat,
    #[error("the database already holds data (in the table {0}); give --replace to discard it")]
    Occupied(String),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<sqlx::Error> for BackupError {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.into())
    }
}

impl Store {
    /// Writes the database as it is at one moment, while others go on writing to it. Returns the number of rows.
    pub async fn back_up(&self, output: impl Write) -> Result<u64, BackupError> {
        let (mut snapshot, mut file) = (Snapshot::of(self).await?, RecordWriter::new(output)?);
        file.write(&Record::Format(MIGRATIONS.len()))?;
        let mut count = 0;
        for table in tables().await? {
            file.write(&table.heading())?;
            let mut rows = snapshot.rows(format!("SELECT {} FROM {}", table.column_names(), table.name));
            while let Some(row) = rows.try_next().await? {
                file.write(&Record::Row(table.values(&row)?))?;
                count += 1;
            }
        }
        file.finish()?;
        Ok(count)
    }
}

impl Table {
    fn heading(&self) -> Record {
        Record::Table(self.name.clone(), self.columns.iter().map(|(name, _)| name.clone()).collect())
    }

    fn values(&self, row: &AnyRow) -> sqlx::Result<Vec<Value>> {
        let value = |(index, (_, kind)): (usize, &(String, Kind))| {
            Ok(match kind {
                Kind::Number => json!(row.try_get::<Option<i64>, _>(index)?),
                Kind::Text => json!(row.try_get::<Option<String>, _>(index)?),
                Kind::Bytes => {
                    row.try_get::<Option<&[u8]>, _>(index)?.map(|bytes| BASE64_STANDARD.encode(bytes)).into()
                }
            })
        };
        self.columns.iter().enumerate().map(value).collect()
    }
}

//! The audit log. A row holds a batch of records, since a row for each call would cost as much as the call.

mod batch;
mod record;
mod search;

pub use batch::{Batch, Row};
pub use record::{Entry, Kind, Outcome, Record, Shelf};
pub use search::{Filter, Position};

use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::Query};

use crate::{Store, StoreError};

const ROWS_A_STATEMENT: usize = 16;

impl Store {
    /// Adds `rows`, or replaces their earlier versions, and then removes the rows `obsolete`.
    pub async fn save_audit(&self, rows: &[&Row], obsolete: &[i64]) -> Result<(), StoreError> {
        if obsolete.is_empty() && (1..=ROWS_A_STATEMENT).contains(&rows.len()) {
            return Ok(self.writer.execute(self.upsert(rows)).await?);
        }
        let mut transaction = self.writer.begin().await?;
        for some in rows.chunks(ROWS_A_STATEMENT) {
            self.upsert(some).execute(&mut *transaction).await?;
        }
        for id in obsolete {
            let delete = sqlx::query("DELETE FROM audit WHERE organisation = $1 AND id = $2");
            delete.bind(&*self.organisation).bind(id).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    fn upsert(&self, rows: &[&Row]) -> Query<'static, Any, AnyArguments> {
        let places = |row: usize| (2..10).map(|column| format!(", ${}", 8 * row + column)).collect::<String>();
        let values: Vec<_> = (0..rows.len()).map(|row| format!("($1{})", places(row))).collect();
        let statement = format!(
            "INSERT INTO audit VALUES {}
             ON CONFLICT (organisation, id) DO UPDATE SET first_us = excluded.first_us, last_us = excluded.last_us,
                 marks = excluded.marks, bytes = excluded.bytes, names = excluded.names, records = excluded.records",
            values.join(", ")
        );
        rows.iter().fold(sqlx::query(AssertSqlSafe(statement)).bind(&*self.organisation), |query, row| {
            let numbers = [row.id, row.shelf as i64, row.first_us, row.last_us, row.marks, row.bytes() as i64];
            numbers.into_iter().fold(query, Query::bind).bind(row.names.as_str()).bind(row.records.as_slice())
        })
    }

    /// Removes the batches that ended before `oldest_us`, and the oldest of each shelf that has more than `bytes`.
    pub async fn prune_audit(&self, oldest_us: i64, bytes: i64) -> Result<(), StoreError> {
        // Found by a reader, so that the write lock is held only for the removal.
        let expired: Vec<i64> = sqlx::query_scalar(
            "SELECT id FROM (
                 SELECT id, last_us, SUM(bytes) OVER (PARTITION BY shelf ORDER BY last_us DESC, id) AS total
                 FROM audit WHERE organisation = $1
             ) AS newest_first WHERE last_us < $2 OR total > $3",
        )
        .bind(&*self.organisation)
        .bind(oldest_us)
        .bind(bytes)
        .fetch_all(&self.readers)
        .await?;
        for some in expired.chunks(256) {
            self.save_audit(&[], some).await?;
        }
        Ok(())
    }
}

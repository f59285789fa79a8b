//! The audit log. A row holds a batch of records, since a row for each call would cost as much as the call.

mod batch;
mod record;
mod search;

pub use batch::{Batch, Row};
pub use record::{Entry, Kind, Outcome, Record, Shelf};
pub use search::{Filter, Position};

use crate::{Store, StoreError};

impl Store {
    /// Adds `rows`, or replaces their earlier versions, and then removes the rows `obsolete`.
    pub async fn save_audit(&self, rows: impl Iterator<Item = &Row>, obsolete: &[i64]) -> Result<(), StoreError> {
        let mut transaction = self.writer.begin().await?;
        for row in rows {
            sqlx::query(
                "INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
                 ON CONFLICT (organisation, id) DO UPDATE SET first_us = excluded.first_us, last_us = excluded.last_us,
                     marks = excluded.marks, bytes = excluded.bytes, names = excluded.names, records = excluded.records",
            )
            .bind(&*self.organisation)
            .bind(row.id)
            .bind(row.shelf as i64)
            .bind(row.first_us)
            .bind(row.last_us)
            .bind(row.marks)
            .bind(row.bytes() as i64)
            .bind(row.names.as_str())
            .bind(row.records.as_slice())
            .execute(&mut *transaction)
            .await?;
        }
        for id in obsolete {
            let delete = sqlx::query("DELETE FROM audit WHERE organisation = $1 AND id = $2");
            delete.bind(&*self.organisation).bind(id).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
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
            self.save_audit([].iter(), some).await?;
        }
        Ok(())
    }
}

//! The keys that secrets are sealed with. The store has them only wrapped, and never opens anything.

use std::collections::BTreeSet;

use sqlx::{Any, AnyConnection, AssertSqlSafe, Executor, Transaction};

use crate::{Store, StoreError, connections::Dialect};

/// A sealed value starts with this many characters of ASCII: the id of its key.
pub const KEY_ID_BYTES: usize = 8;

/// Every column that holds sealed values. Whatever writes to one calls [`require_key`] in the same transaction.
const SEALED_COLUMNS: [(&str, &str); 2] = [("sealed", "content"), ("definitions", "secrets")];

#[derive(Clone, PartialEq)]
pub struct DataKey {
    pub id: String,
    /// The key itself, sealed with a secret key.
    pub wrapped: String,
    /// New values are sealed with the one active key. The others only open.
    pub active: bool,
}

/// Refuses a value whose key a rotation has retired since it was sealed, because nobody could open it again.
pub(crate) async fn require_key(connection: &mut AnyConnection, sealed: &[u8]) -> Result<(), StoreError> {
    let select = sqlx::query("SELECT id FROM data_keys WHERE id = $1").bind(key_of(sealed));
    select.fetch_optional(connection).await?.map(drop).ok_or(StoreError::KeyReplaced)
}

fn key_of(sealed: &[u8]) -> &str {
    sealed.get(..KEY_ID_BYTES).and_then(|id| str::from_utf8(id).ok()).unwrap_or_default()
}

async fn select_keys(executor: impl sqlx::AnyExecutor<'_>) -> Result<Vec<DataKey>, StoreError> {
    let rows: Vec<(String, String, i64)> =
        sqlx::query_as("SELECT id, wrapped, active FROM data_keys ORDER BY id").fetch_all(executor).await?;
    Ok(rows.into_iter().map(|(id, wrapped, active)| DataKey { id, wrapped, active: active != 0 }).collect())
}

impl Store {
    pub async fn data_keys(&self) -> Result<Vec<DataKey>, StoreError> {
        select_keys(&self.readers).await
    }

    /// Waits for every other writer to finish, and keeps them out.
    pub async fn begin_key_change(&self) -> Result<KeyChange, StoreError> {
        Ok(KeyChange { transaction: self.writer.begin_alone().await?, dialect: self.writer.dialect })
    }
}

/// Changes to the keys and to what they seal. Unless it is committed, none of them happens.
pub struct KeyChange {
    pub(crate) transaction: Transaction<'static, Any>,
    pub(crate) dialect: Dialect,
}

impl KeyChange {
    pub async fn keys(&mut self) -> Result<Vec<DataKey>, StoreError> {
        select_keys(&mut *self.transaction).await
    }

    /// Adds or replaces a key. An active one takes over from the last.
    pub async fn put(&mut self, key: &DataKey) -> Result<(), StoreError> {
        if key.active {
            self.transaction.execute("UPDATE data_keys SET active = 0").await?;
        }
        self.remove(&key.id).await?;
        let insert = sqlx::query("INSERT INTO data_keys VALUES ($1, $2, $3)");
        let insert = insert.bind(key.id.as_str()).bind(key.wrapped.as_str()).bind(i64::from(key.active));
        Ok(insert.execute(&mut *self.transaction).await.map(drop)?)
    }

    pub async fn remove(&mut self, id: &str) -> Result<(), StoreError> {
        Ok(sqlx::query("DELETE FROM data_keys WHERE id = $1")
            .bind(id)
            .execute(&mut *self.transaction)
            .await
            .map(drop)?)
    }

    /// Offers each sealed value of each organisation to `replace`, and returns the ids of the keys that are then in use.
    pub async fn reseal(
        &mut self,
        mut replace: impl FnMut(&[u8]) -> Option<String>,
    ) -> Result<BTreeSet<String>, StoreError> {
        let (row_id, this_row) = match self.dialect {
            Dialect::Sqlite => ("CAST(rowid AS TEXT)", "rowid = CAST($2 AS INTEGER)"),
            Dialect::Postgres => ("CAST(ctid AS TEXT)", "ctid = CAST($2 AS tid)"),
        };
        let mut in_use = BTreeSet::new();
        for (table, column) in SEALED_COLUMNS {
            let select = sqlx::query_as(AssertSqlSafe(format!("SELECT {row_id}, {column} FROM {table}")));
            let rows: Vec<(String, Vec<u8>)> = select.fetch_all(&mut *self.transaction).await?;
            for (row, mut sealed) in rows {
                if let Some(new) = replace(&sealed) {
                    sealed = new.into_bytes();
                    let update =
                        sqlx::query(AssertSqlSafe(format!("UPDATE {table} SET {column} = $1 WHERE {this_row}")));
                    update.bind(sealed.as_slice()).bind(row).execute(&mut *self.transaction).await?;
                }
                in_use.insert(key_of(&sealed).to_owned());
            }
        }
        Ok(in_use)
    }

    /// Every process on the database then reads the keys again.
    pub async fn commit(mut self) -> Result<(), StoreError> {
        self.transaction.execute("UPDATE organisations SET revision = revision + 1 WHERE revision >= 0").await?;
        Ok(self.transaction.commit().await?)
    }
}

//! Plugins' key-value storage.

use mortise_model::PluginId;
use tokio::sync::oneshot;

use crate::{Store, StoreError, entry_writer::Job};

const PAGE_ENTRIES: i64 = 1_000;
/// A page ends with the entry that takes it past this size.
const PAGE_BYTES: i64 = 1 << 20;

/// The entries of one plugin.
#[derive(Clone, Copy)]
pub struct Entries<'a> {
    store: &'a Store,
    plugin: &'a PluginId,
}

/// A write to one key. `None` stands for no entry.
pub struct Change {
    pub key: String,
    pub value: Option<Vec<u8>>,
    /// If set, the write happens only while the key holds this.
    pub only_if: Option<Option<Vec<u8>>>,
}

impl Store {
    pub fn entries<'a>(&'a self, plugin: &'a PluginId) -> Entries<'a> {
        Entries { store: self, plugin }
    }
}

pub(crate) async fn select_value<'e>(
    executor: impl sqlx::AnyExecutor<'e>,
    organisation: &str,
    plugin: &PluginId,
    key: &str,
) -> sqlx::Result<Option<Vec<u8>>> {
    sqlx::query_scalar("SELECT value FROM entries WHERE organisation = $1 AND plugin = $2 AND name = $3")
        .bind(organisation)
        .bind(plugin.as_str())
        .bind(key.as_bytes())
        .fetch_optional(executor)
        .await
}

impl Entries<'_> {
    pub async fn get(self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(select_value(&self.store.readers, self.store.organisation(), self.plugin, key).await?)
    }

    /// The next page of entries under `prefix`, in key order.
    pub async fn scan(self, prefix: &str, after: Option<&str>) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        // UTF-8 never holds 0xFF, and no byte string lies between a key and that key with a zero appended.
        let start = after.map(|key| [key.as_bytes(), &[0]].concat()).unwrap_or_default().max(prefix.into());
        let end = [prefix.as_bytes(), &[0xFF]].concat();
        let rows: Vec<(Vec<u8>, Vec<u8>)> = sqlx::query_as(
            "WITH sizes AS (
                 SELECT name, LENGTH(value) AS size FROM entries
                 WHERE organisation = $1 AND plugin = $2 AND name >= $3 AND name < $4 ORDER BY name LIMIT $5
             ), offsets AS (SELECT name, SUM(size) OVER (ORDER BY name) - size AS preceding_bytes FROM sizes)
             SELECT name, value FROM entries
             WHERE organisation = $1 AND plugin = $2 AND name >= $3
               AND name <= (SELECT name FROM offsets WHERE preceding_bytes < $6 ORDER BY name DESC LIMIT 1)
             ORDER BY name",
        )
        .bind(self.store.organisation())
        .bind(self.plugin.as_str())
        .bind(start)
        .bind(end)
        .bind(PAGE_ENTRIES)
        .bind(PAGE_BYTES)
        .fetch_all(&self.store.readers)
        .await?;
        let decode = |(key, value)| Ok((String::from_utf8(key).map_err(sqlx::Error::decode)?, value));
        rows.into_iter().map(decode).collect()
    }

    /// Applies `change` and says whether its condition held. It is on disk when this returns.
    pub async fn write(self, change: Change, quota: usize) -> Result<bool, StoreError> {
        let (reply, outcome) = oneshot::channel();
        let organisation = self.store.organisation.clone();
        let job = Job { organisation, plugin: self.plugin.clone(), change, quota: quota as i64, reply };
        self.store.entry_jobs.send(job).await.map_err(|_| sqlx::Error::WorkerCrashed)?;
        outcome.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

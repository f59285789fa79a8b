//! Encrypted documents, one of each kind for a plugin. The store never sees their content.

use mortise_model::PluginId;

use crate::{Store, StoreError, choices::decode, data_keys::require_key};

impl Store {
    pub async fn sealed(&self, kind: &str) -> Result<Vec<(PluginId, Vec<u8>)>, StoreError> {
        let rows: Vec<(String, Vec<u8>)> =
            sqlx::query_as("SELECT plugin, content FROM sealed WHERE organisation = $1 AND kind = $2")
                .bind(self.organisation())
                .bind(kind)
                .fetch_all(&self.readers)
                .await?;
        rows.into_iter().map(|(plugin, content)| Ok((decode(&plugin)?, content))).collect()
    }

    pub async fn set_sealed(&self, kind: &str, plugin: &PluginId, content: &[u8]) -> Result<(), StoreError> {
        let upsert = sqlx::query(
            "INSERT INTO sealed VALUES ($1, $2, $3, $4)
             ON CONFLICT (organisation, kind, plugin) DO UPDATE SET content = excluded.content",
        );
        let upsert = upsert.bind(self.organisation()).bind(kind).bind(plugin.as_str()).bind(content);
        self.change_sealed(upsert, content).await.map(drop)
    }

    /// Writes only if the organisation is still at `revision`, and says whether it was.
    pub async fn set_sealed_at(
        &self,
        revision: i64,
        kind: &str,
        plugin: &PluginId,
        content: &[u8],
    ) -> Result<bool, StoreError> {
        let upsert = sqlx::query(
            "INSERT INTO sealed SELECT $1, $2, $3, $4 FROM organisations WHERE name = $1 AND revision = $5 + 1
             ON CONFLICT (organisation, kind, plugin) DO UPDATE SET content = excluded.content",
        );
        let upsert = upsert.bind(self.organisation()).bind(kind).bind(plugin.as_str()).bind(content).bind(revision);
        let mut transaction = self.begin_change().await?;
        require_key(&mut transaction, content).await?;
        // A miss is not committed, or two savers could go on making each other miss.
        let written = upsert.execute(&mut *transaction).await?.rows_affected() > 0;
        if written {
            transaction.commit().await?;
        }
        Ok(written)
    }
}

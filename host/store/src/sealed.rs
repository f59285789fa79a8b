//! Encrypted documents, one of each kind for a plugin. The store never sees their content.

use mortise_model::PluginId;

use crate::{Store, StoreError, choices::decode};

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
        self.change(upsert.bind(self.organisation()).bind(kind).bind(plugin.as_str()).bind(content)).await.map(drop)
    }
}

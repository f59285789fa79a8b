//! Sealed documents one at a time, as credentials need them.

use mortise_model::PluginId;

use crate::{
    Store, StoreError,
    choices::{decode, finish},
    data_keys::require_key,
};

impl Store {
    /// The kind, plugin and content of each document whose kind starts with `prefix`, which has no `%` or `_`.
    pub async fn sealed_under(&self, prefix: &str) -> Result<Vec<(String, PluginId, Vec<u8>)>, StoreError> {
        let rows: Vec<(String, String, Vec<u8>)> =
            sqlx::query_as("SELECT kind, plugin, content FROM sealed WHERE organisation = $1 AND kind LIKE $2")
                .bind(self.organisation())
                .bind(format!("{prefix}%"))
                .fetch_all(&self.readers)
                .await?;
        rows.into_iter().map(|(kind, plugin, content)| Ok((kind, decode(&plugin)?, content))).collect()
    }

    pub async fn sealed_for(&self, kind: &str, plugin: &PluginId) -> Result<Option<Vec<u8>>, StoreError> {
        let select =
            sqlx::query_scalar("SELECT content FROM sealed WHERE organisation = $1 AND kind = $2 AND plugin = $3");
        Ok(select.bind(self.organisation()).bind(kind).bind(plugin.as_str()).fetch_optional(&self.readers).await?)
    }

    /// Writes only if the document is still `old`, and says whether it was. Other processes are not told.
    pub async fn swap_sealed(
        &self,
        kind: &str,
        plugin: &PluginId,
        old: Option<&[u8]>,
        new: &[u8],
    ) -> Result<bool, StoreError> {
        let statement = sqlx::query(match old {
            Some(_) => {
                "UPDATE sealed SET content = $4 WHERE organisation = $1 AND kind = $2 AND plugin = $3 AND content = $5"
            }
            None => "INSERT INTO sealed VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        });
        let statement = statement.bind(self.organisation()).bind(kind).bind(plugin.as_str()).bind(new);
        let statement = old.into_iter().fold(statement, |statement, old| statement.bind(old));
        let mut transaction = self.writer.begin().await?;
        require_key(&mut transaction, new).await?;
        finish(transaction, statement).await
    }

    /// Says whether there was such a document.
    pub async fn remove_sealed(&self, kind: &str, plugin: &PluginId) -> Result<bool, StoreError> {
        let delete = sqlx::query("DELETE FROM sealed WHERE organisation = $1 AND kind = $2 AND plugin = $3");
        self.change(delete.bind(self.organisation()).bind(kind).bind(plugin.as_str())).await
    }
}

//! Plugins made through the API.

use mortise_model::PluginId;

use crate::{Store, StoreError, choices::decode, data_keys::require_key};

/// One version of a definition. The store does not look inside it.
pub struct StoredDefinition {
    /// Unique to this version.
    pub tag: String,
    pub content: String,
    pub secrets: Vec<u8>,
}

/// What is kept by plugin id, and must not pass to a later plugin that takes the same id.
pub(crate) const FORGET: [&str; 4] = [
    "DELETE FROM approvals WHERE organisation = $1 AND plugin = $2",
    "DELETE FROM sealed WHERE organisation = $1 AND plugin = $2",
    "DELETE FROM tool_switches WHERE organisation = $1 AND plugin = $2",
    "DELETE FROM disabled_plugins WHERE organisation = $1 AND plugin = $2",
];

impl Store {
    /// The current tag of each definition that is not deleted.
    pub async fn definition_tags(&self) -> Result<Vec<(PluginId, String)>, StoreError> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT plugin, tag FROM definitions WHERE organisation = $1 AND deleted_at IS NULL")
                .bind(self.organisation())
                .fetch_all(&self.readers)
                .await?;
        rows.into_iter().map(|(plugin, tag)| Ok((decode(&plugin)?, tag))).collect()
    }

    pub async fn definition(&self, plugin: &PluginId) -> Result<Option<StoredDefinition>, StoreError> {
        let select = sqlx::query_as(
            "SELECT tag, content, secrets FROM definitions WHERE organisation = $1 AND plugin = $2 AND deleted_at IS NULL",
        );
        let row = select.bind(self.organisation()).bind(plugin.as_str()).fetch_optional(&self.readers).await?;
        Ok(row.map(|(tag, content, secrets)| StoredDefinition { tag, content, secrets }))
    }

    /// Returns false, and changes nothing, if the id is taken.
    pub async fn add_definition(
        &self,
        plugin: &PluginId,
        new: &StoredDefinition,
        enabled: bool,
    ) -> Result<bool, StoreError> {
        let mut transaction = self.begin_change().await?;
        require_key(&mut transaction, &new.secrets).await?;
        let statement = |sql| sqlx::query(sql).bind(self.organisation()).bind(plugin.as_str());
        let insert = statement("INSERT INTO definitions VALUES ($1, $2, $3, $4, $5, NULL) ON CONFLICT DO NOTHING");
        let insert = insert.bind(new.tag.as_str()).bind(new.content.as_str()).bind(new.secrets.as_slice());
        if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        for sql in FORGET.into_iter().chain((!enabled).then_some("INSERT INTO disabled_plugins VALUES ($1, $2)")) {
            statement(sql).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// Returns false, and changes nothing, unless the current tag is `old_tag`.
    pub async fn replace_definition(&self, old_tag: &str, new: &StoredDefinition) -> Result<bool, StoreError> {
        let update = sqlx::query(
            "UPDATE definitions SET tag = $3, content = $4, secrets = $5
             WHERE organisation = $1 AND tag = $2 AND deleted_at IS NULL",
        );
        let update = update.bind(self.organisation()).bind(old_tag);
        let update = update.bind(new.tag.as_str()).bind(new.content.as_str()).bind(new.secrets.as_slice());
        self.change_sealed(update, &new.secrets).await
    }

    /// Marks the version with this tag as deleted, and says whether it was the current one.
    pub async fn delete_definition(&self, tag: &str, at_ms: i64) -> Result<bool, StoreError> {
        let update = sqlx::query(
            "UPDATE definitions SET deleted_at = $3 WHERE organisation = $1 AND tag = $2 AND deleted_at IS NULL",
        );
        self.change(update.bind(self.organisation()).bind(tag).bind(at_ms)).await
    }

    /// Brings back the last deleted definition of this id, unless there is none or the id is taken.
    pub async fn restore_definition(&self, plugin: &PluginId) -> Result<bool, StoreError> {
        let update = sqlx::query(
            "UPDATE definitions SET deleted_at = NULL WHERE organisation = $1 AND deleted_at IS NOT NULL AND tag = (
                 SELECT tag FROM definitions WHERE organisation = $1 AND plugin = $2
                 ORDER BY deleted_at IS NULL DESC, deleted_at DESC LIMIT 1
             )",
        );
        self.change(update.bind(self.organisation()).bind(plugin.as_str())).await
    }
}

//! Installed packages, by digest, and the publishers whom an organisation trusts.

use mortise_model::{PluginId, Right};

use crate::{Store, StoreError, choices::decode, definitions::FORGET};

/// One step in the life of an installed plugin. It is made whole or not at all.
#[derive(Default)]
pub struct PackageChange<'a> {
    /// The record that this change was worked out from. The store does not look inside a record.
    pub before: Option<&'a str>,
    pub after: Option<String>,
    /// A digest and its archive.
    pub added: Option<(&'a str, &'a [u8])>,
    /// The digests of archives that the record no longer names.
    pub dropped: Vec<&'a str>,
    /// Ids that come or go, and whose approvals and switch must not pass from one holder to the next.
    pub reset: Vec<&'a PluginId>,
    /// Ids whose data and settings are deleted.
    pub purged: Vec<&'a PluginId>,
    pub approved: Vec<(&'a PluginId, &'a Right)>,
}

const RESET: [&str; 2] = [
    "DELETE FROM approvals WHERE organisation = $1 AND plugin = $2",
    "DELETE FROM disabled_plugins WHERE organisation = $1 AND plugin = $2",
];
const DELETE_DATA: [&str; 2] = [
    "DELETE FROM entries WHERE organisation = $1 AND plugin = $2",
    "DELETE FROM storage_usage WHERE organisation = $1 AND plugin = $2",
];

impl Store {
    /// The record of each id that a package holds or has held.
    pub async fn installations(&self) -> Result<Vec<(PluginId, String)>, StoreError> {
        let select = sqlx::query_as("SELECT plugin, record FROM installations WHERE organisation = $1");
        let rows: Vec<(String, String)> = select.bind(self.organisation()).fetch_all(&self.readers).await?;
        rows.into_iter().map(|(plugin, record)| Ok((decode(&plugin)?, record))).collect()
    }

    pub async fn archive(&self, digest: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let select = sqlx::query_scalar("SELECT content FROM archives WHERE organisation = $1 AND digest = $2");
        Ok(select.bind(self.organisation()).bind(digest).fetch_optional(&self.readers).await?)
    }

    /// Whether any data or settings are stored under this id.
    pub async fn has_data(&self, plugin: &PluginId) -> Result<bool, StoreError> {
        let select = sqlx::query(
            "SELECT plugin FROM entries WHERE organisation = $1 AND plugin = $2
             UNION ALL SELECT plugin FROM sealed WHERE organisation = $1 AND plugin = $2 LIMIT 1",
        );
        Ok(select.bind(self.organisation()).bind(plugin.as_str()).fetch_optional(&self.readers).await?.is_some())
    }

    /// Returns false, and changes nothing, if the plugin's record is no longer `change.before`.
    pub async fn change_package(&self, plugin: &PluginId, change: PackageChange<'_>) -> Result<bool, StoreError> {
        let mut transaction = self.begin_change().await?;
        let statement = |sql: &'static str, key: &str| sqlx::query(sql).bind(self.organisation()).bind(key.to_owned());
        let take =
            sqlx::query_scalar("DELETE FROM installations WHERE organisation = $1 AND plugin = $2 RETURNING record");
        let take = take.bind(self.organisation()).bind(plugin.as_str());
        let found: Option<String> = take.fetch_optional(&mut *transaction).await?;
        if found.as_deref() != change.before {
            return Ok(false);
        }

        let mut steps = Vec::new();
        if let Some(record) = change.after {
            steps.push(statement("INSERT INTO installations VALUES ($1, $2, $3)", plugin.as_str()).bind(record));
        }
        for digest in change.dropped {
            steps.push(statement("DELETE FROM archives WHERE organisation = $1 AND digest = $2", digest));
        }
        if let Some((digest, content)) = change.added {
            steps.push(
                statement("INSERT INTO archives VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", digest).bind(content),
            );
        }
        for id in change.reset {
            steps.extend(RESET.map(|sql| statement(sql, id.as_str())));
        }
        for id in change.purged {
            steps.extend(FORGET.into_iter().chain(DELETE_DATA).map(|sql| statement(sql, id.as_str())));
        }
        for (id, right) in change.approved {
            let insert = statement("INSERT INTO approvals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", id.as_str());
            steps.push(insert.bind(right.to_string()));
        }
        for step in steps {
            step.execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// Each trusted publisher's name and key, by name.
    pub async fn publishers(&self) -> Result<Vec<(String, String)>, StoreError> {
        let select = sqlx::query_as("SELECT name, public_key FROM publishers WHERE organisation = $1 ORDER BY name");
        Ok(select.bind(self.organisation()).fetch_all(&self.readers).await?)
    }

    /// Returns false, and changes nothing, if the name or the key is there already.
    pub async fn add_publisher(&self, name: &str, key: &str) -> Result<bool, StoreError> {
        let insert = sqlx::query("INSERT INTO publishers VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        self.change(insert.bind(self.organisation()).bind(name).bind(key)).await
    }

    pub async fn remove_publisher(&self, name: &str) -> Result<bool, StoreError> {
        let delete = sqlx::query("DELETE FROM publishers WHERE organisation = $1 AND name = $2");
        self.change(delete.bind(self.organisation()).bind(name)).await
    }
}

//! Users' tokens. Only their digests are kept.

use mortise_model::{Digest, PluginId};
use serde::Serialize;

use crate::{Store, StoreError, choices::decode, database::ORGANISATION};

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    #[serde(skip)]
    pub digest: Digest,
    pub user: String,
    /// The plugin that it is limited to.
    pub plugin: Option<PluginId>,
    /// In seconds since the Unix epoch.
    pub expires_at: Option<i64>,
}

impl Store {
    pub async fn tokens(&self) -> Result<Vec<Token>, StoreError> {
        type Row = (String, Vec<u8>, String, Option<String>, Option<i64>);
        let rows: Vec<Row> =
            sqlx::query_as("SELECT id, digest, holder, plugin, expires_at FROM tokens WHERE organisation = $1")
                .bind(ORGANISATION)
                .fetch_all(&self.readers)
                .await?;
        let token = |(id, digest, user, plugin, expires_at): Row| {
            let digest = Digest(digest[..].try_into().map_err(sqlx::Error::decode)?);
            Ok(Token { id, digest, user, plugin: plugin.as_deref().map(decode).transpose()?, expires_at })
        };
        rows.into_iter().map(token).collect()
    }

    pub async fn add_token(&self, token: &Token) -> Result<(), StoreError> {
        let insert = sqlx::query("INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(ORGANISATION)
            .bind(token.id.as_str())
            .bind(&token.digest.0[..])
            .bind(token.user.as_str())
            .bind(token.plugin.as_ref().map(PluginId::as_str))
            .bind(token.expires_at);
        self.change(insert).await.map(drop)
    }

    /// Says whether there was such a token.
    pub async fn remove_token(&self, id: &str) -> Result<bool, StoreError> {
        self.change(sqlx::query("DELETE FROM tokens WHERE organisation = $1 AND id = $2").bind(ORGANISATION).bind(id))
            .await
    }
}

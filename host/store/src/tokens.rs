//! Users' tokens. Only their digests are kept.

use std::sync::Arc;

use mortise_model::{Digest, PluginId, Role};
use serde::Serialize;

use crate::{Store, StoreError, choices::decode};

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    #[serde(skip)]
    pub digest: Digest,
    pub user: String,
    pub role: Role,
    /// Whether it can change nothing, whatever its role.
    pub readonly: bool,
    /// The plugin that it was made for.
    pub plugin: Option<PluginId>,
    /// The only plugins and tools that it may use.
    pub scope: Option<Arc<[String]>>,
    /// In seconds since the Unix epoch.
    pub expires_at: i64,
}

impl Store {
    pub async fn tokens(&self) -> Result<Vec<Token>, StoreError> {
        type Row = (String, Vec<u8>, String, i64, i64, Option<String>, Option<String>, i64);
        let select = sqlx::query_as(
            "SELECT id, digest, holder, administrator, readonly, plugin, scope, expires_at
             FROM tokens WHERE organisation = $1",
        );
        let rows: Vec<Row> = select.bind(self.organisation()).fetch_all(&self.readers).await?;
        let token = |(id, digest, user, administrator, readonly, plugin, scope, expires_at): Row| {
            Ok(Token {
                id,
                digest: Digest(digest[..].try_into().map_err(sqlx::Error::decode)?),
                user,
                role: match (administrator, readonly) {
                    (0, 0) => Role::User,
                    (0, _) => Role::ReadOnly,
                    _ => Role::Administrator,
                },
                readonly: readonly != 0,
                plugin: plugin.as_deref().map(decode).transpose()?,
                scope: scope.map(|names| names.split('\n').map(Into::into).collect()),
                expires_at,
            })
        };
        rows.into_iter().map(token).collect()
    }

    pub async fn add_token(&self, token: &Token) -> Result<(), StoreError> {
        let insert = sqlx::query("INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
            .bind(self.organisation())
            .bind(token.id.as_str())
            .bind(&token.digest.0[..])
            .bind(token.user.as_str())
            .bind(i64::from(token.role == Role::Administrator))
            .bind(i64::from(token.readonly))
            .bind(token.plugin.as_ref().map(PluginId::as_str))
            .bind(token.scope.as_ref().map(|names| names.join("\n")))
            .bind(token.expires_at);
        self.change(insert).await.map(drop)
    }

    pub async fn remove_expired_tokens(&self, now: i64) -> Result<(), StoreError> {
        let delete = sqlx::query("DELETE FROM tokens WHERE organisation = $1 AND expires_at <= $2");
        self.change(delete.bind(self.organisation()).bind(now)).await.map(drop)
    }

    /// Says whether there was such a token.
    pub async fn remove_token(&self, id: &str) -> Result<bool, StoreError> {
        self.change(
            sqlx::query("DELETE FROM tokens WHERE organisation = $1 AND id = $2").bind(self.organisation()).bind(id),
        )
        .await
    }
}

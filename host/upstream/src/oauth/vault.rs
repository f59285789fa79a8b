//! What a sign-in leaves behind, kept as one record in the embedder's store.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use http::HeaderValue;
use rmcp::transport::auth::{self, AuthError, StoredCredentials};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Remote;

/// A token is replaced this long before it expires, or halfway if it is short-lived.
const MARGIN_SECONDS: u64 = 30;

/// Keeps one secret text for one server, across restarts. An error is its own description.
#[async_trait]
pub trait CredentialStore: Send + Sync {
    async fn load(&self) -> Result<Option<String>, String>;
    async fn save(&self, credentials: String) -> Result<(), String>;
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// The server and the configured client id that the rest is for.
    purpose: (String, Option<String>),
    pub client: Option<Registration>,
    pub tokens: Option<StoredCredentials>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Registration {
    pub issuer: String,
    pub id: String,
    /// Only one that registering gave us. The operator's stays in the settings.
    pub secret: Option<String>,
    pub redirect_uri: String,
}

#[derive(Clone)]
pub(super) struct Token {
    pub header: HeaderValue,
    due: Option<SystemTime>,
}

impl Token {
    pub fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= SystemTime::now())
    }
}

impl Record {
    /// The token endpoint's reply.
    fn grant(&self) -> Value {
        json!(self.tokens.as_ref().map(|tokens| &tokens.token_response))
    }

    pub fn token(&self) -> Option<Token> {
        let grant = self.grant();
        let mut header = HeaderValue::try_from(format!("Bearer {}", grant["access_token"].as_str()?)).ok()?;
        header.set_sensitive(true);
        let due =
            self.tokens.as_ref()?.token_received_at.zip(grant["expires_in"].as_u64()).and_then(|(start, life)| {
                let seconds = start.checked_add(life - MARGIN_SECONDS.min(life / 2))?;
                SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
            });
        Some(Token { header, due })
    }

    pub fn can_refresh(&self) -> bool {
        self.grant()["refresh_token"].is_string()
    }
}

#[derive(Clone)]
pub(super) struct Vault {
    store: Arc<dyn CredentialStore>,
    purpose: (String, Option<String>),
}

impl Vault {
    pub fn new(remote: &Remote) -> Self {
        Self { store: remote.credentials.clone(), purpose: (remote.url.to_string(), remote.oauth.client_id.clone()) }
    }

    /// A record made for another address counts as none, so that editing the address cannot send a token elsewhere.
    pub async fn read(&self) -> Result<Record, AuthError> {
        let stored = self.store.load().await.map_err(AuthError::CredentialStoreError)?;
        let record = stored.and_then(|text| serde_json::from_str::<Record>(&text).ok());
        let empty = || Record { purpose: self.purpose.clone(), ..Record::default() };
        Ok(record.filter(|record| record.purpose == self.purpose).unwrap_or_else(empty))
    }

    pub async fn update(&self, change: impl FnOnce(&mut Record)) -> Result<Record, AuthError> {
        let mut record = self.read().await?;
        change(&mut record);
        self.store.save(json!(record).to_string()).await.map_err(AuthError::CredentialStoreError)?;
        Ok(record)
    }
}

#[async_trait]
impl auth::CredentialStore for Vault {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read().await?.tokens)
    }

    async fn save(&self, tokens: StoredCredentials) -> Result<(), AuthError> {
        self.update(|record| record.tokens = Some(tokens)).await.map(drop)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.update(|record| record.tokens = None).await.map(drop)
    }

    async fn on_refresh_token_rejected(&self, rejected: &StoredCredentials) -> Result<(), AuthError> {
        // Another replica may have used it first, and stored its successor.
        let forget = |record: &mut Record| drop(record.tokens.take_if(|tokens| json!(tokens) == json!(rejected)));
        self.update(forget).await.map(drop)
    }
}

//! What a sign-in leaves behind, kept as one record in the embedder's store.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use mortise_egress::Credential;
use mortise_model::Origin;
use rmcp::transport::auth::StoredCredentials;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::Error;

/// A token is replaced this long before it expires, or halfway if it is short-lived.
const MARGIN_SECONDS: u64 = 30;

/// Keeps one secret text, for every replica and across restarts. An error is its own description.
#[async_trait]
pub trait CredentialStore: Send + Sync {
    async fn load(&self) -> Result<Option<String>, String>;
    /// Writes only if the text is still `old`, and says whether it was.
    async fn swap(&self, old: Option<&str>, new: String) -> Result<bool, String>;
}

/// The service and the configured client id that a record is for.
type Purpose = (String, Option<String>);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    purpose: Purpose,
    pub client: Option<Registration>,
    pub tokens: Option<StoredCredentials>,
    /// While this is in the future, some replica is spending the refresh token, and no other may.
    pub claimed_until: Option<SystemTime>,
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
    pub credential: Credential,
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

    pub fn token(&self, service: &Url) -> Option<Token> {
        let grant = self.grant();
        let credential = Credential::bearer(Origin::of(service)?, grant["access_token"].as_str()?)?;
        let due =
            self.tokens.as_ref()?.token_received_at.zip(grant["expires_in"].as_u64()).and_then(|(start, life)| {
                let seconds = start.checked_add(life - MARGIN_SECONDS.min(life / 2))?;
                SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
            });
        Some(Token { credential, due })
    }

    pub fn refresh_token(&self) -> Option<String> {
        self.grant()["refresh_token"].as_str().map(Into::into)
    }

    pub fn has_tokens_of(&self, other: &Self) -> bool {
        self.grant() == other.grant()
    }

    pub fn is_claimed(&self) -> bool {
        self.claimed_until.is_some_and(|until| SystemTime::now() < until)
    }
}

pub(super) struct Vault {
    store: Arc<dyn CredentialStore>,
    purpose: Purpose,
}

impl Vault {
    pub fn new(store: Arc<dyn CredentialStore>, service: &Url, client_id: Option<String>) -> Self {
        Self { store, purpose: (service.to_string(), client_id) }
    }

    /// A record made for another address counts as none, so that editing the address cannot send a token elsewhere.
    pub fn parse(&self, text: Option<&str>) -> Record {
        let record = text.and_then(|text| serde_json::from_str::<Record>(text).ok());
        let empty = || Record { purpose: self.purpose.clone(), ..Record::default() };
        record.filter(|record| record.purpose == self.purpose).unwrap_or_else(empty)
    }

    pub async fn read(&self) -> Result<Record, Error> {
        Ok(self.parse(self.store.load().await.map_err(Error::Unavailable)?.as_deref()))
    }

    /// Applies `change` to the latest record, and stores the result unless it returns false.
    pub async fn update(&self, change: impl Fn(&mut Record) -> bool) -> Result<bool, Error> {
        loop {
            let old = self.store.load().await.map_err(Error::Unavailable)?;
            let mut record = self.parse(old.as_deref());
            if !change(&mut record) {
                return Ok(false);
            }
            if self.store.swap(old.as_deref(), json!(record).to_string()).await.map_err(Error::Unavailable)? {
                return Ok(true);
            }
        }
    }
}

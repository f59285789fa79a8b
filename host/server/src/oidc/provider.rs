//! What the provider publishes, kept current, and the requests that are made to it.

use std::{
    collections::HashMap,
    error::Error,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use jsonwebtoken::Header;
use mortise_runtime::model::Digest;
use parking_lot::RwLock;
use reqwest::{Client, RequestBuilder};
use serde::Deserialize;
use serde_json::Value;

use super::{
    access_token::Verified,
    error_code, is_protected,
    keys::{Keys, Rejection},
};
use crate::problem::Problem;

/// Bounds how long a key that the provider has withdrawn is still believed.
const REFRESH: Duration = Duration::from_secs(300);
/// Anyone can send a token with an unknown key, so this bounds the requests that they can cause.
const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 1 << 20;

pub(super) struct Provider {
    issuer: String,
    client: OnceLock<Result<Client, String>>,
    /// It stays while the provider is down.
    latest: RwLock<Option<Arc<Published>>>,
    /// When the last fetch ended, and how. Held during one.
    last_fetch: tokio::sync::Mutex<Option<(Instant, Result<(), String>)>>,
}

pub(super) struct Published {
    pub metadata: Metadata,
    keys: Keys,
    /// The access tokens that these keys have verified, which are thus forgotten with them.
    pub verified: RwLock<HashMap<Digest, Verified>>,
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    pub userinfo_endpoint: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    #[serde(default)]
    pub authorization_response_iss_parameter_supported: bool,
}

pub(super) fn unavailable(cause: String) -> Problem {
    Problem(StatusCode::SERVICE_UNAVAILABLE, format!("the identity provider is not available: {cause}"))
}

impl Provider {
    pub fn start(issuer: String) -> Arc<Self> {
        let (client, latest, last_fetch) = Default::default();
        let this = Arc::new(Self { issuer, client, latest, last_fetch });
        let weak = Arc::downgrade(&this);
        tokio::spawn(async move {
            while let Some(provider) = weak.upgrade() {
                let _ = provider.refresh().await;
                tokio::time::sleep(REFRESH).await;
            }
        });
        this
    }

    pub async fn published(self: &Arc<Self>) -> Result<Arc<Published>, Problem> {
        let latest = self.latest.read().clone();
        match latest {
            Some(published) => Ok(published),
            None => self.refetched().await,
        }
    }

    /// With the keys that verified it. A token that no known key has signed makes it look for new ones.
    pub async fn verify(self: &Arc<Self>, token: &str) -> Result<(Arc<Published>, Header, Value), Problem> {
        let mut published = self.published().await?;
        let mut outcome = published.keys.verify(token, &self.issuer);
        if let Err(Rejection::UnknownKey) = outcome {
            published = self.refetched().await?;
            outcome = published.keys.verify(token, &self.issuer);
        }
        let cause = match outcome {
            Ok((header, claims)) => return Ok((published, header, claims)),
            Err(Rejection::UnknownKey) => "no key of the provider's has signed it".into(),
            Err(Rejection::Invalid(cause)) => cause,
        };
        Err(Problem::unauthorized(format!("the token is not valid: {cause}")))
    }

    async fn refetched(self: &Arc<Self>) -> Result<Arc<Published>, Problem> {
        // In a task of its own, so that a client who leaves cannot cut a fetch short and then start another.
        tokio::spawn(self.clone().refresh()).await.expect("fetching does not panic").map_err(unavailable)?;
        Ok(self.latest.read().clone().expect("a fetch has succeeded"))
    }

    async fn refresh(self: Arc<Self>) -> Result<(), String> {
        let mut last = self.last_fetch.lock().await;
        if let Some((_, outcome)) = last.as_ref().filter(|(ended, _)| ended.elapsed() < SHORTEST_PAUSE) {
            return outcome.clone();
        }
        let outcome = self.fetch().await.map(|published| *self.latest.write() = Some(Arc::new(published)));
        if let Err(cause) = &outcome {
            tracing::warn!("cannot fetch the keys of the identity provider {}: {cause}", self.issuer);
        }
        last.insert((Instant::now(), outcome)).1.clone()
    }

    async fn fetch(&self) -> Result<Published, String> {
        let address = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
        let metadata: Metadata = serde_json::from_value(self.ask(|client| client.get(address)).await?)
            .map_err(|error| format!("its metadata is not usable: {error}"))?;
        if metadata.issuer != self.issuer {
            return Err(format!("it calls itself {:?}, and the issuer must be given just so", metadata.issuer));
        }
        let endpoints = [&metadata.jwks_uri, &metadata.authorization_endpoint, &metadata.token_endpoint];
        if let Some(open) = endpoints.into_iter().chain(&metadata.userinfo_endpoint).find(|url| !is_protected(url)) {
            return Err(format!("its endpoint {open:?} is not https"));
        }
        let keys = Keys::from_set(&self.ask(|client| client.get(&metadata.jwks_uri)).await?);
        Ok(Published { metadata, keys, verified: RwLock::default() })
    }

    /// The JSON of a successful reply. The operator chose the provider, so it may be at any address.
    pub async fn ask(&self, request: impl FnOnce(&Client) -> RequestBuilder) -> Result<Value, String> {
        let client = self.client.get_or_init(|| {
            Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .no_proxy()
                .timeout(TIMEOUT)
                .build()
                .map_err(root_cause)
        });
        let request = request(client.as_ref()?).header(reqwest::header::ACCEPT, "application/json");
        let (mut reply, mut body) = (request.send().await.map_err(root_cause)?, Vec::new());
        while let Some(chunk) = reply.chunk().await.map_err(root_cause)? {
            body.extend(chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err(format!("its reply is larger than {MAX_REPLY_BYTES} bytes"));
            }
        }
        match (reply.status(), serde_json::from_slice::<Value>(&body)) {
            (StatusCode::OK, json) => json.map_err(|error| format!("its reply is not JSON: {error}")),
            (status, json) => {
                let error = json.unwrap_or_default();
                let code = error["error"].as_str().map(|code| format!(" ({})", error_code(Some(code))));
                Err(format!("{} answered HTTP {}{}", reply.url(), status.as_u16(), code.unwrap_or_default()))
            }
        }
    }
}

fn root_cause(error: reqwest::Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

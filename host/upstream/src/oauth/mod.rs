//! OAuth for a service over HTTP. rmcp speaks the protocol; this decides when, and keeps what it yields.

mod renewal;
mod sign_in;
mod transport;
mod vault;

use std::{error::Error as _, sync::Arc};

use mortise_egress::{Credential, Egress, Policy};
use parking_lot::Mutex;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, InMemoryCredentialStore, OAuthClientConfig,
    WWWAuthenticateParams,
};
use serde_json::json;
use url::Url;

pub use self::{sign_in::Attempt, vault::CredentialStore};
use self::{
    transport::ThroughEgress,
    vault::{Record, Registration, Token, Vault},
};
use crate::Error;

/// How Mortise is known to the authorization server. With nothing set, it registers itself.
#[derive(Clone, Default)]
pub struct OAuthSettings {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// The address of a client ID metadata document, for the servers that take one.
    pub client_metadata_url: Option<String>,
    /// Asked for in place of those that the server suggests.
    pub scopes: Vec<String>,
    /// Gets tokens with the id and the secret alone, and no browser.
    pub client_credentials: bool,
    /// The sign-in page and the token endpoint, of a service that does not publish them.
    pub endpoints: Option<(String, String)>,
    /// With `endpoints`, sends the client's secret in the body rather than in a header.
    pub secret_in_body: bool,
    /// Sends no request without a token.
    pub required: bool,
}

/// One holder's tokens for one service. Clones share them.
#[derive(Clone)]
pub struct OAuth(Arc<Client>);

struct Client {
    url: Url,
    settings: OAuthSettings,
    transport: Arc<ThroughEgress>,
    vault: Vault,
    /// The outer `None`: not read from the vault yet.
    token: Mutex<Option<Option<Token>>>,
    /// The last `WWW-Authenticate` that turned a request away.
    challenge: Mutex<Option<String>>,
    /// Held while a token is being replaced, so that other requests wait here rather than poll the vault.
    turn: tokio::sync::Mutex<()>,
}

impl OAuth {
    /// `policy` needs the write effect, since a request for a token is a POST.
    pub fn new(
        url: Url,
        settings: OAuthSettings,
        store: Arc<dyn CredentialStore>,
        egress: Egress,
        policy: Policy,
    ) -> Self {
        let (token, challenge, turn) = Default::default();
        let vault = Vault::new(store, &url, settings.client_id.clone());
        let transport = Arc::new(ThroughEgress { egress, policy });
        Self(Arc::new(Client { url, settings, transport, vault, token, challenge, turn }))
    }

    /// Goes by `stored`, which the store holds now, and says whether it has a token that works or can be renewed.
    pub fn adopt(&self, stored: &str) -> bool {
        let record = self.0.vault.parse(Some(stored));
        self.0.adopt(&record).is_some_and(|token| !token.is_due() || record.refresh_token().is_some())
    }

    /// The token to send, if there is any yet.
    pub(crate) async fn token(&self) -> Result<Option<Credential>, Error> {
        let known = self.0.token.lock().clone();
        let token = match known {
            Some(token) => token,
            None => self.0.adopt(&self.0.vault.read().await?),
        };
        match token {
            // If it cannot be replaced, the server may yet take it, and says what it wants if not.
            Some(token) if token.is_due() => {
                Ok(self.replace(Some(token.credential.clone())).await.ok().or(Some(token.credential)))
            }
            None if self.0.settings.required => Err(self.0.sign_in_needed()),
            token => Ok(token.map(|token| token.credential)),
        }
    }

    /// A token in place of the one that `challenge` refused.
    pub(crate) async fn renew(&self, refused: Option<Credential>, challenge: String) -> Result<Credential, Error> {
        self.0.note(challenge);
        self.replace(refused).await
    }

    /// The error for a refusal that only a new sign-in can mend.
    pub(crate) fn give_up(&self, challenge: String) -> Error {
        self.0.note(challenge);
        self.0.sign_in_needed()
    }

    async fn replace(&self, old: Option<Credential>) -> Result<Credential, Error> {
        // In a task of its own, or a cancelled call could lose the only copy of a rotated refresh token.
        let client = self.0.clone();
        let replacing = tokio::spawn(async move { client.replace(old).await });
        replacing.await.map_err(|error| Error::Unavailable(error.to_string()))?
    }
}

impl Client {
    /// Asks anew each time, since a server can move to another authorization server. The store gets what the manager
    /// is granted.
    async fn discover(
        &self,
        challenge: Option<&str>,
    ) -> Result<(AuthorizationManager, AuthorizationMetadata, InMemoryCredentialStore), Error> {
        let mut manager =
            AuthorizationManager::new_with_oauth_http_client(self.url.clone(), self.transport.clone()).await?;
        let yielded = InMemoryCredentialStore::new();
        manager.set_credential_store(yielded.clone());
        let server = match &self.settings.endpoints {
            None => manager.resolve_metadata_from_challenge(challenge).await?.metadata,
            Some((page, tokens)) => {
                manager.set_allow_missing_response_issuer(true);
                let method = if self.settings.secret_in_body { "client_secret_post" } else { "client_secret_basic" };
                let declared = json!({
                    "authorization_endpoint": page,
                    "token_endpoint": tokens,
                    "code_challenge_methods_supported": ["S256"],
                    "token_endpoint_auth_methods_supported": [method],
                });
                serde_json::from_value(declared).expect("it has all that metadata needs")
            }
        };
        manager.set_metadata(server.clone());
        Ok((manager, server, yielded))
    }

    fn configuration(&self, client: &Registration) -> OAuthClientConfig {
        let mut configuration = OAuthClientConfig::new(&client.id, &client.redirect_uri);
        configuration.client_secret = client.secret.clone().or_else(|| self.settings.client_secret.clone());
        configuration
    }

    /// The scopes to ask for. A step up keeps those already granted.
    async fn scopes(&self, manager: &AuthorizationManager, record: &Record) -> Vec<String> {
        let mut scopes = match self.settings.scopes.as_slice() {
            [] => manager.select_initial_scopes(&[]).await,
            chosen => chosen.to_vec(),
        };
        let demands = self.demands();
        if demands.is_insufficient_scope() {
            scopes.extend(demands.scope.iter().flat_map(|scopes| scopes.split_whitespace()).map(String::from));
            scopes.extend(record.tokens.iter().flat_map(|tokens| tokens.granted_scopes.clone()));
        }
        scopes.sort();
        scopes.dedup();
        scopes
    }

    fn adopt(&self, record: &Record) -> Option<Token> {
        self.token.lock().insert(record.token(&self.url)).clone()
    }

    fn note(&self, challenge: String) {
        *self.challenge.lock() = Some(challenge);
    }

    fn demands(&self) -> WWWAuthenticateParams {
        WWWAuthenticateParams::parse(self.challenge.lock().as_deref().unwrap_or_default(), &self.url)
    }

    fn sign_in_needed(&self) -> Error {
        let demands = self.demands();
        Error::Unauthorized(match &demands.scope {
            Some(scope) if demands.is_insufficient_scope() => {
                format!("the server wants a sign-in with the scope {scope:?}")
            }
            _ => "the server wants a sign-in, or other credentials (HTTP 401)".into(),
        })
    }
}

fn issuer(server: &AuthorizationMetadata) -> &str {
    server.issuer.as_deref().unwrap_or(&server.token_endpoint)
}

impl From<AuthError> for Error {
    fn from(error: AuthError) -> Self {
        // The cause names the origin when it is one that has not been granted.
        Self::Unavailable(error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")))
    }
}

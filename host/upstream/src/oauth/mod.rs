//! OAuth for a server over HTTP. rmcp speaks the protocol; this decides when, and keeps what it yields.

mod sign_in;
mod transport;
mod vault;

use std::{error::Error as _, sync::Arc};

use http::HeaderValue;
use parking_lot::Mutex;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, ClientCredentialsConfig, OAuthClientConfig,
    WWWAuthenticateParams,
};
use url::Url;

pub use self::vault::CredentialStore;
use self::{
    sign_in::Attempt,
    transport::ThroughEgress,
    vault::{Record, Token, Vault},
};
use crate::{Error, Remote};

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
}

pub(crate) struct OAuth(Arc<Client>);

struct Client {
    url: Url,
    settings: OAuthSettings,
    transport: Arc<ThroughEgress>,
    vault: Vault,
    /// The outer `None`: not read from the vault yet.
    token: Mutex<Option<Option<Token>>>,
    /// The last `WWW-Authenticate` that turned a request away.
    challenge: Mutex<Option<String>>,
    /// Held while the vault is being changed. A refresh token may work only once.
    turn: tokio::sync::Mutex<()>,
    attempts: Mutex<Vec<Attempt>>,
}

impl OAuth {
    pub fn new(remote: &Remote) -> Self {
        let (token, challenge, turn, attempts) = Default::default();
        Self(Arc::new(Client {
            url: remote.url.clone(),
            settings: remote.oauth.clone(),
            transport: Arc::new(ThroughEgress { egress: remote.egress.clone(), policy: remote.policy.clone() }),
            vault: Vault::new(remote),
            token,
            challenge,
            turn,
            attempts,
        }))
    }

    /// The `Authorization` to send, if there is any yet.
    pub async fn token(&self) -> Result<Option<HeaderValue>, Error> {
        let known = self.0.token.lock().clone();
        let token = match known {
            Some(token) => token,
            None => self.0.adopt(&self.0.vault.read().await?),
        };
        match token {
            // If it cannot be replaced, the server may yet take it, and says what it wants if not.
            Some(token) if token.is_due() => {
                Ok(self.replace(Some(token.header.clone())).await.ok().or(Some(token.header)))
            }
            token => Ok(token.map(|token| token.header)),
        }
    }

    /// A token in place of the one that `challenge` refused.
    pub async fn renew(&self, refused: Option<HeaderValue>, challenge: String) -> Result<HeaderValue, Error> {
        self.0.note(challenge);
        self.replace(refused).await
    }

    /// The error for a refusal that only an operator can mend.
    pub fn give_up(&self, challenge: String) -> Error {
        self.0.note(challenge);
        self.0.sign_in_needed()
    }

    async fn replace(&self, old: Option<HeaderValue>) -> Result<HeaderValue, Error> {
        // In a task of its own, or a cancelled call could lose the only copy of a rotated refresh token.
        let client = self.0.clone();
        let replacing = tokio::spawn(async move { client.replace(old).await });
        replacing.await.map_err(|error| Error::Unavailable(error.to_string()))?
    }
}

impl Client {
    async fn replace(&self, old: Option<HeaderValue>) -> Result<HeaderValue, Error> {
        let _turn = self.turn.lock().await;
        let record = self.vault.read().await?;
        // Another request, or another replica, may have been here first.
        if let Some(token) = self.adopt(&record).filter(|token| Some(&token.header) != old.as_ref()) {
            return Ok(token.header);
        }
        if self.settings.client_credentials {
            self.exchange_client_credentials(&record).await?;
        } else if record.can_refresh() && !self.demands().is_insufficient_scope() {
            self.refresh(&record).await?;
        } else {
            return Err(self.sign_in_needed());
        }
        self.adopt(&self.vault.read().await?).map(|token| token.header).ok_or_else(|| self.sign_in_needed())
    }

    async fn refresh(&self, record: &Record) -> Result<(), Error> {
        let (mut manager, server) = self.discover().await?;
        let known = record.client.as_ref().filter(|client| client.issuer == issuer(&server));
        let known = known.ok_or_else(|| self.sign_in_needed())?;
        let mut client = OAuthClientConfig::new(&known.id, &known.redirect_uri);
        client.client_secret = known.secret.clone().or_else(|| self.settings.client_secret.clone());
        manager.configure_client(client)?;
        match manager.refresh_token().await {
            Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => Err(self.sign_in_needed()),
            refreshed => Ok(refreshed.map(drop)?),
        }
    }

    async fn exchange_client_credentials(&self, record: &Record) -> Result<(), Error> {
        let (Some(client_id), Some(client_secret)) =
            (self.settings.client_id.clone(), self.settings.client_secret.clone())
        else {
            return Err(Error::Unavailable("the client credentials grant needs a client id and a secret".into()));
        };
        let (mut manager, _) = self.discover().await?;
        let mut scopes = self.scopes(&manager, record).await;
        scopes.retain(|scope| scope != "offline_access");
        let resource = Some(self.url.to_string());
        let grant = ClientCredentialsConfig::ClientSecret { client_id, client_secret, scopes, resource };
        manager.validate_client_credentials_metadata(&grant)?;
        manager.configure_client_credentials(&grant)?;
        Ok(manager.exchange_client_credentials(&grant).await.map(drop)?)
    }

    /// Asks anew each time, since a server can move to another authorization server.
    async fn discover(&self) -> Result<(AuthorizationManager, AuthorizationMetadata), Error> {
        let mut manager =
            AuthorizationManager::new_with_oauth_http_client(self.url.clone(), self.transport.clone()).await?;
        manager.set_credential_store(self.vault.clone());
        let challenge = self.challenge.lock().clone();
        let server = manager.resolve_metadata_from_challenge(challenge.as_deref()).await?.metadata;
        manager.set_metadata(server.clone());
        Ok((manager, server))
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
        self.token.lock().insert(record.token()).clone()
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

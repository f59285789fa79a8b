//! The authorization code flow, in the two halves either side of the operator's browser.

use std::time::Duration;

use rmcp::transport::auth::{AuthorizationManager, AuthorizationMetadata, OAuthClientConfig};
use tokio::time::Instant;
use url::Url;

use super::{Client, OAuth, issuer, vault::Registration};
use crate::Error;

const MAX_ATTEMPTS: usize = 8;
const ATTEMPT_LIFE: Duration = Duration::from_secs(600);

/// A sign-in whose browser has not come back.
pub(super) struct Attempt {
    state: String,
    manager: AuthorizationManager,
    client: Registration,
    started: Instant,
}

impl Attempt {
    fn is(&self, state: &str) -> bool {
        self.state == state && self.started.elapsed() < ATTEMPT_LIFE
    }
}

impl OAuth {
    pub async fn begin(&self, redirect_uri: &str) -> Result<String, Error> {
        let refuse = |reason: &str| Err(Error::Unavailable(reason.into()));
        let (mut manager, server) = self.0.discover().await?;
        // With no issuer there was no metadata at all, as 2025-03-26 allowed.
        if server.issuer.is_some() && server.code_challenge_methods_supported.is_none() {
            return refuse("the authorization server does not say that it supports PKCE");
        }
        if !Url::parse(&server.authorization_endpoint).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            return refuse("the authorization server's sign-in page is not at an http or https address");
        }
        let scopes = self.0.scopes(&manager, &self.0.vault.read().await?).await;
        let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
        let client = self.0.identify(&mut manager, &server, redirect_uri, &scopes).await?;
        let address = manager.get_authorization_url(&scopes).await?;
        let parsed = Url::parse(&address).ok();
        let Some((_, state)) = parsed.iter().flat_map(Url::query_pairs).filter(|(key, _)| key == "state").last() else {
            return refuse("the sign-in address has no state");
        };
        let mut attempts = self.0.attempts.lock();
        if attempts.len() == MAX_ATTEMPTS {
            attempts.remove(0);
        }
        attempts.push(Attempt { state: state.into(), manager, client, started: Instant::now() });
        Ok(address)
    }

    pub fn awaits(&self, state: &str) -> bool {
        self.0.attempts.lock().iter().any(|attempt| attempt.is(state))
    }

    pub async fn finish(&self, state: &str, code: &str, issuer: Option<&str>) -> Result<(), Error> {
        let attempt = self.0.attempts.lock().extract_if(.., |attempt| attempt.is(state)).next();
        let attempt =
            attempt.ok_or_else(|| Error::Unavailable("this sign-in has expired or is already done".into()))?;
        let _turn = self.0.turn.lock().await;
        attempt.manager.exchange_code_for_token_with_issuer(code, state, issuer).await?;
        let record = self.0.vault.update(|record| record.client = Some(attempt.client)).await?;
        self.0.adopt(&record);
        Ok(())
    }
}

impl Client {
    /// Gives `manager` a client id: the operator's, or a metadata document's, or a newly registered one.
    async fn identify(
        &self,
        manager: &mut AuthorizationManager,
        server: &AuthorizationMetadata,
        redirect_uri: &str,
        scopes: &[&str],
    ) -> Result<Registration, Error> {
        let takes_documents =
            server.additional_fields.get("client_id_metadata_document_supported").is_some_and(|flag| flag == true);
        let document = self.settings.client_metadata_url.as_ref().filter(|_| takes_documents);
        let (id, secret) = match self.settings.client_id.as_ref().or(document) {
            Some(id) => {
                let mut client = OAuthClientConfig::new(id, redirect_uri);
                client.client_secret.clone_from(&self.settings.client_secret);
                manager.configure_client(client)?;
                (id.clone(), None)
            }
            None if server.registration_endpoint.is_none() => {
                let reason = "the authorization server does not let clients register; give a client id from its owner";
                return Err(Error::Unavailable(reason.into()));
            }
            None => {
                // OpenID servers refuse a redirect address that does not fit the kind of application.
                let kind = if redirect_uri.starts_with("https:") { "web" } else { "native" };
                manager.configure_client(OAuthClientConfig::new("", redirect_uri).with_application_type(kind))?;
                let client = manager.register_client("Mortise", redirect_uri, scopes).await?;
                (client.client_id, client.client_secret)
            }
        };
        Ok(Registration { issuer: issuer(server).into(), id, secret, redirect_uri: redirect_uri.into() })
    }
}

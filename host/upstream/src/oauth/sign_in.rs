//! The authorization code flow, in the two halves either side of a browser. Different replicas may run them.

use rmcp::transport::auth::{
    AuthorizationManager, AuthorizationMetadata, InMemoryStateStore, OAuthClientConfig, StateStore,
    StoredAuthorizationState,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{Client, OAuth, issuer, renewal::taken, vault::Registration};
use crate::Error;

/// A sign-in whose browser has not come back. It holds secrets.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    request: StoredAuthorizationState,
    client: Registration,
    challenge: Option<String>,
}

impl OAuth {
    /// Returns the address for the browser, which comes back to `redirect_uri` with `state`.
    pub async fn begin(&self, redirect_uri: &str, state: &str) -> Result<(String, Attempt), Error> {
        let refuse = |reason: &str| Err(Error::Unavailable(reason.into()));
        let challenge = self.0.challenge.lock().clone();
        let (mut manager, server, _) = self.0.discover(challenge.as_deref()).await?;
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
        let requests = InMemoryStateStore::new();
        manager.set_state_store(requests.clone());
        let Ok(mut address) = Url::parse(&manager.get_authorization_url(&scopes).await?) else {
            return refuse("the sign-in address is not a URL");
        };
        // rmcp files the request under a state of its own, which tells another replica nothing.
        let (own, others): (Vec<_>, Vec<_>) = address.query_pairs().into_owned().partition(|(key, _)| key == "state");
        let Some(request) = requests.load(own.last().map_or("", |(_, own)| own)).await? else {
            return refuse("the sign-in address has no state");
        };
        address.query_pairs_mut().clear().extend_pairs(others).append_pair("state", state);
        Ok((address.into(), Attempt { request, client, challenge }))
    }

    /// Trades the code that the browser came back with, and returns the text to put in the store.
    pub async fn finish(&self, attempt: Attempt, code: &str, mut issuer: Option<&str>) -> Result<String, Error> {
        let Attempt { request, client, challenge } = attempt;
        // Declared endpoints come with no issuer to compare, but a code from another server must not be passed on.
        if let Some((page, _)) = &self.0.settings.endpoints
            && let Some(issuer) = issuer.take()
            && Url::parse(issuer).map(|url| url.origin()) != Url::parse(page).map(|url| url.origin())
        {
            return Err(Error::Unavailable("the code comes from another authorization server".into()));
        }
        let (mut manager, _, yielded) = self.0.discover(challenge.as_deref()).await?;
        manager.configure_client(self.0.configuration(&client))?;
        let (requests, key) = (InMemoryStateStore::new(), request.csrf_token.clone());
        requests.save(&key, request).await?;
        manager.set_state_store(requests);
        let exchanged = manager.exchange_code_for_token_with_issuer(code, &key, issuer).await;
        exchanged.map_err(|error| self.0.masked(error, client.secret.as_deref()))?;
        let mut record = self.0.vault.parse(None);
        (record.client, record.tokens) = (Some(client), taken(&yielded).await);
        Ok(json!(record).to_string())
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
            Some(id) => (id.clone(), None),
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
        let client = Registration { issuer: issuer(server).into(), id, secret, redirect_uri: redirect_uri.into() };
        manager.configure_client(self.configuration(&client))?;
        Ok(client)
    }
}

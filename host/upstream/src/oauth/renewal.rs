//! Replacing an access token, once, however many requests and replicas find it spent.

use std::time::{Duration, SystemTime};

use mortise_egress::{Credential, Scrubber};
use rmcp::transport::auth::{
    AuthError, ClientCredentialsConfig, CredentialStore, InMemoryCredentialStore, StoredCredentials,
};

use super::{Client, issuer, vault::Record};
use crate::Error;

/// Longer than a request to the token endpoint may take. It matters only if the replica that holds it dies.
const CLAIM: Duration = Duration::from_secs(20);
const CLAIM_POLL: Duration = Duration::from_millis(100);

impl Client {
    pub(super) async fn replace(&self, old: Option<Credential>) -> Result<Credential, Error> {
        let _turn = self.turn.lock().await;
        loop {
            let record = self.vault.read().await?;
            // Another request, or another replica, may have been here first.
            let newer = self.adopt(&record).filter(|token| Some(&token.credential) != old.as_ref() && !token.is_due());
            if let Some(token) = newer {
                return Ok(token.credential);
            } else if record.is_claimed() {
                tokio::time::sleep(CLAIM_POLL).await;
                continue;
            } else if self.settings.client_credentials {
                self.exchange_client_credentials(&record).await?;
            } else if record.refresh_token().is_none() || self.demands().is_insufficient_scope() {
                return Err(self.sign_in_needed());
            } else if !self.refresh(&record).await? {
                continue;
            }
            let token = self.adopt(&self.vault.read().await?);
            return token.map(|token| token.credential).ok_or_else(|| self.sign_in_needed());
        }
    }

    /// Returns false if another replica got in first. A server that sees a refresh token twice may revoke the grant.
    async fn refresh(&self, record: &Record) -> Result<bool, Error> {
        let challenge = self.challenge.lock().clone();
        let (mut manager, server, yielded) = self.discover(challenge.as_deref()).await?;
        let known = record.client.as_ref().filter(|client| client.issuer == issuer(&server));
        let (known, tokens) = known.zip(record.tokens.clone()).ok_or_else(|| self.sign_in_needed())?;
        manager.configure_client(self.configuration(known))?;
        yielded.save(tokens).await?;

        let claim = |latest: &mut Record| {
            let is_free = latest.has_tokens_of(record) && !latest.is_claimed();
            latest.claimed_until = Some(SystemTime::now() + CLAIM);
            is_free
        };
        if !self.vault.update(claim).await? {
            return Ok(false);
        }
        let (tokens, outcome) = match manager.refresh_token().await {
            Ok(_) => (taken(&yielded).await, Ok(true)),
            Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => (None, Ok(true)),
            Err(error) => (record.tokens.clone(), Err(self.masked(error, record.refresh_token().as_deref()))),
        };
        let settle = |latest: &mut Record| {
            // A new sign-in may have taken the record's place meanwhile.
            let is_ours = latest.has_tokens_of(record);
            (latest.tokens, latest.claimed_until) = (tokens.clone(), None);
            is_ours
        };
        self.vault.update(settle).await.and(outcome)
    }

    async fn exchange_client_credentials(&self, record: &Record) -> Result<(), Error> {
        let (Some(client_id), Some(client_secret)) =
            (self.settings.client_id.clone(), self.settings.client_secret.clone())
        else {
            return Err(Error::Unavailable("the client credentials grant needs a client id and a secret".into()));
        };
        let challenge = self.challenge.lock().clone();
        let (mut manager, _, yielded) = self.discover(challenge.as_deref()).await?;
        let mut scopes = self.scopes(&manager, record).await;
        scopes.retain(|scope| scope != "offline_access");
        let resource = Some(self.url.to_string());
        let grant = ClientCredentialsConfig::ClientSecret { client_id, client_secret, scopes, resource };
        manager.validate_client_credentials_metadata(&grant)?;
        manager.configure_client_credentials(&grant)?;
        manager.exchange_client_credentials(&grant).await.map_err(|error| self.masked(error, None))?;
        let tokens = taken(&yielded).await;
        let keep = |latest: &mut Record| {
            latest.tokens.clone_from(&tokens);
            true
        };
        self.vault.update(keep).await.map(drop)
    }

    /// A token endpoint may quote what it was sent.
    pub(super) fn masked(&self, error: AuthError, sent: Option<&str>) -> Error {
        let scrubber = Scrubber::new(sent.into_iter().chain(self.settings.client_secret.as_deref()));
        let text = scrubber.scrub(Error::from(error).to_string().into());
        Error::Unavailable(String::from_utf8_lossy(&text).into())
    }
}

pub(super) async fn taken(yielded: &InMemoryCredentialStore) -> Option<StoredCredentials> {
    yielded.load().await.ok().flatten()
}

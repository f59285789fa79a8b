//! From a manifest to an OAuth client whose tokens are sealed in the database, where every replica finds them.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use mortise_egress::{EgressError, Policy};
use mortise_model::{Effect, Plugin, Rights};
use mortise_store::StoreError;
use mortise_upstream::{CredentialStore, OAuth, OAuthSettings};
use tokio::time::Instant;

use super::slot::{Record, Slot};
use crate::loading::Reconciler;

/// For the sign-in of an MCP plugin itself.
pub(crate) fn shared_client(host: &Reconciler, plugin: &Arc<Plugin>) -> Result<OAuth, String> {
    let address = plugin.package.manifest.runtime.as_ref().and_then(|runtime| runtime.address());
    client(host, plugin, address, settings(plugin)?, Slot::credential(plugin.id(), None), None)
}

/// `id` names the one credential of the user's that it may read and refresh.
pub(super) fn personal_client(host: &Reconciler, plugin: &Arc<Plugin>, user: &str, id: &str) -> Result<OAuth, String> {
    let address = plugin.wanted_credential().and_then(|wanted| wanted.address());
    // The client credentials grant stands for the plugin, and for no person.
    let settings = OAuthSettings { required: true, client_credentials: false, ..settings(plugin)? };
    client(host, plugin, address.as_deref(), settings, Slot::credential(plugin.id(), Some(user)), Some(id.into()))
}

fn client(
    host: &Reconciler,
    plugin: &Arc<Plugin>,
    address: Option<&str>,
    settings: OAuthSettings,
    slot: Slot,
    id: Option<String>,
) -> Result<OAuth, String> {
    let url = address.and_then(|address| address.parse().ok()).ok_or_else(|| EgressError::InvalidUrl.to_string())?;
    let rights = Rights { plugin: plugin.clone(), effect: Effect::Write };
    let policy = Policy { rights, deadline: Instant::now(), max_body_bytes: host.limits.http_bytes };
    let store = SealedTokens { host: host.upstreams.reconciler.clone(), slot, id };
    Ok(OAuth::new(url, settings, Arc::new(store), host.sandbox.egress().clone(), policy))
}

fn settings(plugin: &Plugin) -> Result<OAuthSettings, String> {
    let manifest = &plugin.package.manifest;
    let credential = manifest.credential.as_ref();
    let endpoints = credential.and_then(|declared| declared.authorization_url.clone().zip(declared.token_url.clone()));
    let mut settings = OAuthSettings { endpoints, ..OAuthSettings::default() };
    for (key, value) in manifest.runtime.iter().flat_map(|runtime| &runtime.oauth().0) {
        match (key.as_str(), value.as_str()) {
            ("clientId", _) => settings.client_id = Some(value.clone()),
            ("clientSecret", _) => {
                // A published manifest names a secret setting instead.
                let token_origin = credential.and_then(|declared| declared.token_origin());
                let mut for_it = plugin.settings.secrets.iter().filter(|s| Some(&s.origin) == token_origin.as_ref());
                let named = for_it.find(|secret| secret.placeholder() == *value);
                settings.client_secret = Some(named.map_or(value, |secret| &secret.value).clone());
            }
            ("clientSecretIn", "header" | "body") => settings.secret_in_body = value == "body",
            ("clientSecretIn", _) => return Err(r#"oauth's "clientSecretIn" is "header" or "body""#.into()),
            ("clientMetadataUrl", _) => settings.client_metadata_url = Some(value.clone()),
            ("scope", _) => settings.scopes = value.split_whitespace().map(Into::into).collect(),
            ("grant", "authorization_code") => {}
            ("grant", "client_credentials") => settings.client_credentials = true,
            ("grant", _) => return Err(r#"oauth's "grant" is "authorization_code" or "client_credentials""#.into()),
            _ => {
                let known = "clientId, clientSecret, clientSecretIn, clientMetadataUrl, scope and grant";
                return Err(format!("oauth has the unknown key {key:?}; its keys are {known}"));
            }
        }
    }
    if settings.client_secret.is_some() && settings.client_id.is_none() {
        return Err(r#"oauth has a "clientSecret" but no "clientId""#.into());
    }
    Ok(settings)
}

struct SealedTokens {
    host: Weak<Reconciler>,
    slot: Slot,
    id: Option<String>,
}

impl SealedTokens {
    /// The row as it is stored, and its record if that is this client's.
    async fn read(&self) -> Result<(Arc<Reconciler>, Option<Vec<u8>>, Option<Record>), String> {
        let host = self.host.upgrade().ok_or("the host is stopping")?;
        let content = host.store.sealed_for(&self.slot.kind, &self.slot.plugin).await.map_err(|e| e.to_string())?;
        let open = || content.as_ref().and_then(|content| self.slot.open::<Record>(&host, content));
        let mut record = open();
        if content.is_some() && record.is_none() {
            // The key may have been rotated a moment ago.
            host.vault.keyring.reload().await.map_err(|error| error.to_string())?;
            record = open();
        }
        Ok((host, content, record.filter(|record| self.id.as_ref().is_none_or(|id| *id == record.id))))
    }
}

#[async_trait]
impl CredentialStore for SealedTokens {
    async fn load(&self) -> Result<Option<String>, String> {
        Ok(self.read().await?.2.map(|record| record.secret))
    }

    async fn swap(&self, old: Option<&str>, new: String) -> Result<bool, String> {
        let (host, content, record) = self.read().await?;
        let record = match record {
            record if record.as_ref().map(|record| record.secret.as_str()) != old => return Ok(false),
            Some(record) => Record { secret: new, ..record },
            None if self.id.is_some() => return Err("the credential has been removed".into()),
            None => Record::new(None, new),
        };
        let (Slot { kind, plugin }, sealed) = (&self.slot, self.slot.seal(&host, &record));
        match host.store.swap_sealed(kind, plugin, content.as_deref(), sealed.as_bytes()).await {
            Err(StoreError::KeyReplaced) => host.vault.keyring.reload().await.map(|_| false).map_err(|e| e.to_string()),
            swapped => swapped.map_err(|error| error.to_string()),
        }
    }
}

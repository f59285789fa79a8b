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
    client(host, plugin, address, settings(plugin), Slot::credential(plugin.id(), None), None)
}

/// `id` names the one credential of the user's that it may read and refresh.
pub(super) fn personal_client(host: &Reconciler, plugin: &Arc<Plugin>, user: &str, id: &str) -> Result<OAuth, String> {
    let address = plugin.wanted_credential().and_then(|wanted| wanted.address());
    // The client credentials grant stands for the plugin, and for no person.
    let settings = OAuthSettings { required: true, client_credentials: false, ..settings(plugin) };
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

/// The loader has checked the keys.
fn settings(plugin: &Plugin) -> OAuthSettings {
    let manifest = &plugin.package.manifest;
    let get = |key: &str| manifest.runtime.as_ref()?.oauth().0.get(key).cloned();
    let credential = manifest.credential.as_ref();
    // A published manifest names a secret setting in place of the client's secret.
    let filled = |given: String| {
        let token_origin = credential.and_then(|declared| declared.token_origin());
        let mut for_it = plugin.settings.secrets.iter().filter(|secret| Some(&secret.origin) == token_origin.as_ref());
        for_it.find(|secret| secret.placeholder() == given).map_or(given, |secret| secret.value.clone())
    };
    OAuthSettings {
        client_id: get("clientId"),
        client_secret: get("clientSecret").map(filled),
        client_metadata_url: get("clientMetadataUrl"),
        scopes: get("scope").unwrap_or_default().split_whitespace().map(Into::into).collect(),
        client_credentials: get("grant").is_some_and(|grant| grant == "client_credentials"),
        endpoints: credential.and_then(|declared| declared.authorization_url.clone().zip(declared.token_url.clone())),
        secret_in_body: get("clientSecretIn").is_some_and(|place| place == "body"),
        required: false,
    }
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

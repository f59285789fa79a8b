use std::sync::{Arc, Weak};

use async_trait::async_trait;
use mortise_model::PluginId;
use mortise_upstream::CredentialStore;

use crate::loading::Reconciler;

const KIND: &str = "oauth";

/// A plugin's OAuth tokens, encrypted in the database, where every replica finds them.
pub(super) struct SealedCredentials {
    pub reconciler: Weak<Reconciler>,
    pub plugin: PluginId,
}

impl SealedCredentials {
    fn host(&self) -> Result<(Arc<Reconciler>, String), String> {
        Ok((self.reconciler.upgrade().ok_or("the host is stopping")?, format!("{KIND} {}", self.plugin)))
    }
}

#[async_trait]
impl CredentialStore for SealedCredentials {
    async fn load(&self) -> Result<Option<String>, String> {
        let (host, purpose) = self.host()?;
        let all = host.store.sealed(KIND).await.map_err(|error| error.to_string())?;
        Ok(all.into_iter().find(|(id, _)| *id == self.plugin).and_then(|(_, sealed)| host.vault.open(&purpose, sealed)))
    }

    async fn save(&self, credentials: String) -> Result<(), String> {
        let (host, purpose) = self.host()?;
        let sealed = host.vault.seal(&purpose, &credentials);
        host.store.set_sealed(KIND, &self.plugin, sealed.as_bytes()).await.map_err(|error| error.to_string())
    }
}

//! Where credentials lie in the `sealed` table.

use mortise_model::PluginId;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, loading::Reconciler, random_key};

/// The kind of a person's credential is this and then their name.
pub(super) const PERSONAL: &str = "credential:";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// New each time that a credential is given. A refresh keeps it.
    pub id: String,
    /// The terms that a person gave it under.
    pub binding: Option<[u8; 32]>,
    /// The API key, or what the OAuth client keeps.
    pub secret: String,
    pub saved_at: String,
}

impl Record {
    pub fn new(binding: Option<[u8; 32]>, secret: String) -> Self {
        Self { id: random_key(), binding, secret, saved_at: format!("{:.3}", jiff::Timestamp::now()) }
    }
}

/// One row. Its content opens only under its own kind and plugin, so it cannot be moved to another person.
pub(super) struct Slot {
    pub kind: String,
    pub plugin: PluginId,
}

impl Slot {
    /// With no user, the one that all of the plugin's callers share.
    pub fn credential(plugin: &PluginId, user: Option<&str>) -> Self {
        Self { kind: user.map_or_else(|| "oauth".into(), |user| format!("{PERSONAL}{user}")), plugin: plugin.clone() }
    }

    /// For the sign-in that is to fill this slot.
    pub fn pending(&self) -> Self {
        Self { kind: format!("pending {}", self.kind), plugin: self.plugin.clone() }
    }

    fn purpose(&self) -> String {
        format!("{} {}", self.kind, self.plugin)
    }

    pub fn seal(&self, host: &Reconciler, value: &impl Serialize) -> String {
        host.vault.seal(&self.purpose(), value)
    }

    pub fn open<T: DeserializeOwned>(&self, host: &Reconciler, content: &[u8]) -> Option<T> {
        host.vault.open(&self.purpose(), content)
    }

    pub async fn read<T: DeserializeOwned>(&self, host: &Reconciler) -> Result<Option<T>, Error> {
        Ok(host.store.sealed_for(&self.kind, &self.plugin).await?.and_then(|content| self.open(host, &content)))
    }

    /// It is in force in this process when this returns.
    pub async fn write(&self, host: &Reconciler, value: &(impl Serialize + Sync)) -> Result<(), Error> {
        host.store.set_sealed(&self.kind, &self.plugin, self.seal(host, value).as_bytes()).await?;
        host.apply_choices().await
    }

    /// Says whether it held anything.
    pub async fn clear(&self, host: &Reconciler) -> Result<bool, Error> {
        let existed = host.store.remove_sealed(&self.kind, &self.plugin).await?;
        host.apply_choices().await.map(|()| existed)
    }
}

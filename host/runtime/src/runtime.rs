use std::{collections::BTreeSet, sync::Arc};

use mortise_egress::Egress;
use mortise_model::{Limits, Plugin, Right, Tool};
use mortise_sandbox::Sandbox;
use mortise_store::Store;
use serde_json::{Map, Value};
use tokio::sync::watch;

use crate::{
    Approvals, Bulletin, Config, Error, Peers, Satellite, Snapshot, Vault, admission::Gate, audit::Audit, host::Host,
    loading::Reconciler,
};

/// One organisation's part of a running host. Clones share it, and the host stops when the last one is dropped.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    host: Arc<Host>,
    reconciler: Arc<Reconciler>,
}

impl Runtime {
    /// Returns the organisation `default`, once its first registry is built. It compiles nothing, and a bad plugin
    /// does not make it fail.
    pub async fn start(config: Config) -> Result<Self, Error> {
        let host = Arc::new(Host::start(config).await?);
        Ok(Self(Arc::new(Shared { reconciler: host.organisations.default.clone(), host })))
    }

    pub fn organisation(&self) -> &str {
        self.store().organisation()
    }

    /// Another organisation of the same host.
    pub async fn sibling(&self, name: &str) -> Result<Self, Error> {
        let reconciler = self.0.host.organisations.get(name).await?;
        Ok(Self(Arc::new(Shared { host: self.0.host.clone(), reconciler })))
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.0.reconciler.current.load_full()
    }

    /// Is marked as changed whenever a new snapshot has replaced the last.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.reconciler.changes.subscribe()
    }

    /// Takes in at once what other processes have changed in the database.
    pub async fn catch_up(&self) -> Result<(), Error> {
        self.0.reconciler.apply_choices().await
    }

    pub fn limits(&self) -> &Limits {
        &self.0.host.organisations.config.limits
    }

    /// The plugin with this id, whether it is running or not.
    pub fn plugin(&self, id: &str) -> Result<Arc<Plugin>, Error> {
        self.snapshot().plugin(id).cloned()
    }

    /// Stores the switch, and says whether that changed it. It is in force when this returns.
    pub async fn set_enabled(&self, plugin: &Plugin, enabled: bool) -> Result<bool, Error> {
        let changed = self.store().set_enabled(plugin.id(), enabled).await?;
        self.0.reconciler.apply_choices().await.map(|()| changed)
    }

    /// Like [`Self::set_enabled`], for a switch that overrides the tool's declaration.
    pub async fn set_tool_enabled(&self, tool: &Tool, enabled: bool) -> Result<bool, Error> {
        let changed = self.store().set_tool_enabled(tool.plugin.id(), &tool.id, enabled).await?;
        self.0.reconciler.apply_choices().await.map(|()| changed)
    }

    /// Replaces what is approved for `plugin`. It is in force for calls that start after this returns.
    pub async fn approve(&self, plugin: &Plugin, rights: &BTreeSet<Right>) -> Result<(), Error> {
        if plugin.package.is_bundled() {
            return Err(Error::Bundled(plugin.id().clone()));
        }
        // What the settings grant needs no approval, and may be sent back with the rest.
        if let Some(extra) = rights.difference(&plugin.granted).find(|right| !plugin.can_be_granted(right)) {
            return Err(Error::NotAsked(plugin.id().clone(), extra.clone()));
        }
        let allowance = self.allowance().await?;
        if let Some(beyond) = rights.iter().find(|right| !allowance.covers(right)) {
            return Err(Error::BeyondAllowance(beyond.clone()));
        }
        let withdraws_address =
            plugin.granted.difference(rights).any(Right::is_address) && rights.is_subset(&plugin.granted);
        if withdraws_address && self.snapshot().definition(plugin).is_some() {
            return Err(Error::Refused(
                "giving a plugin an address approves it; edit or disable the plugin instead".into(),
            ));
        }
        self.store().set_approved(plugin.id(), rights).await?;
        self.0.reconciler.apply_choices().await
    }

    /// What an operator has set for `plugin`, without the secrets.
    pub async fn settings(&self, plugin: &Plugin) -> Map<String, Value> {
        self.0.reconciler.stored_settings(plugin.id()).await.values
    }

    /// Replaces the settings. A secret that is left out is kept, and one that is null or empty is cleared.
    pub async fn set_settings(&self, plugin: &Plugin, values: Map<String, Value>) -> Result<(), Error> {
        self.0.reconciler.set_settings(plugin, values).await
    }

    pub fn approvals(&self) -> &Approvals {
        &self.0.reconciler.approvals
    }

    pub fn audit(&self) -> &Audit {
        &self.0.reconciler.audit
    }

    pub fn bulletin(&self) -> &Bulletin {
        &self.0.reconciler.bulletin
    }

    pub fn peers(&self) -> &Peers {
        &self.0.reconciler.peers
    }

    pub fn vault(&self) -> &Vault {
        &self.0.reconciler.vault
    }

    pub(crate) fn host(&self) -> &Host {
        &self.0.host
    }

    pub(crate) fn egress(&self) -> &Egress {
        self.0.host.sandbox.egress()
    }

    pub(crate) fn satellite(&self, name: &str) -> Option<&dyn Satellite> {
        self.0.host.organisations.config.satellites.get(name).map(Arc::as_ref)
    }

    pub(crate) fn reconciler(&self) -> &Reconciler {
        &self.0.reconciler
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.reconciler.store
    }

    pub(crate) fn sandbox(&self) -> &Arc<Sandbox> {
        &self.0.host.sandbox
    }

    pub(crate) fn gate(&self) -> &Gate {
        &self.0.host.gate
    }
}

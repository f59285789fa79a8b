//! Which resources clients are watching, since a server announces updates only to those that it was asked for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mortise_model::PluginId;

use crate::Runtime;

/// The number of watchers of each resource.
#[derive(Default)]
pub(super) struct Subscriptions(HashMap<PluginId, BTreeMap<String, usize>>);

impl Subscriptions {
    pub fn of(&self, plugin: &PluginId) -> BTreeSet<String> {
        self.0.get(plugin).into_iter().flat_map(BTreeMap::keys).cloned().collect()
    }
}

/// While this lives, an MCP plugin's updates to one resource reach the bulletin.
pub struct ResourceWatch {
    runtime: Runtime,
    plugin: PluginId,
    uri: String,
}

impl Runtime {
    /// `uri` is the plugin's own. Plugins of other kinds announce their updates unasked.
    pub fn watch_resource(&self, plugin: &PluginId, uri: &str) -> ResourceWatch {
        let watch = ResourceWatch { runtime: self.clone(), plugin: plugin.clone(), uri: uri.into() };
        watch.count(1);
        watch
    }
}

impl ResourceWatch {
    fn count(&self, change: isize) {
        let upstreams = self.runtime.upstreams();
        let mut subscriptions = upstreams.subscriptions.lock();
        let counts = subscriptions.0.entry(self.plugin.clone()).or_default();
        match counts.remove(&self.uri).unwrap_or(0).saturating_add_signed(change) {
            0 => {}
            count => drop(counts.insert(self.uri.clone(), count)),
        }
        if let Some(connection) = upstreams.of(&self.plugin) {
            connection.watch_resources(subscriptions.of(&self.plugin));
        }
    }
}

impl Drop for ResourceWatch {
    fn drop(&mut self) {
        self.count(-1);
    }
}

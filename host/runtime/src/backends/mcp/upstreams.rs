//! Keeps the set of connections in step with the registry.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::future::join_all;
use mortise_model::{Caller, Location, Plugin, PluginId, manifest};
use parking_lot::{Mutex, RwLock};
use tokio::time::{timeout, timeout_at};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::{Health, connection::Connection, subscriptions::Subscriptions};
use crate::{Runtime, Snapshot, loading::Reconciler};

/// How long a host that is stopping waits for programs to end and sessions to close.
const FAREWELL: Duration = Duration::from_secs(2);

/// A call keeps its connection, but not the task that reports to the registry, so a replaced one falls silent.
type Reporting = (Arc<Connection>, AbortOnDropHandle<()>);

/// The connections of the active MCP plugins.
pub(crate) struct Upstreams {
    pub reconciler: Weak<Reconciler>,
    pub(super) data: PathBuf,
    pub(super) tasks: TaskTracker,
    pub(super) subscriptions: Mutex<Subscriptions>,
    /// Held while a listing is put in the registry or taken out, so that forgetting an old one cannot undo a new one.
    pub(super) publishing: tokio::sync::Mutex<()>,
    connections: RwLock<HashMap<PluginId, Reporting>>,
}

impl Upstreams {
    pub fn new(reconciler: Weak<Reconciler>, data: PathBuf) -> Self {
        let (tasks, subscriptions, publishing, connections) = Default::default();
        Self { reconciler, data, tasks, subscriptions, publishing, connections }
    }

    /// Starts and stops connections to match a snapshot that was just published. It must not wait.
    pub fn follow(&self, snapshot: &Arc<Snapshot>) {
        let subscriptions = self.subscriptions.lock();
        let mut connections = self.connections.write();
        let mut before = std::mem::take(&mut *connections);
        for plugin in snapshot.registry.plugins.iter().filter(|plugin| plugin.is_active() && !self.tasks.is_closed()) {
            let Some(manifest::Runtime::Mcp(server)) = &plugin.package.manifest.runtime else { continue };
            let suits = before.get(plugin.id()).is_some_and(|(connection, _)| connection.plugin.connects_like(plugin));
            let entry = suits.then(|| before.remove(plugin.id())).flatten().unwrap_or_else(|| {
                let connection = Arc::new(Connection::open(self, snapshot, plugin, server));
                connection.watch_resources(subscriptions.of(plugin.id()));
                let reporting = tokio::spawn(connection.clone().tend(self.reconciler.clone()));
                (connection, AbortOnDropHandle::new(reporting))
            });
            connections.insert(plugin.id().clone(), entry);
        }
        for (stopped, _) in before.into_values() {
            tokio::spawn(forget(self.reconciler.clone(), stopped.plugin.package.location.clone()));
        }
    }

    pub async fn close(&self) {
        self.tasks.close();
        self.connections.write().clear();
        let _ = timeout(FAREWELL, self.tasks.wait()).await;
    }

    pub(super) fn of(&self, plugin: &PluginId) -> Option<Arc<Connection>> {
        Some(self.connections.read().get(plugin)?.0.clone())
    }

    pub(super) fn matching(&self, wanted: impl Fn(&Connection) -> bool) -> Vec<Arc<Connection>> {
        self.connections.read().values().map(|(connection, _)| connection).filter(|c| wanted(c)).cloned().collect()
    }

    /// Why `tool` may be missing from the registry, if its plugin's server is the cause.
    pub fn excuse(&self, tool: &str, caller: &Caller) -> Option<String> {
        let connection =
            self.matching(|connection| connection.would_own(tool) && caller.reaches(connection.plugin.id())).pop()?;
        let cause = match connection.health() {
            Health::Ready => return None,
            Health::Connecting => "it is still connecting".into(),
            Health::Failing(reason) | Health::NeedsAuthorization(reason) => reason,
        };
        Some(format!("the server of {} is not available: {cause}", connection.plugin.id()))
    }
}

/// Takes a listing out of the registry. One that a successor is about to replace stays, so that lists do not flicker.
async fn forget(reconciler: Weak<Reconciler>, location: Location) {
    let Some(reconciler) = reconciler.upgrade() else { return };
    let _turn = reconciler.upstreams.publishing.lock().await;
    let succeeds =
        |connection: &Connection| connection.plugin.package.location == location && connection.upstream.is_ok();
    if reconciler.upstreams.matching(succeeds).is_empty() {
        reconciler.apply_discovery(&location, None).await;
    }
}

impl Runtime {
    /// `None` unless the plugin is an active MCP plugin.
    pub fn health(&self, plugin: &Plugin) -> Option<Health> {
        Some(self.upstreams().of(plugin.id()).filter(|_| plugin.is_active())?.health())
    }

    /// Gives servers that have only just been started a moment to fill the lists. Later it returns at once.
    pub async fn await_listings(&self) {
        let connecting = self.upstreams().matching(|connection| connection.health() == Health::Connecting);
        join_all(connecting.iter().map(|connection| timeout_at(connection.expected_by, connection.settled()))).await;
    }

    /// If the server that would have `tool` is still connecting, waits for that as long as a call may take.
    pub(crate) async fn await_server_of(&self, tool: &str) {
        let owners = self.upstreams().matching(|connection| connection.would_own(tool));
        let _ = timeout(self.limits().time(), join_all(owners.iter().map(|owner| owner.settled()))).await;
    }

    pub(crate) fn upstreams(&self) -> &Upstreams {
        &self.reconciler().upstreams
    }
}

//! One plugin's server, and what it reports to the host.

use std::{
    collections::BTreeSet,
    sync::{Arc, Weak},
    time::Duration,
};

use mortise_egress::Scrubber;
use mortise_model::{Discovery, Offer, Plugin, PluginId, Secret, manifest::McpServer};
use mortise_sandbox::Level;
use mortise_upstream::{Endpoint, Listing, Observer, Remote, Status, Upstream};
use serde::Serialize;
use serde_json::Value;
use tokio::{sync::watch, time::Instant};

use super::{Upstreams, endpoint::endpoint, personal::Sessions};
use crate::{Snapshot, loading::Reconciler, snapshot::Activity};

// How long after it is started a server is worth holding up a list for.
const ADDRESS_GRACE: Duration = Duration::from_secs(2);
const PROGRAM_GRACE: Duration = Duration::from_secs(5);

/// How the connection to an upstream server is doing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(tag = "state", content = "reason", rename_all = "camelCase")]
pub enum Health {
    Connecting,
    Ready,
    Failing(String),
    NeedsAuthorization(String),
}

pub(super) struct Connection {
    /// As it was when the connection was opened.
    pub plugin: Arc<Plugin>,
    /// The error says why no attempt is being made.
    pub upstream: Result<Upstream, String>,
    /// `None` for a program.
    pub remote: Option<Remote>,
    /// If the plugin wants personal credentials, these take its requests, and `upstream` only lists.
    pub sessions: Sessions,
    pub expected_by: Instant,
    pub log: Arc<ServerLog>,
    /// It follows the registry, so that `Ready` means that the tools can be called.
    health: watch::Sender<Health>,
}

impl Connection {
    pub fn open(upstreams: &Upstreams, snapshot: &Snapshot, plugin: &Arc<Plugin>, server: &McpServer) -> Self {
        let client_secret = server.oauth.0.get("clientSecret");
        let log = Arc::new(ServerLog {
            plugin: plugin.id().clone(),
            reconciler: upstreams.reconciler.clone(),
            activity: snapshot.activity[plugin.id()].clone(),
            scrubber: Scrubber::new(server.env.0.values().chain(client_secret).flat_map(|value| Secret::parts(value))),
        });
        let endpoint = endpoint(upstreams, plugin, server);
        let remote = if let Ok(Endpoint::Http(remote)) = &endpoint { Some(Remote::clone(remote)) } else { None };
        let upstream = endpoint.map(|endpoint| Upstream::start(endpoint, log.clone(), &upstreams.tasks));
        let health = upstream.as_ref().map_or_else(|reason| Health::Failing(reason.clone()), |_| Health::Connecting);
        let expected_by = Instant::now() + if server.url.is_some() { ADDRESS_GRACE } else { PROGRAM_GRACE };
        let (sessions, health) = (Sessions::default(), watch::Sender::new(health));
        Self { plugin: plugin.clone(), upstream, remote, sessions, expected_by, log, health }
    }

    /// Whether `tool` has the form of this plugin's names. Only waiting and explaining go by this, never routing.
    pub fn would_own(&self, tool: &str) -> bool {
        tool.replace('.', "_").starts_with(&format!("{}__", self.plugin.id().as_str().replace('.', "_")))
    }

    pub fn health(&self) -> Health {
        self.health.borrow().clone()
    }

    /// Completes once the first attempt to connect has ended, either way.
    pub async fn settled(&self) {
        self.reaches(|health| *health != Health::Connecting).await;
    }

    pub async fn reaches(&self, wanted: impl FnMut(&Health) -> bool) {
        let _ = self.health.subscribe().wait_for(wanted).await;
    }

    pub fn watch_resources(&self, uris: BTreeSet<String>) {
        // With personal credentials, when a resource changes is not everyone's to know.
        if let (Ok(upstream), None) = (&self.upstream, &self.plugin.package.manifest.credential) {
            upstream.watch_resources(uris);
        }
    }

    /// The work in the background, for as long as this is the plugin's connection.
    pub async fn tend(self: Arc<Self>, reconciler: Weak<Reconciler>) {
        tokio::select! {
            () = self.report(reconciler) => {}
            _ = self.sessions.end_when_idle(), if self.plugin.package.manifest.credential.is_some() => {}
        }
    }

    /// Carries each change of the server's listing and status to the host.
    async fn report(&self, reconciler: Weak<Reconciler>) {
        let Ok(upstream) = &self.upstream else { return };
        let mut states = upstream.state();
        let mut applied: Option<Arc<Listing>> = None;
        loop {
            let state = states.borrow_and_update().clone();
            let health = match state.status {
                Status::Connecting => Health::Connecting,
                Status::Ready => Health::Ready,
                Status::Failing(reason) => Health::Failing(self.log.scrub(reason)),
                Status::NeedsAuthorization(reason) => Health::NeedsAuthorization(reason),
            };
            // Until the first attempt ends, what an earlier connection listed stays, so that lists do not flicker.
            if health != Health::Connecting && !applied.as_ref().is_some_and(|old| Arc::ptr_eq(old, &state.listing)) {
                let Some(reconciler) = reconciler.upgrade() else { return };
                let discovery = self.compile(state.listing.clone()).await;
                let _turn = reconciler.upstreams.publishing.lock().await;
                reconciler.apply_discovery(&self.plugin.package.location, discovery).await;
                applied = Some(state.listing);
            }
            if let Health::Failing(reason) | Health::NeedsAuthorization(reason) = &health {
                tracing::warn!("the server of {} is not available: {reason:?}", self.plugin.id());
                self.log.push(Level::Error, reason.clone());
            }
            self.health.send_replace(health);
            if states.changed().await.is_err() {
                return;
            }
        }
    }

    async fn compile(&self, listing: Arc<Listing>) -> Option<Discovery> {
        listing.problems.iter().for_each(|problem| self.log.push(Level::Warn, problem.clone()));
        let package = self.plugin.package.clone();
        let compiling = tokio::task::spawn_blocking(move || {
            let objects = |items: &[Value]| items.iter().filter_map(Value::as_object).cloned().collect();
            let offer = Offer {
                resources: objects(&listing.resources),
                resource_templates: objects(&listing.resource_templates),
                prompts: objects(&listing.prompts),
            };
            Discovery::new(&package, objects(&listing.tools), offer)
        });
        compiling.await.ok()
    }
}

/// Takes what a server says outside any call.
pub(super) struct ServerLog {
    plugin: PluginId,
    reconciler: Weak<Reconciler>,
    activity: Arc<Activity>,
    /// For the secrets that the egress client does not know of.
    scrubber: Scrubber,
}

impl ServerLog {
    const LINE_BYTES: usize = 4096;

    pub fn scrub(&self, text: String) -> String {
        String::from_utf8_lossy(&self.scrubber.scrub(text.into())).into_owned()
    }

    fn push(&self, level: Level, line: String) {
        let line = self.scrub(line);
        self.activity.log.push(&self.plugin, "server", level, &line[..line.floor_char_boundary(Self::LINE_BYTES)]);
    }
}

impl Observer for ServerLog {
    fn log(&self, line: &str) {
        self.push(Level::Info, line.into());
    }

    fn resource_updated(&self, uri: &str) {
        if let Some(reconciler) = self.reconciler.upgrade() {
            reconciler.bulletin.upstream_resource_updated(&self.plugin, uri);
        }
    }
}

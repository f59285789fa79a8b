use std::sync::{Arc, Weak};

use mortise_model::{Plugin, Reply, Tool};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Runtime, Snapshot, exchange::Failure, launch::Launch, loading::Reconciler};

/// How the connection to an upstream server is doing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(tag = "state", content = "reason", rename_all = "camelCase")]
pub enum Health {
    Connecting,
    Ready,
    Failing(String),
    NeedsAuthorization(String),
}

/// The connections of the active MCP plugins.
pub(crate) struct Upstreams {
    _reconciler: Weak<Reconciler>,
}

impl Upstreams {
    pub fn new(reconciler: Weak<Reconciler>) -> Self {
        Self { _reconciler: reconciler }
    }

    /// Starts and stops connections to match a snapshot that was just published. It must not wait.
    pub fn follow(&self, _: &Arc<Snapshot>) {}
}

impl Runtime {
    /// `None` unless the plugin is an active MCP plugin.
    pub fn health(&self, _: &Plugin) -> Option<Health> {
        None
    }
}

pub(super) async fn call_tool(_: Launch, _: &Tool, _: Value) -> Result<Reply, Failure> {
    Err(Failure::new("MCP plugins cannot run yet"))
}

pub(super) async fn request(_: Launch, _: &str, _: Map<String, Value>) -> Result<Value, Failure> {
    Err(Failure::new("MCP plugins cannot run yet"))
}

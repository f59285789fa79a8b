//! What the embedder says about a server, and about each request to it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use http::HeaderMap;
use mortise_egress::{Egress, Policy};
use serde_json::{Map, Value};
use tokio::time::Instant;
use url::Url;

use crate::Authentication;

/// Where a server is.
pub enum Endpoint {
    Http(Box<Remote>),
    Stdio(Command),
}

/// A server that speaks Streamable HTTP.
#[derive(Clone)]
pub struct Remote {
    pub url: Url,
    pub headers: HeaderMap,
    pub authentication: Authentication,
    pub egress: Egress,
    /// Needs the write effect, since every message is a POST. Each request replaces the deadline.
    pub policy: Policy,
}

/// A program that speaks on its standard input and output.
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub max_message_bytes: usize,
}

/// Told of what a server says outside any request. The methods must not block.
pub trait Observer: Send + Sync {
    /// A line of its standard error, stray output, or a log message.
    fn log(&self, line: &str);
    /// A resource named in [`Upstream::watch_resources`](crate::Upstream::watch_resources) has changed.
    fn resource_updated(&self, uri: &str);
}

/// Takes the method and the parameters of a request's progress and log notifications.
pub type Sink = Arc<dyn Fn(&str, Map<String, Value>) + Send + Sync>;

/// The circumstances of one request.
#[derive(Clone)]
pub struct Options {
    /// Tells callers apart, so that a question from the server reaches only the one whose call raised it.
    pub caller: String,
    /// The downstream client's capabilities.
    pub capabilities: Map<String, Value>,
    /// Whether a client with those capabilities may be given an item of `inputRequests`.
    pub can_answer: fn(&Map<String, Value>, &Value) -> bool,
    pub deadline: Instant,
    /// The least severe log messages that `sink` wants, if it wants any.
    pub log_level: Option<String>,
    /// Gets progress if the parameters have a `_meta.progressToken`.
    pub sink: Option<Sink>,
}

impl Options {
    /// For a client that can answer no question and wants no notification.
    pub fn until(deadline: Instant) -> Self {
        Self {
            caller: String::new(),
            capabilities: Map::new(),
            can_answer: |_, _| false,
            deadline,
            log_level: None,
            sink: None,
        }
    }
}

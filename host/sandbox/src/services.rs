//! What a guest reaches through its imports. Each call has its own services, which answer within its rights.

use std::time::Duration;

use async_trait::async_trait;
use mortise_egress::Courier;
use mortise_model::{Caller, Contribution, Denial, ProtocolError};
use mortise_trace::Trace;
use serde::Serialize;
use serde_json::{Map, Value};

pub use crate::imports::mortise::plugin::{catalogue::Request as NestedCall, satellites::Row};

pub trait Services:
    Context + Client + Announce + Storage + Contributions + Scratch + Satellites + Catalogue + Send + Sync
{
}

impl<T: Context + Client + Announce + Storage + Contributions + Scratch + Satellites + Catalogue + Send + Sync> Services
    for T
{
}

pub trait Context {
    fn caller(&self) -> &Caller;

    fn log(&self, level: Level, line: &str);

    fn progress(&self, progress: Progress);

    /// Is told of everything that the guest tries and is refused.
    fn denied(&self, denial: &Denial);

    /// The span that the guest's requests belong under.
    fn trace(&self) -> &Trace;

    /// What sends the guest's requests, if they carry a credential of the caller's.
    fn courier(&self) -> Option<Box<dyn Courier>>;
}

pub trait Client {
    fn capabilities(&self) -> String;

    fn meta(&self) -> String;

    fn ask(&self, key: String, method: &str, params: &str) -> Result<Option<String>, ServiceError>;

    fn keep(&self, key: String, value: String) -> Result<(), ServiceError>;

    fn kept(&self, key: &str) -> Option<String>;

    fn tell(&self, level: Level, message: &str);

    /// Takes what the guest wanted from the client, once it has returned an error.
    fn interruption(&self) -> Option<Box<Interruption>>;
}

pub struct Interruption {
    /// Those that have no answer yet, by key.
    pub questions: Map<String, Value>,
    /// What the next round needs from this one.
    pub state: String,
    /// Why the client could not be asked something.
    pub incapable: Option<ProtocolError>,
}

pub trait Announce {
    fn resource_updated(&self, uri: &str) -> Result<(), ServiceError>;

    fn set_listed(&self, list: List, name: String, listed: bool) -> Result<(), ServiceError>;
}

/// One of the lists that MCP clients are told of changes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum List {
    Tools,
    Prompts,
    Resources,
}

#[async_trait]
pub trait Storage {
    async fn get(&self, key: String) -> Result<Option<Vec<u8>>, ServiceError>;

    async fn scan(&self, prefix: String, after: Option<String>) -> Result<Vec<(String, Vec<u8>)>, ServiceError>;

    /// Sets or deletes an entry, if it holds `only_if` when that is given. Says whether it did.
    async fn write(
        &self,
        key: String,
        value: Option<Vec<u8>>,
        only_if: Option<Option<Vec<u8>>>,
    ) -> Result<bool, ServiceError>;
}

#[async_trait]
pub trait Contributions {
    fn accepted(&self, point: &str) -> Result<&[Contribution], ServiceError>;

    async fn file(&self, point: &str, index: usize, path: String) -> Result<Vec<u8>, ServiceError>;

    async fn files(&self, point: &str, index: usize) -> Result<Vec<String>, ServiceError>;
}

/// The `memo` and `throttle` interfaces.
pub trait Scratch {
    fn recall(&self, key: &str) -> Option<Vec<u8>>;

    fn remember(&self, key: String, value: Vec<u8>) -> Result<(), ServiceError>;

    fn admit(&self, key: String, limit: u32, window: Duration) -> Result<Option<Duration>, ServiceError>;
}

#[async_trait]
pub trait Satellites {
    async fn rows(&self, name: &str, after: Option<(&str, &str)>) -> Result<Vec<Row>, ServiceError>;
}

#[async_trait]
pub trait Catalogue {
    fn tools(&self) -> Vec<String>;

    fn describe(&self, name: &str) -> Option<String>;

    fn request_approval(&self, name: &str, arguments: &str) -> Result<String, ServiceError>;

    async fn call(&self, requests: Vec<NestedCall>) -> Vec<String>;
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Denied(#[from] Denial),
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    Failed(String),
}

impl ServiceError {
    pub fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

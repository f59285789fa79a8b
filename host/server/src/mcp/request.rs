//! A request whose revision is known, and whose `_meta` has been read.

use mortise_runtime::model::ProtocolError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Object,
    message::{Refusal, UNSUPPORTED_VERSION, error},
};

pub(super) const STATELESS: &str = "2026-07-28";
/// Newest first.
pub(super) const REVISIONS: [&str; 5] = [STATELESS, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

impl LogLevel {
    pub fn read(level: &Value) -> Result<Self, ProtocolError> {
        Self::deserialize(level).map_err(|cause| ProtocolError::invalid_params(format!("invalid log level: {cause}")))
    }
}

#[derive(Clone)]
pub(super) struct Request {
    pub id: Value,
    pub method: String,
    /// Without `_meta`.
    pub params: Object,
    /// Without the protocol's own keys.
    pub meta: Object,
    pub stateless: bool,
    pub capabilities: Object,
    pub log_level: Option<LogLevel>,
    pub progress_token: Option<Value>,
}

impl Request {
    /// `announced` is the revision that the transport names, if it does. The box keeps the futures that hold it small.
    pub fn read(id: Value, method: String, mut params: Object, announced: Option<&str>) -> Result<Box<Self>, Refusal> {
        let invalid = |message: String| Refusal::new(&id, ProtocolError::invalid_params(message));
        let mut meta = take_object(&mut params, "_meta").map_err(|error| Refusal::new(&id, error))?.unwrap_or_default();
        let [version, capabilities, _, log_level, progress_token] =
            [VERSION_KEY, CAPABILITIES_KEY, CLIENT_KEY, LOG_LEVEL_KEY, "progressToken"]
                .map(|key| meta.shift_remove(key).filter(|value| !value.is_null()));

        let declared = version.as_ref().and_then(Value::as_str);
        // A handshake negotiates its revision in its parameters, whatever a header says.
        let revision = declared.or(announced.filter(|_| method != "initialize"));
        if let Some(unknown) = revision.filter(|revision| !REVISIONS.contains(revision)) {
            let data = Some(json!({ "supported": REVISIONS, "requested": unknown }));
            let refusal = ProtocolError { data, ..error(UNSUPPORTED_VERSION, "this protocol version is not served") };
            return Err(Refusal::new(&id, refusal));
        }
        let stateless = revision == Some(STATELESS) || method == "server/discover";
        let capabilities = match capabilities {
            _ if stateless && declared.is_none() => return Err(invalid(format!("_meta needs a string {VERSION_KEY}"))),
            Some(Value::Object(capabilities)) => capabilities,
            _ if stateless => return Err(invalid(format!("_meta needs an object {CAPABILITIES_KEY}"))),
            _ => Object::new(),
        };
        if progress_token.as_ref().is_some_and(|token| !token.is_string() && !token.is_number()) {
            return Err(invalid("a progressToken is a string or a number".into()));
        }
        let log_level = log_level.as_ref().map(LogLevel::read).transpose().map_err(|error| Refusal::new(&id, error))?;
        Ok(Box::new(Self { id, method, params, meta, stateless, capabilities, log_level, progress_token }))
    }

    pub fn text(&self, key: &str) -> Result<&str, ProtocolError> {
        self.optional_text(key)?.ok_or_else(|| ProtocolError::invalid_params(format!("{} needs {key:?}", self.method)))
    }

    pub fn optional_text(&self, key: &str) -> Result<Option<&str>, ProtocolError> {
        match self.params.get(key) {
            Some(Value::String(text)) => Ok(Some(text)),
            None | Some(Value::Null) => Ok(None),
            Some(_) => Err(ProtocolError::invalid_params(format!("{key:?} must be a string"))),
        }
    }
}

pub(super) fn take_object(params: &mut Object, key: &str) -> Result<Option<Object>, ProtocolError> {
    match params.swap_remove(key) {
        Some(Value::Object(object)) => Ok(Some(object)),
        None | Some(Value::Null) => Ok(None),
        Some(_) => Err(ProtocolError::invalid_params(format!("{key:?} must be an object"))),
    }
}

//! JSON-RPC messages, as they arrive and as they are sent ahead of a reply.

use std::sync::atomic::{AtomicBool, Ordering};

use mortise_runtime::model::ProtocolError;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::Object;

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const METHOD_NOT_FOUND: i32 = -32601;
pub(super) const HEADER_MISMATCH: i32 = -32020;
pub(super) const UNSUPPORTED_VERSION: i32 = -32022;
pub(super) const CANCELLED: i32 = -32800;

/// Of a method's name, and of an id that is a string.
const NAME_BYTES: usize = 1 << 10;

pub(super) fn error(code: i32, message: impl ToString) -> ProtocolError {
    ProtocolError { code, message: message.to_string(), data: None }
}

pub(super) enum Message {
    Request {
        id: Value,
        method: String,
        params: Object,
    },
    Notification {
        method: String,
        params: Object,
    },
    /// The client's answer to a question of ours: its result, or the message of its error.
    Response {
        id: Value,
        outcome: Result<Value, String>,
    },
}

/// A message that is turned away before it is acted on.
pub(super) struct Refusal {
    /// Null if it has no usable one.
    pub id: Value,
    pub error: Box<ProtocolError>,
}

impl Refusal {
    pub fn new(id: &Value, error: ProtocolError) -> Self {
        Self { id: id.clone(), error: error.into() }
    }

    pub fn to_json(&self) -> String {
        json!({ "jsonrpc": "2.0", "id": self.id, "error": self.error }).to_string()
    }
}

impl Message {
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let anonymous = |code, text: &str| Refusal::new(&Value::Null, error(code, text));
        let mut message = match serde_json::from_slice(bytes) {
            Ok(Value::Object(message)) => message,
            Ok(_) => return Err(anonymous(INVALID_REQUEST, "a message is one JSON object; batches are not served")),
            Err(cause) => return Err(anonymous(PARSE_ERROR, &format!("invalid JSON: {cause}"))),
        };
        let mut take = |key| message.get_mut(key).map(Value::take);
        let id = take("id");
        let is_id = |id: &Value| id.is_i64() || id.is_u64() || id.as_str().is_some_and(|id| id.len() <= NAME_BYTES);
        if !id.as_ref().is_none_or(is_id) {
            let text = format!("an id is an integer, or a string of at most {NAME_BYTES} bytes");
            return Err(anonymous(INVALID_REQUEST, &text));
        }
        let refuse = |code, text| Err(Refusal::new(id.as_ref().unwrap_or_default(), error(code, text)));
        if take("jsonrpc").is_none_or(|version| version != "2.0") {
            return refuse(INVALID_REQUEST, r#"a message needs "jsonrpc": "2.0""#);
        }
        let params = match take("params") {
            Some(Value::Object(params)) => params,
            None | Some(Value::Null) => Object::new(),
            Some(_) => return refuse(ProtocolError::INVALID_PARAMS, r#""params" must be an object"#),
        };
        match (take("method"), &id) {
            (Some(Value::String(method)), _) if method.len() <= NAME_BYTES => Ok(match id {
                Some(id) => Self::Request { id, method, params },
                None => Self::Notification { method, params },
            }),
            (None, Some(id)) if let Some(result) = take("result") => {
                Ok(Self::Response { id: id.clone(), outcome: Ok(result) })
            }
            (None, Some(id)) if let Some(error) = take("error") => Ok(Self::Response {
                id: id.clone(),
                outcome: Err(error["message"].as_str().unwrap_or_default().into()),
            }),
            _ => refuse(INVALID_REQUEST, r#"a message needs a "method", or an "id" with a "result" or an "error""#),
        }
    }
}

/// The way to the client: a request's own stream over HTTP, and standard output otherwise.
pub(super) struct Outbox {
    sender: mpsc::Sender<String>,
    used: AtomicBool,
}

impl Outbox {
    pub fn new(sender: mpsc::Sender<String>) -> Self {
        Self { sender, used: AtomicBool::new(false) }
    }

    pub fn is_used(&self) -> bool {
        self.used.load(Ordering::Relaxed)
    }

    pub async fn send(&self, message: String) {
        self.used.store(true, Ordering::Relaxed);
        // When the client has gone, its transport drops the work.
        let _ = self.sender.send(message).await;
    }

    pub async fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()).await;
    }
}

//! JSON-RPC messages, with their parameters and results left as they came.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Error;

pub(crate) type Object = Map<String, Value>;

pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;

#[derive(Debug, PartialEq)]
pub(crate) enum Incoming {
    /// `id` is absent when the server could not read the request, and never anything but the number that we sent.
    Response {
        id: Option<u64>,
        outcome: Result<Object, Error>,
    },
    Request(Question),
    Notification {
        method: String,
        params: Object,
    },
}

/// A request from an older server to its client.
#[derive(Debug, PartialEq)]
pub(crate) struct Question {
    pub id: Value,
    pub method: String,
    pub params: Object,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "jsonrpc")]
    _version: serde::de::IgnoredAny,
    id: Option<Value>,
    method: Option<String>,
    params: Option<Object>,
    result: Option<Value>,
    error: Option<Value>,
}

impl Incoming {
    /// `None` for anything but a JSON-RPC message.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Envelope { id, method, params, result, error, .. } = serde_json::from_slice(bytes).ok()?;
        let params = params.unwrap_or_default();
        Some(match (method, id) {
            (Some(method), Some(id)) => Self::Request(Question { id, method, params }),
            (Some(method), None) => Self::Notification { method, params },
            (None, id) => {
                let outcome = match (error, result) {
                    (Some(error), _) => Err(Error::from_member(error)),
                    (None, Some(Value::Object(result))) => Ok(result),
                    (None, _) => Err(Error::Interrupted("the server's result is not a JSON object".into())),
                };
                Self::Response { id: id.and_then(|id| id.as_u64().or_else(|| id.as_str()?.parse().ok())), outcome }
            }
        })
    }
}

/// A request, or without an `id` a notification.
#[derive(Serialize)]
#[serde(tag = "jsonrpc", rename = "2.0")]
pub(crate) struct Outgoing<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    pub method: &'a str,
    pub params: &'a Object,
}

pub(crate) fn encode(message: &impl Serialize) -> Bytes {
    serde_json::to_vec(message).expect("JSON values always serialise").into()
}

pub(crate) fn notification(method: &str, params: Value) -> Bytes {
    encode(&Outgoing { id: None, method, params: &object(params) })
}

impl Question {
    /// As an item of `inputRequests`.
    pub fn as_input(&self) -> Value {
        json!({"method": self.method, "params": self.params})
    }

    pub fn answer(&self, result: Value) -> Bytes {
        encode(&json!({"jsonrpc": "2.0", "id": self.id, "result": result}))
    }

    /// The reply when no client can be asked.
    pub fn turn_down(&self, reason: &str) -> Bytes {
        match self.method.as_str() {
            "ping" => self.answer(json!({})),
            "roots/list" => self.answer(json!({"roots": []})),
            _ => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": format!("{}: {reason}", self.method)});
                encode(&json!({"jsonrpc": "2.0", "id": self.id, "error": error}))
            }
        }
    }
}

/// The members of `value`, if it has any.
pub(crate) fn object(value: Value) -> Object {
    match value {
        Value::Object(members) => members,
        _ => Object::new(),
    }
}

/// What a request is about: a tool, a prompt or a resource.
pub(crate) fn subject(params: &Object) -> Option<&str> {
    params.get("name").or_else(|| params.get("uri"))?.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_line_in_json_is_not_a_message() {
        assert_eq!(Incoming::parse(br#"{"id": 1, "method": "GET", "level": "info"}"#), None);
    }

    #[test]
    fn an_id_that_comes_back_as_a_string_still_matches() {
        let parsed = Incoming::parse(br#"{"jsonrpc": "2.0", "id": "7", "result": {"x": null}}"#);
        assert_eq!(parsed, Some(Incoming::Response { id: Some(7), outcome: Ok(object(json!({"x": null}))) }));
    }
}

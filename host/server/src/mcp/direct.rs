//! Writes a reply straight to bytes, in the shape that its request's revision has.
//!
//! A tool's result and the list of tools are the replies that matter for speed, so neither becomes a JSON tree first.

use mortise_runtime::model::{Content, ProtocolError, ToolResult};
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use super::Object;

const OLD_RESOURCE_NOT_FOUND: i32 = -32002;

/// A result, before the keys that depend on the revision.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Answer {
    Tool(ToolResult),
    Tools {
        tools: Box<RawValue>,
        #[serde(skip_serializing_if = "Option::is_none")]
        next_cursor: Option<String>,
    },
    Other(Object),
    /// It has `inputRequests` or `requestState`.
    InputRequired(Object),
}

impl Answer {
    /// `result` must serialise as an object.
    pub fn of(result: impl Serialize) -> Self {
        let result = if let Value::Object(result) = json!(result) { result } else { Object::new() };
        let is_question = result.get("resultType").is_some_and(|kind| kind == "input_required");
        if is_question { Self::InputRequired(result) } else { Self::Other(result) }
    }
}

/// What a reply needs to know of its request.
pub(super) struct Form {
    pub id: Value,
    pub stateless: bool,
    cacheable: bool,
}

#[derive(Serialize)]
struct Success<'a> {
    jsonrpc: &'static str,
    id: &'a Value,
    result: Shaped,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shaped {
    #[serde(skip_serializing_if = "Option::is_none")]
    result_type: Option<&'static str>,
    #[serde(flatten)]
    answer: Answer,
    #[serde(flatten)]
    caching: Option<Caching>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Caching {
    ttl_ms: u64,
    cache_scope: &'static str,
}

impl Form {
    pub fn of(request: &super::request::Request) -> Self {
        let method = &request.method;
        let cacheable = ["/list", "/read", "/discover", "skills/get"].iter().any(|end| method.ends_with(end));
        Self { id: request.id.clone(), stateless: request.stateless, cacheable }
    }

    pub fn reply(&self, outcome: Result<Answer, ProtocolError>) -> String {
        match outcome {
            Ok(answer) => {
                let success = Success { jsonrpc: "2.0", id: &self.id, result: self.shape(answer) };
                serde_json::to_string(&success).expect("a result is plain JSON")
            }
            Err(mut error) => {
                // The Skills extension has the newer code in every revision.
                let uri = error.data.as_ref().and_then(|data| data["uri"].as_str());
                let is_of_a_resource = self.cacheable && uri.is_some_and(|uri| !uri.starts_with("skill://"));
                if !self.stateless && is_of_a_resource && error.code == ProtocolError::INVALID_PARAMS {
                    error.code = OLD_RESOURCE_NOT_FOUND;
                }
                json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string()
            }
        }
    }

    fn shape(&self, mut answer: Answer) -> Shaped {
        let (complete, mut ttl_ms) = (!matches!(answer, Answer::InputRequired(_)), 0);
        match &mut answer {
            Answer::Other(result) | Answer::InputRequired(result) => {
                let [ttl, ..] = ["ttlMs", "cacheScope", "resultType"].map(|key| result.shift_remove(key));
                ttl_ms = ttl.and_then(|ttl| ttl.as_u64()).unwrap_or(0);
            }
            Answer::Tool(result) if !self.stateless => keep_only_object_data(result),
            _ => {}
        }
        // Private, since what a caller sees depends on their token.
        let caching = Caching { ttl_ms, cache_scope: "private" };
        Shaped {
            result_type: self.stateless.then_some(if complete { "complete" } else { "input_required" }),
            caching: (self.stateless && self.cacheable && complete).then_some(caching),
            answer,
        }
    }
}

/// Before 2026-07-28, structured content had to be an object. Any other value goes as text.
fn keep_only_object_data(result: &mut ToolResult) {
    let Some(value) = result.structured.take_if(|value| !value.is_object()) else { return };
    if result.text().and_then(|text| serde_json::from_str::<Value>(text).ok()).as_ref() != Some(&value) {
        result.content.insert(0, Content::Text { text: value.to_string() });
    }
}

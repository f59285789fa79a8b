//! What a call returns. These types serialise as their MCP counterparts.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

type Object = Map<String, Value>;

/// The end of a tool call, whether it worked or not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    #[schemars(with = "Vec<Object>")]
    pub content: Vec<Content>,
    #[serde(rename = "structuredContent", skip_serializing_if = "Option::is_none")]
    pub structured: Option<Value>,
    pub is_error: bool,
    #[serde(rename = "_meta", skip_serializing_if = "Map::is_empty")]
    pub meta: Object,
    /// Keys that an upstream server sent and this host does not know.
    #[serde(flatten)]
    pub extra: Object,
}

/// One MCP content block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", from = "Value")]
pub enum Content {
    /// The usual case, kept apart because it is cheaper than a JSON object.
    Text { text: String },
    #[serde(untagged)]
    Block(Value),
}

impl From<Value> for Content {
    fn from(block: Value) -> Self {
        Self::Block(block)
    }
}

impl ToolResult {
    /// A JSON value, with `text` as its copy for clients that read only text.
    pub fn data(text: String, value: Value) -> Self {
        Self { content: vec![Content::Text { text }], structured: Some(value), ..Self::default() }
    }

    /// Of its first block, if that is text.
    pub fn text(&self) -> Option<&str> {
        match self.content.first()? {
            Content::Text { text } => Some(text),
            Content::Block(block) => block["text"].as_str(),
        }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { content: vec![Content::Text { text: text.into() }], is_error: true, ..Self::default() }
    }
}

/// What a client that can be asked questions gets for a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Complete(ToolResult),
    /// An MCP result with `inputRequests` or `requestState`. The client calls again with its answers.
    InputRequired(Object),
}

impl Reply {
    /// Reads the result object of an MCP `tools/call`.
    pub fn from_json(result: Value) -> serde_json::Result<Self> {
        let mut result: Object = serde_json::from_value(result)?;
        if result.get("resultType").is_some_and(|kind| kind == "input_required") {
            return Ok(Self::InputRequired(result));
        }
        // Some servers spell an absent key as null.
        result.retain(|key, value| key != "resultType" && !value.is_null());
        serde_json::from_value(result.into()).map(Self::Complete)
    }
}

/// A JSON-RPC error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ProtocolError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

impl ProtocolError {
    pub const INVALID_PARAMS: i32 = -32602;
    pub const MISSING_CAPABILITY: i32 = -32021;

    pub fn invalid_params(message: impl ToString) -> Self {
        Self { code: Self::INVALID_PARAMS, message: message.to_string(), data: None }
    }

    pub fn unknown_resource(uri: &str) -> Self {
        let data = Some(serde_json::json!({ "uri": uri }));
        Self { data, ..Self::invalid_params("there is no resource at this URI") }
    }

    pub fn unknown_prompt(name: &str) -> Self {
        Self::invalid_params(format!("there is no prompt {:?}", crate::diagnostic::excerpt(name, 300)))
    }

    pub fn internal(message: impl ToString) -> Self {
        Self { code: -32603, message: message.to_string(), data: None }
    }
}

//! Calls to other tools: those in `permissions.tools`, and those contributed to the plugin's own points.
//!
//! Each runs with its own plugin's rights. A readonly call reaches only readonly tools, and a write tool runs only
//! once the user has approved that very call.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Result, host};

/// A tool that this call may use.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    /// `<plugin id>__<tool>`.
    pub name: String,
    /// The name in a form that model APIs accept.
    pub wire_name: String,
    /// The id of its plugin.
    pub plugin: String,
    /// What it does.
    pub description: String,
    /// A JSON Schema with one plain object at its root.
    pub input_schema: Value,
    /// Whether it changes nothing, and so needs no approval.
    pub readonly: bool,
    /// Whether it is bound to an app's view, which a client can show with its result.
    #[serde(default)]
    pub has_view: bool,
}

/// One call to make.
#[derive(Clone, Debug)]
pub struct Call {
    /// A canonical or wire name.
    pub name: String,
    /// A JSON object.
    pub arguments: Value,
    /// From [`request_approval`]. The call waits for the user's answer.
    pub approval: Option<String>,
}

/// An MCP tool result. Refusals and failures are results too.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// MCP content blocks.
    pub content: Vec<Value>,
    /// The tool's JSON value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_content: Option<Value>,
    /// Whether `content` says what went wrong.
    pub is_error: bool,
    /// What the tool tells a client or a view, and not a model.
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub meta: Option<Value>,
}

impl Outcome {
    /// The text blocks, one to a line.
    pub fn text(&self) -> String {
        self.content.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }
}

/// The tools that this call may use, without those declared in contributions.
pub fn list() -> Result<Vec<Tool>> {
    host::catalogue::tools().iter().map(|json| Ok(serde_json::from_str(json)?)).collect()
}

/// One tool by either of its names, if this call may use it.
pub fn describe(name: &str) -> Result<Option<Tool>> {
    Ok(host::catalogue::describe(name).as_deref().map(serde_json::from_str).transpose()?)
}

/// Asks the host to put one call of a write tool to the user. Show them the id that it returns: they answer at
/// `/api/v1/approvals/<id>`. It lapses when this call ends.
pub fn request_approval(name: &str, arguments: &Value) -> Result<String> {
    host::lift(host::catalogue::request_approval(name, &arguments.to_string()))
}

/// Calls a readonly tool.
pub fn call(name: &str, arguments: Value) -> Result<Outcome> {
    Ok(call_all(&[Call { name: name.into(), arguments, approval: None }])?.remove(0))
}

/// Makes the calls side by side, and returns their outcomes in the same order.
pub fn call_all(calls: &[Call]) -> Result<Vec<Outcome>> {
    host::catalogue::call(calls).iter().map(|json| Ok(serde_json::from_str(json)?)).collect()
}

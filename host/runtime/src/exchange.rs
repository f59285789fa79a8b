//! What passes between a client and a plugin besides arguments and results.

use mortise_model::{ProtocolError, ToolResult};
use mortise_sandbox::Progress;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use crate::{admission::Busy, observation::Verdict};

type Object = Map<String, Value>;

/// What an MCP client brings to a request, in the form of the 2026-07-28 revision. The default is a client that
/// cannot be asked anything and listens to nothing.
#[derive(Clone, Debug, Default)]
pub struct Exchange {
    pub capabilities: Object,
    /// The request's `_meta`, without the protocol's own keys.
    pub meta: Object,
    /// The answers to an earlier `input_required` result.
    pub input_responses: Option<Object>,
    /// The state in that result, as the plugin gave it.
    pub request_state: Option<String>,
    /// A listener who reads slowly misses notices rather than holding up the plugin.
    pub notices: Option<mpsc::Sender<Notice>>,
}

#[derive(Clone, Debug)]
pub enum Notice {
    Progress(Progress),
    /// The parameters of a `notifications/message`.
    Message(Object),
}

impl Exchange {
    pub(crate) fn notify(&self, notice: Notice) {
        let _ = self.notices.as_ref().map(|notices| notices.try_send(notice));
    }
}

/// The error for a `question` (an item of `inputRequests`) that a client with these capabilities must not be asked.
pub fn missing_capability(capabilities: &Object, question: &Value) -> Option<ProtocolError> {
    let params = &question["params"];
    let (name, feature) = match question["method"].as_str() {
        Some("elicitation/create") => ("elicitation", Some(if params["mode"] == "url" { "url" } else { "form" })),
        Some("sampling/createMessage") => ("sampling", params.get("tools").map(|_| "tools")),
        Some("roots/list") => ("roots", None),
        _ => return Some(ProtocolError::internal(format!("a client cannot be asked {}", question["method"]))),
    };
    // Clients from before URL mode declare forms by naming no mode.
    let has = |declared: &Object, feature| {
        declared.contains_key(feature) || (feature == "form" && !declared.contains_key("url"))
    };
    let declared = capabilities.get(name).and_then(Value::as_object);
    if declared.is_some_and(|declared| feature.is_none_or(|feature| has(declared, feature))) {
        return None;
    }
    let (needed, what) = match feature {
        Some(feature) => (json!({ feature: {} }), format!("{name} ({feature})")),
        None => (json!({}), name.into()),
    };
    Some(ProtocolError {
        code: ProtocolError::MISSING_CAPABILITY,
        message: format!("this needs an MCP client that supports {what}"),
        data: Some(json!({ "requiredCapabilities": { name: needed } })),
    })
}

/// Why a backend has no result.
#[derive(Debug)]
pub(crate) enum Failure {
    /// For a tool call, this becomes an `isError` result that the model can act on.
    Failed(String),
    /// An MCP client gets this as it is.
    Protocol(ProtocolError),
    /// Like `Failed`, where the host knows the cause.
    Judged(Verdict, String),
    Busy(Busy),
}

impl From<Busy> for Failure {
    fn from(busy: Busy) -> Self {
        Self::Busy(busy)
    }
}

impl Failure {
    pub fn new(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn judged<C: ToString>(cause: C) -> Self
    where
        for<'a> Verdict: From<&'a C>,
    {
        Self::Judged((&cause).into(), cause.to_string())
    }

    /// What the audit log says, and what the caller of a tool gets.
    pub fn into_reply(self) -> (Verdict, Result<ToolResult, ProtocolError>) {
        match self {
            Self::Failed(text) => (Verdict::error(""), Ok(ToolResult::error(text))),
            Self::Protocol(error) => (Verdict::error(format!("JSON-RPC {}", error.code)), Err(error)),
            Self::Judged(verdict, text) => (verdict, Ok(ToolResult::error(text))),
            Self::Busy(busy) => {
                let meta = Object::from_iter([("mortise/retryAfterMs".into(), busy.retry_after_ms().into())]);
                ((&busy).into(), Ok(ToolResult { meta, ..ToolResult::error(busy.to_string()) }))
            }
        }
    }
}

//! What was said, in no provider's format. Any value of these types can be sent to any provider, so a turn that
//! was cut off at any point can be resumed.

use std::hash::{Hash, Hasher};

use mortise_sdk::{Value, json, system};
use serde::{Deserialize, Serialize};

use crate::view::View;

/// What precedes the messages.
#[derive(Clone, Default, Hash, Serialize)]
pub struct Prefix {
    pub system: String,
    pub tools: Vec<ToolDefinition>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

/// A user's message and all that the model did about it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub id: String,
    pub message: String,
    /// What the client sent along with the message, as the model reads it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// Tells the model of skills and tools that have arrived since the prompt was written.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub notice: String,
    pub steps: Vec<Step>,
    /// The user can still read it, but it no longer fits the model's context.
    #[serde(default)]
    pub left_out: bool,
    /// Counts the times that the request which runs it has stored it.
    #[serde(default)]
    pub revision: u32,
}

/// One answer of the model, with the results of its calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verbatim: Option<Verbatim>,
}

/// An answer as the provider gave it, kept if it holds reasoning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verbatim {
    /// A hash of the request that it answered. Providers refuse reasoning that follows anything else.
    pub binding: String,
    pub items: Vec<Value>,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
    pub result: Option<CallResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallResult {
    pub text: String,
    pub is_error: bool,
    /// The skills that `text` quotes. It goes when one of them is withdrawn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    /// Whether `text` is the instructions of the one skill, which is active as long as they are in the context.
    #[serde(default)]
    pub activates: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
}

/// Of what the model reads, so that dropping a view does not void its reasoning.
impl Hash for CallResult {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.text, self.is_error).hash(state);
    }
}

/// 64 random bits as hexadecimal.
pub fn new_id() -> String {
    format!("{:016x}", system::random())
}

impl Turn {
    pub fn new(message: String, context: String) -> Self {
        Self { id: new_id(), message, context, ..Self::default() }
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().flat_map(|step| &step.calls)
    }

    /// Leaves only what the user can read.
    pub fn leave_out(&mut self) {
        (self.left_out, self.notice) = (true, String::new());
        self.steps.iter_mut().for_each(|step| step.verbatim = None);
        self.results_mut().for_each(|result| result.replace(""));
    }

    pub fn results_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut CallResult> {
        self.steps.iter_mut().flat_map(|step| &mut step.calls).filter_map(|call| call.result.as_mut())
    }
}

impl Call {
    pub fn parsed_arguments(&self) -> Result<Value, String> {
        if self.arguments.trim().is_empty() {
            return Ok(json!({}));
        }
        match serde_json::from_str(&self.arguments) {
            Ok(object @ Value::Object(_)) => Ok(object),
            Ok(_) => Err("The arguments must be a JSON object.".into()),
            Err(error) => Err(format!("The arguments are not valid JSON: {error}.")),
        }
    }

    /// The arguments to send back. Providers refuse a history in which they are not an object.
    pub fn replayed_arguments(&self) -> Value {
        self.parsed_arguments().unwrap_or_else(|_| json!({}))
    }

    /// The result's text, and whether it is an error.
    pub fn outcome(&self) -> (&str, bool) {
        const INTERRUPTED: &str = "The turn was interrupted. This call may or may not have run.";
        self.result.as_ref().map_or((INTERRUPTED, true), |result| (&result.text, result.is_error))
    }

    /// The result for an API that has no error flag.
    pub fn flagged_outcome(&self) -> String {
        let (text, is_error) = self.outcome();
        format!("{}{text}", if is_error { "Error: " } else { "" })
    }
}

impl CallResult {
    pub fn success(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::success(text) }
    }

    pub fn replace(&mut self, text: &str) {
        *self = Self { is_error: self.is_error, view: self.view.take(), ..Self::success(text) };
    }

    pub fn view_for_client(&self) -> Option<Value> {
        self.view.as_ref().map(View::for_client)
    }

    /// The key of the skill that this result activates.
    pub fn activated(&self) -> Option<&str> {
        self.skills.first().filter(|_| self.activates).map(String::as_str)
    }
}

impl ToolDefinition {
    /// For a tool that the model learns of in a message.
    pub fn line(&self) -> String {
        format!("- {}\n", serde_json::to_string(self).expect("a definition is JSON"))
    }
}

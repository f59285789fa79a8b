//! The whole result of a tool that has a view. It is for the client alone: the model reads only the result's text.

use mortise_sdk::{Value, json, tools::Outcome};
use serde::{Deserialize, Serialize};

use crate::history::Turn;

const RESULT_BYTES: usize = 512 << 10;
/// A third of what a conversation may store, so that views do not crowd out its turns.
const CONVERSATION_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    /// The canonical name, which the model need not have used.
    tool: String,
    /// JSON, kept as text because the conversation is copied at each save.
    result: String,
}

impl View {
    pub fn new(tool: &str, outcome: &Outcome) -> Self {
        let mut result = serde_json::to_string(outcome).expect("a result is JSON");
        if result.len() > RESULT_BYTES {
            let text = format!("The result is {} bytes. A view in a chat gets at most {RESULT_BYTES}.", result.len());
            result = json!({ "content": [{ "type": "text", "text": text }], "isError": true }).to_string();
        }
        Self { tool: tool.into(), result }
    }

    pub fn for_client(&self) -> Value {
        json!({ "tool": self.tool, "result": serde_json::from_str::<Value>(&self.result).ok() })
    }
}

pub fn keep_newest(turns: &mut [Turn]) {
    let mut bytes = 0;
    for result in turns.iter_mut().flat_map(Turn::results_mut).rev() {
        bytes += result.view.as_ref().map_or(0, |view| view.result.len());
        result.view.take_if(|_| bytes > CONVERSATION_BYTES);
    }
}

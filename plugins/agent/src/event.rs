//! What a client sees of a turn.

use mortise_sdk::{Value, serve::Events};
use serde::Serialize;

use crate::{
    failure::Failure,
    model::{Stop, Usage},
};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Event<'a> {
    Start {
        conversation_id: &'a str,
        resumed: bool,
    },
    TextDelta {
        text: &'a str,
    },
    SkillActivated {
        skill: &'a str,
        name: &'a str,
    },
    ToolCall {
        call_id: &'a str,
        tool: &'a str,
        arguments: &'a Value,
    },
    ApprovalRequired {
        call_id: &'a str,
        approval_id: &'a str,
        tool: &'a str,
        arguments: &'a Value,
    },
    ToolResult {
        call_id: &'a str,
        is_error: bool,
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        view: Option<Value>,
    },
    Done(&'a Ending),
    Error(&'a Failure),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation_id: Option<String>,
    pub stop_reason: Stop,
    pub usage: Usage,
    /// The JSON answer of an automation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

/// The client's stream. An unattended run has none.
pub struct Audience(pub Option<Events>);

impl Audience {
    pub fn tell(&mut self, event: Event) -> Result<(), Failure> {
        Ok(self.0.as_mut().map_or(Ok(()), |events| events.send(&event))?)
    }

    /// Every stream ends with one `done` or one `error`.
    pub fn end(mut self, outcome: Result<Ending, Failure>) -> Result<(), Failure> {
        self.tell(outcome.as_ref().map_or_else(Event::Error, Event::Done))
    }
}

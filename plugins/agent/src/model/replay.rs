//! Turns a history into the messages of a request.

use std::hash::{DefaultHasher, Hash, Hasher};

use mortise_sdk::Value;

use crate::{
    history::{Prefix, Step, Turn},
    settings::Endpoint,
};

const LEFT_OUT: &str = "[The start of this conversation was left out to fit your context.]";

pub enum Message<'a> {
    User(String),
    /// With the provider's own items, if they are still valid here.
    Assistant(&'a Step, Option<&'a [Value]>),
}

/// The messages, and the binding for the answer to them.
///
/// An earlier answer goes back verbatim only if all before it is what it answered. So whatever changes (the
/// prompt, the model, a trimmed result, a turn that ran alongside), reasoning is never sent where it is invalid.
pub fn replay<'a>(endpoint: &Endpoint, prefix: &Prefix, turns: &'a [Turn]) -> (Vec<Message<'a>>, String) {
    let mut sent = DefaultHasher::new();
    (endpoint.provider, &endpoint.base_url, &endpoint.model, prefix).hash(&mut sent);
    let binding = |sent: &DefaultHasher| format!("{:x}", sent.finish());

    let mut messages = Vec::new();
    if turns.iter().any(|turn| turn.left_out) {
        LEFT_OUT.hash(&mut sent);
        messages.push(Message::User(LEFT_OUT.into()));
    }
    for turn in turns.iter().filter(|turn| !turn.left_out) {
        for text in [&turn.notice, &turn.context, &turn.message].into_iter().filter(|text| !text.is_empty()) {
            text.hash(&mut sent);
            // Many chat templates refuse two user messages in a row.
            match messages.last_mut() {
                Some(Message::User(earlier)) => *earlier += &format!("\n\n{text}"),
                _ => messages.push(Message::User(text.clone())),
            }
        }
        for step in turn.steps.iter().filter(|step| !(step.text.trim().is_empty() && step.calls.is_empty())) {
            let verbatim = step.verbatim.as_ref().filter(|verbatim| verbatim.binding == binding(&sent));
            (&step.text, &step.calls, verbatim.is_some()).hash(&mut sent);
            messages.push(Message::Assistant(step, verbatim.map(|verbatim| &verbatim.items[..])));
        }
    }
    (messages, binding(&sent))
}

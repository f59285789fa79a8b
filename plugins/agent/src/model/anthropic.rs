//! Anthropic's Messages API.

use std::collections::BTreeMap;

use mortise_sdk::{Value, json};

use super::{Answer, Decoder, Dialect, Fault, Message, Question, Stop, append, text_of};
use crate::{history::Call, settings::Endpoint};

pub const DIALECT: Dialect = Dialect { path: "/messages", headers, body, decoder: || Box::<Blocks>::default() };

fn headers(key: Option<&str>) -> Vec<(&'static str, String)> {
    // The version that compatible servers know too.
    let version = ("anthropic-version", "2023-06-01".into());
    key.map(|key| ("x-api-key", key.into())).into_iter().chain([version]).collect()
}

fn body(endpoint: &Endpoint, question: &Question, history: &[Message]) -> Value {
    let mut messages: Vec<Value> = Vec::new();
    let mut add = |role: &str, blocks: Vec<Value>| match messages.last_mut().filter(|last| last["role"] == role) {
        Some(last) => last["content"].as_array_mut().expect("it was made an array").extend(blocks),
        None if blocks.is_empty() => {}
        None => messages.push(json!({ "role": role, "content": blocks })),
    };
    for message in history {
        match message {
            Message::User(text) => add("user", vec![text_block(text)]),
            Message::Assistant(step, verbatim) => {
                let text = Some(&step.text).filter(|text| !text.trim().is_empty()).map(|text| text_block(text));
                let rebuilt = || text.into_iter().chain(step.calls.iter().map(tool_use)).collect();
                add("assistant", verbatim.map_or_else(rebuilt, <[Value]>::to_vec));
                add("user", step.calls.iter().map(tool_result).collect());
            }
        }
    }

    // One cache entry for the prefix, which conversations share, and one for this conversation so far.
    let (mut system, cached) = (text_block(&question.prefix.system), json!({ "type": "ephemeral" }));
    system["cache_control"] = cached.clone();
    let mut body = json!({ "model": endpoint.model, "max_tokens": endpoint.max_output_tokens, "stream": true });
    if !question.prefix.tools.is_empty() {
        let tools = question.prefix.tools.iter();
        body["tools"] = tools
            .map(
                |tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.input_schema }),
            )
            .collect();
        if question.must_answer {
            body["tool_choice"] = json!({ "type": "none" });
        }
        if let Some(block) = messages.last_mut().and_then(|last| last["content"].as_array_mut()?.last_mut()) {
            block["cache_control"] = cached;
        }
    }
    (body["system"], body["messages"]) = (vec![system].into(), messages.into());
    body
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn tool_use(call: &Call) -> Value {
    json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.replayed_arguments() })
}

fn tool_result(call: &Call) -> Value {
    let (text, is_error) = call.outcome();
    json!({ "type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": is_error })
}

#[derive(Default)]
struct Blocks {
    /// Each content block by its index, with the JSON text of its input.
    blocks: BTreeMap<u64, (Value, String)>,
    /// Later counts replace earlier ones.
    usage: BTreeMap<String, u64>,
    stop: Option<Stop>,
}

impl Blocks {
    fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten();
        self.usage.extend(counts.filter_map(|(name, count)| Some((name.clone(), count.as_u64()?))));
    }
}

impl Decoder for Blocks {
    fn feed<'a>(&mut self, event: &'a Value) -> Result<&'a str, Fault> {
        let (index, delta) = (event["index"].as_u64().unwrap_or_default(), &event["delta"]);
        match text_of(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" if event["content_block"].is_object() => {
                self.blocks.insert(index, (event["content_block"].clone(), String::new()));
                return Ok(text_of(&event["content_block"]["text"]));
            }
            "content_block_delta" => {
                let (block, input) = self.blocks.entry(index).or_insert_with(|| (text_block(""), String::new()));
                input.push_str(text_of(&delta["partial_json"]));
                append(block, "text", &delta["text"]);
                append(block, "thinking", &delta["thinking"]);
                if delta["type"] == "signature_delta" {
                    block["signature"] = delta["signature"].clone();
                }
                return Ok(text_of(&delta["text"]));
            }
            "message_delta" => {
                self.count(&event["usage"]);
                self.stop = Some(match text_of(&delta["stop_reason"]) {
                    "max_tokens" | "model_context_window_exceeded" => Stop::MaxTokens,
                    "refusal" => Stop::Refusal,
                    _ => Stop::EndTurn,
                });
            }
            "error" => return Err(Fault::in_stream(&event["error"])),
            _ => {}
        }
        Ok("")
    }

    fn finish(self: Box<Self>, said_done: bool) -> Option<Answer> {
        let mut answer = Answer { stop: self.stop.or(said_done.then_some(Stop::EndTurn))?, ..Answer::default() };
        let count = |name: &str| self.usage.get(name).copied().unwrap_or_default();
        answer.usage.cached_tokens = count("cache_read_input_tokens");
        answer.usage.input_tokens =
            count("input_tokens") + count("cache_creation_input_tokens") + answer.usage.cached_tokens;
        answer.usage.output_tokens = count("output_tokens");

        for (mut block, input) in self.blocks.into_values() {
            match text_of(&block["type"]) {
                "text" if text_of(&block["text"]).trim().is_empty() => continue,
                "thinking" if text_of(&block["signature"]).is_empty() => continue,
                "thinking" | "redacted_thinking" => answer.has_reasoning = true,
                "tool_use" => {
                    let arguments = if input.is_empty() { block["input"].to_string() } else { input };
                    let (id, name) = (text_of(&block["id"]).into(), text_of(&block["name"]).into());
                    let call = Call { id, name, arguments, result: None };
                    block["input"] = call.replayed_arguments();
                    answer.calls.push(call);
                }
                _ => {}
            }
            answer.items.push(block);
        }
        Some(answer)
    }
}

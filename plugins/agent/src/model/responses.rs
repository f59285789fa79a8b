//! OpenAI's Responses API, with nothing stored at the provider.

use mortise_sdk::{Value, json};

use super::{Answer, Decoder, Dialect, Fault, Message, Question, Stop, Usage, bearer, text_of};
use crate::{history::Call, settings::Endpoint};

pub const DIALECT: Dialect = Dialect { path: "/responses", headers: bearer, body, decoder: || Box::<Items>::default() };

fn body(endpoint: &Endpoint, question: &Question, history: &[Message]) -> Value {
    let mut input = Vec::new();
    for message in history {
        match message {
            Message::User(text) => input.push(json!({ "role": "user", "content": text })),
            Message::Assistant(step, verbatim) => {
                // Rebuilt items have no `id`, since an id would demand the reasoning item that came with it.
                let text = (!step.text.is_empty()).then(|| assistant_message(&step.text));
                let rebuilt = || text.into_iter().chain(step.calls.iter().map(function_call)).collect();
                input.extend(verbatim.map_or_else(rebuilt, <[Value]>::to_vec));
                input.extend(step.calls.iter().map(
                    |call| json!({ "type": "function_call_output", "call_id": call.id, "output": call.flagged_outcome() }),
                ));
            }
        }
    }
    let mut body = json!({
        "model": endpoint.model,
        "max_output_tokens": endpoint.max_output_tokens,
        "stream": true,
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "instructions": question.prefix.system,
    });
    if !question.prefix.tools.is_empty() {
        // Strict mode is the default here, and refuses most schemas as people write them.
        let tools = question.prefix.tools.iter().map(|tool| {
            json!({
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.input_schema,
                "strict": false,
            })
        });
        body["tools"] = tools.collect();
        if question.must_answer {
            body["tool_choice"] = "none".into();
        }
    }
    body["input"] = input.into();
    body
}

/// OpenAI also takes plain text as the content, but llama.cpp does not.
fn assistant_message(text: &str) -> Value {
    json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
}

fn function_call(call: &Call) -> Value {
    let arguments = call.replayed_arguments().to_string();
    json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments })
}

#[derive(Default)]
struct Items {
    items: Vec<Value>,
    usage: Usage,
    stop: Option<Stop>,
    refused: bool,
}

impl Decoder for Items {
    fn feed<'a>(&mut self, event: &'a Value) -> Result<&'a str, Fault> {
        let response = &event["response"];
        match text_of(&event["type"]) {
            "response.output_text.delta" => return Ok(text_of(&event["delta"])),
            "response.refusal.delta" => {
                self.refused = true;
                return Ok(text_of(&event["delta"]));
            }
            "response.output_item.done" => self.items.push(event["item"].clone()),
            "response.completed" | "response.incomplete" => {
                if self.items.is_empty() {
                    self.items = response["output"].as_array().cloned().unwrap_or_default();
                }
                let usage = &response["usage"];
                self.usage =
                    Usage::read(&usage["input_tokens"], &usage["input_tokens_details"], &usage["output_tokens"]);
                self.stop = Some(match text_of(&response["incomplete_details"]["reason"]) {
                    "" if !self.refused => Stop::EndTurn,
                    "" | "content_filter" => Stop::Refusal,
                    _ => Stop::MaxTokens,
                });
            }
            "response.failed" => return Err(Fault::in_stream(&response["error"])),
            "error" => return Err(Fault::in_stream(event.get("error").unwrap_or(event))),
            _ => {}
        }
        Ok("")
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Answer> {
        let of_type = |kind: &'static str| self.items.iter().filter(move |item| item["type"] == kind);
        let calls = of_type("function_call").map(|item| {
            let [id, name, arguments] = ["call_id", "name", "arguments"].map(|field| text_of(&item[field]).into());
            Call { id, name, arguments, result: None }
        });
        // Without its encrypted content, a reasoning item refers to something that the provider has not stored.
        let has_reasoning =
            of_type("reasoning").count() > 0 && of_type("reasoning").all(|item| item["encrypted_content"].is_string());
        Some(Answer { calls: calls.collect(), has_reasoning, stop: self.stop?, usage: self.usage, items: self.items })
    }
}

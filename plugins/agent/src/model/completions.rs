//! Chat Completions, as OpenAI defines it and as other servers approximate it.

use mortise_sdk::{Value, json};

use super::{Answer, Decoder, Dialect, Fault, Message, Question, Stop, Usage, append, bearer, text_of};
use crate::{history::Call, settings::Endpoint};

pub const DIALECT: Dialect =
    Dialect { path: "/chat/completions", headers: bearer, body, decoder: || Box::<Chunks>::default() };

fn body(endpoint: &Endpoint, question: &Question, history: &[Message]) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": question.prefix.system })];
    for message in history {
        match message {
            Message::User(text) => messages.push(json!({ "role": "user", "content": text })),
            Message::Assistant(step, verbatim) => {
                let mut assistant = json!({ "role": "assistant", "content": step.text });
                if !step.calls.is_empty() {
                    assistant["tool_calls"] = step.calls.iter().map(tool_call).collect();
                    verbatim.iter().copied().flatten().for_each(|reasoning| restore(&mut assistant, reasoning));
                }
                messages.push(assistant);
                let results = step.calls.iter();
                messages.extend(
                    results.map(
                        |call| json!({ "role": "tool", "tool_call_id": call.id, "content": call.flagged_outcome() }),
                    ),
                );
            }
        }
    }
    let mut body = json!({
        "model": endpoint.model,
        "max_completion_tokens": endpoint.max_output_tokens,
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    if !question.prefix.tools.is_empty() {
        let tools = question.prefix.tools.iter().map(|tool| {
            let function =
                json!({ "name": tool.name, "description": tool.description, "parameters": tool.input_schema });
            json!({ "type": "function", "function": function })
        });
        body["tools"] = tools.collect();
        if question.must_answer {
            body["tool_choice"] = "none".into();
        }
    }
    body["messages"] = messages.into();
    body
}

fn tool_call(call: &Call) -> Value {
    let function = json!({ "name": call.name, "arguments": call.replayed_arguments().to_string() });
    json!({ "id": call.id, "type": "function", "function": function })
}

/// Servers that send reasoning along with calls want it back: on the message, or on each call.
fn restore(assistant: &mut Value, reasoning: &Value) {
    append(assistant, "reasoning_content", &reasoning["reasoning_content"]);
    let calls = assistant["tool_calls"].as_array_mut().into_iter().flatten();
    for (call, extra) in calls.zip(reasoning["extra_content"].as_array().into_iter().flatten()) {
        if !extra.is_null() {
            call["extra_content"] = extra.clone();
        }
    }
}

#[derive(Default)]
struct Chunks {
    calls: Vec<PartialCall>,
    reasoning: String,
    usage: Usage,
    stop: Option<Stop>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    call: Call,
    extra_content: Value,
}

impl Chunks {
    fn merge(&mut self, piece: &Value) {
        let (index, id, name) = (piece["index"].as_u64(), text_of(&piece["id"]), text_of(&piece["function"]["name"]));
        // Servers leave out the index or the id, or give every call the index 0.
        let continues = |known: &PartialCall| match (index, id) {
            (None, "") => name.is_empty(),
            (_, "") => known.index == index,
            _ => known.index == index && (known.call.id == id || known.call.id.is_empty()),
        };
        let position = self.calls.iter().rposition(continues).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let PartialCall { call, extra_content, .. } = &mut self.calls[position];
        for (field, given) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(given);
            }
        }
        match &piece["function"]["arguments"] {
            whole @ Value::Object(_) => call.arguments = whole.to_string(),
            part => call.arguments.push_str(text_of(part)),
        }
        if let Some(extra) = piece.get("extra_content") {
            *extra_content = extra.clone();
        }
    }
}

impl Decoder for Chunks {
    fn feed<'a>(&mut self, chunk: &'a Value) -> Result<&'a str, Fault> {
        let (choice, usage) = (&chunk["choices"][0], &chunk["usage"]);
        if !chunk["error"].is_null() {
            return Err(Fault::in_stream(&chunk["error"]));
        }
        if usage.is_object() {
            self.usage =
                Usage::read(&usage["prompt_tokens"], &usage["prompt_tokens_details"], &usage["completion_tokens"]);
        }
        match text_of(&choice["finish_reason"]) {
            "" => {}
            "length" => self.stop = Some(Stop::MaxTokens),
            "content_filter" => self.stop = Some(Stop::Refusal),
            _ => self.stop = Some(Stop::EndTurn),
        }
        let delta = &choice["delta"];
        delta["tool_calls"].as_array().into_iter().flatten().for_each(|piece| self.merge(piece));
        self.reasoning.push_str(text_of(&delta["reasoning_content"]));
        Ok(delta["content"].as_str().unwrap_or(text_of(&delta["refusal"])))
    }

    fn finish(self: Box<Self>, said_done: bool) -> Option<Answer> {
        let (calls, extras): (Vec<_>, Vec<_>) = self.calls.into_iter().map(|p| (p.call, p.extra_content)).unzip();
        let reasoning = Some(self.reasoning).filter(|reasoning| !reasoning.is_empty());
        Some(Answer {
            stop: self.stop.or(said_done.then_some(Stop::EndTurn))?,
            has_reasoning: !calls.is_empty() && (reasoning.is_some() || extras.iter().any(|extra| !extra.is_null())),
            items: vec![json!({ "reasoning_content": reasoning, "extra_content": extras })],
            calls,
            usage: self.usage,
        })
    }
}

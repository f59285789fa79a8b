//! One streamed request to a model, whichever API it speaks.

mod anthropic;
mod completions;
mod fault;
mod replay;
mod responses;
mod sse;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, io::BufReader, ops::AddAssign, time::Duration};

pub use fault::{Fault, Remedy};
use mortise_sdk::{Value, context, http, log, system};
use replay::Message;
use serde::{Deserialize, Serialize};

use crate::{
    failure::Failure,
    history::{Call, Prefix, Step, Turn, Verbatim, new_id},
    settings::{Endpoint, Provider},
};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A user is better served by the error than by a longer silence.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Nothing that follows these matters, not even how the connection ends.
const LAST_EVENTS: [&str; 3] = ["message_stop", "response.completed", "response.incomplete"];

pub struct Question<'a> {
    pub prefix: &'a Prefix,
    pub turns: &'a [Turn],
    /// Forbids calls while leaving the tools declared, so that the prefix stays as it was.
    pub must_answer: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    #[default]
    EndTurn,
    MaxTokens,
    Refusal,
    MaxSteps,
    MaxTurnTokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// With those read from a cache.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
}

pub struct Completion {
    pub step: Step,
    pub stop: Stop,
    pub usage: Usage,
}

/// How one API is spoken.
struct Dialect {
    path: &'static str,
    headers: fn(key: Option<&str>) -> Vec<(&'static str, String)>,
    body: fn(&Endpoint, &Question, &[Message]) -> Value,
    decoder: fn() -> Box<dyn Decoder>,
}

trait Decoder {
    /// Takes one event, and returns the text in it that the user should see.
    fn feed<'a>(&mut self, event: &'a Value) -> Result<&'a str, Fault>;
    /// `None` if the stream has stopped short.
    fn finish(self: Box<Self>, said_done: bool) -> Option<Answer>;
}

#[derive(Default)]
struct Answer {
    calls: Vec<Call>,
    items: Vec<Value>,
    has_reasoning: bool,
    stop: Stop,
    usage: Usage,
}

/// Asks the model and passes on its text as it arrives. It tries again only while no text has been passed on.
pub fn ask(
    endpoint: &Endpoint,
    question: &Question,
    mut show: impl FnMut(&str) -> Result<(), Failure>,
) -> Result<Completion, Fault> {
    let dialect = match endpoint.provider {
        Provider::Anthropic => anthropic::DIALECT,
        Provider::Openai => responses::DIALECT,
        Provider::OpenaiCompatible => completions::DIALECT,
    };
    let (messages, binding) = replay::replay(endpoint, question.prefix, question.turns);
    let request = request(endpoint, &dialect, (dialect.body)(endpoint, question, &messages));
    let (mut text, mut retries) = (String::new(), 0);
    let mut answer = loop {
        let outcome = attempt(&request, (dialect.decoder)(), |piece| {
            text.push_str(piece);
            show(piece)
        });
        let fault = match outcome {
            Ok(answer) => break answer,
            Err(fault) if !text.is_empty() => return Err(fault.failure.into()),
            Err(fault) => fault,
        };
        let Remedy::Retry(asked) = fault.remedy else { return Err(fault) };
        let wait = asked.unwrap_or_else(|| backoff(retries));
        if retries == endpoint.retries || wait > LONGEST_WAIT.min(context::remaining()) {
            return Err(fault);
        }
        log::warn(format_args!("trying again in {} ms: {}", wait.as_millis(), fault.failure.message));
        system::sleep(wait);
        retries += 1;
    };

    // A call that was cut off must not run, and reasoning is valid only with all that it came with.
    if answer.stop != Stop::EndTurn || question.must_answer && !answer.calls.is_empty() {
        (answer.calls, answer.has_reasoning) = (Vec::new(), false);
    }
    repair_ids(&mut answer, question.turns);
    let verbatim = answer.has_reasoning.then_some(Verbatim { binding, items: answer.items });
    Ok(Completion { step: Step { text, calls: answer.calls, verbatim }, stop: answer.stop, usage: answer.usage })
}

fn request(endpoint: &Endpoint, dialect: &Dialect, mut body: Value) -> http::Request {
    let fields = body.as_object_mut().expect("every body is an object");
    fields.extend(endpoint.extra_body.clone());
    fields.retain(|_, value| !value.is_null());
    let body = serde_json::to_vec(&body).expect("a value can be written");
    let request = http::post(&url(&endpoint.base_url, dialect.path))
        .header("content-type", "application/json")
        .header("content-length", &body.len().to_string())
        .header("accept", "text/event-stream");
    let headers = (dialect.headers)(endpoint.api_key.as_deref());
    headers.iter().fold(request, |request, (name, value)| request.header(name, value)).body(body)
}

/// People give the server's root, its versioned root or the whole address.
fn url(base: &str, path: &str) -> String {
    let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let base = base.trim_end_matches('/');
    if base.ends_with(path) {
        return format!("{base}{query}");
    }
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let version = if base.split('/').skip(3).any(is_version) { "" } else { "/v1" };
    format!("{base}{version}{path}{query}")
}

fn attempt(
    request: &http::Request,
    mut decoder: Box<dyn Decoder>,
    mut show: impl FnMut(&str) -> Result<(), Failure>,
) -> Result<Answer, Fault> {
    let response = request.send().map_err(Fault::unsent)?;
    if response.status != 200 {
        return Err(Fault::refused(response));
    }
    let content_type = response.header("content-type").unwrap_or("none").to_owned();
    let (mut stream, mut said_done) = (BufReader::new(response), false);
    while !said_done && let Some(data) = sse::next_data(&mut stream).map_err(Fault::broken)? {
        if data == "[DONE]" {
            said_done = true;
            break;
        }
        let event = serde_json::from_str(&data).map_err(|error| Fault::broken(format_args!("bad JSON ({error})")))?;
        match decoder.feed(&event)? {
            "" => {}
            text => show(text)?,
        }
        said_done = LAST_EVENTS.contains(&text_of(&event["type"]));
    }
    let unfinished = || Fault::broken(format_args!("it ended before the answer did (content type: {content_type})"));
    decoder.finish(said_done).ok_or_else(unfinished)
}

fn backoff(retries: u32) -> Duration {
    let jitter = 1.0 - (system::random() % 250) as f64 / 1000.0;
    (FIRST_BACKOFF * 2u32.pow(retries)).min(LONGEST_BACKOFF).mul_f64(jitter)
}

/// Some servers omit ids or repeat them, and others refuse a history in which that happened.
fn repair_ids(answer: &mut Answer, turns: &[Turn]) {
    let mut used: HashSet<_> = turns.iter().flat_map(Turn::calls).map(|call| call.id.clone()).collect();
    for call in &mut answer.calls {
        if call.id.is_empty() || !used.insert(call.id.clone()) {
            // Items that name the old id would no longer match their results.
            answer.has_reasoning &=
                !answer.items.iter().any(|item| item["id"] == *call.id || item["call_id"] == *call.id);
            call.id = format!("call_{}", new_id());
        }
    }
}

fn bearer(key: Option<&str>) -> Vec<(&'static str, String)> {
    key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Adds `piece` to a text field of `object`, if `piece` is text.
fn append(object: &mut Value, field: &str, piece: &Value) {
    let Some(piece) = piece.as_str() else { return };
    match &mut object[field] {
        Value::String(text) => text.push_str(piece),
        absent => *absent = piece.into(),
    }
}

impl Usage {
    /// From either of OpenAI's formats.
    fn read(input: &Value, input_details: &Value, output: &Value) -> Self {
        let [input_tokens, cached_tokens, output_tokens] =
            [input, &input_details["cached_tokens"], output].map(|count| count.as_u64().unwrap_or_default());
        Self { input_tokens, cached_tokens, output_tokens }
    }

    /// What counts against a turn's budget.
    pub fn uncached(&self) -> u64 {
        self.input_tokens.saturating_sub(self.cached_tokens) + self.output_tokens
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens += more.input_tokens;
        self.cached_tokens += more.cached_tokens;
        self.output_tokens += more.output_tokens;
    }
}

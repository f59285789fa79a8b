//! One request of a client, from sending it to a result in the stateless form.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{
    Error, Options,
    link::Link,
    message::{INVALID_PARAMS, Incoming, Object, Question, object, subject},
    mirror::Mirrors,
    parking::{Owner, Parked, Parking},
    session::{PROGRESS_TOKEN, Session},
};

const OLD_RESOURCE_NOT_FOUND: i64 = -32002;
const LOG_LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];
/// The key of the one entry in `inputRequests`.
const INPUT: &str = "input";

pub(crate) struct Call<'a> {
    method: &'a str,
    options: &'a Options,
    parking: &'a Arc<Parking>,
    progress_token: Option<Value>,
}

impl<'a> Call<'a> {
    pub fn new(method: &'a str, params: &Object, options: &'a Options, parking: &'a Arc<Parking>) -> Self {
        let progress_token = params.get("_meta").and_then(|meta| meta.get(PROGRESS_TOKEN)).cloned();
        Self { method, options, parking, progress_token }
    }

    pub fn is_of_a_tool(&self) -> bool {
        self.method == "tools/call"
    }

    pub async fn run(
        &self,
        session: &Session,
        params: &mut Object,
        mirrors: Option<&Mirrors>,
    ) -> Result<Object, Error> {
        let mut exchange = match params.get("requestState").filter(|_| !session.stateless) {
            None => session.relay(self.method, params, self.options, mirrors).await?,
            Some(state) => {
                let parked = self.parking.take(state.as_str().unwrap_or_default(), &self.owner(params))?;
                let Some(answer) = params.get("inputResponses").and_then(|answers| answers.get(INPUT)) else {
                    return self.park(parked, params);
                };
                let answer = parked.question.answer(with_defaults(answer.clone(), &parked.question));
                // The call has begun, so this failure must not pass for a refusal and have it sent again.
                parked.exchange.link.tell(answer).await.map_err(|error| Error::Interrupted(error.to_string()))?;
                parked.exchange
            }
        };
        loop {
            match exchange.next().await? {
                Incoming::Response { outcome, .. } => return self.conclude(outcome),
                Incoming::Notification { method, params } => self.pass_on(&exchange.link, method, params).await,
                Incoming::Request(question) if !session.stateless && self.can_answer(&question) => {
                    return self.park(Parked { exchange, question }, params);
                }
                Incoming::Request(question) => {
                    // If this is lost, the deadline ends the call.
                    let _ = exchange.link.tell(question.turn_down("the client cannot answer this")).await;
                }
            }
        }
    }

    fn owner(&self, params: &Object) -> Owner {
        [&self.options.caller, self.method, subject(params).unwrap_or_default()].map(Into::into)
    }

    fn can_answer(&self, question: &Question) -> bool {
        self.method != "completion/complete"
            && (self.options.can_answer)(&self.options.capabilities, &question.as_input())
    }

    fn park(&self, parked: Parked, params: &Object) -> Result<Object, Error> {
        let request = parked.question.as_input();
        let state = self.parking.put(parked, self.owner(params))?;
        let result = json!({"resultType": "input_required", "inputRequests": {INPUT: request}, "requestState": state});
        Ok(object(result))
    }

    async fn pass_on(&self, link: &Link, method: String, mut params: Object) {
        let rank = |level: Option<&str>| LOG_LEVELS.iter().position(|known| Some(*known) == level);
        match (method.as_str(), &self.options.sink, &self.progress_token) {
            ("notifications/progress", Some(sink), Some(token)) => {
                params.insert(PROGRESS_TOKEN.into(), token.clone());
                sink(&method, params);
            }
            ("notifications/progress", ..) => {}
            ("notifications/message", Some(sink), _) if self.options.log_level.is_some() => {
                if rank(params.get("level").and_then(Value::as_str)) >= rank(self.options.log_level.as_deref()) {
                    sink(&method, params);
                }
            }
            ("notifications/message", ..) => link.board.log(&params),
            _ => link.route(Incoming::Notification { method, params }).await,
        }
    }

    fn conclude(&self, outcome: Result<Object, Error>) -> Result<Object, Error> {
        let reads = self.method == "resources/read";
        let mut result = outcome.map_err(|error| match error {
            Error::Rpc { code: OLD_RESOURCE_NOT_FOUND, message, data } if reads => {
                Error::Rpc { code: INVALID_PARAMS, message, data }
            }
            error => error,
        })?;
        if let Some(Value::Object(meta)) = result.get_mut("_meta") {
            // It describes one hop, and our client's server is us.
            meta.shift_remove("io.modelcontextprotocol/serverInfo");
            if meta.is_empty() {
                result.shift_remove("_meta");
            }
        }
        if result.entry("resultType").or_insert_with(|| "complete".into()) == "complete" && reads {
            result.entry("ttlMs").or_insert(0.into());
            result.entry("cacheScope").or_insert("private".into());
        }
        Ok(result)
    }
}

/// Older servers rely on the client to fill in the defaults of the fields that an accepted form leaves out.
fn with_defaults(mut answer: Value, question: &Question) -> Value {
    let fields = question.params.get("requestedSchema").and_then(|schema| schema["properties"].as_object());
    if answer["action"] == "accept"
        && let Some(fields) = fields
    {
        let mut content = object(answer["content"].take());
        for (name, default) in fields.iter().filter_map(|(name, field)| Some((name, field.get("default")?))) {
            content.entry(name).or_insert_with(|| default.clone());
        }
        answer["content"] = content.into();
    }
    answer
}

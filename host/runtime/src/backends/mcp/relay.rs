//! Passes one request to a plugin's server, and its answer back.

use std::sync::Arc;

use mortise_model::{Effect, ProtocolError, Reply, Tool};
use mortise_sandbox::Progress;
use mortise_trace::{KeyValue, SpanKind};
use mortise_upstream::{Error, Options, Sink};
use serde_json::{Map, Value};
use tokio::{sync::mpsc, time::Instant};

use super::parked::resume_elsewhere;
use crate::{Exchange, Notice, exchange::Failure, launch::Launch, missing_capability};

type Object = Map<String, Value>;

pub(in crate::backends) async fn call_tool(
    launch: Box<Launch>,
    tool: &Tool,
    arguments: Value,
) -> Result<Reply, Failure> {
    let params = Object::from_iter([("name".into(), tool.name().into()), ("arguments".into(), arguments)]);
    let result = request(launch, "tools/call", params).await?;
    Reply::from_json(result).map_err(|error| Failure::new(format!("the server's result is malformed: {error}")))
}

pub(in crate::backends) async fn request(
    mut launch: Box<Launch>,
    method: &str,
    mut params: Object,
) -> Result<Value, Failure> {
    let exchange = std::mem::take(&mut launch.exchange);
    let (id, limits) = (launch.rights.plugin.id(), launch.runtime.limits());
    let unavailable = |cause: &str| Failure::new(format!("the server of {id} is not available: {cause}"));
    let connection = launch.runtime.upstreams().of(id).ok_or_else(|| unavailable("the plugin has stopped"))?;
    let upstream = connection.upstream.as_ref().map_err(|reason| unavailable(reason))?;
    let person = launch.personal();
    // A credential is checked against the call's version of the plugin, so it must go to that version's server.
    let is_personal = person.is_some() || connection.plugin.package.manifest.credential.is_some();
    if is_personal && !connection.plugin.connects_like(&launch.rights.plugin) {
        return Err(unavailable("the plugin has just changed; try again"));
    }
    let (tasks, own) = (&launch.runtime.upstreams().tasks, person.as_ref().zip(connection.remote.as_ref()));
    let session = own.map(|(person, shared)| connection.sessions.of(person, shared, tasks));
    let session = session.transpose().map_err(Failure::judged)?;
    let upstream = session.as_deref().unwrap_or(upstream);
    let (_slot, deadline) = launch.admit(limits.time_ms).await?;

    let Exchange { capabilities, mut meta, input_responses, request_state, notices } = exchange;
    if notices.is_some() {
        // The listener has its client's token and log level, and applies them.
        meta.insert("progressToken".into(), 0.into());
    }
    let span = launch.lineage.trace.span(SpanKind::Client, || {
        (format!("{method} {id}"), vec![KeyValue::new("mcp.method.name", method.to_owned())])
    });
    meta.extend(span.fields().map(|(name, value)| (name, value.into())));
    params.insert("_meta".into(), meta.into());
    params.extend(input_responses.map(|answers| ("inputResponses".into(), answers.into())));
    params.extend(request_state.map(|state| ("requestState".into(), state.into())));
    let log_level = notices.is_some().then(|| "debug".into());
    let caller = launch.caller.user.to_string();
    let options = Options { log_level, sink: notices.map(sink), ..plain_options(caller, capabilities, deadline) };

    let resumed = match upstream.has_parked(&params) {
        Some(false) => Box::pin(resume_elsewhere(launch.runtime.peers(), id, method, &params, &options)).await,
        _ => None,
    };
    let outcome = match resumed {
        Some(outcome) => outcome,
        None => upstream.request(method, params, &options).await,
    };
    let result = outcome.map_err(|error| {
        span.fail("upstream");
        let cause = connection.log.scrub(error.to_string());
        match error {
            Error::Rpc { code, message, data } => {
                let error = ProtocolError::internal(message);
                Failure::Protocol(ProtocolError { code: code.try_into().unwrap_or(error.code), data, ..error })
            }
            Error::Unauthorized(_) if let Some(person) = &person => Failure::new(person.refusal(&cause)),
            Error::Unauthorized(_) => {
                unavailable(&format!("{cause}; an administrator signs in with POST /api/v1/plugins/{id}/authorize"))
            }
            Error::Unavailable(_) | Error::Expired(_) => unavailable(&cause),
            Error::TimedOut => lost(&launch, format!("timed out after the limit time-ms ({})", limits.time_ms)),
            Error::Interrupted(_) => lost(&launch, cause),
        }
    })?;
    // Each transport has capped the message already, but HTTP by another limit.
    let result = Value::from(result);
    if limits.output_bytes < limits.http_bytes && result.to_string().len() > limits.output_bytes {
        return Err(Failure::new(format!(
            "the result is larger than the limit output-bytes ({})",
            limits.output_bytes
        )));
    }
    Ok(result)
}

/// For a client that listens to nothing.
pub(super) fn plain_options(caller: String, capabilities: Object, deadline: Instant) -> Options {
    Options {
        caller,
        capabilities,
        can_answer: |capabilities, question| missing_capability(capabilities, question).is_none(),
        deadline,
        log_level: None,
        sink: None,
    }
}

/// A model that takes a lost reply for a failed write would repeat the write.
fn lost(launch: &Launch, cause: String) -> Failure {
    Failure::Failed(match launch.rights.effect {
        Effect::Readonly => cause,
        Effect::Write => format!("{cause}; whether the server acted on it is unknown, so check before repeating it"),
    })
}

fn sink(notices: mpsc::Sender<Notice>) -> Sink {
    Arc::new(move |method, params| {
        let number = |key| params.get(key).and_then(Value::as_f64);
        let notice = match method {
            "notifications/progress" => Notice::Progress(Progress {
                done: number("progress").unwrap_or_default(),
                total: number("total"),
                message: params.get("message").and_then(Value::as_str).map(Into::into),
            }),
            _ => Notice::Message(params),
        };
        // A listener who reads slowly misses notices.
        let _ = notices.try_send(notice);
    })
}

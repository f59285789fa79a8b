//! One round of a request that a plugin answers: a tool call, a read, a prompt or a completion.

use std::time::SystemTime;

use mortise_runtime::{
    Exchange, Notice,
    model::{PluginId, ProtocolError, Reply},
};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{
    Object,
    compact::{self, Step},
    direct::Answer,
    handler::{Handler, from_rmcp},
    message::Outbox,
    request::{LogLevel, Request, take_object},
};

/// A client that falls further behind misses notices.
const QUEUED_NOTICES: usize = 1_024;

/// What a `requestState` is good for, together with its user.
struct Subject<'a> {
    plugin: &'a PluginId,
    method: &'a str,
    name: &'a str,
}

impl Handler {
    pub async fn relay(&self, mut request: Box<Request>, outbox: &Outbox) -> Result<Answer, ProtocolError> {
        let token = request.progress_token.take();
        if token.is_none() && request.log_level.is_none() {
            return self.deliver(request, None).await;
        }
        Box::pin(self.deliver_with_notices(request, token, outbox)).await
    }

    async fn deliver_with_notices(
        &self,
        request: Box<Request>,
        token: Option<Value>,
        outbox: &Outbox,
    ) -> Result<Answer, ProtocolError> {
        let level = request.log_level;
        let ((sender, mut notices), ended) = (mpsc::channel(QUEUED_NOTICES), CancellationToken::new());
        let deliver = async {
            let _ends = ended.drop_guard_ref();
            self.deliver(request, Some(sender)).await
        };
        let forward = async {
            loop {
                tokio::select! {
                    biased;
                    Some(notice) = notices.recv() => forward(notice, token.as_ref(), level, outbox).await,
                    () = ended.cancelled() => return,
                }
            }
        };
        tokio::join!(deliver, forward).0
    }

    async fn deliver(
        &self,
        request: Box<Request>,
        notices: Option<mpsc::Sender<Notice>>,
    ) -> Result<Answer, ProtocolError> {
        if request.method == "tools/call" {
            self.call_tool(request, notices).await
        } else {
            Box::pin(self.ask_plugin(request, notices)).await
        }
    }

    async fn call_tool(
        &self,
        mut request: Box<Request>,
        notices: Option<mpsc::Sender<Notice>>,
    ) -> Result<Answer, ProtocolError> {
        let (arguments, name) = (take_object(&mut request.params, "arguments")?, request.text("name")?);
        let (call, arguments) = if self.catalogue.is_compact() {
            Box::pin(self.catalogue.await_listings()).await;
            match Box::pin(compact::step(&self.catalogue, name, arguments)).await.map_err(from_rmcp)? {
                Step::Answer(result) => return Ok(Answer::of(result)),
                Step::Call(call, arguments) => (*call, arguments),
            }
        } else {
            (self.catalogue.await_tool(name).await.map_err(ProtocolError::invalid_params)?, arguments)
        };
        let tool = call.tool().clone();
        let subject = Subject { plugin: tool.plugin.id(), method: "tools/call", name: tool.name() };
        let exchange = self.exchange(&subject, &mut request, notices)?;
        Ok(match call.exchange(arguments.unwrap_or_default().into(), exchange).await? {
            Reply::InputRequired(result) => self.with_sealed_state(&subject, result),
            Reply::Complete(mut result) => {
                self.catalogue.rewriter(&tool.plugin).inspect(|rewriter| rewriter.tool_result(&mut result));
                Answer::Tool(result)
            }
        })
    }

    async fn ask_plugin(
        &self,
        mut request: Box<Request>,
        notices: Option<mpsc::Sender<Notice>>,
    ) -> Result<Answer, ProtocolError> {
        let method = request.method.clone();
        let (key, holder) = match (method.as_str(), &mut request.params) {
            ("resources/read", params) => ("uri", params),
            ("prompts/get", params) => ("name", params),
            (_, params) => match params.get_mut("ref").and_then(Value::as_object_mut) {
                Some(of) if of.get("type").is_some_and(|kind| kind == "ref/resource") => ("uri", of),
                Some(of) => ("name", of),
                None => return Err(ProtocolError::invalid_params(format!(r#"{method} needs an object "ref""#))),
            },
        };
        let Some(Value::String(shown)) = holder.get_mut(key) else {
            return Err(ProtocolError::invalid_params(format!("{method} needs a string {key:?}")));
        };
        let catalogue = &self.catalogue;
        let (plugin, name) = if key == "uri" { catalogue.route_uri(shown) } else { catalogue.route_prompt(shown) }?;
        let shown = std::mem::replace(shown, name.clone());

        let subject = Subject { plugin: plugin.id(), method: &method, name: &name };
        let exchange = self.exchange(&subject, &mut request, notices)?;
        let outcome = catalogue.runtime.request(&catalogue.caller, &plugin, &method, request.params, exchange).await;
        let mut result = outcome.map_err(|mut error| {
            if let Some(uri) = error.data.as_mut().and_then(|data| data.get_mut("uri")).filter(|uri| **uri == name) {
                *uri = shown.into();
            }
            error
        })?;
        catalogue.rewriter(&plugin).inspect(|rewriter| rewriter.result(&mut result));
        Ok(match Answer::of(result) {
            Answer::InputRequired(result) => self.with_sealed_state(&subject, result),
            complete => complete,
        })
    }

    fn exchange(
        &self,
        subject: &Subject<'_>,
        request: &mut Request,
        notices: Option<mpsc::Sender<Notice>>,
    ) -> Result<Exchange, ProtocolError> {
        let input_responses = take_object(&mut request.params, "inputResponses")?;
        if input_responses.iter().flatten().any(|(_, answer)| !answer.is_object()) {
            return Err(ProtocolError::invalid_params("each of the inputResponses must be an object"));
        }
        let request_state =
            request.optional_text("requestState")?.map(|state| self.open(subject, state)).transpose()?;
        request.params.shift_remove("requestState");
        let [capabilities, meta] = [&mut request.capabilities, &mut request.meta].map(std::mem::take);
        Ok(Exchange { capabilities, meta, input_responses, request_state, notices })
    }

    fn purpose(&self, subject: &Subject<'_>) -> String {
        json!(["mcp state", self.catalogue.caller.user, subject.plugin, subject.method, subject.name]).to_string()
    }

    fn with_sealed_state(&self, subject: &Subject<'_>, mut result: Object) -> Answer {
        if let Some(Value::String(state)) = result.get_mut("requestState") {
            let runtime = &self.catalogue.runtime;
            let expiry = now_ms() + runtime.limits().approval_ms as u64;
            *state = runtime.vault().seal(&self.purpose(subject), &(expiry, &state));
        }
        Answer::InputRequired(result)
    }

    fn open(&self, subject: &Subject<'_>, sealed: &str) -> Result<String, ProtocolError> {
        let fault = match self.catalogue.runtime.vault().open::<(u64, String)>(&self.purpose(subject), sealed) {
            Some((expiry, state)) if now_ms() <= expiry => return Ok(state),
            Some(_) => "is older than the limit approval-ms",
            None => "was changed, or belongs to another user or request",
        };
        Err(ProtocolError::invalid_params(format!("the requestState {fault}; start again without it")))
    }
}

fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

async fn forward(notice: Notice, token: Option<&Value>, wanted: Option<LogLevel>, outbox: &Outbox) {
    match (notice, token, wanted) {
        (Notice::Progress(report), Some(token), _) => {
            let mut params = json!({ "progressToken": token, "progress": report.done });
            if let Some(total) = report.total {
                params["total"] = total.into();
            }
            if let Some(message) = report.message {
                params["message"] = message.into();
            }
            outbox.notify("notifications/progress", params).await;
        }
        (Notice::Message(params), _, Some(wanted))
            if LogLevel::read(params.get("level").unwrap_or_default()).is_ok_and(|level| level >= wanted) =>
        {
            outbox.notify("notifications/message", params.into()).await;
        }
        _ => {}
    }
}

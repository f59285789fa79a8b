//! Plays the stateless client for a client of a handshake revision.
//!
//! Each question of an `input_required` result goes to it as a request, and the call is made again with its answers.

use std::time::Duration;

use futures_util::future::try_join_all;
use mortise_runtime::{
    missing_capability,
    model::{ProtocolError, ToolResult},
};
use serde_json::{Value, json};

use super::{Object, direct::Answer, handler::Handler, message::Outbox, request::Request};

const ROUNDS: usize = 32;
/// Before repeating a request whose plugin asked nothing but to be called again.
const PAUSE: Duration = Duration::from_millis(250);

impl Handler {
    pub async fn bridge(&self, mut request: Box<Request>, outbox: &Outbox) -> Result<Answer, ProtocolError> {
        if let Some(session) = &self.session {
            request.capabilities = session.capabilities();
            request.log_level = session.log_level();
        }
        let mut trouble = format!("the plugin still needs input after {ROUNDS} rounds");
        for _ in 0..ROUNDS {
            let mut asked = match self.relay(request.clone(), outbox).await {
                Ok(Answer::InputRequired(asked)) => asked,
                Err(error) if error.code == ProtocolError::MISSING_CAPABILITY => {
                    trouble = error.message;
                    break;
                }
                outcome => return outcome,
            };
            let mut take = |key| asked.swap_remove(key).unwrap_or_default();
            request.params.insert("requestState".into(), take("requestState"));
            match Box::pin(self.ask_all(&take("inputRequests"), &request.capabilities, outbox)).await {
                Ok(answers) => request.params.insert("inputResponses".into(), answers.into()),
                Err(cause) => {
                    trouble = cause;
                    break;
                }
            };
        }
        // These revisions have no error for this, and a model can do something about a result.
        if request.method == "tools/call" {
            Ok(Answer::Tool(ToolResult::error(trouble)))
        } else {
            Err(ProtocolError::internal(trouble))
        }
    }

    async fn ask_all(&self, questions: &Value, capabilities: &Object, outbox: &Outbox) -> Result<Object, String> {
        let Some(questions) = questions.as_object().filter(|questions| !questions.is_empty()) else {
            tokio::time::sleep(PAUSE).await;
            return Ok(Object::new());
        };
        if let Some(refusal) = questions.values().find_map(|question| missing_capability(capabilities, question)) {
            return Err(refusal.message);
        }
        let answers = try_join_all(questions.values().map(|question| self.ask(question, outbox))).await?;
        Ok(questions.keys().cloned().zip(answers).collect())
    }

    async fn ask(&self, question: &Value, outbox: &Outbox) -> Result<Value, String> {
        let (id, answer) = self.session.as_ref().ok_or("only a client with a session can be asked")?.expect_answer();
        let (method, mut params) = (&question["method"], question["params"].as_object().cloned().unwrap_or_default());
        if params.get("mode").is_some_and(|mode| mode == "url") {
            params.entry("elicitationId").or_insert_with(|| id.clone());
        }
        outbox.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()).await;

        let patience = self.catalogue.runtime.limits().approval_ms;
        let cause = tokio::select! {
            biased;
            Some(outcome) = answer => return outcome.map_err(|cause| format!("the client refused {method}: {cause}")),
            () = self.shutdown.cancelled() => "before the connection ended".into(),
            () = tokio::time::sleep(Duration::from_millis(patience as u64)) => {
                format!("within the limit approval-ms ({patience})")
            }
        };
        outbox.notify("notifications/cancelled", json!({ "requestId": id })).await;
        Err(format!("the client did not answer {method} {cause}"))
    }
}

//! A guest's dealings with the MCP client.
//!
//! Nothing waits for an answer. A call that lacks one ends as `input_required`, and then runs again from its start in
//! a fresh instance, with every answer so far.

use mortise_model::{Effect, ProtocolError};
use mortise_sandbox::{Announce, Client, Interruption, Level, List, ServiceError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::CallServices;
use crate::{Exchange, Notice, missing_capability};

/// Of the answers and kept values that travel through the client from round to round.
const STATE_BYTES: usize = 1 << 20;
/// Of one round.
const QUESTIONS: usize = 32;
const QUESTION_BYTES: usize = 1 << 20;
const KEY_BYTES: usize = 256;

type Object = Map<String, Value>;

#[derive(Default, Serialize, Deserialize)]
struct Carried {
    answers: Object,
    kept: Object,
}

pub(super) struct Dialogue {
    carried: Carried,
    carried_bytes: usize,
    questions: Object,
    incapable: Option<ProtocolError>,
}

impl Dialogue {
    fn resume(exchange: &Exchange) -> Box<Self> {
        let state = exchange.request_state.as_deref().unwrap_or_default();
        let carried = serde_json::from_str(state).unwrap_or_default();
        Box::new(Self { carried, carried_bytes: state.len(), questions: Map::new(), incapable: None })
    }

    fn charge(&mut self, bytes: usize) -> Result<(), ServiceError> {
        self.carried_bytes += bytes;
        if self.carried_bytes > STATE_BYTES {
            return Err(ServiceError::Limit(format!("a call's answers and kept values are over {STATE_BYTES} bytes")));
        }
        Ok(())
    }
}

impl CallServices {
    fn in_dialogue<T>(&self, act: impl FnOnce(&mut Dialogue) -> T) -> T {
        act(self.dialogue.lock().get_or_insert_with(|| Dialogue::resume(&self.call.exchange)))
    }

    fn may_announce(&self) -> Result<(), ServiceError> {
        if self.call.rights.effect == Effect::Readonly {
            let denial = mortise_model::Denial { right: "announce".into(), reason: "this call is readonly".into() };
            return Err(denial.into());
        }
        Ok(())
    }
}

impl Client for CallServices {
    fn capabilities(&self) -> String {
        json!(self.call.exchange.capabilities).to_string()
    }

    fn meta(&self) -> String {
        json!(self.call.exchange.meta).to_string()
    }

    fn ask(&self, key: String, method: &str, params: &str) -> Result<Option<String>, ServiceError> {
        let exchange = &self.call.exchange;
        self.in_dialogue(|dialogue| {
            // An answer stands once given: a later round cannot take it back.
            if let Some(answer) = dialogue.carried.answers.get(&key) {
                return Ok(Some(answer.to_string()));
            }
            if let Some(answer) = exchange.input_responses.as_ref().and_then(|answers| answers.get(&key)) {
                let text = answer.to_string();
                dialogue.charge(key.len() + text.len())?;
                dialogue.carried.answers.insert(key, answer.clone());
                return Ok(Some(text));
            }
            if dialogue.questions.len() == QUESTIONS || params.len() > QUESTION_BYTES || key.len() > KEY_BYTES {
                return Err(ServiceError::Limit(format!(
                    "a round has at most {QUESTIONS} questions of {QUESTION_BYTES} bytes, under keys of {KEY_BYTES} bytes"
                )));
            }
            let params: Object = serde_json::from_str(params).map_err(ServiceError::failed)?;
            let question = json!({ "method": method, "params": params });
            if let Some(refusal) = missing_capability(&exchange.capabilities, &question) {
                return Err(ServiceError::failed(dialogue.incapable.insert(refusal)));
            }
            dialogue.questions.insert(key, question);
            Ok(None)
        })
    }

    fn keep(&self, key: String, value: String) -> Result<(), ServiceError> {
        self.in_dialogue(|dialogue| {
            dialogue.charge(key.len() + value.len())?;
            dialogue.carried.kept.insert(key, value.into());
            Ok(())
        })
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.in_dialogue(|dialogue| dialogue.carried.kept.get(key)?.as_str().map(Into::into))
    }

    fn tell(&self, level: Level, message: &str) {
        let level = if level == Level::Warn { json!("warning") } else { json!(level) };
        let fields = [("level", level), ("logger", json!(self.call.rights.plugin.id())), ("data", json!(message))];
        self.call.exchange.notify(Notice::Message(fields.into_iter().map(|(k, v)| (k.into(), v)).collect()));
    }

    fn interruption(&self) -> Option<Box<Interruption>> {
        let Dialogue { carried, questions, incapable, .. } = *self.dialogue.lock().take()?;
        Some(Box::new(Interruption { questions, state: json!(carried).to_string(), incapable }))
    }
}

impl Announce for CallServices {
    fn resource_updated(&self, uri: &str) -> Result<(), ServiceError> {
        self.may_announce()?;
        self.call.runtime.bulletin().resource_updated(self.call.rights.plugin.id(), uri);
        Ok(())
    }

    fn set_listed(&self, list: List, name: String, listed: bool) -> Result<(), ServiceError> {
        self.may_announce()?;
        let plugin = &self.call.rights.plugin;
        let mut tools = self.call.snapshot.registry.tools_of(plugin).iter();
        let (what, is_declared) = match list {
            List::Tools => ("tool", tools.any(|tool| tool.name() == name)),
            List::Prompts => ("prompt", plugin.package.prompts.iter().any(|prompt| prompt.name == name)),
            List::Resources => ("resource", plugin.package.resources.iter().any(|spec| spec.declaration.uri == name)),
        };
        if !is_declared {
            return Err(ServiceError::Failed(format!("the manifest declares no {what} {name:?}")));
        }
        self.call.runtime.bulletin().set_listed(plugin.id(), list, name, listed);
        Ok(())
    }
}

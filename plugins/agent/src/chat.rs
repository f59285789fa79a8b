//! Turns in which the model has skills and tools: the main chat, and automations.

use mortise_sdk::{Value, json};
use mortise_skills::{Scope, Surface};
use serde::Deserialize;

use crate::{
    briefing::Briefing,
    conversation::{Conversation, Store},
    event::{Audience, Ending, Event},
    failure::{Code, Failure},
    history::{Turn, new_id},
    model::Stop,
    prompt,
    run::Run,
    settings::Settings,
    toolbox::Toolbox,
    usage::Account,
};

/// The body of every request that asks the model something.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnRequest {
    pub message: String,
    pub surface: Option<Surface>,
    pub scope: Option<Scope>,
    pub conversation_id: Option<String>,
    pub plugin_id: Option<String>,
    #[serde(default)]
    context: Value,
    #[serde(default)]
    hints: Value,
}

impl TurnRequest {
    pub fn turn(&self, settings: &Settings) -> Result<Turn, Failure> {
        if self.message.trim().is_empty() {
            return Err(Failure::bad_request("message is empty"));
        }
        let parts = [("scope", &json!(self.scope)), ("context", &self.context), ("hints", &self.hints)];
        let context = prompt::sections(parts.map(|(tag, value)| prompt::tagged(tag, value)).iter().map(String::as_str));
        let (size, limit) = (self.message.len() + context.len(), settings.context_bytes() / 2);
        if size > limit {
            let cause =
                format!("message, context and hints are {size} bytes; the setting contextTokens allows {limit}");
            return Err(Failure::new(Code::TooLong, cause));
        }
        Ok(Turn::new(self.message.clone(), context))
    }
}

/// A turn whose request has been checked.
pub struct Chat {
    settings: Settings,
    surface: Surface,
    scope: Option<Scope>,
    turn: Turn,
    store: Option<Store>,
}

impl Chat {
    pub fn new(request: TurnRequest) -> Result<Self, Failure> {
        let (settings, surface) = (Settings::read()?, request.surface.unwrap_or_default());
        let turn = request.turn(&settings)?;
        let id = (surface == Surface::MainChat).then(|| request.conversation_id.unwrap_or_else(new_id));
        Ok(Self { settings, surface, scope: request.scope, turn, store: id.map(Store::new).transpose()? })
    }

    pub fn run(self, audience: &mut Audience) -> Result<Ending, Failure> {
        let Self { settings, surface, scope, turn, mut store } = self;
        let mut run = Run::new(&settings, Account::of_caller(), audience)?;
        let conversation_id = store.as_ref().map(|store| store.id.clone());
        if let Some(store) = &mut store {
            let stored = store.load()?;
            run.tell(Event::Start { conversation_id: &store.id, resumed: stored.is_some() })?;
            run.conversation = stored.unwrap_or_default();
        }
        run.store = store;
        if let Some(scope) = scope {
            run.conversation.scope = scope;
        }
        let toolbox = Toolbox::new(surface, run.conversation.scope.clone(), &settings);
        run.conversation.begin(turn, Briefing::new(&toolbox, &settings)?, &toolbox.skills)?;

        let prefix = |conversation: &Conversation| conversation.briefing.prefix(surface);
        let mut stop_reason = run.work(&prefix, &toolbox)?;
        let result = |run: &mut Run| {
            json_in(&run.conversation.current().steps.last()?.text).filter(|_| surface == Surface::AutomationNode)
        };
        // Only where no client has already seen the first answer.
        if run.is_unattended() && stop_reason == Stop::EndTurn && result(&mut run).is_none() {
            run.conversation.turns.push(Turn::new(prompt::NOT_JSON.into(), String::new()));
            stop_reason = run.work(&prefix, &toolbox)?;
        }
        Ok(Ending { conversation_id, stop_reason, usage: run.usage, result: result(&mut run) })
    }
}

/// The whole text as JSON, or else its fenced block.
fn json_in(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| {
        let (_language, block) = text.split_once("```")?.1.split_once('\n')?;
        serde_json::from_str(block.rsplit_once("```")?.0).ok()
    })
}

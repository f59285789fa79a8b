//! Carries out the model's calls. Whatever goes wrong with one becomes its result.

use std::collections::BTreeSet;

use mortise_sdk::{Error, Result, Value, json, tools};
use mortise_skills::{Place, Scope, Surface, activation};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    event::{Audience, Event},
    excerpt,
    failure::Failure,
    history::{Call, CallResult, ToolDefinition},
    host_tools::HostTools,
    prompt::{ACTIVATE_SKILL, CALL_TOOL, READ_SKILL_DOC, SEARCH},
    settings::Settings,
    skills::{Loaded, Skills},
    view::View,
};

const CALLS_PER_STEP: usize = 32;
const SEARCH_RESULTS: usize = 8;
const RESULT_BYTES: usize = 64 << 10;
const SKILL_TEXT_BYTES: usize = 256 << 10;
/// Of a result, as the client sees it.
const PREVIEW_BYTES: usize = 2000;

pub struct Toolbox {
    pub skills: Skills,
    pub host: HostTools,
    result_bytes: usize,
    skill_text_bytes: usize,
}

#[derive(Deserialize)]
struct SkillText {
    #[serde(alias = "id", alias = "name")]
    skill: String,
    #[serde(default)]
    doc: String,
    offset: Option<usize>,
}

#[derive(Deserialize)]
struct Query {
    query: String,
}

#[derive(Deserialize)]
struct Dispatch {
    name: String,
    arguments: Option<Value>,
}

enum Plan {
    Answered(CallResult),
    Nested { request: tools::Call, has_view: bool },
}

impl Toolbox {
    pub fn new(surface: Surface, scope: Scope, settings: &Settings) -> Self {
        Self {
            skills: Skills::at(Place::new(surface, scope)),
            host: HostTools { writes: surface == Surface::MainChat },
            result_bytes: RESULT_BYTES.min(settings.context_bytes() / 4),
            skill_text_bytes: SKILL_TEXT_BYTES.min(settings.context_bytes() / 2),
        }
    }

    /// One result for each call. The host's tools run side by side. `active` holds the keys of activated skills.
    pub fn run(
        &self,
        calls: &[Call],
        mut active: BTreeSet<String>,
        audience: &mut Audience,
    ) -> Result<Vec<CallResult>, Failure> {
        let (mut answered, mut nested, mut viewed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, call) in calls.iter().enumerate() {
            let plan = match position {
                ..CALLS_PER_STEP => self.plan(call, &active),
                _ => Err(Error::new(format_args!("Not run: at most {CALLS_PER_STEP} calls can be made at once."))),
            };
            let (call_id, plan) =
                (&*call.id, plan.unwrap_or_else(|e| Plan::Answered(CallResult::error(e.to_string()))));
            match plan {
                Plan::Answered(result) => {
                    audience.tell(Event::ToolCall {
                        call_id,
                        tool: &call.name,
                        arguments: &call.replayed_arguments(),
                    })?;
                    if let Some(key) = result.activated()
                        && let Some(entry) = self.skills.by_key(key)?
                    {
                        active.insert(entry.key().into());
                        audience.tell(Event::SkillActivated { skill: entry.key(), name: entry.name() })?;
                    }
                    answered.push(Some(result));
                }
                Plan::Nested { request, has_view } => {
                    let (tool, arguments) = (&*request.name, &request.arguments);
                    audience.tell(Event::ToolCall { call_id, tool, arguments })?;
                    if let Some(approval_id) = &request.approval {
                        audience.tell(Event::ApprovalRequired { call_id, approval_id, tool, arguments })?;
                    }
                    viewed.push(has_view.then(|| request.name.clone()));
                    nested.push(request);
                    answered.push(None);
                }
            }
        }

        let mut outcomes =
            tools::call_all(&nested)?.into_iter().zip(viewed).map(|(outcome, viewed)| self.result_of(outcome, viewed));
        let results: Vec<_> = answered.into_iter().filter_map(|result| result.or_else(|| outcomes.next())).collect();
        for (call, result) in calls.iter().zip(&results) {
            let text = &result.text[..result.text.floor_char_boundary(PREVIEW_BYTES)];
            audience.tell(Event::ToolResult {
                call_id: &call.id,
                is_error: result.is_error,
                text,
                view: result.view_for_client(),
            })?;
        }
        Ok(results)
    }

    fn plan(&self, call: &Call, active: &BTreeSet<String>) -> Result<Plan> {
        let arguments = call.parsed_arguments().map_err(Error::new)?;
        match &*call.name {
            ACTIVATE_SKILL => self.activate(parse(arguments)?).map(Plan::Answered),
            READ_SKILL_DOC => self.read_doc(parse(arguments)?).map(Plan::Answered),
            SEARCH => self.search(parse(arguments)?).map(Plan::Answered),
            CALL_TOOL => {
                let Dispatch { name, arguments } = parse(arguments)?;
                let arguments = match arguments {
                    // Small models often encode the inner object once more.
                    Some(Value::String(text)) => serde_json::from_str(&text)?,
                    other => other.unwrap_or_else(|| json!({})),
                };
                self.nested(&name, arguments, active)
            }
            name => self.nested(name, arguments, active),
        }
    }

    fn load(&self, name: &str) -> Result<Loaded<'_>> {
        Loaded::new(self.skills.index()?.find(&self.skills.place, name)?)
    }

    fn activate(&self, request: SkillText) -> Result<CallResult> {
        let loaded = self.load(&request.skill)?;
        let (key, offset) = (loaded.entry.key(), request.offset.unwrap_or_default());
        let instructions = excerpt::page(&loaded.instructions()?, offset, self.skill_text_bytes);
        let mut text = activation(key, &loaded.skill, &instructions, &loaded.files()?, &[], READ_SKILL_DOC);
        let tools = loaded.tools().filter_map(|(_, name)| tools::describe(&name).transpose());
        text += &tool_list("\n## Tools", tools.collect::<Result<_>>()?);
        Ok(CallResult { skills: vec![key.into()], activates: true, ..CallResult::success(text) })
    }

    fn read_doc(&self, request: SkillText) -> Result<CallResult> {
        let loaded = self.load(&request.skill)?;
        let text = excerpt::page(&loaded.doc(&request.doc)?, request.offset.unwrap_or_default(), self.skill_text_bytes);
        Ok(CallResult { skills: vec![loaded.entry.key().into()], ..CallResult::success(text) })
    }

    fn search(&self, Query { query }: Query) -> Result<CallResult> {
        let skills = self.skills.index()?.search(&self.skills.place, &query, SEARCH_RESULTS);
        let mut text: String = skills.iter().map(|entry| format!("{entry}\n")).collect();
        if !text.is_empty() {
            text.insert_str(0, &format!("Skills (load one with {ACTIVATE_SKILL})\n"));
        }
        text += &tool_list("Tools", self.host.search(&query, SEARCH_RESULTS)?);
        if text.is_empty() {
            text = "Nothing matches. Try other words, or another language.".into();
        }
        let skills = skills.iter().map(|entry| entry.key().into()).collect();
        Ok(CallResult { skills, ..CallResult::success(excerpt::truncated(text, self.result_bytes)) })
    }

    fn nested(&self, name: &str, arguments: Value, active: &BTreeSet<String>) -> Result<Plan> {
        let tool = self.usable_tool(name, active)?;
        let approval = (!tool.readonly).then(|| tools::request_approval(&tool.name, &arguments)).transpose()?;
        Ok(Plan::Nested { request: tools::Call { name: tool.name, arguments, approval }, has_view: tool.has_view })
    }

    fn usable_tool(&self, name: &str, active: &BTreeSet<String>) -> Result<tools::Tool> {
        let mut unlocked = Vec::new();
        for entry in active.iter().filter_map(|key| self.skills.by_key(key).transpose()) {
            unlocked.extend(Loaded::new(entry?)?.tools().map(|(own, canonical)| (own == name, canonical)));
        }
        // Instructions tend to name a skill's tool without its prefix.
        let namesakes: BTreeSet<_> = unlocked.iter().filter(|(is_named, _)| *is_named).map(|(_, full)| full).collect();
        let full_name = namesakes.first().filter(|_| namesakes.len() == 1).map_or(name, |only| only);

        let unknown = || Error::new(format_args!("There is no tool {name:?} here. Look for one with {SEARCH}."));
        let tool = tools::describe(full_name)?.ok_or_else(unknown)?;
        if !tool.readonly && !self.host.writes {
            return Err(Error::new(format_args!("{name} changes things, and no user is here to approve that.")));
        }
        if unlocked.iter().any(|(_, canonical)| *canonical == tool.name) || self.host.names()?.contains(&tool.name) {
            return Ok(tool);
        }
        for entry in self.skills.index()?.select(&self.skills.place).filter(|entry| entry.contributor() == tool.plugin)
        {
            if Loaded::new(entry)?.tools().any(|(_, canonical)| canonical == tool.name) {
                let skill = entry.key();
                return Err(Error::new(format_args!(
                    "{name} belongs to {skill}. Load that with {ACTIVATE_SKILL} first."
                )));
            }
        }
        Err(unknown())
    }

    /// `viewed` names the tool if it has a view.
    fn result_of(&self, outcome: tools::Outcome, viewed: Option<String>) -> CallResult {
        let view = viewed.filter(|_| !outcome.is_error).map(|tool| View::new(&tool, &outcome));
        let mut text = outcome.text();
        if text.trim().is_empty() {
            text = outcome.structured_content.as_ref().map_or("(no text)".into(), Value::to_string);
        }
        let unshown = outcome.content.iter().filter(|block| !block["text"].is_string());
        text.extend(unshown.map(|block| format!("\n[Content of the type {} cannot be shown.]", block["type"])));
        CallResult {
            is_error: outcome.is_error,
            view,
            ..CallResult::success(excerpt::truncated(text, self.result_bytes))
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| Error::new(format_args!("Invalid arguments: {error}.")))
}

fn tool_list(heading: &str, tools: Vec<tools::Tool>) -> String {
    let lines: String = tools.into_iter().map(|tool| ToolDefinition::from(tool).line()).collect();
    if lines.is_empty() { lines } else { format!("{heading} (call one with {CALL_TOOL})\n{lines}") }
}

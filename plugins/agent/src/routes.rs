//! The agent's HTTP API.

use mortise_sdk::{
    Value, json,
    serve::{Reply, Request},
};
use mortise_skills::{Place, Scope, Surface};

use crate::{
    briefing::Briefing,
    chat::{Chat, TurnRequest},
    conversation::{self, Store},
    event::Audience,
    failure::{Code, Failure},
    history::CallResult,
    micro::{self, Micro},
    settings::Settings,
    skills::Skills,
    toolbox::Toolbox,
    usage, window,
};

const PAGE_SIZE: usize = 100;
const MAX_CHIPS: usize = 32;

enum Answer {
    Json(Value),
    NoContent,
    Chat(Chat),
    Micro(Micro),
}

pub fn route(request: Request, reply: Reply) -> mortise_sdk::Result<()> {
    let stream = |reply: Reply, turn: Box<dyn FnOnce(&mut Audience) -> _>| {
        let mut audience = Audience(Some(reply.events()?));
        let outcome = turn(&mut audience);
        audience.end(outcome).map_err(|failure| mortise_sdk::Error::new(failure.message))
    };
    match answer(&request) {
        Ok(Answer::Json(value)) => reply.json(200, &value),
        Ok(Answer::NoContent) => reply.stream(204).map(drop),
        Ok(Answer::Chat(chat)) => stream(reply, Box::new(|audience| chat.run(audience))),
        Ok(Answer::Micro(micro)) => stream(reply, Box::new(|audience| micro.run(audience))),
        Err(failure) => {
            let wait = failure.retry_after_seconds.into_iter();
            let reply = wait.fold(reply, |reply, seconds| reply.header("retry-after", &seconds.to_string()));
            reply.json(failure.status(), &json!({ "error": failure }))
        }
    }
}

fn answer(request: &Request) -> Result<Answer, Failure> {
    let body = || request.json::<TurnRequest>().map_err(Failure::bad_request);
    let path: Vec<_> = request.path.split('/').skip(1).collect();
    match (&*request.method, &path[..]) {
        ("POST", ["api", "chat", "turn"]) => Chat::new(body()?).map(Answer::Chat),
        ("POST", ["api", "chat", "micro", "turn"]) => Micro::new(body()?).map(Answer::Micro),
        ("POST", ["api", "run"]) => automation(body()?).map(Answer::Json),
        ("GET", ["api", "conversations"]) => conversations(request).map(Answer::Json),
        ("GET", ["api", "conversations", id]) => transcript(id).map(Answer::Json),
        ("DELETE", ["api", "conversations", id]) => {
            Store::new(id.to_string())?.delete()?.then_some(Answer::NoContent).ok_or_else(|| no_conversation(id))
        }
        ("GET", ["api", "chips"]) => chips(request).map(Answer::Json),
        ("GET", ["api", "preview"]) => preview(request).map(Answer::Json),
        ("GET", ["api", "usage"]) => Ok(Answer::Json(json!({ "items": usage::visible_totals()? }))),
        ("GET", ["api", "status"]) => Ok(Answer::Json(match Settings::read()?.endpoint() {
            Ok(endpoint) => json!({ "configured": true, "model": endpoint.model }),
            Err(failure) => json!({ "configured": false, "message": failure.message }),
        })),
        ("GET", ["api", "chat", .., "turn"] | ["api", "run"]) => {
            Err(Failure::new(Code::MethodNotAllowed, "this route takes POST"))
        }
        (method, _) => {
            Err(Failure::new(Code::NotFound, format_args!("the agent has no route {method} {}", request.path)))
        }
    }
}

fn automation(mut request: TurnRequest) -> Result<Value, Failure> {
    request.surface = Some(Surface::AutomationNode);
    let ending = Chat::new(request)?.run(&mut Audience(None))?;
    if ending.result.is_none() {
        let cause = format!("The model's answer is not JSON (stop reason: {}).", json!(ending.stop_reason));
        return Err(Failure::new(Code::Model, cause));
    }
    Ok(json!(ending))
}

fn conversations(request: &Request) -> Result<Value, Failure> {
    let start = request.parameter("cursor").map_or(Ok(0), str::parse::<usize>);
    let start = start.map_err(|_| Failure::bad_request("cursor must be the nextCursor of an earlier page"))?;
    let (all, end) = (conversation::list()?, start.saturating_add(PAGE_SIZE));
    let items: Vec<_> = all.iter().skip(start).take(PAGE_SIZE).collect();
    Ok(json!({ "items": items, "nextCursor": (end < all.len()).then(|| end.to_string()) }))
}

fn transcript(id: &str) -> Result<Value, Failure> {
    let conversation = Store::new(id.into())?.load()?.ok_or_else(|| no_conversation(id))?;
    let mut messages = Vec::new();
    for turn in &conversation.turns {
        messages.push(json!({ "role": "user", "text": turn.message }));
        for step in &turn.steps {
            let calls = step.calls.iter().map(|call| {
                let (result, is_error) = call.outcome();
                let arguments = call.replayed_arguments();
                let mut shown =
                    json!({ "tool": call.name, "arguments": arguments, "result": result, "isError": is_error });
                if let Some(view) = call.result.as_ref().and_then(CallResult::view_for_client) {
                    shown["view"] = view;
                }
                shown
            });
            messages.push(json!({ "role": "assistant", "text": step.text, "calls": calls.collect::<Value>() }));
        }
    }
    let mut transcript = json!(conversation.summary);
    (transcript["scope"], transcript["messages"]) = (json!(conversation.scope), messages.into());
    Ok(transcript)
}

fn no_conversation(id: &str) -> Failure {
    Failure::new(Code::NotFound, format_args!("you have no conversation {id:?}"))
}

fn place(request: &Request) -> Result<(Surface, Scope), Failure> {
    let surface = request.parameter("surface").map(|name| serde_json::from_value(name.into())).transpose();
    let surface = surface.map_err(|error| Failure::bad_request(format_args!("invalid surface: {error}")))?;
    let [field_type, node_type, node_id] =
        ["fieldType", "nodeType", "nodeId"].map(|key| request.parameter(key).map(Into::into));
    Ok((surface.unwrap_or_default(), Scope { field_type, node_type, node_id }))
}

fn chips(request: &Request) -> Result<Value, Failure> {
    let (surface, scope) = place(request)?;
    let skills = Skills::at(Place::new(surface, scope));
    Ok(json!({ "items": skills.index()?.chips(&skills.place, MAX_CHIPS) }))
}

/// What a new conversation would send before its first message.
fn preview(request: &Request) -> Result<Value, Failure> {
    let ((surface, scope), settings) = (place(request)?, Settings::read()?);
    let toolbox = Toolbox::new(surface, scope, &settings);
    let skills = &toolbox.skills;
    let applying: Vec<_> = skills.index()?.select(&skills.place).map(|entry| entry.key()).collect();
    let (prefix, shown) = if surface == Surface::MicroPanel {
        micro::inline(skills, request.parameter("message").unwrap_or_default(), &settings)?
    } else {
        let briefing = Briefing::new(&toolbox, &settings)?;
        let listed = applying[..applying.len() - briefing.omitted_skills].iter();
        (briefing.prefix(surface), listed.map(|key| key.to_string()).collect())
    };
    Ok(json!({
        "system": prefix.system,
        "tools": prefix.tools,
        "bytes": window::size(&prefix, &[]),
        "persona": skills.persona()?.map(|(key, _)| key),
        "omittedSkills": applying.len() - shown.len(),
        "skills": shown,
    }))
}

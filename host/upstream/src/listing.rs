//! Everything that a server lists, all pages of it.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    Error,
    message::{METHOD_NOT_FOUND, encode},
    mirror::Mirrors,
    session::Session,
};

// Of each list.
const MAX_PAGES: usize = 1_000;
const MAX_ITEMS: usize = 20_000;
const MAX_BYTES: usize = 32 << 20;

/// What a server offers, in its own words.
#[derive(Debug, Default, PartialEq)]
pub struct Listing {
    pub capabilities: Value,
    pub instructions: Option<String>,
    pub tools: Vec<Value>,
    pub resources: Vec<Value>,
    pub resource_templates: Vec<Value>,
    pub prompts: Vec<Value>,
    /// What has been left out, and why.
    pub problems: Vec<String>,
    pub(crate) mirrors: HashMap<String, Mirrors>,
}

impl Listing {
    pub(crate) async fn fetch(session: &Session, deadline: Instant) -> Result<Self, Error> {
        let list = |capability, method, key| async move {
            if session.offers(capability) { pages(session, method, key, deadline).await } else { Ok(Vec::new()) }
        };
        // In turn, so that a token is renewed, or a session found expired, by one request and not by four.
        let tools = list("tools", "tools/list", "tools").await?;
        let (resources, templates, prompts) = tokio::join!(
            list("resources", "resources/list", "resources"),
            list("resources", "resources/templates/list", "resourceTemplates"),
            list("prompts", "prompts/list", "prompts"),
        );
        let mut problems = Vec::new();
        let mut optional = |what, items| match items {
            Ok(items) => items,
            Err(Error::Rpc { code: METHOD_NOT_FOUND, .. }) => Vec::new(),
            Err(error) => {
                problems.push(format!("its {what} cannot be listed: {error}"));
                Vec::new()
            }
        };
        let mut listing = Self {
            capabilities: session.server["capabilities"].clone(),
            instructions: session.server["instructions"].as_str().map(Into::into),
            resources: optional("resources", resources),
            resource_templates: optional("resource templates", templates),
            prompts: optional("prompts", prompts),
            problems,
            ..Self::default()
        };
        let mirrored = session.stateless && session.link.http().is_some();
        tools.into_iter().for_each(|tool| listing.add_tool(tool, mirrored));
        Ok(listing)
    }

    fn add_tool(&mut self, tool: Value, mirrored: bool) {
        let Some(name) = tool["name"].as_str() else {
            return self.problems.push("a tool is withheld: it has no name".into());
        };
        match mirrored.then(|| Mirrors::of(&tool["inputSchema"])) {
            Some(Err(fault)) => return self.problems.push(format!("the tool {name:?} is withheld: {fault}")),
            Some(Ok(mirrors)) if !mirrors.is_empty() => drop(self.mirrors.insert(name.into(), mirrors)),
            _ => {}
        }
        self.tools.push(tool);
    }
}

async fn pages(session: &Session, method: &str, key: &str, deadline: Instant) -> Result<Vec<Value>, Error> {
    let (mut items, mut bytes, mut params) = (Vec::new(), 0, Value::Null);
    for _ in 0..MAX_PAGES {
        let mut page = session.ask(method, params.take(), deadline).await?;
        bytes += encode(&page).len();
        if let Some(Value::Array(more)) = page.remove(key) {
            items.extend(more);
        }
        if items.len() > MAX_ITEMS || bytes > MAX_BYTES {
            break;
        }
        match page.remove("nextCursor") {
            Some(Value::String(cursor)) if !cursor.is_empty() => params = json!({"cursor": cursor}),
            _ => return Ok(items),
        }
    }
    Err(Error::Unavailable(format!("{method} has more than {MAX_PAGES} pages, {MAX_ITEMS} items or {MAX_BYTES} bytes")))
}

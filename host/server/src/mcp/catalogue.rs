//! The host's tools as one MCP endpoint shows them.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use mortise_runtime::{
    Call, List, Runtime, Snapshot, UnknownTool, Unlisted,
    model::{Caller, Effect, Plugin, PluginId, ProtocolError, Right, Tool, apps::Audience, manifest},
};
use serde::Serialize;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

use super::{Object, direct::Answer, names::Rewriter};

/// Large, because some clients read only the first page.
pub(super) const PAGE_SIZE: usize = 1_000;

#[derive(Clone)]
pub(super) enum Scope {
    /// Every plugin, under wire names.
    All,
    /// One plugin, under its own names.
    Plugin(PluginId),
    /// Every plugin, behind the fixed tools of [`super::compact`].
    Compact,
}

#[derive(Clone)]
pub(super) struct Catalogue {
    pub runtime: Runtime,
    pub caller: Caller,
    pub scope: Scope,
}

/// All that the lists depend on, at one moment.
pub(super) struct View {
    pub snapshot: Arc<Snapshot>,
    pub unlisted: Arc<Unlisted>,
}

/// Each tool of a snapshot as it is listed: by whether it keeps its own name, and by era.
struct Items(Vec<[[OnceLock<Box<RawValue>>; 2]; 2]>);

/// An item of `tools/list`.
#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Described<'a> {
    pub name: &'a str,
    title: &'a str,
    pub description: &'a str,
    pub input_schema: &'a Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<&'a Object>,
    #[serde(rename = "_meta")]
    meta: Object,
    /// Its annotations, its icons, and whatever else an MCP server listed.
    #[serde(flatten)]
    rest: Object,
}

/// A cursor is the last canonical name sent, so a change between pages repeats or skips nothing.
pub(super) fn check_cursor(cursor: Option<&str>) -> Result<&str, ProtocolError> {
    match cursor {
        Some(cursor) if !cursor.contains("__") => Err(ProtocolError::invalid_params("this is not a cursor of ours")),
        cursor => Ok(cursor.unwrap_or_default()),
    }
}

impl Catalogue {
    pub fn new(runtime: Runtime, caller: Caller, scope: Scope) -> Self {
        // Other hosts of apps connect to one plugin, and relay its views' calls over the same connection.
        let audience = if matches!(scope, Scope::Plugin(_)) { Audience::Any } else { Audience::Model };
        Self { runtime, caller: Caller { audience, ..caller }, scope }
    }

    fn registered_name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if let Scope::Plugin(id) = &self.scope { format!("{id}__{name}").into() } else { name.into() }
    }

    pub fn find(&self, name: &str) -> Result<Call, UnknownTool> {
        self.runtime.prepare(&self.caller, &self.registered_name(name))
    }

    /// Like [`Self::find`], but it waits for a server that is still connecting.
    pub async fn await_tool(&self, name: &str) -> Result<Call, UnknownTool> {
        self.runtime.await_tool(&self.caller, &self.registered_name(name)).await
    }

    /// Some clients list only once, so servers that have just been started get a moment to be in that list.
    pub async fn await_listings(&self) {
        let is_local =
            |id: &PluginId| self.runtime.plugin(id.as_str()).is_ok_and(|p| self.runtime.health(&p).is_none());
        if !matches!(&self.scope, Scope::Plugin(id) if is_local(id)) {
            self.runtime.await_listings().await;
        }
    }

    /// The tool of this name, if it wants arguments repeated in headers.
    pub fn mirroring_tool(&self, name: &str) -> Option<Arc<Tool>> {
        let registry = &self.runtime.snapshot().registry;
        registry
            .tool(&self.registered_name(name))
            .filter(|tool| tool.spec.mirrors_headers && !self.is_compact())
            .cloned()
    }

    pub fn is_compact(&self) -> bool {
        matches!(self.scope, Scope::Compact)
    }

    pub fn view(&self) -> View {
        View { snapshot: self.runtime.snapshot(), unlisted: self.runtime.bulletin().unlisted().borrow().clone() }
    }

    /// `None` where a plugin has the endpoint to itself, and so keeps its own names.
    pub fn rewriter<'a>(&self, plugin: &'a Plugin) -> Option<Rewriter<'a>> {
        (!matches!(self.scope, Scope::Plugin(_))).then_some(Rewriter(plugin))
    }

    pub fn includes(&self, plugin: &Plugin) -> bool {
        self.caller.reaches(plugin.id()) && self.serves(plugin)
    }

    fn serves(&self, plugin: &Plugin) -> bool {
        !matches!(&self.scope, Scope::Plugin(id) if id != plugin.id())
    }

    pub fn shows(&self, tool: &Tool) -> bool {
        tool.is_open_to(&self.caller) && self.serves(&tool.plugin)
    }

    /// The tools to list whose canonical names follow `after`, each with its place in the registry.
    fn listed<'a>(&'a self, view: &'a View, after: &str) -> impl Iterator<Item = (usize, &'a Arc<Tool>)> + use<'a> {
        let tools = &view.snapshot.registry.tools;
        let rest = tools.iter().enumerate().skip(tools.partition_point(|tool| tool.canonical_name.as_str() <= after));
        rest.filter(|(_, tool)| self.shows(tool) && !view.unlisted.contains(tool.plugin.id(), List::Tools, tool.name()))
    }

    pub fn tools(&self, cursor: Option<&str>, stateless: bool) -> Result<Answer, ProtocolError> {
        let view = self.view();
        let mut rest = self.listed(&view, check_cursor(cursor)?);
        let page: Vec<_> = rest.by_ref().take(PAGE_SIZE).collect();
        let items = view.snapshot.derived(|snapshot| Items(vec![Default::default(); snapshot.registry.tools.len()]));
        let own_names = matches!(self.scope, Scope::Plugin(_));
        let item = |&(at, tool): &(usize, &Arc<Tool>)| {
            items.0[at][usize::from(own_names)][usize::from(stateless)].get_or_init(|| {
                let mut tool = self.describe(tool);
                // Before 2026-07-28, structured content had to be an object.
                tool.output_schema
                    .take_if(|schema| !stateless && schema.get("type").is_none_or(|kind| kind != "object"));
                to_raw_value(&tool).expect("a tool is plain JSON")
            })
        };
        let tools = to_raw_value(&page.iter().map(item).collect::<Vec<_>>()).expect("they are JSON already");
        let next_cursor = rest.next().and(page.last()).map(|(_, last)| last.canonical_name.clone());
        Ok(Answer::Tools { tools, next_cursor })
    }

    pub fn describe<'a>(&self, tool: &'a Tool) -> Described<'a> {
        let (spec, declared) = (&tool.spec, &tool.spec.declaration);
        let mut meta = declared.meta.clone().unwrap_or_default();
        meta.insert("mortise/effect".into(), json!({ "kind": tool.effect, "guarantee": tool.guarantee() }));
        let rewriter = self.rewriter(&tool.plugin).inspect(|rewriter| rewriter.meta(&mut meta));

        let mut rest = declared.upstream.clone();
        rest.insert("annotations".into(), annotations(tool));
        let icon = declared.icon.as_ref().filter(|icon| icon.starts_with("data:"));
        rest.extend(icon.map(|icon| ("icons".into(), json!([{ "src": icon }]))));
        let hinted_title = declared.upstream.get("annotations").and_then(|hints| hints["title"].as_str());
        Described {
            name: if rewriter.is_some() { &tool.wire_name } else { tool.name() },
            title: declared.title.as_deref().or(hinted_title).unwrap_or(tool.name()),
            description: &declared.description,
            input_schema: &spec.published_input,
            output_schema: spec.published_output.as_deref(),
            meta,
            rest,
        }
    }

    pub fn has_same_tools(&self, a: &View, b: &View) -> bool {
        let [a, b] = [a, b].map(|view| self.listed(view, "").map(|(_, tool)| tool).collect::<Vec<_>>());
        let same = |(a, b): (&&Arc<Tool>, &&Arc<Tool>)| {
            (Arc::ptr_eq(&a.spec, &b.spec) && a.wire_name == b.wire_name && a.effect == b.effect)
                || self.describe(a) == self.describe(b)
        };
        a.len() == b.len() && a.iter().zip(&b).all(same)
    }
}

/// An MCP server's own hints pass through, but `readOnlyHint` is always what this host holds the tool to.
fn annotations(tool: &Tool) -> Value {
    let readonly = tool.effect == Effect::Readonly;
    if let Some(manifest::Runtime::Mcp(_)) = tool.plugin.package.manifest.runtime {
        let hints = tool.spec.declaration.upstream.get("annotations").and_then(Value::as_object);
        let mut hints = hints.cloned().unwrap_or_default();
        hints.insert("readOnlyHint".into(), readonly.into());
        return hints.into();
    }
    let online = tool.plugin.asked.iter().any(Right::is_address);
    json!({ "readOnlyHint": readonly, "destructiveHint": !readonly, "idempotentHint": readonly, "openWorldHint": online })
}

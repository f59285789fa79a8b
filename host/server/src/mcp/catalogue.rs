//! The host's tools as one MCP endpoint shows them.

use std::sync::Arc;

use futures_util::{Stream, stream};
use mortise_runtime::{
    Call, Runtime, Snapshot, UnknownTool,
    model::{Caller, Effect, PluginId, Right, Tool},
};
use rmcp::model::{self as mcp, CacheScope, ListToolsResult, ToolAnnotations};
use serde_json::json;

/// Large, because some clients read only the first page.
const PAGE_SIZE: usize = 1_000;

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

impl Catalogue {
    pub fn find(&self, name: &str) -> Result<Call, UnknownTool> {
        match &self.scope {
            Scope::All | Scope::Compact => self.runtime.prepare(&self.caller, name),
            Scope::Plugin(id) => self.runtime.prepare(&self.caller, &format!("{id}__{name}")),
        }
    }

    pub fn is_compact(&self) -> bool {
        matches!(self.scope, Scope::Compact)
    }

    pub fn shows(&self, tool: &Tool) -> bool {
        tool.is_open_to(&self.caller) && !matches!(&self.scope, Scope::Plugin(id) if id != tool.plugin.id())
    }

    fn shown<'a>(&'a self, tools: &'a [Arc<Tool>]) -> impl Iterator<Item = &'a Arc<Tool>> {
        tools.iter().filter(|tool| self.shows(tool))
    }

    /// The cursor is the last canonical name sent, so a change between pages repeats or skips nothing.
    pub fn page(&self, cursor: Option<&str>) -> ListToolsResult {
        let tools = &self.runtime.snapshot().registry.tools;
        let start = cursor.map_or(0, |cursor| tools.partition_point(|tool| tool.canonical_name.as_str() <= cursor));
        let mut rest = self.shown(&tools[start..]);
        let page: Vec<_> = rest.by_ref().take(PAGE_SIZE).collect();
        let mut result = ListToolsResult::with_all_items(page.iter().map(|tool| self.describe(tool)).collect());
        result.next_cursor = rest.next().and(page.last()).map(|last| last.canonical_name.clone());
        // The list depends on the caller's token.
        result.cache_scope = Some(CacheScope::Private);
        result
    }

    pub fn describe(&self, tool: &Tool) -> mcp::Tool {
        let (spec, readonly) = (&tool.spec, tool.effect == Effect::Readonly);
        let name = match self.scope {
            Scope::All | Scope::Compact => &tool.wire_name,
            Scope::Plugin(_) => tool.name(),
        };
        let online = tool.plugin.asked.iter().any(|right| matches!(right, Right::Http(_) | Right::PrivateHttp(_)));
        let mut meta = spec.declaration.meta.clone().unwrap_or_default();
        meta.insert("mortise/effect".into(), json!({ "kind": tool.effect, "guarantee": tool.guarantee() }));

        let mut shown =
            mcp::Tool::new(name.to_owned(), spec.declaration.description.clone(), spec.published_input.clone());
        shown.title = Some(tool.title().into());
        shown.output_schema = spec.published_output.clone();
        shown.annotations = Some(
            ToolAnnotations::new().read_only(readonly).destructive(!readonly).idempotent(readonly).open_world(online),
        );
        shown.meta = Some(meta.into());
        shown
    }

    /// Yields after each change to the list, once it is in force. Changes in quick succession yield once.
    pub fn changes(&self) -> impl Stream<Item = ()> + Send + use<> {
        let changes = self.runtime.changes();
        stream::unfold((self.clone(), changes, self.runtime.snapshot()), async |(this, mut changes, mut seen)| {
            loop {
                changes.changed().await.ok()?;
                let before = std::mem::replace(&mut seen, this.runtime.snapshot());
                if !this.is_compact() && !this.is_same(&before, &seen) {
                    return Some(((), (this, changes, seen)));
                }
            }
        })
    }

    fn is_same(&self, a: &Snapshot, b: &Snapshot) -> bool {
        let [a, b] = [a, b].map(|snapshot| self.shown(&snapshot.registry.tools).collect::<Vec<_>>());
        let same = |(a, b): (&&Arc<Tool>, &&Arc<Tool>)| {
            (Arc::ptr_eq(&a.spec, &b.spec) && a.wire_name == b.wire_name) || self.describe(a) == self.describe(b)
        };
        a.len() == b.len() && a.iter().zip(&b).all(same)
    }
}

//! The plugins' resources, templates and prompts as one MCP endpoint shows them.

use std::sync::Arc;

use mortise_runtime::{
    List,
    model::{Offer, Plugin, ProtocolError, limits::URI_BYTES},
};
use serde_json::{Value, json};

use super::{
    Object,
    catalogue::{Catalogue, PAGE_SIZE, Scope, View, check_cursor},
    names,
};

/// One of MCP's lists besides the tools.
pub(super) struct Kind {
    /// Of the list in a result.
    key: &'static str,
    /// The key that tells its items apart.
    identity: &'static str,
    list: List,
    items: fn(&Offer) -> &[Object],
}

pub(super) const PROMPTS: Kind =
    Kind { key: "prompts", identity: "name", list: List::Prompts, items: |offer| &offer.prompts };
pub(super) const RESOURCES: Kind =
    Kind { key: "resources", identity: "uri", list: List::Resources, items: |offer| &offer.resources };
pub(super) const TEMPLATES: Kind = Kind {
    key: "resourceTemplates",
    identity: "uriTemplate",
    list: List::Resources,
    items: |offer| &offer.resource_templates,
};

impl Catalogue {
    fn plugins<'a>(&'a self, view: &'a View) -> impl Iterator<Item = &'a Arc<Plugin>> {
        view.snapshot.registry.plugins.iter().filter(|plugin| plugin.is_active() && self.includes(plugin))
    }

    /// Each item after its plugin and its own name or URI.
    fn offered<'a>(
        &'a self,
        view: &'a View,
        kind: &'a Kind,
    ) -> impl Iterator<Item = (&'a Plugin, &'a str, &'a Object)> {
        let named = move |plugin: &'a Arc<Plugin>| {
            let items = (kind.items)(plugin.offer()).iter();
            items.filter_map(move |item| Some((&**plugin, item.get(kind.identity)?.as_str()?, item)))
        };
        let all = self.plugins(view).flat_map(named);
        all.filter(|(plugin, name, _)| !view.unlisted.contains(plugin.id(), kind.list, name))
    }

    pub fn has_same_offers(&self, kind: &Kind, a: &View, b: &View) -> bool {
        let [a, b] = [a, b].map(|view| self.offered(view, kind).map(|(plugin, _, item)| (plugin.id(), item)));
        a.eq(b)
    }

    pub fn offers(&self, kind: &Kind, cursor: Option<&str>) -> Result<Value, ProtocolError> {
        let (view, after) = (self.view(), check_cursor(cursor)?.split_once("__").unwrap_or_default());
        let mut rest: Vec<_> =
            self.offered(&view, kind).filter(|(plugin, name, _)| (plugin.id().as_str(), *name) > after).collect();
        rest.sort_by_key(|(plugin, name, _)| (plugin.id().as_str(), *name));
        let show = |&(plugin, name, item): &(&Plugin, &str, &Object)| {
            let mut item = item.clone();
            if self.rewriter(plugin).is_some() {
                let shown = if kind.list == List::Prompts { names::shown_prompt } else { names::shown_uri };
                item.insert(kind.identity.into(), shown(plugin.id(), name).into());
            }
            Value::Object(item)
        };
        let mut page = json!({});
        page[kind.key] = rest.iter().take(PAGE_SIZE).map(show).collect();
        if rest.len() > PAGE_SIZE {
            let (plugin, name, _) = rest[PAGE_SIZE - 1];
            page["nextCursor"] = format!("{}__{name}", plugin.id()).into();
        }
        Ok(page)
    }

    /// The plugin that answers for a prompt, and its own name for it.
    pub fn route_prompt(&self, name: &str) -> Result<(Arc<Plugin>, String), ProtocolError> {
        let own_name = |plugin: &Arc<Plugin>| match self.scope {
            Scope::Plugin(_) => Some(name),
            // No id is the start of another's prefix, so at most one plugin fits.
            _ => name.strip_prefix(&names::shown_prompt(plugin.id(), "")),
        };
        let found = self.plugins(&self.view()).find_map(|plugin| Some((plugin.clone(), own_name(plugin)?.into())));
        found.ok_or_else(|| ProtocolError::unknown_prompt(name))
    }

    /// The plugin that answers for a URI or a template, and its own form of it.
    pub fn route_uri(&self, uri: &str) -> Result<(Arc<Plugin>, String), ProtocolError> {
        if uri.len() > URI_BYTES {
            return Err(ProtocolError::invalid_params(format!("a URI is at most {URI_BYTES} bytes")));
        }
        let named = match &self.scope {
            Scope::Plugin(id) => Some((id.as_str(), uri.into())),
            _ => names::own_uri(uri),
        };
        let found = named.and_then(|(id, own)| {
            let plugin = self.runtime.snapshot().registry.plugin(id)?.clone();
            (plugin.id().as_str() == id && plugin.is_active() && self.includes(&plugin)).then_some((plugin, own))
        });
        found.ok_or_else(|| ProtocolError::unknown_resource(uri))
    }
}

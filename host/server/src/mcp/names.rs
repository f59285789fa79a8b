//! Keeps the prompts and resources of different plugins apart where one endpoint serves them all.
//!
//! A URI keeps its scheme and gains the plugin's id: `ui://panel/main` becomes `ui://acme.lab/panel/main`. That can be
//! undone for any URI, so links to resources that no list has are routed too.

use mortise_runtime::model::{Content, Plugin, PluginId, ToolResult};
use serde_json::Value;

use super::Object;

/// Wraps what has no scheme of its own, such as the template `{+uri}`.
const WRAPPER: &str = "mortise";
/// Clients may fetch a web address themselves, so there the id goes in the fragment, where it does no harm.
const WEB_MARK: &str = "plugin=";

pub(super) fn shown_prompt(plugin: &PluginId, name: &str) -> String {
    format!("{}__{name}", plugin.as_str().replace('.', "_"))
}

fn split_scheme(uri: &str) -> Option<(&str, &str, &str)> {
    let (scheme, rest) = uri.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c));
    is_scheme.then(|| rest.strip_prefix("//").map_or((scheme, "", rest), |rest| (scheme, "//", rest)))
}

fn is_web(uri: &str) -> bool {
    split_scheme(uri).is_some_and(|(scheme, ..)| ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)))
}

pub(super) fn shown_uri(plugin: &PluginId, uri: &str) -> String {
    match split_scheme(uri) {
        _ if is_web(uri) => format!("{uri}{}{WEB_MARK}{plugin}", if uri.contains('#') { '&' } else { '#' }),
        Some((scheme, slashes, rest)) if scheme != WRAPPER => format!("{scheme}:{slashes}{plugin}/{rest}"),
        _ => format!("{WRAPPER}://{plugin}/{uri}"),
    }
}

/// Undoes [`shown_uri`]: the id to look up, and the plugin's own URI.
pub(super) fn own_uri(shown: &str) -> Option<(&str, String)> {
    if is_web(shown) {
        let (uri, plugin) = shown.rsplit_once(WEB_MARK)?;
        return Some((plugin, uri.strip_suffix(['#', '&'])?.into()));
    }
    let (scheme, slashes, rest) = split_scheme(shown)?;
    let (plugin, rest) = rest.split_once('/')?;
    Some((plugin, if scheme == WRAPPER { rest.into() } else { format!("{scheme}:{slashes}{rest}") }))
}

/// Rewrites the URIs in what one plugin says, wherever the protocol and its extensions put them.
pub(super) struct Rewriter<'a>(pub &'a Plugin);

impl Rewriter<'_> {
    pub fn uri(&self, uri: Option<&mut Value>) {
        if let Some(Value::String(uri)) = uri
            && (!is_web(uri) || self.offers(uri))
        {
            *uri = shown_uri(self.0.id(), uri);
        }
    }

    /// Any other web address is just a link to the web.
    fn offers(&self, uri: &str) -> bool {
        let offer = self.0.offer();
        let mut templates = offer.resource_templates.iter().filter_map(|item| item.get("uriTemplate")?.as_str());
        offer.resources.iter().any(|item| item.get("uri").is_some_and(|listed| listed == uri))
            || templates.any(|template| template.split_once('{').is_some_and(|(fixed, _)| uri.starts_with(fixed)))
    }

    pub fn meta(&self, meta: &mut Object) {
        self.uri(meta.get_mut("ui").and_then(|ui| ui.get_mut("resourceUri")));
        self.uri(meta.get_mut("ui/resourceUri"));
        self.uri(meta.get_mut("openai/outputTemplate"));
    }

    fn block(&self, block: &mut Value) {
        match block["type"].as_str() {
            Some("resource_link") => self.uri(block.get_mut("uri")),
            Some("resource") => self.uri(block.pointer_mut("/resource/uri")),
            _ => {}
        }
    }

    pub fn tool_result(&self, result: &mut ToolResult) {
        self.meta(&mut result.meta);
        for content in &mut result.content {
            if let Content::Block(block) = content {
                self.block(block);
            }
        }
    }

    /// The result of `resources/read` or `prompts/get`.
    pub fn result(&self, result: &mut Value) {
        fn list<'a>(result: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
            result.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
        }
        list(result, "contents").for_each(|content| self.uri(content.get_mut("uri")));
        list(result, "messages").filter_map(|message| message.get_mut("content")).for_each(|block| self.block(block));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_uri_comes_back_as_it_was() {
        let plugin = "acme.lab".parse().unwrap();
        for (own, shown) in [
            ("ui://panel/main", "ui://acme.lab/panel/main"),
            ("file:///srv/a b.txt", "file://acme.lab//srv/a b.txt"),
            ("urn:isbn:1/2", "urn:acme.lab/isbn:1/2"),
            ("notes://{id}{?q}", "notes://acme.lab/{id}{?q}"),
            ("{+uri}", "mortise://acme.lab/{+uri}"),
            ("mortise://other/x", "mortise://acme.lab/mortise://other/x"),
            ("https://docs.example/a?plugin=b", "https://docs.example/a?plugin=b#plugin=acme.lab"),
            ("https://docs.example/a#plugin=b", "https://docs.example/a#plugin=b&plugin=acme.lab"),
        ] {
            assert_eq!(shown_uri(&plugin, own), shown);
            assert_eq!(own_uri(shown), Some(("acme.lab", own.into())));
        }
    }
}

//! What running plugins announce to MCP clients. It lives in this process's memory.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use mortise_model::{PluginId, limits::URI_BYTES};
use mortise_sandbox::List;
use tokio::sync::{broadcast, watch};

/// A listener who falls further behind is told that it has lagged.
const QUEUED_UPDATES: usize = 256;

pub struct Bulletin {
    unlisted: watch::Sender<Arc<Unlisted>>,
    updates: broadcast::Sender<(PluginId, Arc<str>)>,
}

/// The declared tools, prompts and resources that their plugins keep out of MCP's lists for now.
#[derive(Clone, Debug, Default)]
pub struct Unlisted(HashMap<(PluginId, List), HashSet<String>>);

impl Unlisted {
    pub fn contains(&self, plugin: &PluginId, list: List, name: &str) -> bool {
        !self.0.is_empty() && self.0.get(&(plugin.clone(), list)).is_some_and(|names| names.contains(name))
    }
}

impl Default for Bulletin {
    fn default() -> Self {
        Self { unlisted: watch::Sender::default(), updates: broadcast::Sender::new(QUEUED_UPDATES) }
    }
}

impl Bulletin {
    pub fn unlisted(&self) -> watch::Receiver<Arc<Unlisted>> {
        self.unlisted.subscribe()
    }

    /// The resources that change from now on, under their plugins' own URIs.
    pub fn updates(&self) -> broadcast::Receiver<(PluginId, Arc<str>)> {
        self.updates.subscribe()
    }

    pub(crate) fn resource_updated(&self, plugin: &PluginId, uri: &str) {
        // Nobody can have subscribed to a longer one, and sending fails only when nobody listens.
        if uri.len() <= URI_BYTES {
            let _ = self.updates.send((plugin.clone(), uri.into()));
        }
    }

    pub(crate) fn set_listed(&self, plugin: &PluginId, list: List, name: String, listed: bool) {
        self.unlisted.send_if_modified(|unlisted| {
            let names = Arc::make_mut(unlisted).0.entry((plugin.clone(), list)).or_default();
            if listed { names.remove(&name) } else { names.insert(name) }
        });
    }
}

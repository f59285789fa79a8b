//! What running plugins announce to MCP clients, on whichever replica those listen.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use mortise_model::{PluginId, limits::URI_BYTES};
use mortise_sandbox::List;
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, watch};

use crate::{Peers, Topic};

/// A listener who falls further behind is told that it has lagged.
const QUEUED_UPDATES: usize = 256;

static NEWS: Topic<News> = Topic::new("bulletin");
static UNLISTED: Topic<(), Vec<News>> = Topic::new("unlisted");

#[derive(Clone, Serialize, Deserialize)]
enum News {
    Updated { plugin: PluginId, uri: Arc<str> },
    Listed { plugin: PluginId, list: List, name: String, listed: bool },
}

pub struct Bulletin {
    unlisted: watch::Sender<Arc<Unlisted>>,
    updates: broadcast::Sender<(PluginId, Arc<str>)>,
    peers: Peers,
}

/// The declared tools, prompts and resources that their plugins keep out of MCP's lists for now.
#[derive(Clone, Debug, Default)]
pub struct Unlisted(HashMap<(PluginId, List), HashSet<String>>);

impl Unlisted {
    pub fn contains(&self, plugin: &PluginId, list: List, name: &str) -> bool {
        !self.0.is_empty() && self.0.get(&(plugin.clone(), list)).is_some_and(|names| names.contains(name))
    }

    fn as_news(&self) -> Vec<News> {
        let all = self.0.iter().flat_map(|(key, names)| names.iter().map(|name| (key.clone(), name.clone())));
        all.map(|((plugin, list), name)| News::Listed { plugin, list, name, listed: false }).collect()
    }
}

impl Bulletin {
    pub(crate) fn new(peers: &Peers) -> Arc<Self> {
        let updates = broadcast::Sender::new(QUEUED_UPDATES);
        let this = Arc::new(Self { unlisted: watch::Sender::default(), updates, peers: peers.clone() });
        peers.listen(&NEWS, &this, |this, news| async move { this.post(news).then_some(()) });
        peers.listen(&UNLISTED, &this, |this, ()| async move { Some(this.unlisted.borrow().as_news()) });
        let heir = this.clone();
        peers.inherit(&UNLISTED, move |all| all.into_iter().for_each(|news| _ = heir.post(news)));
        this
    }

    pub fn unlisted(&self) -> watch::Receiver<Arc<Unlisted>> {
        self.unlisted.subscribe()
    }

    /// The resources that change from now on, under their plugins' own URIs.
    pub fn updates(&self) -> broadcast::Receiver<(PluginId, Arc<str>)> {
        self.updates.subscribe()
    }

    /// For what a guest says, which only this replica hears.
    pub(crate) fn resource_updated(&self, plugin: &PluginId, uri: &str) {
        // Nobody can have subscribed to a longer one.
        if uri.len() <= URI_BYTES {
            self.announce(News::Updated { plugin: plugin.clone(), uri: uri.into() });
        }
    }

    /// For what an MCP plugin's server says. Each replica with a subscriber has asked that server itself.
    pub(crate) fn upstream_resource_updated(&self, plugin: &PluginId, uri: &str) {
        if uri.len() <= URI_BYTES {
            self.post(News::Updated { plugin: plugin.clone(), uri: uri.into() });
        }
    }

    pub(crate) fn set_listed(&self, plugin: &PluginId, list: List, name: String, listed: bool) {
        self.announce(News::Listed { plugin: plugin.clone(), list, name, listed });
    }

    fn announce(&self, news: News) {
        self.peers.tell(&NEWS, || news.clone());
        self.post(news);
    }

    /// Says whether it made a difference to anyone.
    fn post(&self, news: News) -> bool {
        match news {
            News::Updated { plugin, uri } => self.updates.send((plugin, uri)).is_ok(),
            News::Listed { plugin, list, name, listed } => self.unlisted.send_if_modified(|unlisted| {
                let names = Arc::make_mut(unlisted).0.entry((plugin, list)).or_default();
                if listed { names.remove(&name) } else { names.insert(name) }
            }),
        }
    }
}

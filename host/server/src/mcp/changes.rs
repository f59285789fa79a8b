//! Tells a client of changes to the lists, and to the resources that it has subscribed to.

use std::{collections::HashMap, sync::Arc};

use mortise_runtime::{
    List, ResourceWatch, Unlisted,
    model::{PluginId, ProtocolError},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{broadcast, watch};

use super::{
    catalogue::{Catalogue, View},
    direct::Answer,
    handler::Handler,
    message::Outbox,
    offers::{PROMPTS, RESOURCES, TEMPLATES},
    request::Request,
    session::Session,
    wishes::Wishes,
};

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Filter {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resource_subscriptions: Vec<String>,
}

impl Handler {
    /// `subscriptions/listen`. It has a result only when the host shuts down.
    pub async fn listen(&self, request: &Request, outbox: &Outbox) -> Result<Answer, ProtocolError> {
        let filter = Filter::deserialize(request.params.get("notifications").unwrap_or_default());
        let filter =
            filter.map_err(|cause| ProtocolError::invalid_params(format!("invalid notifications: {cause}")))?;
        let filter = if self.catalogue.is_compact() { Filter::default() } else { filter };
        let mut wishes = Wishes::default();
        filter.resource_subscriptions.iter().try_for_each(|uri| wishes.subscribe(uri))?;
        let lists = [
            filter.tools_list_changed.then_some(List::Tools),
            filter.prompts_list_changed.then_some(List::Prompts),
            filter.resources_list_changed.then_some(List::Resources),
        ];
        let tag = json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": request.id } });
        let news = self.news(lists.into_iter().flatten().collect(), watch::Sender::new(wishes), tag.clone());

        let acknowledgement = json!({ "_meta": tag["_meta"], "notifications": filter });
        outbox.notify("notifications/subscriptions/acknowledged", acknowledgement).await;
        news.send(outbox).await;
        Ok(Answer::of(tag))
    }

    /// For a client of a handshake revision, which hears of every list.
    pub fn all_news(&self) -> News {
        let lists = [List::Tools, List::Prompts, List::Resources].into_iter().filter(|_| !self.catalogue.is_compact());
        self.news(lists.collect(), self.session.as_ref().map(Session::wishes).unwrap_or_default(), json!({}))
    }

    fn news(&self, lists: Vec<List>, wishes: watch::Sender<Wishes>, tag: Value) -> News {
        let (runtime, bulletin) = (&self.catalogue.runtime, self.catalogue.runtime.bulletin());
        let (snapshots, unlisted, updates) = (runtime.changes(), bulletin.unlisted(), bulletin.updates());
        let (handler, seen) = (self.clone(), self.catalogue.view());
        News { handler, lists, wishes, tag, snapshots, unlisted, updates, seen }
    }
}

/// The changes since it was made.
pub(super) struct News {
    handler: Handler,
    lists: Vec<List>,
    wishes: watch::Sender<Wishes>,
    /// The parameters that every notice has.
    tag: Value,
    snapshots: watch::Receiver<()>,
    unlisted: watch::Receiver<Arc<Unlisted>>,
    updates: broadcast::Receiver<(PluginId, Arc<str>)>,
    seen: View,
}

impl News {
    /// Sends each change once it is in force, until the host shuts down. Changes in quick succession go as one.
    pub async fn send(mut self, outbox: &Outbox) {
        let (catalogue, mut wished) = (&self.handler.catalogue, self.wishes.subscribe());
        let mut watches = HashMap::new();
        loop {
            catalogue.keep_watching(&mut watches, &wished.borrow());
            let update = tokio::select! {
                () = self.handler.shutdown.cancelled() => return,
                _ = self.snapshots.changed() => None,
                _ = self.unlisted.changed() => None,
                _ = wished.changed() => None,
                update = self.updates.recv() => Some(update),
            };
            let before = std::mem::replace(&mut self.seen, catalogue.view());
            for list in &self.lists {
                if let Some(method) = catalogue.notice(*list, &before, &self.seen) {
                    outbox.notify(method, self.tag.clone()).await;
                }
            }
            let is_updated = |uri: &&String| {
                let Ok((plugin, own)) = catalogue.route_uri(uri) else { return false };
                // A listener that has lagged cannot tell what it missed, and a new version may have changed anything.
                let named = |(id, uri): &(PluginId, Arc<str>)| id == plugin.id() && **uri == *own;
                let [old, new] = [&before, &self.seen].map(|view| {
                    view.snapshot.registry.plugin(plugin.id().as_str()).map(|plugin| Arc::as_ptr(&plugin.package))
                });
                old != new || update.as_ref().is_some_and(|update| update.as_ref().map_or(true, named))
            };
            let updated: Vec<_> = wished.borrow().uris.iter().filter(is_updated).cloned().collect();
            for uri in updated {
                let mut params = self.tag.clone();
                params["uri"] = uri.into();
                outbox.notify("notifications/resources/updated", params).await;
            }
        }
    }
}

impl Catalogue {
    /// An MCP plugin's server announces updates only to the resources that it is asked about.
    fn keep_watching(&self, watches: &mut HashMap<String, ResourceWatch>, wishes: &Wishes) {
        watches.retain(|uri, _| wishes.uris.contains(uri));
        for uri in &wishes.uris {
            if !watches.contains_key(uri)
                && let Ok((plugin, own)) = self.route_uri(uri)
            {
                watches.insert(uri.clone(), self.runtime.watch_resource(plugin.id(), &own));
            }
        }
    }

    fn notice(&self, list: List, a: &View, b: &View) -> Option<&'static str> {
        if Arc::ptr_eq(&a.snapshot, &b.snapshot) && Arc::ptr_eq(&a.unlisted, &b.unlisted) {
            return None;
        }
        let same = |kind| self.has_same_offers(kind, a, b);
        match list {
            List::Tools => (!self.has_same_tools(a, b)).then_some("notifications/tools/list_changed"),
            List::Prompts => (!same(&PROMPTS)).then_some("notifications/prompts/list_changed"),
            List::Resources => (!(same(&RESOURCES) && same(&TEMPLATES) && self.has_same_skills(a, b)))
                .then_some("notifications/resources/list_changed"),
        }
    }

    /// Skills are resources too.
    fn has_same_skills(&self, a: &View, b: &View) -> bool {
        let [a, b] = [a, b].map(|view| {
            let points = view.snapshot.registry.points.iter();
            let skills = points.filter(|(id, _)| self.has_skills() && id.to_string() == mortise_skills::POINT);
            skills.flat_map(|(_, point)| &point.accepted).map(|skill| (&skill.contributor, &skill.spec.json))
        });
        a.eq(b)
    }
}

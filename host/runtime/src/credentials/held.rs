//! People's credentials in memory, so that a call never reads the database.

use std::{collections::HashMap, sync::Arc};

use arc_swap::ArcSwap;
use mortise_model::{Plugin, PluginId};
use mortise_upstream::OAuth;
use parking_lot::Mutex;

use super::{
    oauth,
    slot::{PERSONAL, Record, Slot},
};
use crate::{Error, loading::Reconciler};

/// By plugin, and then user.
#[derive(Default)]
pub(crate) struct Credentials(ArcSwap<HashMap<PluginId, HashMap<String, Arc<Held>>>>);

pub(super) struct Held {
    pub record: Record,
    /// Made on first use, for that version of the plugin.
    oauth: Mutex<Option<(Arc<Plugin>, OAuth)>>,
}

impl Credentials {
    /// Reads them again. One that has not been replaced keeps its tokens and its session.
    pub async fn reload(&self, host: &Reconciler) -> Result<(), Error> {
        let mut all: HashMap<PluginId, HashMap<_, _>> = HashMap::new();
        for (kind, plugin, content) in host.store.sealed_under(PERSONAL).await? {
            let (user, slot) = (kind[PERSONAL.len()..].to_owned(), Slot { kind, plugin });
            let Some(record) = slot.open::<Record>(host, &content) else { continue };
            let known = self.of(&slot.plugin, &user).filter(|known| known.record.id == record.id);
            let held = known.unwrap_or_else(|| Arc::new(Held { record, oauth: Mutex::default() }));
            all.entry(slot.plugin).or_default().insert(user, held);
        }
        self.0.store(Arc::new(all));
        host.upstreams.end_stale_sessions(self);
        Ok(())
    }

    pub(super) fn of(&self, plugin: &PluginId, user: &str) -> Option<Arc<Held>> {
        self.0.load().get(plugin)?.get(user).cloned()
    }

    /// Whether the credential with this id is still the user's.
    pub fn is_current(&self, plugin: &PluginId, user: &str, id: &str) -> bool {
        self.of(plugin, user).is_some_and(|held| held.record.id == id)
    }
}

impl Held {
    pub fn oauth(&self, host: &Reconciler, plugin: &Arc<Plugin>, user: &str) -> Result<OAuth, String> {
        let mut made = self.oauth.lock();
        if let Some((_, client)) = made.as_ref().filter(|(version, _)| version.connects_like(plugin)) {
            return Ok(client.clone());
        }
        let client = oauth::personal_client(host, plugin, user, &self.record.id)?;
        client.adopt(&self.record.secret);
        Ok(made.insert((plugin.clone(), client)).1.clone())
    }
}

//! Whether the host can serve, and what it does before it exits.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use crate::{
    Runtime,
    audit::{Entry, Outcome},
    loading::Reconciler,
};

const DATABASE_PATIENCE: Duration = Duration::from_secs(2);
/// Calls that were just aborted are dropped on other threads.
const LAST_CALLS: Duration = Duration::from_millis(200);
const LAST_FLUSH: Duration = Duration::from_secs(10);

impl Runtime {
    /// Why this process should get no requests, in words that anyone may read.
    pub async fn unreadiness(&self) -> Option<&'static str> {
        if !timeout(DATABASE_PATIENCE, self.store().revision()).await.is_ok_and(|read| read.is_ok()) {
            return Some("the database does not answer");
        }
        if self.vault().keyring.is_behind().await {
            return Some("the database has another secret key now");
        }
        let organisations = self.host().organisations.loaded();
        organisations.iter().any(|each| each.audit.is_failing()).then_some("the database cannot be written")
    }

    /// Stops the programs of all organisations' MCP plugins, ends their sessions and saves the audit log. Await it
    /// before the process exits.
    pub async fn disconnect(&self) {
        let organisations = self.host().organisations.loaded();
        join_all(organisations.iter().map(|organisation| close(organisation))).await;
    }
}

async fn close(organisation: &Reconciler) {
    organisation.upstreams.close().await;
    let snapshot = organisation.current.load_full();
    let running = || snapshot.activity.iter().map(|(id, activity)| (id, activity.meters.running() as u64));
    let _ = timeout(LAST_CALLS, async {
        while running().any(|(_, calls)| calls > 0) {
            sleep(Duration::from_millis(2)).await;
        }
    })
    .await;
    for (plugin, calls) in running().filter(|(_, calls)| *calls > 0) {
        let cut_off =
            Entry { outcome: Outcome::Cancelled, action: "*", reason: "the host stopped", ..Entry::default() };
        organisation.audit.note(Entry { plugin: plugin.as_str(), count: Some(calls), ..cut_off });
    }
    if !timeout(LAST_FLUSH, organisation.audit.flush()).await.is_ok_and(|saved| saved.is_ok()) {
        tracing::error!("the last audit records of {} could not be saved", organisation.store.organisation());
    }
}

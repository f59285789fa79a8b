//! A connection's part in the sign-in that its callers share.

use std::{sync::Arc, time::Duration};

use mortise_model::PluginId;
use mortise_upstream::{Authentication, OAuth};

use super::{Health, Upstreams};
use crate::{Topic, loading::Reconciler};

/// How long the end of a sign-in waits for the server's tools to reach the registry.
const LISTING_WAIT: Duration = Duration::from_secs(10);

static SIGNED_IN: Topic<PluginId> = Topic::new("signed in");

/// A connection that waits for a sign-in tries again only seldom, so it is told of one on another replica.
pub(crate) fn follow_sign_ins(reconciler: &Arc<Reconciler>) {
    reconciler.peers.listen(&SIGNED_IN, reconciler, |reconciler, plugin| async move {
        reconciler.upstreams.reconnect_here(&plugin).await;
        Some(())
    });
}

impl Upstreams {
    pub async fn oauth_client(&self, plugin: &PluginId) -> Result<OAuth, String> {
        let connection = self.of(plugin).ok_or("it is not an active MCP plugin")?;
        connection.upstream.as_ref().map_err(String::clone)?;
        // The server's first refusal says where to sign in, and with which scopes.
        connection.settled().await;
        match connection.remote.as_ref().map(|remote| &remote.authentication) {
            Some(Authentication::OAuth(client)) => Ok(client.clone()),
            Some(_) => Err("OAuth is not used with a server that has an Authorization header".into()),
            None => Err("OAuth is not used with a server that is started by a command".into()),
        }
    }

    /// On every replica.
    pub async fn reconnect(&self, plugin: &PluginId) {
        let Some(reconciler) = self.reconciler.upgrade() else { return };
        let _ = tokio::join!(self.reconnect_here(plugin), reconciler.peers.ask(&SIGNED_IN, plugin));
    }

    async fn reconnect_here(&self, plugin: &PluginId) {
        if let Some(connection) = self.of(plugin)
            && let Ok(upstream) = &connection.upstream
            && upstream.connects().await
        {
            let _ = tokio::time::timeout(LISTING_WAIT, connection.reaches(|health| *health == Health::Ready)).await;
        }
    }
}

//! A connection's part in the sign-in that its callers share.

use std::time::Duration;

use mortise_model::PluginId;
use mortise_upstream::{Authentication, OAuth};

use super::{Health, Upstreams};

/// How long the end of a sign-in waits for the server's tools to reach the registry.
const LISTING_WAIT: Duration = Duration::from_secs(10);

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

    pub async fn reconnect(&self, plugin: &PluginId) {
        if let Some(connection) = self.of(plugin)
            && let Ok(upstream) = &connection.upstream
            && upstream.connects().await
        {
            let _ = tokio::time::timeout(LISTING_WAIT, connection.reaches(|health| *health == Health::Ready)).await;
        }
    }
}

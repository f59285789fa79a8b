//! An operator's OAuth sign-in to a plugin's server.

use std::time::Duration;

use mortise_model::{Plugin, PluginId};

use super::{Health, connection::Connection};
use crate::{Error, Runtime};

/// How long the end of a sign-in waits for the server's tools to reach the registry.
const LISTING_WAIT: Duration = Duration::from_secs(10);

impl Runtime {
    /// Returns the address to open in a browser, which the authorization server then sends to `redirect_uri`.
    pub async fn begin_sign_in(&self, plugin: &Plugin, redirect_uri: &str) -> Result<String, Error> {
        let id = plugin.id();
        let refused = |cause: String| Error::Refused(format!("cannot sign in to {id}: {cause}"));
        let connection = self.upstreams().of(id).ok_or_else(|| refused("it is not an active MCP plugin".into()))?;
        let upstream = connection.upstream.as_ref().map_err(|reason| refused(reason.clone()))?;
        // The server's first refusal says where to sign in, and with which scopes.
        connection.settled().await;
        upstream.begin_authorization(redirect_uri).await.map_err(|error| refused(error.to_string()))
    }

    /// Takes the parameters that the browser came back with, and returns the plugin that is now signed in.
    pub async fn finish_sign_in(&self, state: &str, code: &str, issuer: Option<&str>) -> Result<PluginId, Error> {
        let awaits =
            |connection: &Connection| connection.upstream.as_ref().is_ok_and(|u| u.awaits_authorization(state));
        let found = self.upstreams().matching(awaits).pop();
        let Some(connection @ Connection { upstream: Ok(upstream), .. }) = found.as_deref() else {
            return Err(Error::Refused("this sign-in is unknown, has expired or is already done; start again".into()));
        };
        let id = connection.plugin.id();
        let failed = |error| Error::Refused(format!("the sign-in to {id} failed: {}", connection.log.scrub(error)));
        if upstream.finish_authorization(state, code, issuer).await.map_err(|error| failed(error.to_string()))? {
            let _ = tokio::time::timeout(LISTING_WAIT, connection.reaches(|health| *health == Health::Ready)).await;
        }
        Ok(id.clone())
    }
}

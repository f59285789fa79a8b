//! An OAuth sign-in to a plugin's service: a person's own, or an MCP plugin's. Any replica can finish one.

use std::sync::Arc;

use mortise_model::{Plugin, PluginId, manifest::CredentialKind};
use mortise_upstream::{Attempt, OAuth};
use serde::{Deserialize, Serialize};

use super::{
    management::wanted,
    oauth::personal_client,
    slot::{Record, Slot},
};
use crate::{Error, Runtime};

const STATE: &str = "sign-in state";
const ATTEMPT_SECONDS: i64 = 600;

/// What the `state` parameter of a sign-in stands for.
#[derive(Serialize, Deserialize)]
pub struct SignIn {
    pub plugin: PluginId,
    /// `None` for the sign-in that an MCP plugin's callers share.
    pub user: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    state: String,
    expires_at: i64,
    terms: Terms,
    attempt: Attempt,
}

/// The plugin's address, and a personal credential's binding. Neither may change during a sign-in.
type Terms = (Option<String>, Option<[u8; 32]>);

fn terms(plugin: &Plugin) -> Terms {
    let address = plugin.package.manifest.runtime.as_ref().and_then(|runtime| runtime.address());
    (address.map(Into::into), plugin.wanted_credential().map(|wanted| wanted.binding()))
}

fn unknown() -> Error {
    Error::Refused("this sign-in is unknown, has expired or is already done; start again".into())
}

impl Runtime {
    /// Returns the address to open in a browser, and the `state` that it comes back to `redirect_uri` with.
    pub async fn begin_sign_in(
        &self,
        plugin: &Arc<Plugin>,
        user: Option<&str>,
        redirect_uri: &str,
    ) -> Result<(String, String), Error> {
        let id = plugin.id();
        let client = self.oauth_client(plugin, user).await?;
        let state = self.vault().seal(STATE, &SignIn { plugin: id.clone(), user: user.map(Into::into) });
        let begun = client.begin(redirect_uri, &state).await;
        let (url, attempt) = begun.map_err(|error| Error::Refused(format!("cannot sign in to {id}: {error}")))?;
        let expires_at = jiff::Timestamp::now().as_second() + ATTEMPT_SECONDS;
        let pending = Pending { state, expires_at, terms: terms(plugin), attempt };
        Slot::credential(id, user).pending().write(self.reconciler(), &pending).await?;
        Ok((url, pending.state))
    }

    /// Whose sign-in `state` belongs to. Before finishing a person's, make sure that it is they who came back.
    pub fn sign_in(&self, state: &str) -> Result<SignIn, Error> {
        self.vault().open(STATE, state).ok_or_else(unknown)
    }

    /// Takes the parameters that the browser came back with. They work once.
    pub async fn finish_sign_in(&self, state: &str, code: &str, issuer: Option<&str>) -> Result<(), Error> {
        let (host, SignIn { plugin: id, user }) = (self.reconciler(), self.sign_in(state)?);
        let slot = Slot::credential(&id, user.as_deref());
        let is_open =
            |pending: &Pending| pending.state == state && jiff::Timestamp::now().as_second() < pending.expires_at;
        let pending = slot.pending().read(host).await?.filter(is_open).ok_or_else(unknown)?;
        let is_first = slot.pending().clear(host).await?;
        let plugin = self.plugin(id.as_str())?;
        if !is_first || pending.terms != terms(&plugin) {
            return Err(unknown());
        }
        let client = self.oauth_client(&plugin, user.as_deref()).await?;
        let finished = client.finish(pending.attempt, code, issuer).await;
        let secret = finished.map_err(|error| Error::Refused(format!("the sign-in to {id} failed: {error}")))?;
        let record = Record::new(pending.terms.1, secret);
        slot.write(host, &record).await?;
        if user.is_none() {
            client.adopt(&record.secret);
            self.upstreams().reconnect(&id).await;
        }
        Ok(())
    }

    /// The one in use, if there is one, since it knows which further scopes the service has asked for.
    async fn oauth_client(&self, plugin: &Arc<Plugin>, user: Option<&str>) -> Result<OAuth, Error> {
        let (host, id) = (self.reconciler(), plugin.id());
        let client = match user {
            None => self.upstreams().oauth_client(id).await,
            Some(user) => {
                let binding = Some(wanted(plugin, CredentialKind::Oauth)?.binding());
                match host.credentials.of(id, user).filter(|held| held.record.binding == binding) {
                    _ if !plugin.is_active() => Err("it is not running".into()),
                    Some(held) => held.oauth(host, plugin, user),
                    None => personal_client(host, plugin, user, ""),
                }
            }
        };
        client.map_err(|cause| Error::Refused(format!("cannot sign in to {id}: {cause}")))
    }
}

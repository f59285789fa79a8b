//! What a person can do with their own credentials. Nothing here, or anywhere, returns one.

use std::sync::Arc;

use mortise_model::{Plugin, PluginId, WantedCredential, manifest::CredentialKind};
use serde::Serialize;

use super::{
    oauth::personal_client,
    slot::{Record, Slot},
};
use crate::{Error, Runtime};

const MAX_KEY_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CredentialState {
    Missing,
    Set,
    /// The sign-in has lapsed, or the service has revoked it.
    Expired,
    /// The plugin has changed where it sends credentials, so this one is not used.
    Outdated,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CredentialStatus {
    pub state: CredentialState,
    /// When it was given, in RFC 3339 form.
    pub saved_at: Option<String>,
}

pub(super) fn wanted(plugin: &Plugin, kind: CredentialKind) -> Result<WantedCredential<'_>, Error> {
    let refuse = |cause: &str| Err(Error::Refused(format!("{} {cause}", plugin.id())));
    match plugin.wanted_credential() {
        None => refuse("takes no personal credential"),
        Some(wanted) if wanted.origin.is_none() => refuse("has no address yet; an administrator sets it"),
        Some(wanted) if wanted.declared.kind == kind => Ok(wanted),
        Some(_) if kind == CredentialKind::Oauth => refuse("takes an API key, not a sign-in"),
        Some(_) => refuse("takes a sign-in, not an API key"),
    }
}

impl Runtime {
    pub async fn credential_status(&self, plugin: &Arc<Plugin>, user: &str) -> Result<CredentialStatus, Error> {
        // From the database, since a refresh that fails in one replica is not announced to the others.
        let record: Option<Record> = Slot::credential(plugin.id(), Some(user)).read(self.reconciler()).await?;
        let has_lapsed = |record: &Record| {
            let client = personal_client(self.reconciler(), plugin, user, &record.id);
            !client.is_ok_and(|client| client.adopt(&record.secret))
        };
        let state = match (&record, plugin.wanted_credential()) {
            (None, _) => CredentialState::Missing,
            (Some(record), Some(wanted)) if record.binding == Some(wanted.binding()) => {
                let is_expired = wanted.declared.kind == CredentialKind::Oauth && has_lapsed(record);
                if is_expired { CredentialState::Expired } else { CredentialState::Set }
            }
            (Some(_), _) => CredentialState::Outdated,
        };
        Ok(CredentialStatus { state, saved_at: record.map(|record| record.saved_at) })
    }

    /// It is in force for calls that start after this returns.
    pub async fn set_api_key(&self, plugin: &Plugin, user: &str, key: &str) -> Result<(), Error> {
        let wanted = wanted(plugin, CredentialKind::ApiKey)?;
        // A pasted key often ends in a newline, or comes with its scheme.
        let key = key.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let is_scheme = |prefix: &&str| prefix.ends_with(' ') && wanted.declared.query.is_none();
        let key = Some(wanted.declared.prefix()).filter(is_scheme).and_then(|p| key.strip_prefix(p)).unwrap_or(key);
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) || key.contains(char::is_control) {
            return Err(Error::Refused(format!("an API key is one line of 1 to {MAX_KEY_BYTES} bytes")));
        }
        let record = Record::new(Some(wanted.binding()), key.into());
        Slot::credential(plugin.id(), Some(user)).write(self.reconciler(), &record).await
    }

    /// Says whether there was one. The plugin need not exist any more.
    pub async fn remove_credential(&self, plugin: &PluginId, user: &str) -> Result<bool, Error> {
        let slot = Slot::credential(plugin, Some(user));
        slot.pending().clear(self.reconciler()).await?;
        slot.clear(self.reconciler()).await
    }
}

//! Users are whoever holds a token in their name.

use std::{
    collections::HashMap,
    time::{Duration, UNIX_EPOCH},
};

use mortise_model::{Caller, Digest, Effect, PluginId};
use mortise_store::Token;
use serde::{Deserialize, Serialize};

use crate::{Error, Runtime, random_key};

const PAGE_TOKEN_LIFETIME: Duration = Duration::from_secs(12 * 3600);
const PAGE_TOKEN: &str = "page token";

pub(crate) type Tokens = HashMap<Digest, Token>;

/// A page token is sealed rather than stored, since one is made each time a page opens.
#[derive(Serialize, Deserialize)]
struct PageToken {
    user: String,
    plugin: PluginId,
    ceiling: Effect,
    expires_at: i64,
    /// The stored token that it was made with, and that it lapses with.
    parent: Option<[u8; 32]>,
}

fn from_now(span: Duration) -> i64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().saturating_add(span).as_secs().try_into().unwrap_or(i64::MAX)
}

impl Runtime {
    /// Makes a token for `user`, perhaps limited to one plugin. Its text is returned only this once.
    pub async fn issue_token(
        &self,
        user: &str,
        plugin: Option<PluginId>,
        lifetime: Option<Duration>,
    ) -> Result<(String, Token), Error> {
        Caller::check_name(user)?;
        let text = format!("mt_{}", random_key());
        let (id, digest) = (random_key()[..16].into(), Digest::of(text.as_bytes()));
        let token = Token { id, digest, user: user.into(), plugin, expires_at: lifetime.map(from_now) };
        self.store().add_token(&token).await?;
        self.reconciler().apply_choices().await?;
        Ok((text, token))
    }

    /// Says whether there was such a token.
    pub async fn revoke_token(&self, id: &str) -> Result<bool, Error> {
        let existed = self.store().remove_token(id).await?;
        self.reconciler().apply_choices().await?;
        Ok(existed)
    }

    /// By user, and then id.
    pub fn tokens(&self) -> Vec<Token> {
        let mut tokens: Vec<_> = self.reconciler().tokens.load().values().cloned().collect();
        tokens.sort_by(|a, b| (&a.user, &a.id).cmp(&(&b.user, &b.id)));
        tokens
    }

    /// A short-lived token with which a page of `plugin` acts for `caller`, within that plugin alone.
    pub fn page_token(&self, caller: &Caller, plugin: &PluginId) -> String {
        let (expires_at, parent) = (from_now(PAGE_TOKEN_LIFETIME), caller.token.map(|digest| digest.0));
        let (user, ceiling) = (caller.user.to_string(), caller.ceiling);
        let token = PageToken { user, plugin: plugin.clone(), ceiling, expires_at, parent };
        format!("mp_{}", self.vault().seal(PAGE_TOKEN, &token))
    }

    /// Who holds `token`, if it is valid.
    pub fn identify(&self, token: &str) -> Option<Caller> {
        let (tokens, now) = (self.reconciler().tokens.load(), from_now(Duration::ZERO));
        let valid = |digest| tokens.get(&digest).filter(|token| token.expires_at.is_none_or(|at| now < at));
        if let Some(sealed) = token.strip_prefix("mp_") {
            let page: PageToken = self.vault().open(PAGE_TOKEN, sealed)?;
            let alive = now < page.expires_at && page.parent.is_none_or(|parent| valid(Digest(parent)).is_some());
            return alive.then(|| Caller {
                plugin: Some(page.plugin),
                ceiling: page.ceiling,
                ..Caller::user(&page.user)
            });
        }
        let stored = valid(Digest::of(token.as_bytes()))?;
        Some(Caller { plugin: stored.plugin.clone(), token: Some(stored.digest), ..Caller::user(&stored.user) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[tokio::test]
    async fn a_page_token_keeps_its_callers_ceiling() {
        let data = tempfile::tempdir().unwrap();
        let runtime = Runtime::start(Config { watch: false, ..Config::new(data.path()) }).await.unwrap();
        let (reader, plugin) = (Caller { ceiling: Effect::Readonly, ..Caller::user("ada") }, "site".parse().unwrap());
        let page = runtime.identify(&runtime.page_token(&reader, &plugin));
        assert_eq!(page, Some(Caller { plugin: Some(plugin), ..reader }));
    }
}

//! Users are whoever holds a token in their name.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use mortise_model::{Caller, Digest, Effect, PluginId, Role, limits::TOKENS, organisation};
use mortise_store::Token;
use serde::{Deserialize, Serialize};

use crate::{Error, Runtime, random_key};

const LIFETIME_SECONDS: u32 = 90 * 24 * 3600;
const PAGE_TOKEN_LIFETIME: Duration = Duration::from_secs(12 * 3600);
const PAGE_TOKEN: &str = "page token";
const MAX_SCOPE: usize = 100;

pub(crate) type Tokens = HashMap<Digest, Token>;

/// What a new token may do.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(rename = "NewToken", deny_unknown_fields, rename_all = "camelCase")]
pub struct TokenRequest {
    pub user: String,
    #[serde(default)]
    pub role: Role,
    /// It can change nothing, whatever its role.
    #[serde(default)]
    pub readonly: bool,
    /// For a token that a plugin's own code will hold: it reaches that plugin, and the routes that others share.
    pub plugin: Option<PluginId>,
    /// The only plugins and tools that it may use, by id and by name.
    pub scope: Option<Vec<String>>,
    /// 90 days by default.
    pub expires_in_seconds: Option<u32>,
}

/// A page token is sealed rather than stored, since one is made each time a page opens.
#[derive(Serialize, Deserialize)]
struct PageToken {
    user: String,
    plugin: PluginId,
    scope: Option<Arc<[String]>>,
    ceiling: Effect,
    expires_at: i64,
    /// The token that it lapses with: the stored one that it was made with, or else the operator's.
    parent: [u8; 32],
}

fn from_now(span: Duration) -> i64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().saturating_add(span).as_secs().try_into().unwrap_or(i64::MAX)
}

impl Runtime {
    /// The start of this organisation's tokens of one kind.
    pub fn token_prefix(&self, kind: char) -> String {
        organisation::token_prefix(self.organisation(), kind)
    }

    /// Makes a token. Its text is returned only this once.
    pub async fn issue_token(&self, request: TokenRequest) -> Result<(String, Token), Error> {
        let TokenRequest { user, role, readonly, plugin, scope, expires_in_seconds } = request;
        Caller::check_name(&user)?;
        if expires_in_seconds == Some(0) {
            return Err(Error::Refused("expiresInSeconds is at least 1; every token expires".into()));
        }
        if role == Role::Administrator && (plugin.is_some() || scope.is_some()) {
            return Err(Error::Refused("an administrator could lift a token's limits; choose another role".into()));
        }
        plugin.as_ref().map(|id| self.plugin(id.as_str())).transpose()?;
        let text = self.token_prefix('t') + &random_key();
        let token = Token {
            id: random_key()[..16].into(),
            digest: Digest::of(text.as_bytes()),
            user,
            role: if readonly && role == Role::User { Role::ReadOnly } else { role },
            readonly: readonly || role == Role::ReadOnly,
            plugin,
            scope: scope.map(|names| self.canonical_scope(&names)).transpose()?,
            expires_at: from_now(Duration::from_secs(expires_in_seconds.unwrap_or(LIFETIME_SECONDS).into())),
        };
        self.make_room_for_token().await?;
        self.store().add_token(&token).await?;
        self.reconciler().apply_choices().await?;
        Ok((text, token))
    }

    /// Expired tokens stay listed until their room is needed.
    async fn make_room_for_token(&self) -> Result<(), Error> {
        let (tokens, now) = (self.reconciler().tokens.load_full(), from_now(Duration::ZERO));
        if tokens.values().filter(|token| now < token.expires_at).count() >= TOKENS {
            return Err(Error::Conflict(format!("an organisation has at most {TOKENS} valid tokens; revoke some")));
        }
        if tokens.len() >= TOKENS {
            self.store().remove_expired_tokens(now).await?;
        }
        Ok(())
    }

    fn canonical_scope(&self, names: &[String]) -> Result<Arc<[String]>, Error> {
        if !(1..=MAX_SCOPE).contains(&names.len()) {
            return Err(Error::Refused(format!("a scope names 1 to {MAX_SCOPE} plugins and tools")));
        }
        let snapshot = self.snapshot();
        let canonical = |name: &String| {
            let tool = || snapshot.registry.tool(name).map(|tool| tool.canonical_name.clone());
            let found = snapshot.plugin(name).ok().map(|plugin| plugin.id().to_string()).or_else(tool);
            // The store keeps a name on each line.
            found
                .filter(|found| !found.contains('\n'))
                .ok_or_else(|| Error::Refused(format!("the scope names {name:?}, which is no plugin or tool")))
        };
        names.iter().map(canonical).collect()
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
    ///
    /// `operators` is the digest of the operator's token, as for [`Self::identify`].
    pub fn page_token(&self, caller: &Caller, plugin: &PluginId, operators: Digest) -> String {
        let (expires_at, parent) = (from_now(PAGE_TOKEN_LIFETIME), caller.token.unwrap_or(operators).0);
        let (user, ceiling, scope) = (caller.user.to_string(), caller.ceiling, caller.scope.clone());
        let token = PageToken { user, plugin: plugin.clone(), scope, ceiling, expires_at, parent };
        self.token_prefix('p') + &self.vault().seal(PAGE_TOKEN, &token)
    }

    /// Who holds `token`, if it is valid in this organisation.
    pub fn identify(&self, token: &str, operators: Digest) -> Option<Caller> {
        let (tokens, now) = (self.reconciler().tokens.load(), from_now(Duration::ZERO));
        let valid = |digest| tokens.get(&digest).filter(|token| now < token.expires_at);
        if token.starts_with("mp_") {
            let page: PageToken = self.vault().open(PAGE_TOKEN, token.strip_prefix(&self.token_prefix('p'))?)?;
            let alive = now < page.expires_at && (page.parent == operators.0 || valid(Digest(page.parent)).is_some());
            let PageToken { user, plugin, scope, ceiling, .. } = page;
            return alive.then(|| Caller { plugin: Some(plugin), scope, ceiling, ..Caller::user(&user) });
        }
        let stored = valid(Digest::of(token.as_bytes()))?;
        Some(Caller {
            ceiling: if stored.readonly { Effect::Readonly } else { Effect::Write },
            plugin: stored.plugin.clone(),
            scope: stored.scope.clone(),
            token: Some(stored.digest),
            ..Caller::with_role(&stored.user, stored.role)
        })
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
        let operators = Digest::of(b"token");
        let page = runtime.identify(&runtime.page_token(&reader, &plugin, operators), operators);
        assert_eq!(page, Some(Caller { plugin: Some(plugin), ..reader }));
    }
}

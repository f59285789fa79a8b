//! The application's own users, who are thereby Mortise's too.

use axum::http::{HeaderMap, request::Parts};
use mortise_runtime::{
    model::{Caller, Digest, Role},
    random_key,
};
use mortise_server::{Identity, Member, async_trait};

/// Each account with its key. A real application has sessions here.
pub struct Accounts(Vec<(String, Caller)>);

impl Accounts {
    pub fn sample() -> Self {
        let roles = [("owner", Role::Administrator), ("sales", Role::User), ("warehouse", Role::ReadOnly)];
        Self(roles.map(|(name, role)| (random_key(), Caller::with_role(name, role))).into())
    }

    pub fn print_keys(&self) {
        self.0.iter().for_each(|(key, caller)| println!("{} {key}", caller.user));
    }

    pub fn caller(&self, headers: &HeaderMap) -> Option<Result<Caller, String>> {
        // Comparing digests takes no longer for a key that is nearly right.
        let given = Digest::of(headers.get("x-key")?.as_bytes());
        let account = self.0.iter().find(|(key, _)| Digest::of(key.as_bytes()) == given);
        Some(account.map(|(_, caller)| caller.clone()).ok_or_else(|| "no account has that key".into()))
    }
}

#[async_trait]
impl Identity for Accounts {
    async fn identify(&self, request: &Parts) -> Option<Result<Member, String>> {
        Some(self.caller(&request.headers)?.map(Member::from))
    }
}

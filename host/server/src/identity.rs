use async_trait::async_trait;
use axum::http::{HeaderValue, header, request::Parts};
use mortise_runtime::model::{Caller, organisation};

/// A way to tell who sent a request, besides Mortise's own tokens.
#[async_trait]
pub trait Identity: Send + Sync {
    /// `None` if the request has no credentials of this kind. An error is shown to the sender, with status 401.
    async fn identify(&self, request: &Parts) -> Option<Result<Member, String>>;
}

/// A caller, and where they belong.
#[derive(Clone, Debug)]
pub struct Member {
    pub organisation: String,
    pub caller: Caller,
}

impl From<Caller> for Member {
    fn from(caller: Caller) -> Self {
        Self { organisation: organisation::DEFAULT.into(), caller }
    }
}

/// The token in the request's `Authorization` header.
pub fn bearer_token(request: &Parts) -> Option<&str> {
    token_in(request.headers.get(header::AUTHORIZATION)?)
}

pub(crate) fn token_in(authorization: &HeaderValue) -> Option<&str> {
    let (scheme, token) = authorization.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

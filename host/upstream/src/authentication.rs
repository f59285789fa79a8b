//! How a request shows a service who is asking.

use bytes::Bytes;
use http::{Request, Response, StatusCode, header::WWW_AUTHENTICATE};
use mortise_egress::{Body, Credential, Egress, EgressError, Policy};

use crate::{Error, OAuth};

#[derive(Clone)]
pub enum Authentication {
    /// Nothing beyond the request's own headers.
    None,
    Key(Credential),
    OAuth(OAuth),
}

#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error(transparent)]
    Egress(#[from] EgressError),
    /// There is no token that the service takes, so the request did not run.
    #[error(transparent)]
    Token(#[from] Error),
}

impl From<SendError> for Error {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Egress(error) => error.into(),
            SendError::Token(error) => error,
        }
    }
}

impl Authentication {
    /// Sends a request, and once more if it was turned away for a token that could be renewed.
    pub async fn send(
        &self,
        egress: &Egress,
        policy: &Policy,
        request: Request<Bytes>,
    ) -> Result<Response<Body>, SendError> {
        let oauth = match self {
            Self::None => return Ok(egress.send(policy, request).await?),
            Self::Key(key) => return Ok(egress.send_with(policy, request, Some(key)).await?),
            Self::OAuth(oauth) => oauth,
        };
        let token = oauth.token().await?;
        let response = egress.send_with(policy, request.clone(), token.as_ref()).await?;
        let Some(refusal) = challenge(&response) else { return Ok(response) };
        let response = egress.send_with(policy, request, Some(&oauth.renew(token, refusal).await?)).await?;
        match challenge(&response) {
            Some(refusal) => Err(oauth.give_up(refusal).into()),
            None => Ok(response),
        }
    }
}

/// The `WWW-Authenticate` of a reply that asks for a token, or for a better one.
fn challenge(response: &Response<Body>) -> Option<String> {
    let mut offered = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    let bearer = offered.find(|value| value.to_ascii_lowercase().contains("bearer"));
    match response.status() {
        StatusCode::UNAUTHORIZED => Some(bearer.unwrap_or_default().into()),
        StatusCode::FORBIDDEN => bearer.filter(|value| value.contains("insufficient_scope")).map(Into::into),
        _ => None,
    }
}

//! A server's address and credentials, which outlast its sessions.

use bytes::Bytes;
use http::{
    HeaderMap, HeaderValue, Method, Request, Response, StatusCode, Uri,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE},
};
use mortise_egress::{Body, Egress, EgressError, Policy};
use tokio::time::Instant;
use tokio_util::task::TaskTracker;

use crate::{Error, Remote, oauth::OAuth};

pub(crate) struct HttpEndpoint {
    uri: Option<Uri>,
    headers: HeaderMap,
    egress: Egress,
    policy: Policy,
    pub oauth: Option<OAuth>,
    pub tasks: TaskTracker,
}

impl HttpEndpoint {
    pub fn new(remote: Remote, tasks: TaskTracker) -> Self {
        let oauth = (!remote.headers.contains_key(AUTHORIZATION)).then(|| OAuth::new(&remote));
        let Remote { url, mut headers, egress, policy, .. } = remote;
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        Self { uri: url.as_str().parse().ok(), headers, egress, policy, oauth, tasks }
    }

    /// Sends a request, and once more if it was turned away for a token that could be renewed.
    pub async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: Bytes,
        deadline: Instant,
    ) -> Result<Response<Body>, Error> {
        let policy = Policy { deadline, ..self.policy.clone() };
        let attempt = async |token: Option<HeaderValue>| {
            let mut request = Request::new(body.clone());
            *request.method_mut() = method.clone();
            *request.uri_mut() = self.uri.clone().ok_or(EgressError::InvalidUrl)?;
            let all = request.headers_mut();
            all.clone_from(&self.headers);
            all.extend(headers.clone());
            all.extend(token.map(|token| (AUTHORIZATION, token)));
            if method == Method::POST {
                all.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            }
            self.egress.send(&policy, request).await
        };
        let Some(oauth) = &self.oauth else { return Ok(attempt(None).await?) };
        let token = oauth.token().await?;
        let response = attempt(token.clone()).await?;
        let Some(refusal) = challenge(&response) else { return Ok(response) };
        let response = attempt(Some(oauth.renew(token, refusal).await?)).await?;
        match challenge(&response) {
            Some(refusal) => Err(oauth.give_up(refusal)),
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

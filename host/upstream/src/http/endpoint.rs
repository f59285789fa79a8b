//! A server's address and credentials, which outlast its sessions.

use bytes::Bytes;
use http::{
    HeaderMap, HeaderValue, Method, Request, Response, StatusCode, Uri,
    header::{ACCEPT, CONTENT_TYPE},
};
use mortise_egress::{Body, Egress, EgressError, Policy};
use tokio::time::Instant;
use tokio_util::task::TaskTracker;

use crate::{Authentication, Error, Remote};

pub(crate) struct HttpEndpoint {
    uri: Option<Uri>,
    headers: HeaderMap,
    egress: Egress,
    policy: Policy,
    authentication: Authentication,
    pub tasks: TaskTracker,
}

impl HttpEndpoint {
    pub fn new(remote: Remote, tasks: TaskTracker) -> Self {
        let Remote { url, mut headers, authentication, egress, policy } = remote;
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        Self { uri: url.as_str().parse().ok(), headers, egress, policy, authentication, tasks }
    }

    pub async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: Bytes,
        deadline: Instant,
    ) -> Result<Response<Body>, Error> {
        let mut request = Request::new(body);
        *request.uri_mut() = self.uri.clone().ok_or(EgressError::InvalidUrl)?;
        let all = request.headers_mut();
        all.clone_from(&self.headers);
        all.extend(headers);
        if method == Method::POST {
            all.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        *request.method_mut() = method;
        let policy = Policy { deadline, ..self.policy.clone() };
        let response = self.authentication.send(&self.egress, &policy, request).await?;
        if response.status() == StatusCode::UNAUTHORIZED && matches!(self.authentication, Authentication::Key(_)) {
            return Err(Error::Unauthorized("the server refused the key (HTTP 401)".into()));
        }
        Ok(response)
    }
}

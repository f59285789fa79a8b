//! The Streamable HTTP transport.

mod endpoint;
mod replies;

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Response, StatusCode};
use mortise_egress::Body;
use tokio::time::Instant;

pub(crate) use self::{
    endpoint::HttpEndpoint,
    replies::{Replies, collect},
};
use crate::{Error, message::Incoming};

pub(crate) const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
/// For a message that has no response.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(10);

/// One session with a server, or with a stateless server just its address.
#[derive(Clone)]
pub(crate) struct HttpLink(Arc<Shared>);

struct Shared {
    endpoint: Arc<HttpEndpoint>,
    session: OnceLock<HeaderValue>,
    version: OnceLock<HeaderValue>,
}

impl HttpLink {
    pub fn new(endpoint: Arc<HttpEndpoint>) -> Self {
        Self(Arc::new(Shared { endpoint, session: OnceLock::new(), version: OnceLock::new() }))
    }

    /// Names the revision that `initialize` agreed on in every later request.
    pub fn agree_on(&self, version: &'static str) {
        self.0.version.get_or_init(|| HeaderValue::from_static(version));
    }

    /// The messages in reply to a request, which is sent when they are first polled.
    pub fn request(&self, headers: HeaderMap, body: Bytes, stateless: bool, deadline: Instant) -> Replies {
        let link = self.clone();
        let replies = async move {
            let response = link.send(Method::POST, headers, body, deadline).await?;
            if !stateless && let Some(session) = response.headers().get(SESSION) {
                link.0.session.get_or_init(|| session.clone());
            }
            replies::read(response, (!stateless).then_some((link, deadline))).await
        };
        stream::once(replies).try_flatten().boxed()
    }

    pub fn tell(&self, body: Bytes) -> impl Future<Output = Result<(), Error>> + use<> {
        let link = self.clone();
        async move { link.send(Method::POST, HeaderMap::new(), body, Instant::now() + DELIVERY_TIMEOUT).await.map(drop) }
    }

    /// Opens the stream on which an older server speaks unasked.
    pub async fn listen(&self, deadline: Instant) -> Result<Replies, Error> {
        let response = self.send(Method::GET, HeaderMap::new(), Bytes::new(), deadline).await?;
        if !replies::is_event_stream(&response) {
            return Err(Error::Unavailable("the server offers no stream".into()));
        }
        replies::read(response, None).await
    }

    /// Succeeds only with a 2xx.
    async fn send(
        &self,
        method: Method,
        mut headers: HeaderMap,
        body: Bytes,
        deadline: Instant,
    ) -> Result<Response<Body>, Error> {
        headers.extend(self.0.session_headers());
        let in_session = headers.contains_key(SESSION);
        let response = self.0.endpoint.send(method, headers, body, deadline).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = replies::collect(response.into_body()).await.unwrap_or_default();
        // The protocol says 404, but many servers follow an SDK sample that says 400.
        let forgotten = status == StatusCode::NOT_FOUND
            || status == StatusCode::BAD_REQUEST && String::from_utf8_lossy(&body).to_lowercase().contains("session");
        let answered = format!("the server answered HTTP {status}");
        Err(match Incoming::parse(&body) {
            _ if in_session && forgotten => Error::Expired("the server has forgotten the session".into()),
            Some(Incoming::Response { outcome: Err(error), .. }) => error,
            _ if status.is_server_error() => Error::Interrupted(answered),
            _ => Error::Unavailable(answered),
        })
    }
}

impl Shared {
    fn session_headers(&self) -> impl Iterator<Item = (HeaderName, HeaderValue)> {
        [(SESSION, &self.session), (VERSION, &self.version)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.get()?.clone())))
    }
}

impl Drop for Shared {
    /// Lets the server free the session.
    fn drop(&mut self) {
        if let (Some(_), Ok(runtime)) = (self.session.get(), tokio::runtime::Handle::try_current()) {
            let (endpoint, headers) = (self.endpoint.clone(), self.session_headers().collect());
            let deadline = Instant::now() + DELIVERY_TIMEOUT;
            let ending = async move { endpoint.send(Method::DELETE, headers, Bytes::new(), deadline).await.is_ok() };
            self.endpoint.tasks.spawn_on(ending, &runtime);
        }
    }
}

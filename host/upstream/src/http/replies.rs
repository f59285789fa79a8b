//! The messages in a response's body: one in JSON, or any number as events.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Response, header::CONTENT_TYPE};
use mortise_egress::{Body, EgressError};
use sse_stream::{Sse, SseStream};
use tokio::time::Instant;

use super::HttpLink;
use crate::{Error, message::Incoming};

const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
const SHORTEST_RETRY: Duration = Duration::from_millis(50);

pub(crate) type Replies = BoxStream<'static, Result<Incoming, Error>>;

pub(super) fn is_event_stream(response: &Response<Body>) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    kind.split(';').next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("text/event-stream"))
}

pub(crate) async fn collect(body: Body) -> Result<Vec<u8>, EgressError> {
    let append = async |mut all: Vec<u8>, chunk: Bytes| {
        all.extend_from_slice(&chunk);
        Ok(all)
    };
    body.try_fold(Vec::new(), append).await
}

/// With `resume`, a stream that breaks off before its response is taken up where it stopped, as older servers expect.
pub(super) async fn read(response: Response<Body>, resume: Option<(HttpLink, Instant)>) -> Result<Replies, Error> {
    if is_event_stream(&response) {
        let events = Events { stream: events(response), resume, last_id: None, retry: DEFAULT_RETRY };
        let next = |mut events: Events| async { Ok(events.next().await?.map(|message| (message, events))) };
        return Ok(stream::try_unfold(events, next).boxed());
    }
    let message = Incoming::parse(&collect(response.into_body()).await?);
    let unreadable = || Error::Interrupted("the server's reply is not a JSON-RPC message".into());
    Ok(stream::iter([message.ok_or_else(unreadable)]).boxed())
}

fn events(response: Response<Body>) -> BoxStream<'static, Result<Sse, Error>> {
    let broken = |error| match error {
        sse_stream::Error::Body(cause) => Error::Interrupted(cause.to_string()),
        error => Error::Interrupted(format!("the server's event stream is malformed: {error}")),
    };
    SseStream::from_bytes_stream(response.into_body()).map_err(broken).boxed()
}

struct Events {
    stream: BoxStream<'static, Result<Sse, Error>>,
    resume: Option<(HttpLink, Instant)>,
    last_id: Option<HeaderValue>,
    retry: Duration,
}

impl Events {
    async fn next(&mut self) -> Result<Option<Incoming>, Error> {
        loop {
            let event = match (self.stream.next().await, &self.resume, &self.last_id) {
                (Some(Ok(event)), ..) => event,
                (_, Some((link, deadline)), Some(last_id)) => {
                    tokio::time::sleep(self.retry).await;
                    let headers = HeaderMap::from_iter([(LAST_EVENT_ID, last_id.clone())]);
                    // The request has been accepted, so no failure from here on means that it did not run.
                    let lost =
                        |error| Error::Interrupted(format!("the reply broke off and cannot be resumed: {error}"));
                    self.stream = events(link.send(Method::GET, headers, Bytes::new(), *deadline).await.map_err(lost)?);
                    continue;
                }
                (end, ..) => return end.transpose().map(|_| None),
            };
            if let Some(id) = event.id {
                self.last_id = id.parse().ok().filter(|_| !id.is_empty());
            }
            if let Some(retry) = event.retry {
                self.retry = Duration::from_millis(retry).max(SHORTEST_RETRY);
            }
            if let Some(message) = event.data.and_then(|data| Incoming::parse(data.as_bytes())) {
                if matches!(message, Incoming::Response { .. }) {
                    self.resume = None;
                }
                return Ok(Some(message));
            }
        }
    }
}

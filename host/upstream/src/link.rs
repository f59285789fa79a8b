//! One connection, over either transport, and the requests in flight on it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use http::HeaderMap;
use serde_json::json;
use tokio::{sync::mpsc, time::Instant};

use crate::{
    Error,
    http::{HttpLink, Replies},
    message::{self, Incoming, Object, Outgoing},
    stdio::Process,
    switchboard::Switchboard,
};

/// How long a stream may take to close after its response, for the sake of reusing the connection.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) enum Transport {
    Http(HttpLink),
    Stdio(Process),
}

pub(crate) struct Link {
    pub transport: Transport,
    pub board: Arc<Switchboard>,
    next_id: AtomicU64,
}

/// A request that is ready to go.
pub(crate) struct Request<'a> {
    pub id: u64,
    pub method: &'a str,
    pub params: &'a Object,
    /// In the form of 2026-07-28.
    pub stateless: bool,
    /// For HTTP only.
    pub headers: HeaderMap,
    pub caller: Option<&'a str>,
    pub deadline: Instant,
}

impl Link {
    pub fn new(transport: Transport, board: Arc<Switchboard>) -> Arc<Self> {
        Arc::new(Self { transport, board, next_id: AtomicU64::new(1) })
    }

    pub fn next_id(&self) -> u64 {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    pub fn http(&self) -> Option<&HttpLink> {
        match &self.transport {
            Transport::Http(http) => Some(http),
            Transport::Stdio(_) => None,
        }
    }

    pub async fn open(self: &Arc<Self>, request: Request<'_>) -> Result<Exchange, Error> {
        let Request { id, method, params, stateless, headers, caller, deadline } = request;
        if let Some(reason) = self.board.end_reason() {
            return Err(Error::Expired(reason.into()));
        }
        // A stateless request over HTTP has its stream to itself, and closing that stream cancels it.
        let shares_a_stream = !stateless || self.http().is_none();
        let mut exchange = Exchange {
            link: self.clone(),
            id,
            mailbox: shares_a_stream.then(|| self.board.connect(id, caller)),
            replies: None,
            owes_cancellation: shares_a_stream && !matches!(method, "initialize" | "server/discover"),
        };
        let body = message::encode(&Outgoing { id: Some(id), method, params });
        match &self.transport {
            Transport::Http(http) => exchange.replies = Some(http.request(headers, body, stateless, deadline)),
            Transport::Stdio(process) => process.write(body).await?,
        }
        Ok(exchange)
    }

    /// Sends a notification, or the answer to a question.
    pub async fn tell(&self, message: Bytes) -> Result<(), Error> {
        match &self.transport {
            Transport::Http(http) => http.tell(message).await,
            Transport::Stdio(process) => process.write(message).await,
        }
    }

    /// Deals with a message that is not for the request whose stream it came on.
    pub async fn route(&self, message: Incoming) {
        if let Some(reply) = self.board.route(message) {
            // A server that cannot be reached has no use for it.
            let _ = self.tell(reply).await;
        }
    }
}

/// A request in flight. Dropping it cancels the request.
pub(crate) struct Exchange {
    pub link: Arc<Link>,
    pub id: u64,
    mailbox: Option<mpsc::Receiver<Incoming>>,
    replies: Option<Replies>,
    owes_cancellation: bool,
}

impl Exchange {
    /// The next message for this request. A response is the last.
    pub async fn next(&mut self) -> Result<Incoming, Error> {
        let (board, over_stdio) = (&self.link.board, self.replies.is_none());
        let next = tokio::select! {
            biased;
            Some(message) = async { self.mailbox.as_mut()?.recv().await } => Ok(message),
            Some(message) = async { Some(self.replies.as_mut()?.next().await) } => {
                message.unwrap_or_else(|| Err(Error::Interrupted("the server closed the stream early".into())))
            }
            reason = board.ended(), if over_stdio => Err(Error::Interrupted(reason)),
        };
        match &next {
            Ok(Incoming::Response { .. }) => self.finish(),
            Err(error) if !error.outcome_is_unknown() => self.owes_cancellation = false,
            _ => {}
        }
        next
    }

    /// The response, for a request that no client is waiting behind.
    pub async fn outcome(mut self) -> Result<Object, Error> {
        loop {
            match self.next().await? {
                Incoming::Response { outcome, .. } => return outcome,
                Incoming::Request(question) => self.link.tell(question.turn_down("no call is running")).await?,
                notification => self.link.route(notification).await,
            }
        }
    }

    fn finish(&mut self) {
        self.owes_cancellation = false;
        if let Some(mut replies) = self.replies.take()
            && replies.next().now_or_never().is_none()
        {
            tokio::spawn(tokio::time::timeout(LINGER, async move { replies.next().await }));
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if self.mailbox.is_some() {
            self.link.board.disconnect(self.id);
        }
        if self.owes_cancellation
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let notice = message::notification("notifications/cancelled", json!({"requestId": self.id}));
            match &self.link.transport {
                Transport::Http(http) => drop(runtime.spawn(http.tell(notice))),
                Transport::Stdio(process) => process.write_if_room(notice),
            }
        }
    }
}

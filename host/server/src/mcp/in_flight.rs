//! Lets `notifications/cancelled` reach a call that another HTTP request is running.

use std::{collections::HashMap, sync::Arc};

use axum::http::HeaderValue;
use parking_lot::Mutex;
use rmcp::model::RequestId;
use tokio::sync::oneshot;

/// The user, their session id and the request's id.
type Key = (Arc<str>, HeaderValue, RequestId);

#[derive(Clone, Default)]
pub(crate) struct InFlight(Arc<Mutex<HashMap<Key, oneshot::Sender<()>>>>);

/// A session id only tells one client's request ids from another's. Nothing is kept for it between requests, so it
/// never expires and survives a restart.
#[derive(Clone)]
pub(super) struct Session {
    pub in_flight: InFlight,
    pub user: Arc<str>,
    pub id: HeaderValue,
}

struct Registration<'a>(&'a InFlight, Key);

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}

impl Session {
    fn key(&self, request: &RequestId) -> Key {
        (self.user.clone(), self.id.clone(), request.clone())
    }

    /// Runs `work`, or returns `None` as soon as the client cancels `request`.
    pub async fn cancellable<T>(&self, request: &RequestId, work: impl Future<Output = T>) -> Option<T> {
        let (cancel, cancelled) = oneshot::channel();
        let registration = Registration(&self.in_flight, self.key(request));
        self.in_flight.0.lock().insert(registration.1.clone(), cancel);
        tokio::select! {
            biased;
            output = work => Some(output),
            Ok(()) = cancelled => None,
        }
    }

    pub fn cancel(&self, request: &RequestId) {
        let _ = self.in_flight.0.lock().remove(&self.key(request)).map(|cancel| cancel.send(()));
    }
}

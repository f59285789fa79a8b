//! The little that outlives a message: running requests, open questions, and what a client has asked to hear.
//!
//! A session id carries its client's capabilities, sealed. So an ordinary session is in no table: it never expires,
//! and it survives a restart.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    sync::Arc,
    time::Instant,
};

use axum::http::HeaderValue;
use mortise_runtime::{
    Vault,
    model::{ProtocolError, limits::URI_BYTES},
    random_key,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use super::{Object, request::LogLevel};

const PURPOSE: &str = "mcp session";
/// Of the capabilities in a session id, which travels in a header. Those that do not fit are left out.
const CAPABILITY_BYTES: usize = 2 << 10;
/// Beyond this many sessions with wishes, the least recently used is forgotten.
const REMEMBERED: usize = 4_096;
/// Of all the URIs that one session or stream subscribes to.
const SUBSCRIPTION_BYTES: usize = 32 << 10;

/// What a client has asked to hear.
#[derive(Default)]
pub(super) struct Wishes {
    pub log_level: Option<LogLevel>,
    /// As the endpoint shows them.
    pub uris: BTreeSet<String>,
    bytes: usize,
}

impl Wishes {
    pub fn subscribe(&mut self, uri: &str) -> Result<(), ProtocolError> {
        if self.uris.contains(uri) {
            return Ok(());
        }
        if uri.len() > URI_BYTES || self.bytes + uri.len() > SUBSCRIPTION_BYTES {
            return Err(ProtocolError::invalid_params(format!(
                "subscribed URIs are limited to {URI_BYTES} bytes each and {SUBSCRIPTION_BYTES} in all"
            )));
        }
        self.bytes += uri.len();
        self.uris.insert(uri.into());
        Ok(())
    }

    pub fn unsubscribe(&mut self, uri: &str) {
        self.bytes -= self.uris.take(uri).map_or(0, |uri| uri.len());
    }
}

/// The user and their session id.
type Key = (Arc<str>, HeaderValue);
/// By session, and then by the JSON of a request's id.
type Waiting<T> = Arc<Mutex<HashMap<(Key, String), oneshot::Sender<T>>>>;

#[derive(Default)]
pub(crate) struct Sessions {
    running: Waiting<()>,
    questions: Waiting<Result<Value, String>>,
    wishes: Mutex<HashMap<Key, (Instant, watch::Sender<Wishes>)>>,
}

#[derive(Clone)]
pub(super) struct Session {
    pub all: Arc<Sessions>,
    pub key: Key,
}

/// Takes an entry out of its table when its wait ends, however it does.
struct Entry<K: Hash + Eq, V>(Arc<Mutex<HashMap<K, V>>>, K);

impl<K: Hash + Eq, V> Drop for Entry<K, V> {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}

impl Session {
    /// The id for the client that sent these parameters of `initialize`.
    pub fn new_id(vault: &Vault, params: &Object) -> HeaderValue {
        let (mut kept, mut room) = (Object::new(), CAPABILITY_BYTES);
        let declared = params.get("capabilities").and_then(Value::as_object).into_iter().flatten();
        let mut sized: Vec<_> =
            declared.map(|(key, value)| (key.len() + value.to_string().len() + 4, key, value)).collect();
        sized.sort_by_key(|(size, ..)| *size);
        for (size, key, value) in sized {
            let Some(left) = room.checked_sub(size) else { break };
            room = left;
            kept.insert(key.clone(), value.clone());
        }
        vault.seal(PURPOSE, &kept).parse().expect("a sealed value fits a header")
    }

    pub fn capabilities(&self, vault: &Vault) -> Object {
        vault.open(PURPOSE, &self.key.1).unwrap_or_default()
    }

    fn wait<T>(&self, table: &Waiting<T>, id: &Value) -> impl Future<Output = Option<T>> + use<T> {
        let (sender, receiver) = oneshot::channel();
        let entry = Entry(table.clone(), (self.key.clone(), id.to_string()));
        table.lock().insert(entry.1.clone(), sender);
        async move {
            let _entry = entry;
            receiver.await.ok()
        }
    }

    fn wake<T>(&self, table: &Waiting<T>, id: &Value, value: T) -> bool {
        table.lock().remove(&(self.key.clone(), id.to_string())).is_some_and(|sender| sender.send(value).is_ok())
    }

    /// Runs `work`, or yields `None` once the client cancels the request. That is possible as soon as this returns.
    pub fn cancellable<F: Future>(&self, request: &Value, work: F) -> impl Future<Output = Option<F::Output>> + use<F> {
        let cancelled = self.wait(&self.all.running, request);
        async {
            tokio::select! {
                biased;
                output = work => Some(output),
                Some(()) = cancelled => None,
            }
        }
    }

    pub fn cancel(&self, request: &Value) {
        self.wake(&self.all.running, request, ());
    }

    /// The id for a new question, and its answer to come.
    pub fn expect_answer(&self) -> (Value, impl Future<Output = Option<Result<Value, String>>> + use<>) {
        let id = json!(random_key());
        let answer = self.wait(&self.all.questions, &id);
        (id, answer)
    }

    /// Says whether the question was open.
    pub fn answer(&self, question: &Value, outcome: Result<Value, String>) -> bool {
        self.wake(&self.all.questions, question, outcome)
    }

    pub fn log_level(&self) -> Option<LogLevel> {
        let mut all = self.all.wishes.lock();
        let (used, wishes) = all.get_mut(&self.key)?;
        *used = Instant::now();
        wishes.borrow().log_level
    }

    /// Starts to remember the session, if it is not yet.
    pub fn wishes(&self) -> watch::Sender<Wishes> {
        let mut all = self.all.wishes.lock();
        if all.len() >= REMEMBERED && !all.contains_key(&self.key) {
            let idlest = all.iter().min_by_key(|(_, (used, wishes))| (!wishes.is_closed(), *used));
            let idlest = idlest.expect("the table is full").0.clone();
            all.remove(&idlest);
        }
        let (used, wishes) = all.entry(self.key.clone()).or_insert_with(|| (Instant::now(), watch::Sender::default()));
        *used = Instant::now();
        wishes.clone()
    }

    pub fn forget(&self) {
        self.all.wishes.lock().remove(&self.key);
    }
}

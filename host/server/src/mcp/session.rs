//! The little that outlives a message: running requests, open questions, and what a client has asked to hear.
//!
//! A session id carries its client's capabilities. So an ordinary session is in no table: it never expires, and it
//! survives a restart. The rest stays on the replica that waits for it, and the others pass on what they are sent.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use mortise_runtime::{Error, Peers, Topic, model::ProtocolError, random_key};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use super::{
    Object,
    request::LogLevel,
    wishes::{Wish, WishTable, Wishes},
};

/// Of the capabilities in a session id, which travels in a header. Those that do not fit are left out.
const CAPABILITY_BYTES: usize = 2 << 10;

static CANCEL: Topic<(Key, Value)> = Topic::new("mcp cancel");
static ANSWER: Topic<(Key, Value, Outcome)> = Topic::new("mcp answer");
static WISH: Topic<(Key, Wish)> = Topic::new("mcp wish");
static WISHES: Topic<(), Vec<(Key, Vec<Wish>)>> = Topic::new("mcp wishes");

type Outcome = Result<Value, String>;
/// The user and their session id.
pub(super) type Key = (Arc<str>, Arc<str>);
/// By session, and then by the JSON of a request's id.
type Waiting<T> = Arc<Mutex<HashMap<(Key, String), oneshot::Sender<T>>>>;

#[derive(Default)]
pub(crate) struct Sessions {
    running: Waiting<()>,
    questions: Waiting<Outcome>,
    wishes: WishTable,
    peers: Peers,
}

impl Sessions {
    pub fn shared_with(peers: &Peers) -> Arc<Self> {
        let all = Arc::new(Self { peers: peers.clone(), ..Self::default() });
        peers.listen(&CANCEL, &all, |all, (key, id)| async move { wake(&all.running, key, &id, ()).ok() });
        peers.listen(
            &ANSWER,
            &all,
            |all, (key, id, outcome)| async move { wake(&all.questions, key, &id, outcome).ok() },
        );
        peers.listen(&WISH, &all, |all, (key, wish)| async move { all.wishes.grant(&key, &wish).ok() });
        peers.listen(&WISHES, &all, |all, ()| async move { Some(all.wishes.bequest()) });
        let heir = all.clone();
        peers.inherit(&WISHES, move |sessions| {
            for (key, wishes) in sessions {
                wishes.iter().for_each(|wish| drop(heir.wishes.grant(&key, wish)));
            }
        });
        all
    }
}

/// Gives `value` back if nothing on this replica waits for it.
fn wake<T>(table: &Waiting<T>, session: Key, id: &Value, value: T) -> Result<(), T> {
    match table.lock().remove(&(session, id.to_string())) {
        Some(sender) => sender.send(value),
        None => Err(value),
    }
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
    pub fn new_id(params: &Object) -> String {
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
        // A client may declare what it likes, so there is nothing here to keep from it.
        format!("{}.{}", &random_key()[..32], BASE64_URL_SAFE_NO_PAD.encode(Value::from(kept).to_string()))
    }

    pub fn capabilities(&self) -> Object {
        let json = self.key.1.split_once('.').and_then(|(_, encoded)| BASE64_URL_SAFE_NO_PAD.decode(encoded).ok());
        json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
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
        if wake(&self.all.running, self.key.clone(), request, ()).is_err() {
            self.all.peers.tell(&CANCEL, || (self.key.clone(), request.clone()));
        }
    }

    /// The id for a new question, and its answer to come.
    pub fn expect_answer(&self) -> (Value, impl Future<Output = Option<Outcome>> + use<>) {
        let id = json!(random_key());
        let answer = self.wait(&self.all.questions, &id);
        (id, answer)
    }

    /// Gives `outcome` back unless the question was open in this process.
    pub fn answer_here(&self, question: &Value, outcome: Outcome) -> Result<(), Outcome> {
        wake(&self.all.questions, self.key.clone(), question, outcome)
    }

    /// Says whether the question was open.
    pub async fn answer(&self, question: &Value, outcome: Outcome) -> Result<bool, Error> {
        let Err(outcome) = self.answer_here(question, outcome) else { return Ok(true) };
        Ok(self.all.peers.find(&ANSWER, &(self.key.clone(), question.clone(), outcome)).await?.is_some())
    }

    pub fn log_level(&self) -> Option<LogLevel> {
        self.all.wishes.log_level(&self.key)
    }

    pub fn wishes(&self) -> watch::Sender<Wishes> {
        self.all.wishes.of(&self.key)
    }

    /// It holds on every replica when this returns.
    pub async fn wish(&self, wish: Wish) -> Result<(), ProtocolError> {
        self.all.wishes.grant(&self.key, &wish)?;
        // A client that sets its log level on connecting must get in even while the database is down.
        let _ = self.all.peers.ask(&WISH, &(self.key.clone(), wish)).await;
        Ok(())
    }
}

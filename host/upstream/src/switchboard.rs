//! Sorts the messages that arrive on a stream which requests share: standard output, or an older server's GET.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    Observer,
    message::{Incoming, Object, Question},
};

/// Messages that wait for one request to read them. Notifications beyond that are dropped.
const MAILBOX: usize = 1024;

struct Line {
    mailbox: mpsc::Sender<Incoming>,
    /// `None` for the client's own requests, such as listing.
    caller: Option<String>,
}

impl Line {
    /// Hands `message` back unless it leaves room for the response.
    fn offer(&self, message: Incoming) -> Option<Incoming> {
        if self.mailbox.capacity() <= 1 {
            return Some(message);
        }
        self.mailbox.try_send(message).err().map(mpsc::error::TrySendError::into_inner)
    }
}

pub(crate) struct Switchboard {
    lines: Mutex<BTreeMap<u64, Line>>,
    pub observer: Arc<dyn Observer>,
    /// Raised when the lists may have changed, or the server may be gone. Listing again settles both.
    pub doubt: Notify,
    ended: CancellationToken,
    reason: OnceLock<String>,
}

impl Switchboard {
    pub fn new(observer: Arc<dyn Observer>) -> Arc<Self> {
        let (lines, doubt, ended, reason) = Default::default();
        Arc::new(Self { lines, observer, doubt, ended, reason })
    }

    pub fn connect(&self, id: u64, caller: Option<&str>) -> mpsc::Receiver<Incoming> {
        let (mailbox, receiver) = mpsc::channel(MAILBOX);
        self.lines.lock().insert(id, Line { mailbox, caller: caller.map(Into::into) });
        receiver
    }

    pub fn disconnect(&self, id: u64) {
        self.lines.lock().remove(&id);
    }

    /// Marks the session as over. The first reason stands.
    pub fn end(&self, reason: String) {
        self.reason.get_or_init(|| reason);
        self.ended.cancel();
    }

    pub fn end_reason(&self) -> Option<&str> {
        self.reason.get().map(String::as_str)
    }

    pub async fn ended(&self) -> String {
        self.ended.cancelled().await;
        self.end_reason().unwrap_or_default().into()
    }

    /// Returns what the server must be told in reply, if anything.
    pub fn route(&self, message: Incoming) -> Option<Bytes> {
        match message {
            Incoming::Response { id, .. } => {
                let line = self.lines.lock().remove(&id?)?;
                // The request may have been dropped meanwhile.
                let _ = line.mailbox.try_send(message);
                None
            }
            Incoming::Request(question) => self.ask(question),
            Incoming::Notification { method, params } => {
                self.notify(method, params);
                None
            }
        }
    }

    /// Such a question does not say which call raised it. Among one caller's calls any will do, since the answer
    /// goes back under the question's own id; between callers, a guess would show one of them another's business.
    fn ask(&self, question: Question) -> Option<Bytes> {
        let lines = self.lines.lock();
        let mut calls = lines.values().rev().filter(|line| line.caller.is_some());
        let Some(newest) = calls.next() else { return Some(question.turn_down("no call is running")) };
        if question.method == "ping" || calls.any(|other| other.caller != newest.caller) {
            return Some(question.turn_down("several callers have calls running, and it names none of them"));
        }
        match newest.offer(Incoming::Request(question))? {
            Incoming::Request(question) => Some(question.turn_down("too many questions are waiting")),
            _ => None,
        }
    }

    fn notify(&self, method: String, params: Object) {
        match method.strip_prefix("notifications/").unwrap_or_default() {
            "progress" => {
                let lines = self.lines.lock();
                if let Some(line) = params.get("progressToken").and_then(Value::as_u64).and_then(|id| lines.get(&id)) {
                    line.offer(Incoming::Notification { method, params });
                }
            }
            "message" => {
                let lines = self.lines.lock();
                let mut calls = lines.values().filter(|line| line.caller.is_some());
                match (calls.next(), calls.next()) {
                    (Some(only), None) => drop(only.offer(Incoming::Notification { method, params })),
                    _ => self.log(&params),
                }
            }
            "resources/updated" => {
                if let Some(uri) = params.get("uri").and_then(Value::as_str) {
                    self.observer.resource_updated(uri);
                }
            }
            // Changes made before a subscription took hold were never announced.
            "subscriptions/acknowledged" | "tools/list_changed" | "prompts/list_changed" | "resources/list_changed" => {
                self.doubt.notify_one();
            }
            _ => {}
        }
    }

    /// Logs the parameters of a `notifications/message`.
    pub fn log(&self, params: &Object) {
        match params.get("data") {
            Some(Value::String(text)) => self.observer.log(text),
            Some(data) => self.observer.log(&data.to_string()),
            None => {}
        }
    }
}

//! Carries one process's messages over the database's line, and keeps that connected.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use mortise_store::{Line, Member, Receiver, Store, StoreError};
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::Vault;

const PURPOSE: &str = "peers";
const QUEUED_NEWS: usize = 4_096;
const NEWS_AT_ONCE: usize = 256;
/// Between attempts to connect, and between looks at whether the replicas that have not replied are still there.
const RETRY: Duration = Duration::from_millis(250);

/// Left as text, so that the envelope does not count against the depth of what is in it.
type Json = Box<serde_json::value::RawValue>;
type Handler = Arc<dyn Fn(Json) -> Option<BoxFuture<'static, Option<Json>>> + Send + Sync>;
/// Who replied, and with one answer or none. An `Option` would take JSON's null for none.
type Reply = (Member, Vec<Json>);

#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    pub route: String,
    pub body: Json,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Tell(Vec<Question>),
    Ask(u64, Question),
    Reply(u64, Vec<Json>),
}

#[derive(PartialEq)]
pub(super) enum Until {
    AllReply,
    FirstAnswer,
}

pub(super) struct Hub {
    vault: Vault,
    /// `None` while the database cannot be reached.
    line: RwLock<Option<Line>>,
    pub handlers: RwLock<HashMap<String, Handler>>,
    news: mpsc::Sender<Question>,
    asked: AtomicU64,
    open: Mutex<HashMap<u64, mpsc::UnboundedSender<Reply>>>,
}

/// The process leaves the line when this is dropped.
pub(super) struct Membership {
    pub hub: Arc<Hub>,
    _task: AbortOnDropHandle<()>,
}

impl Hub {
    pub async fn join(store: Store, vault: Vault) -> Result<Membership, StoreError> {
        let ((line, receiver), (news, queue)) = (store.join_line().await?, mpsc::channel(QUEUED_NEWS));
        let (handlers, asked, open) = Default::default();
        let hub = Arc::new(Self { vault, line: RwLock::new(Some(line)), handlers, news, asked, open });
        let running = hub.clone();
        let task = tokio::spawn(async move {
            tokio::join!(running.keep_listening(&store, receiver), running.send_news(queue));
        });
        Ok(Membership { hub, _task: AbortOnDropHandle::new(task) })
    }

    fn line(&self) -> Result<Line, StoreError> {
        self.line.read().clone().ok_or_else(|| StoreError::Unreachable("this replica is connecting again".into()))
    }

    async fn send(&self, to: Option<Member>, message: Message) -> Result<(), StoreError> {
        let line = self.line()?;
        line.send(to, &self.vault.seal(PURPOSE, &(line.me, message))).await
    }

    pub fn tell(&self, news: Question) {
        let _ = self.news.try_send(news);
    }

    async fn send_news(&self, mut queue: mpsc::Receiver<Question>) {
        let mut batch = Vec::new();
        while queue.recv_many(&mut batch, NEWS_AT_ONCE).await > 0 {
            let _ = self.send(None, Message::Tell(std::mem::take(&mut batch))).await;
        }
    }

    pub async fn ask(&self, question: Question, until: Until, patience: Duration) -> Result<Vec<Json>, StoreError> {
        let (line, deadline, mut answers) = (self.line()?, Instant::now() + patience, Vec::new());
        let mut awaited = line.others().await?;
        if awaited.is_empty() {
            return Ok(answers);
        }
        let (number, (sender, mut replies)) = (self.asked.fetch_add(1, Ordering::Relaxed), mpsc::unbounded_channel());
        {
            let mut open = self.open.lock();
            open.retain(|_, asker| !asker.is_closed());
            open.insert(number, sender);
        }
        self.send(None, Message::Ask(number, question)).await?;
        while !awaited.is_empty() && (until == Until::AllReply || answers.is_empty()) && Instant::now() < deadline {
            if let Ok(Some((member, answer))) = timeout(RETRY, replies.recv()).await {
                awaited.retain(|other| *other != member);
                answers.extend(answer);
            } else if self.line()?.me != line.me {
                return Err(StoreError::Unreachable("the connection broke before the other replicas replied".into()));
            } else {
                let alive = line.others().await?;
                awaited.retain(|other| alive.contains(other));
            }
        }
        Ok(answers)
    }

    async fn keep_listening(self: &Arc<Self>, store: &Store, mut receiver: Receiver) {
        loop {
            let error = loop {
                match receiver.receive().await {
                    Ok(text) => self.take(text).await,
                    Err(error) => break error,
                }
            };
            tracing::warn!("out of touch with the other replicas: {error}");
            *self.line.write() = None;
            drop(receiver);
            receiver = loop {
                match store.join_line().await {
                    Ok((line, receiver)) => {
                        *self.line.write() = Some(line);
                        break receiver;
                    }
                    Err(_) => sleep(RETRY).await,
                }
            };
        }
    }

    async fn take(self: &Arc<Self>, text: String) {
        let open = || self.vault.open::<(Member, Message)>(PURPOSE, &text);
        let opened = match open() {
            // The sender may have met a new key first.
            None if self.vault.keyring.reload().await.is_ok() => open(),
            opened => opened,
        };
        match opened.filter(|(from, _)| self.line.read().as_ref().is_some_and(|line| line.me != *from)) {
            None => {}
            Some((_, Message::Tell(news))) => {
                for mut work in news.into_iter().filter_map(|news| self.start(news)) {
                    if (&mut work).now_or_never().is_none() {
                        tokio::spawn(work);
                    }
                }
            }
            Some((from, Message::Ask(number, question))) => {
                let (hub, work) = (self.clone(), self.start(question));
                tokio::spawn(async move {
                    let answer = if let Some(work) = work { work.await } else { None };
                    // If this is lost, the asker's patience runs out.
                    let _ = hub.send(Some(from), Message::Reply(number, Vec::from_iter(answer))).await;
                });
            }
            Some((from, Message::Reply(number, answer))) => {
                let _ = self.open.lock().get(&number).map(|asker| asker.send((from, answer)));
            }
        }
    }

    fn start(&self, question: Question) -> Option<BoxFuture<'static, Option<Json>>> {
        let handler = self.handlers.read().get(&question.route).cloned()?;
        handler(question.body)
    }
}

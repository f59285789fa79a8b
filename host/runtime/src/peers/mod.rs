//! How replicas share what each holds in memory: one tells or asks all the others, and whoever knows answers.
//!
//! A host on SQLite has no peers. It sends nothing, and each question has no answers at once.

mod hub;

use std::{marker::PhantomData, sync::Arc, time::Duration};

use futures_util::FutureExt;
use mortise_model::organisation;
use mortise_store::Store;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::Semaphore;

use self::hub::{Hub, Membership, Question, Until};
use crate::{Error, Vault};

/// A kind of message `Q`, whose answer is an `A`.
pub struct Topic<Q, A = ()> {
    name: &'static str,
    patience: Duration,
    turns: Semaphore,
    types: PhantomData<fn(Q) -> A>,
}

impl<Q, A> Topic<Q, A> {
    pub const fn new(name: &'static str) -> Self {
        Self::with_limits(name, 64, Duration::from_secs(5))
    }

    /// A process asks `at_once` of these at a time, and waits as long as `patience` for a replica that stays connected.
    pub const fn with_limits(name: &'static str, at_once: usize, patience: Duration) -> Self {
        Self { name, patience, turns: Semaphore::const_new(at_once), types: PhantomData }
    }
}

fn json(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("messages are plain data")
}

/// One organisation's way to itself on the other replicas. The default has none.
#[derive(Clone, Default)]
pub struct Peers(Option<(Arc<Membership>, Arc<str>)>);

impl Peers {
    /// Returns those of the organisation `default`. Messages travel sealed by `vault`.
    pub(crate) async fn join(store: &Store, vault: Vault) -> Result<Self, Error> {
        if !store.has_line() {
            return Ok(Self::default());
        }
        Ok(Self(Some((Arc::new(Hub::join(store.clone(), vault).await?), organisation::DEFAULT.into()))))
    }

    pub(crate) fn of(&self, organisation: &str) -> Self {
        Self(self.0.as_ref().map(|(membership, _)| (membership.clone(), organisation.into())))
    }

    fn route<Q, A>(&self, topic: &Topic<Q, A>) -> Option<(&Hub, String)> {
        self.0.as_ref().map(|(membership, organisation)| (&*membership.hub, format!("{organisation}/{}", topic.name)))
    }

    /// Has `handle` take the others' messages for as long as `owner` lives. It starts on them in the order of arrival.
    pub fn listen<T, Q, A, F>(
        &self,
        topic: &Topic<Q, A>,
        owner: &Arc<T>,
        handle: impl Fn(Arc<T>, Q) -> F + Send + Sync + 'static,
    ) where
        T: Send + Sync + 'static,
        Q: DeserializeOwned,
        A: Serialize,
        F: Future<Output = Option<A>> + Send + 'static,
    {
        let Some((hub, route)) = self.route(topic) else { return };
        let owner = Arc::downgrade(owner);
        let handler = move |body: Box<RawValue>| {
            let answer = handle(owner.upgrade()?, serde_json::from_str(body.get()).ok()?);
            Some(answer.map(|answer| answer.map(|answer| json(&answer))).boxed())
        };
        hub.handlers.write().insert(route, Arc::new(handler));
    }

    /// Does not wait, so the message is lost if the database is down or too many are queued.
    pub fn tell<Q: Serialize, A>(&self, topic: &Topic<Q, A>, message: impl FnOnce() -> Q) {
        if let Some((hub, route)) = self.route(topic) {
            hub.tell(Question { route, body: json(&message()) });
        }
    }

    /// Waits until every other replica has dealt with it, and returns the answers of those that had one.
    pub async fn ask<Q: Serialize, A: DeserializeOwned>(&self, topic: &Topic<Q, A>, body: &Q) -> Result<Vec<A>, Error> {
        self.gather(topic, body, Until::AllReply).await
    }

    /// Like [`Self::ask`], but returns with the first answer.
    pub async fn find<Q: Serialize, A: DeserializeOwned>(
        &self,
        topic: &Topic<Q, A>,
        body: &Q,
    ) -> Result<Option<A>, Error> {
        Ok(self.gather(topic, body, Until::FirstAnswer).await?.pop())
    }

    /// In the background, has `apply` take what the replicas that were here first have to say.
    pub fn inherit<A>(&self, topic: &'static Topic<(), A>, apply: impl FnMut(A) + Send + 'static)
    where
        A: DeserializeOwned + Send,
    {
        if self.0.is_some() {
            let peers = self.clone();
            tokio::spawn(async move { peers.ask(topic, &()).await.into_iter().flatten().for_each(apply) });
        }
    }

    async fn gather<Q: Serialize, A: DeserializeOwned>(
        &self,
        topic: &Topic<Q, A>,
        body: &Q,
        until: Until,
    ) -> Result<Vec<A>, Error> {
        let Some((hub, route)) = self.route(topic) else { return Ok(Vec::new()) };
        let _turn = topic.turns.acquire().await;
        let answers = Box::pin(hub.ask(Question { route, body: json(body) }, until, topic.patience)).await?;
        Ok(answers.into_iter().filter_map(|answer| serde_json::from_str(answer.get()).ok()).collect())
    }
}

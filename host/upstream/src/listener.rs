//! Keeps a way open for what a server says unasked: changed lists, updated resources and an older one's questions.

use std::{collections::BTreeSet, convert::Infallible, future::pending, time::Duration};

use futures_util::StreamExt;
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use crate::{Error, backoff::Backoff, http::HttpLink, session::Session};

/// A stream is opened anew this often, in case something in between has dropped it without a word.
const STREAM_LIFE: Duration = Duration::from_secs(3600);
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) type Uris = BTreeSet<String>;

/// Raises the switchboard's doubt once it is listening, or knows that it cannot.
pub(crate) async fn listen(session: &Session, mut watched: watch::Receiver<Uris>) -> Infallible {
    if !session.stateless {
        let streaming = async {
            match session.link.http() {
                Some(http) => keep_open(session, || shared_stream(session, http)).await,
                None => nothing_to_open(session).await,
            }
        };
        return tokio::join!(streaming, subscribe_one_by_one(session, watched)).0;
    }
    loop {
        let uris = watched.borrow_and_update().clone();
        tokio::select! {
            never = keep_open(session, || subscription(session, &uris)) => return never,
            Ok(()) = watched.changed() => {}
        }
    }
}

async fn nothing_to_open(session: &Session) -> Infallible {
    session.link.board.doubt.notify_one();
    pending().await
}

/// `stream` says whether it is worth opening again.
async fn keep_open<F: Future<Output = bool>>(session: &Session, stream: impl Fn() -> F) -> Infallible {
    let mut backoff = Backoff::new();
    loop {
        let started = Instant::now();
        if !stream().await {
            return nothing_to_open(session).await;
        }
        session.link.board.doubt.notify_one();
        sleep(backoff.after(started)).await;
    }
}

async fn subscription(session: &Session, uris: &Uris) -> bool {
    let mut filter = json!({});
    for list in ["tools", "prompts", "resources"].into_iter().filter(|list| session.promises(list, "listChanged")) {
        filter[format!("{list}ListChanged")] = true.into();
    }
    if !uris.is_empty() && session.promises("resources", "subscribe") {
        filter["resourceSubscriptions"] = json!(uris);
    }
    if filter == json!({}) {
        return false;
    }
    let end = session.ask("subscriptions/listen", json!({"notifications": filter}), Instant::now() + STREAM_LIFE).await;
    !matches!(end, Err(Error::Rpc { .. }))
}

async fn shared_stream(session: &Session, http: &HttpLink) -> bool {
    let mut messages = match http.listen(Instant::now() + STREAM_LIFE).await {
        Ok(messages) => messages,
        // A 404 may only mean that there is no GET route. Listing finds out whether the session is gone.
        Err(error) => return error.outcome_is_unknown() || matches!(error, Error::Unauthorized(_)),
    };
    session.link.board.doubt.notify_one();
    while let Some(Ok(message)) = messages.next().await {
        session.link.route(message).await;
    }
    true
}

async fn subscribe_one_by_one(session: &Session, mut watched: watch::Receiver<Uris>) {
    let mut subscribed = Uris::new();
    while session.promises("resources", "subscribe") {
        let wanted = watched.borrow_and_update().clone();
        let added = wanted.difference(&subscribed).map(|uri| ("resources/subscribe", uri));
        let removed = subscribed.difference(&wanted).map(|uri| ("resources/unsubscribe", uri));
        for (method, uri) in added.chain(removed).collect::<Vec<_>>() {
            if let Err(error) = session.ask(method, json!({"uri": uri}), Instant::now() + SUBSCRIBE_TIMEOUT).await {
                session.link.board.observer.log(&format!("{method} of {uri} failed: {error}"));
            }
        }
        subscribed = wanted;
        if watched.changed().await.is_err() {
            return;
        }
    }
}

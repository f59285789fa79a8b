//! The one task that connects, lists and reconnects. Requests only read what it publishes, and wake it.

use std::{convert::Infallible, sync::Arc, time::Duration};

use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};

use crate::{
    Error, Listing, Observer,
    backoff::{Backoff, SHORTEST},
    handshake::Dialler,
    listener::{Uris, listen},
    session::Session,
};

/// How long the first listing waits for the server's stream, so that no change falls between the two.
const STREAM_WAIT: Duration = Duration::from_secs(1);
/// How often a server over HTTP is listed though it has announced nothing. It may be dead, or unable to announce.
const CHECK_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No attempt has ended yet.
    Connecting,
    Ready,
    Failing(String),
    NeedsAuthorization(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub status: Status,
    /// The last that was fetched. It stays while the server is failing.
    pub listing: Arc<Listing>,
}

/// What a request goes by.
#[derive(Clone)]
pub(crate) enum Access {
    Opening,
    Open(Arc<Session>, Arc<Listing>),
    Closed(Error),
}

pub(crate) struct Supervisor {
    pub dialler: Dialler,
    pub observer: Arc<dyn Observer>,
    pub state: watch::Sender<State>,
    pub access: watch::Sender<Access>,
    pub watched: watch::Sender<Uris>,
    /// Cuts a pause between attempts short.
    pub hurry: Notify,
}

impl Supervisor {
    pub fn new(dialler: Dialler, observer: Arc<dyn Observer>) -> Self {
        Self {
            dialler,
            observer,
            state: watch::Sender::new(State { status: Status::Connecting, listing: Arc::default() }),
            access: watch::Sender::new(Access::Opening),
            watched: watch::Sender::default(),
            hurry: Notify::new(),
        }
    }

    pub async fn run(&self) -> Infallible {
        let mut backoff = Backoff::new();
        loop {
            let started = Instant::now();
            let Err(error) = self.serve().await;
            let was_open = matches!(*self.access.borrow(), Access::Open(..));
            if was_open && matches!(error, Error::Expired(_)) {
                // Routine, so it is no failure unless the next attempt is one too.
                self.observer.log(&format!("{error}; connecting again"));
                self.access.send_replace(Access::Opening);
            } else {
                self.fail(error);
            }
            let pause = backoff.after(started);
            let _ = timeout(pause, self.hurry.notified()).await;
            tokio::time::sleep_until(started + SHORTEST).await;
        }
    }

    /// One session, from its start to the reason for its end.
    async fn serve(&self) -> Result<Infallible, Error> {
        let session = Arc::new(self.dialler.connect(&self.observer).await?);
        tokio::select! {
            biased;
            reason = session.link.board.ended() => Err(Error::Expired(reason)),
            never = listen(&session, self.watched.subscribe()) => Ok(never),
            failed = self.keep_listing(&session) => failed,
        }
    }

    async fn keep_listing(&self, session: &Arc<Session>) -> Result<Infallible, Error> {
        let doubt = &session.link.board.doubt;
        let _ = timeout(STREAM_WAIT, doubt.notified()).await;
        loop {
            let fetched = Listing::fetch(session, self.dialler.deadline()).await?;
            let known = self.state.borrow().listing.clone();
            let listing = if *known == fetched { known } else { Arc::new(fetched) };
            self.access.send_replace(Access::Open(session.clone(), listing.clone()));
            self.publish(State { status: Status::Ready, listing });
            // A burst of notices makes one listing.
            sleep(SHORTEST).await;
            tokio::select! {
                () = doubt.notified() => {}
                () = sleep(CHECK_INTERVAL), if session.link.http().is_some() => {}
            }
        }
    }

    fn fail(&self, error: Error) {
        let reason = error.to_string();
        let (status, refusal) = match error {
            Error::Unauthorized(_) => (Status::NeedsAuthorization(reason), error),
            _ => (Status::Failing(reason.clone()), Error::Unavailable(reason)),
        };
        self.access.send_replace(Access::Closed(refusal));
        let listing = self.state.borrow().listing.clone();
        self.publish(State { status, listing });
    }

    fn publish(&self, new: State) {
        self.state.send_if_modified(|state| {
            let changed = state.status != new.status || !Arc::ptr_eq(&state.listing, &new.listing);
            *state = new;
            changed
        });
    }
}

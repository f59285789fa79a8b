use std::{collections::BTreeSet, convert::Infallible, sync::Arc, time::Duration};

use serde_json::{Map, Value};
use tokio::{
    sync::watch,
    time::{timeout, timeout_at},
};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::{
    Endpoint, Error, Listing, Observer, Options, State,
    call::Call,
    handshake::Dialler,
    http::HttpEndpoint,
    message::subject,
    parking::Parking,
    session::Session,
    supervisor::{Access, Supervisor},
};

/// How long a request waits to see whether a failing server has come back.
const SECOND_CHANCE: Duration = Duration::from_secs(3);

/// One server. It is kept connected until this is dropped.
pub struct Upstream {
    supervisor: Arc<Supervisor>,
    parking: Arc<Parking>,
    _task: AbortOnDropHandle<Infallible>,
}

impl Upstream {
    /// Starts connecting in the background. Once it is dropped, `tasks` empties when the server has been let go of.
    pub fn start(endpoint: Endpoint, observer: Arc<dyn Observer>, tasks: &TaskTracker) -> Self {
        let dialler = match endpoint {
            Endpoint::Http(remote) => Dialler::Http(Arc::new(HttpEndpoint::new(*remote, tasks.clone()))),
            Endpoint::Stdio(command) => Dialler::Stdio(command, tasks.clone()),
        };
        let supervisor = Arc::new(Supervisor::new(dialler, observer));
        let running = supervisor.clone();
        let task = tasks.spawn(async move { running.run().await });
        Self { supervisor, parking: Arc::default(), _task: AbortOnDropHandle::new(task) }
    }

    /// Its status and listing, now and as they change.
    pub fn state(&self) -> watch::Receiver<State> {
        self.supervisor.state.subscribe()
    }

    /// Replaces the set of resources whose updates go to the observer.
    pub fn watch_resources(&self, uris: BTreeSet<String>) {
        self.supervisor.watched.send_if_modified(|watched| std::mem::replace(watched, uris) != *watched);
    }

    /// Relays `tools/call`, `resources/read`, `prompts/get` or `completion/complete`. Dropping the future cancels it.
    ///
    /// The result may be `input_required`. The request is then made again, with `inputResponses` and `requestState`.
    pub async fn request(
        &self,
        method: &str,
        params: Map<String, Value>,
        options: &Options,
    ) -> Result<Map<String, Value>, Error> {
        let call = Call::new(method, &params, options, &self.parking);
        timeout_at(options.deadline, self.deliver(call, params)).await.unwrap_or(Err(Error::TimedOut))
    }

    /// Whether the open call that `params` continues waits in this process. `None` if they continue no such call.
    pub fn has_parked(&self, params: &Map<String, Value>) -> Option<bool> {
        self.parking.holds(params.get("requestState")?.as_str()?)
    }

    async fn deliver(&self, call: Call<'_>, mut params: Map<String, Value>) -> Result<Map<String, Value>, Error> {
        let mut retried = false;
        loop {
            let (session, listing) = self.session().await?;
            let mirrors = subject(&params).filter(|_| call.is_of_a_tool()).and_then(|tool| listing.mirrors.get(tool));
            let outcome = call.run(&session, &mut params, mirrors).await;
            let board = &session.link.board;
            let may_repeat = match &outcome {
                Err(Error::Expired(reason)) => {
                    board.end(reason.clone());
                    true
                }
                Err(error @ (Error::Interrupted(_) | Error::Unavailable(_) | Error::Unauthorized(_))) => {
                    board.doubt.notify_one();
                    // Only a tool can change anything, and what it says of itself is not relied on.
                    error.outcome_is_unknown() && !call.is_of_a_tool() && !params.contains_key("requestState")
                }
                _ => false,
            };
            if !may_repeat || std::mem::replace(&mut retried, true) {
                return outcome;
            }
        }
    }

    async fn session(&self) -> Result<(Arc<Session>, Arc<Listing>), Error> {
        let mut access = self.supervisor.access.subscribe();
        let mut waited = false;
        loop {
            let now = access.borrow_and_update().clone();
            let refusal = match now {
                Access::Open(session, listing) if session.link.board.end_reason().is_none() => {
                    return Ok((session, listing));
                }
                Access::Closed(refusal) if waited => return Err(refusal),
                Access::Closed(refusal) => Some(refusal),
                _ => None,
            };
            self.supervisor.hurry.notify_one();
            let changed = access.changed();
            match refusal {
                Some(refusal) => drop(timeout(SECOND_CHANCE, changed).await.map_err(|_| refusal)?),
                None => drop(changed.await),
            }
            waited = true;
        }
    }

    /// Tries at once, as after a sign-in, and says whether it is then connected.
    pub async fn connects(&self) -> bool {
        // The first attempt to end may have begun before there was a token.
        self.session().await.is_ok() || self.session().await.is_ok()
    }
}

//! Reaches a server and finds out which era it belongs to.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};
use tokio_util::task::TaskTracker;

use crate::{
    Command, Error, Observer,
    http::{HttpEndpoint, HttpLink},
    link::{Link, Transport},
    message::{notification, object},
    session::{STATELESS_VERSION, Session, announce, client_info},
    stdio::Process,
    switchboard::Switchboard,
};

/// The revisions with `initialize`, newest first.
const SESSION_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const UNSUPPORTED_VERSION: i64 = -32022;
/// Some older programs never answer a method that they do not know.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) enum Dialler {
    Http(Arc<HttpEndpoint>),
    Stdio(Command, TaskTracker),
}

impl Dialler {
    /// The time allowed for connecting, and again for listing. A program may have to install itself first.
    pub fn deadline(&self) -> Instant {
        Instant::now() + Duration::from_secs(if matches!(self, Self::Http(_)) { 10 } else { 60 })
    }

    pub async fn connect(&self, observer: &Arc<dyn Observer>) -> Result<Session, Error> {
        let (link, deadline) = (self.dial(observer)?, self.deadline());
        if link.http().is_some() {
            let first = match discover(&link, deadline).await {
                Err(error) if !matches!(error, Error::Unauthorized(_) | Error::TimedOut) => error,
                settled => return settled,
            };
            return initialize(link, deadline).await.map_err(|error| match error {
                // A stateless server refuses `initialize` whatever is wrong with it, so the first error says more.
                Error::Rpc { .. } => Error::Unavailable(format!("server/discover: {first}; initialize: {error}")),
                error => error,
            });
        }
        let answered = Notify::new();
        let probing = async {
            let discovered = discover(&link, deadline).await.ok();
            if discovered.is_none() {
                answered.notify_one();
            }
            discovered
        };
        let falling_back = async {
            let _ = timeout(PATIENCE, answered.notified()).await;
            initialize(link.clone(), deadline).await
        };
        tokio::select! {
            biased;
            Some(session) = probing => Ok(session),
            initialized = falling_back => match initialized {
                // Others end when the first message is anything but `initialize`.
                Err(Error::Expired(_) | Error::Interrupted(_)) => initialize(self.dial(observer)?, deadline).await,
                initialized => initialized,
            },
        }
    }

    fn dial(&self, observer: &Arc<dyn Observer>) -> Result<Arc<Link>, Error> {
        let board = Switchboard::new(observer.clone());
        let transport = match self {
            Self::Http(endpoint) => Transport::Http(HttpLink::new(endpoint.clone())),
            Self::Stdio(command, tasks) => Transport::Stdio(Process::start(command, board.clone(), tasks)?),
        };
        Ok(Link::new(transport, board))
    }
}

async fn discover(link: &Arc<Link>, deadline: Instant) -> Result<Session, Error> {
    let has_ours = |versions: &Value| versions.as_array().is_some_and(|all| all.iter().any(|v| v == STATELESS_VERSION));
    let mut session = Session::new(link.clone(), true, Value::Null);
    let mut answer = session.ask("server/discover", Value::Null, deadline).await;
    if matches!(&answer, Err(Error::Rpc { code: UNSUPPORTED_VERSION, data: Some(data), .. }) if has_ours(&data["supported"]))
    {
        answer = session.ask("server/discover", Value::Null, deadline).await;
    }
    session.server = answer?.into();
    if !has_ours(&session.server["supportedVersions"]) {
        return Err(Error::Unavailable(format!("the server does not offer {STATELESS_VERSION}")));
    }
    Ok(session)
}

async fn initialize(link: Arc<Link>, deadline: Instant) -> Result<Session, Error> {
    // Callers share the session, so it declares all that any of them might answer.
    let capabilities = announce(object(json!({"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}})));
    let params =
        json!({"protocolVersion": SESSION_VERSIONS[0], "capabilities": capabilities, "clientInfo": client_info()});
    let mut session = Session::new(link, false, Value::Null);
    session.server = session.ask("initialize", params, deadline).await?.into();
    let offered = &session.server["protocolVersion"];
    let Some(version) = SESSION_VERSIONS.into_iter().find(|known| offered == known) else {
        return Err(Error::Unavailable(format!("the server speaks the unknown protocol version {offered}")));
    };
    if let Some(http) = session.link.http() {
        http.agree_on(version);
    }
    session.link.tell(notification("notifications/initialized", Value::Null)).await?;
    Ok(session)
}

//! A session for each person who calls with their own credential. It serves their requests and nothing else.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use mortise_model::Denial;
use mortise_upstream::{Endpoint, Observer, Remote, Upstream};
use parking_lot::Mutex;
use tokio_util::task::TaskTracker;

use super::Upstreams;
use crate::credentials::{Credentials, Personal};

const MAX_SESSIONS: usize = 1000;
/// Longer than a call may wait for an answer to its question.
const IDLE: Duration = Duration::from_secs(15 * 60);
const SWEEP: Duration = Duration::from_secs(60);

/// By user.
#[derive(Default)]
pub(super) struct Sessions(Mutex<HashMap<Arc<str>, Session>>);

struct Session {
    credential: String,
    upstream: Arc<Upstream>,
    used: Instant,
}

/// What a server tells one person outside a call belongs in no shared log, and to no other watcher.
struct Unheard;

impl Observer for Unheard {
    fn log(&self, _: &str) {}

    fn resource_updated(&self, _: &str) {}
}

impl Sessions {
    pub fn of(&self, person: &Personal, shared: &Remote, tasks: &TaskTracker) -> Result<Arc<Upstream>, Denial> {
        let (credential, authentication) = person.authentication()?;
        let mut sessions = self.0.lock();
        if let Some(session) = sessions.get_mut(&person.user).filter(|session| session.credential == credential) {
            session.used = Instant::now();
            return Ok(session.upstream.clone());
        }
        if sessions.len() >= MAX_SESSIONS {
            let oldest = sessions.values().map(|session| session.used).min();
            sessions.retain(|_, session| Some(session.used) != oldest);
        }
        let endpoint = Endpoint::Http(Box::new(Remote { authentication, ..shared.clone() }));
        let upstream = Arc::new(Upstream::start(endpoint, Arc::new(Unheard), tasks));
        sessions.insert(person.user.clone(), Session { credential, upstream: upstream.clone(), used: Instant::now() });
        Ok(upstream)
    }

    pub fn open_for(&self, user: &str) -> Option<Arc<Upstream>> {
        self.0.lock().get(user).map(|session| session.upstream.clone())
    }

    pub async fn end_when_idle(&self) -> Infallible {
        loop {
            tokio::time::sleep(SWEEP).await;
            self.0.lock().retain(|_, session| session.used.elapsed() < IDLE);
        }
    }
}

impl Upstreams {
    /// Ends the sessions of credentials that have been removed or replaced.
    pub fn end_stale_sessions(&self, credentials: &Credentials) {
        for connection in self.matching(|connection| connection.plugin.package.manifest.credential.is_some()) {
            let plugin = connection.plugin.id();
            connection.sessions.0.lock().retain(|user, own| credentials.is_current(plugin, user, &own.credential));
        }
    }
}

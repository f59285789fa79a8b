//! A call to an older server stays open, on one replica, while its client is asked a question. The answer may come to
//! any other.

use std::{sync::Arc, time::Duration};

use mortise_model::PluginId;
use mortise_upstream::{Error, Options};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::relay::plain_options;
use crate::{Peers, Topic, loading::Reconciler};

type Object = Map<String, Value>;

/// The call's own deadline ends the wait.
static RESUME: Topic<Resumption, Result<Object, Error>> =
    Topic::with_limits("parked call", 256, Duration::from_secs(86_400));

#[derive(Serialize, Deserialize)]
struct Resumption {
    plugin: PluginId,
    caller: String,
    capabilities: Object,
    time_left: Duration,
    method: String,
    params: Object,
}

/// `None` if no other replica has the call that `params` continues.
pub(super) async fn resume_elsewhere(
    peers: &Peers,
    plugin: &PluginId,
    method: &str,
    params: &Object,
    options: &Options,
) -> Option<Result<Object, Error>> {
    let resumption = Resumption {
        plugin: plugin.clone(),
        caller: options.caller.clone(),
        capabilities: options.capabilities.clone(),
        time_left: options.deadline - Instant::now(),
        method: method.into(),
        params: params.clone(),
    };
    match timeout_at(options.deadline, peers.find(&RESUME, &resumption)).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(error)) => Some(Err(Error::Interrupted(error.to_string()))),
        Err(_) => Some(Err(Error::TimedOut)),
    }
}

pub(crate) fn resume_for_peers(reconciler: &Arc<Reconciler>) {
    reconciler.peers.listen(&RESUME, reconciler, |reconciler, resumption| async move {
        let Resumption { plugin, caller, capabilities, time_left, method, params } = resumption;
        let connection = reconciler.upstreams.of(&plugin)?;
        let personal = connection.sessions.open_for(&caller);
        let upstream = personal.as_deref().or(connection.upstream.as_ref().ok())?;
        upstream.has_parked(&params).filter(|here| *here)?;
        Some(upstream.request(&method, params, &plain_options(caller, capabilities, Instant::now() + time_left)).await)
    });
}

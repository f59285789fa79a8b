//! Takes in what other processes change in the database. Replicas say when they have; looking regularly covers the rest.

use std::time::Duration;

use mortise_model::organisation;
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::{Peers, Topic, organisations::Organisations};

const POLL: Duration = Duration::from_millis(500);
/// A connection whose server has vanished without a word would otherwise be waited on for ever.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) static CHANGED: Topic<()> = Topic::new("changed");

impl Peers {
    /// Returns once the other replicas have put into force what is in the database now.
    pub(crate) async fn spread_change(&self) {
        // The change is stored, so any that this does not reach find it by themselves.
        let _ = self.of(organisation::DEFAULT).ask(&CHANGED, &()).await;
    }
}

pub(super) async fn follow_database(organisations: &Organisations) {
    let (mut ticks, mut failing) = (interval(POLL), false);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let failure = match timeout(PATIENCE, organisations.catch_up()).await {
            Ok(outcome) => outcome.err().map(|error| error.to_string()),
            Err(_) => Some(format!("the database has not answered for {PATIENCE:?}")),
        };
        match (&failure, failing) {
            (Some(cause), false) => tracing::error!("{cause}"),
            (None, true) => tracing::warn!("the database is answering again"),
            _ => {}
        }
        failing = failure.is_some();
    }
}

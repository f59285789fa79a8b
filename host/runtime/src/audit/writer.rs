//! The task that moves the backlog to the database, and removes what has expired there.

use std::{
    mem::take,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::Shared;

/// How long a record that nobody waits for stays in memory.
const LINGER: Duration = Duration::from_millis(500);
const PRUNE_EVERY: Duration = Duration::from_secs(600);

/// A one-off command must not prune: it is seldom given the limits of the server whose log it shares.
pub(super) async fn run(audit: Arc<Shared>, prunes: bool, stop: CancellationToken) {
    let mut prune_at = Instant::now() + Duration::from_secs(1);
    let mut grown = 0;
    while !stop.is_cancelled() {
        let gathered = async {
            audit.recorded.notified().await;
            sleep(LINGER).await;
        };
        tokio::select! {
            () = gathered => {}
            () = audit.awaited.notified() => {}
            () = sleep_until(prune_at), if prunes => {}
            () = stop.cancelled() => {}
        }
        save(&audit).await;
        grown += take(&mut audit.backlog.lock().filled_bytes);
        if prunes && (prune_at <= Instant::now() || grown > audit.shelf_bytes / 16) {
            (prune_at, grown) = (Instant::now() + PRUNE_EVERY, 0);
            if let Err(error) = audit.store.prune_audit(audit.oldest_us(), audit.shelf_bytes as i64).await {
                tracing::warn!("cannot remove expired audit records: {error}");
            }
        }
    }
    save(&audit).await;
}

async fn save(audit: &Shared) {
    let (shipment, waiters) = {
        let mut backlog = audit.backlog.lock();
        (backlog.ship(), take(&mut backlog.waiters))
    };
    let outcome =
        if shipment.is_empty() { Ok(()) } else { audit.store.save_audit(&shipment.rows(), &shipment.obsolete).await };
    audit.backlog.lock().settle(shipment, outcome.is_ok());
    let was_failing = audit.failing.swap(outcome.is_err(), Relaxed);
    match &outcome {
        Ok(()) if was_failing => tracing::warn!("the audit log can be written again"),
        Ok(()) => {}
        Err(error) => {
            if !was_failing {
                tracing::error!("cannot write the audit log, so changes are refused until it can be: {error}");
            }
            audit.recorded.notify_one();
        }
    }
    for waiter in waiters {
        // The call may have been cancelled meanwhile.
        let _ = waiter.send(outcome.clone());
    }
}

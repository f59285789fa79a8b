//! Bounds how many calls run at once. Overload queues briefly and then says busy.

use std::sync::Arc;

use mortise_model::Limits;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

#[derive(Debug, thiserror::Error)]
#[error("busy: {} calls are already running, which is the limit {}; try again shortly", .0.capacity, .0.limit)]
pub(crate) struct Busy(Gate);

/// A number of slots, with the name of the limit that sets it.
#[derive(Clone, Debug)]
pub(crate) struct Gate {
    slots: Arc<Semaphore>,
    capacity: usize,
    limit: &'static str,
}

impl Gate {
    pub fn for_host(limits: &Limits) -> Self {
        Self::new(limits.concurrency, "concurrency")
    }

    pub fn for_plugin(limits: &Limits) -> Self {
        Self::new(limits.plugin_concurrency, "plugin-concurrency")
    }

    fn new(capacity: usize, limit: &'static str) -> Self {
        Self { slots: Arc::new(Semaphore::new(capacity)), capacity, limit }
    }

    pub async fn enter(&self, by: Instant) -> Result<OwnedSemaphorePermit, Busy> {
        let permit = timeout_at(by, self.slots.clone().acquire_owned()).await.map_err(|_| Busy(self.clone()))?;
        Ok(permit.expect("a gate is never closed"))
    }
}

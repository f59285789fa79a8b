//! Bounds how many calls run at once. Overload queues briefly and then says busy.
//!
//! Slots come in lanes: one for HTTP handlers, and one for each depth of tool call. A call waits only for a later
//! lane than its caller's, so callers can never hold all the slots that their own calls need.

use std::sync::Arc;

use mortise_model::Limits;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

pub(crate) const LANES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane(usize);

impl Lane {
    pub const HANDLER: Self = Self(0);
    pub const TOOL: Self = Self(1);

    /// The lane of the calls made from this one.
    pub fn next(self) -> Option<Self> {
        (self.0 + 1 < LANES).then_some(Self(self.0 + 1))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("busy: {capacity} calls are already running, which is the limit {limit}; try again shortly")]
pub struct Busy {
    capacity: usize,
    limit: &'static str,
}

/// The slots of each lane, with the limit that sets their number.
pub(crate) struct Gate([(Arc<Semaphore>, usize, &'static str); LANES]);

impl Gate {
    pub fn for_host(limits: &Limits) -> Self {
        Self::new(|_| (limits.concurrency, "concurrency"))
    }

    pub fn for_plugin(limits: &Limits) -> Self {
        Self::new(|lane| match lane {
            0 => (limits.plugin_handlers, "plugin-handlers"),
            _ => (limits.plugin_concurrency, "plugin-concurrency"),
        })
    }

    fn new(limit: impl Fn(usize) -> (usize, &'static str)) -> Self {
        Self(std::array::from_fn(limit).map(|(capacity, name)| (Arc::new(Semaphore::new(capacity)), capacity, name)))
    }

    pub async fn enter(&self, lane: Lane, by: Instant) -> Result<OwnedSemaphorePermit, Busy> {
        let (ref slots, capacity, limit) = self.0[lane.0];
        let permit = timeout_at(by, slots.clone().acquire_owned()).await.map_err(|_| Busy { capacity, limit })?;
        Ok(permit.expect("a gate is never closed"))
    }
}

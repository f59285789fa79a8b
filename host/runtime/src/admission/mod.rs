//! Decides whether a call may start now: rate limits refuse at once, and gates queue briefly and then say busy.

mod gate;
mod rates;
mod slots;

use std::time::Duration;

pub(crate) use gate::{Gate, LANES, Lane, instances};
pub(crate) use rates::{Rate, Rates};
pub(crate) use slots::Party;

/// A refusal that is over once the load is.
#[derive(Debug, thiserror::Error)]
pub enum Busy {
    #[error("busy: {capacity} calls are already running, which is the limit {limit}; try again shortly")]
    Full { capacity: usize, limit: &'static str },
    #[error("too many calls: the limit {limit} allows {rate} a minute; try again in {} ms", .wait.as_millis() + 1)]
    Rate { rate: usize, limit: &'static str, wait: Duration },
}

impl Busy {
    pub fn limit(&self) -> &'static str {
        let (Self::Full { limit, .. } | Self::Rate { limit, .. }) = self;
        limit
    }

    /// In whole milliseconds, rounded up.
    pub fn retry_after_ms(&self) -> u64 {
        match self {
            Self::Full { .. } => 1_000,
            Self::Rate { wait, .. } => wait.as_millis() as u64 + 1,
        }
    }
}

//! Bounds how many calls run at once.
//!
//! Slots come in lanes: one for HTTP handlers, and one for each depth of tool call. A call waits only for a later
//! lane than its caller's, so callers can never hold all the slots that their own calls need.

use mortise_model::Limits;
use tokio::time::{Instant, timeout_at};

use super::{
    Busy,
    slots::{Party, Permit, Slots},
};

pub(crate) const LANES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane(usize);

impl Lane {
    pub const HANDLER: Self = Self(0);
    pub const TOOL: Self = Self(1);

    /// The lane of the calls made from this one.
    pub fn next(self) -> Option<Self> {
        (self.0 + 1 < LANES).then_some(Self(self.0 + 1))
    }
}

fn spare(capacity: usize) -> usize {
    capacity / 8
}

/// How many guests the host's gate lets run at once.
pub(crate) fn instances(limits: &Limits) -> usize {
    (limits.concurrency + spare(limits.concurrency)) * LANES
}

/// The slots of each lane, with the limit that sets their number.
pub(crate) struct Gate([(Slots, usize, &'static str); LANES]);

impl Gate {
    pub fn for_host(limits: &Limits) -> Self {
        Self::new(|_| (limits.concurrency, "concurrency"), |spare| spare.div_ceil(2))
    }

    pub fn for_plugin(limits: &Limits) -> Self {
        let limit = |lane| match lane {
            0 => (limits.plugin_handlers, "plugin-handlers"),
            _ => (limits.plugin_concurrency, "plugin-concurrency"),
        };
        Self::new(limit, |spare| spare)
    }

    fn new(limit: impl Fn(usize) -> (usize, &'static str), organisations_share: fn(usize) -> usize) -> Self {
        let slots = |capacity| Slots::new(capacity, spare(capacity), organisations_share(spare(capacity)));
        Self(std::array::from_fn(limit).map(|(capacity, name)| (slots(capacity), capacity, name)))
    }

    pub async fn enter(&self, lane: Lane, party: Party, by: Instant) -> Result<Permit, Busy> {
        let (ref slots, capacity, limit) = self.0[lane.0];
        match slots.take(party) {
            Ok(permit) => Ok(permit),
            Err(turn) => timeout_at(by, turn).await.ok().and_then(Result::ok).ok_or(Busy::Full { capacity, limit }),
        }
    }
}

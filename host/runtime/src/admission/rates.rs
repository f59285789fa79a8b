//! How many calls a minute are allowed. A minute's worth may come at once.

use std::{
    num::NonZeroU32,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};
use mortise_model::{Caller, Limits};

use super::Busy;

const CALLS_BETWEEN_SWEEPS: u32 = 1 << 16;

/// One limit, counted apart for each key.
pub(crate) struct Rate<K: Clone + Eq + std::hash::Hash = ()> {
    /// `None` if there is no limit.
    limiter: Option<Box<DefaultKeyedRateLimiter<K>>>,
    rate: usize,
    limit: &'static str,
    calls: AtomicU32,
}

impl<K: Clone + Eq + std::hash::Hash> Rate<K> {
    pub fn new(limit: &'static str, rate: usize) -> Self {
        let quota = NonZeroU32::new(rate as u32).map(Quota::per_minute);
        let limiter = quota.map(|quota| Box::new(DefaultKeyedRateLimiter::keyed(quota)));
        Self { limiter, rate, limit, calls: 0.into() }
    }

    pub fn check(&self, key: &K) -> Result<(), Busy> {
        let Some(limiter) = &self.limiter else { return Ok(()) };
        if self.calls.fetch_add(1, Relaxed).is_multiple_of(CALLS_BETWEEN_SWEEPS) {
            limiter.retain_recent();
        }
        limiter.check_key(key).map_err(|until| Busy::Rate {
            rate: self.rate,
            limit: self.limit,
            wait: until.wait_time_from(limiter.clock().now()),
        })
    }
}

/// The rates of one organisation.
pub(crate) struct Rates {
    users: Rate<Arc<str>>,
    administrators: Rate<Arc<str>>,
    organisation: Rate,
}

impl Rates {
    pub fn new(limits: &Limits) -> Self {
        Self {
            users: Rate::new("user-rate", limits.user_rate),
            administrators: Rate::new("administrator-rate", limits.administrator_rate),
            organisation: Rate::new("organisation-rate", limits.organisation_rate),
        }
    }

    /// The narrowest limit comes first, so that a caller's refused calls use up nothing that others share.
    pub fn check(&self, caller: &Caller, plugin: &Rate) -> Result<(), Busy> {
        (if caller.administrator { &self.administrators } else { &self.users }).check(&caller.user)?;
        plugin.check(&())?;
        self.organisation.check(&())
    }
}

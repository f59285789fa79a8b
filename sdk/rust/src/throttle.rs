//! A rate limiter of the plugin's own, in the host's memory. A readonly call cannot use it.

use std::time::Duration;

use crate::{Result, host};

/// Counts one use of `key`, of which `limit` are allowed in each `window`.
///
/// If none is left, it counts nothing and returns the time until there is.
pub fn admit(key: &str, limit: u32, window: Duration) -> Result<Option<Duration>> {
    let wait_ms = host::lift(host::throttle::admit(key, limit, window.as_millis().try_into()?))?;
    Ok(wait_ms.map(|ms| Duration::from_millis(ms.into())))
}

//! Time and randomness. On `wasm32-unknown-unknown`, `std` has neither.

use std::time::Duration;

use crate::host::system as host;

/// The time since the Unix epoch.
pub fn now() -> Duration {
    host::now()
}

/// Waits. The wait counts towards the call's time limit.
pub fn sleep(duration: Duration) {
    host::sleep(duration);
}

/// A number that cannot be guessed.
pub fn random() -> u64 {
    host::random()
}

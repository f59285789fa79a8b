use std::time::Duration;

use tokio::time::Instant;

pub(crate) const SHORTEST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(30);
/// An attempt that held this long was a success, however it ended.
const STABLE: Duration = Duration::from_secs(60);

/// Pauses between attempts, each about twice the last.
pub(crate) struct Backoff(Duration);

impl Backoff {
    pub fn new() -> Self {
        Self(SHORTEST)
    }

    /// The pause after the attempt that began at `started`.
    pub fn after(&mut self, started: Instant) -> Duration {
        let pause = if started.elapsed() > STABLE { SHORTEST } else { self.0 };
        self.0 = LONGEST.min(pause * 2);
        // The jitter keeps replicas from returning in step.
        pause.mul_f64(1.0 + fastrand::f64() / 4.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_to_a_ceiling() {
        let mut backoff = Backoff::new();
        let pauses: Vec<_> = (0..40).map(|_| backoff.after(Instant::now())).collect();
        assert!(pauses[..7].is_sorted() && pauses[0] < SHORTEST * 2);
        assert!((LONGEST..LONGEST * 2).contains(&pauses[39]));
    }
}

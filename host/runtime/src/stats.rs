use std::{
    collections::VecDeque,
    time::{Duration, UNIX_EPOCH},
};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

const KEPT_MINUTES: u64 = 60;

/// The tool calls of one plugin that ended in one minute.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Minute {
    /// Its start, in milliseconds since the Unix epoch.
    pub time_ms: u64,
    pub calls: u64,
    pub errors: u64,
    pub mean_ms: f64,
    pub max_ms: f64,
}

/// The last hour of a plugin's calls in this process.
#[derive(Default)]
pub(crate) struct Stats(Mutex<VecDeque<Minute>>);

fn this_minute_ms() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 60 * 60_000
}

impl Stats {
    pub fn record(&self, duration: Duration, failed: bool) {
        let (time_ms, ms) = (this_minute_ms(), duration.as_secs_f64() * 1e3);
        let mut minutes = self.0.lock();
        if minutes.back().is_none_or(|last| last.time_ms < time_ms) {
            minutes.retain(|minute| minute.time_ms + KEPT_MINUTES * 60_000 > time_ms);
            minutes.push_back(Minute { time_ms, ..Minute::default() });
        }
        let minute = minutes.back_mut().expect("there is one now");
        minute.calls += 1;
        minute.errors += u64::from(failed);
        minute.mean_ms += (ms - minute.mean_ms) / minute.calls as f64;
        minute.max_ms = minute.max_ms.max(ms);
    }

    /// Every minute of the last hour, oldest first.
    pub fn minutes(&self) -> Vec<Minute> {
        let (now, recorded) = (this_minute_ms(), self.0.lock());
        let minute = |time_ms| {
            recorded.iter().find(|m| m.time_ms == time_ms).cloned().unwrap_or(Minute { time_ms, ..Minute::default() })
        };
        (0..KEPT_MINUTES).rev().map(|ago| minute(now.saturating_sub(ago * 60_000))).collect()
    }
}

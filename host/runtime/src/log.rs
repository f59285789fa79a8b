use std::{collections::VecDeque, time::SystemTime};

use mortise_model::PluginId;
use mortise_sandbox::Level;
use parking_lot::Mutex;
use serde::Serialize;

const KEPT_LINES: usize = 1_000;

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogLine {
    /// Milliseconds since the Unix epoch.
    pub time_ms: u64,
    pub level: Level,
    /// The tool that was running.
    pub source: String,
    pub message: String,
}

/// A plugin's most recent log lines.
#[derive(Default)]
pub(crate) struct PluginLog(Mutex<VecDeque<LogLine>>);

impl PluginLog {
    pub fn push(&self, plugin: &PluginId, source: &str, level: Level, message: &str) {
        // Quoted, so that a guest cannot forge a line or steer the terminal.
        tracing::info!(target: "guest", "{plugin} {source:?} {level:?}: {message:?}");
        let time_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let mut lines = self.0.lock();
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(LogLine { time_ms, level, source: source.into(), message: message.into() });
    }

    pub fn lines(&self) -> Vec<LogLine> {
        self.0.lock().iter().cloned().collect()
    }
}

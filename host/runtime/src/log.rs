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
pub(crate) struct PluginLog {
    organisation: String,
    lines: Mutex<VecDeque<LogLine>>,
}

impl PluginLog {
    pub fn new(organisation: &str) -> Self {
        Self { organisation: organisation.into(), lines: Mutex::default() }
    }

    pub fn push(&self, plugin: &PluginId, source: &str, level: Level, message: &str) {
        // Quoted, so that a guest cannot forge a line or steer the terminal.
        tracing::info!(target: "guest", %plugin, source, organisation = self.organisation, "{level:?}: {message:?}");
        let time_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let mut lines = self.lines.lock();
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(LogLine { time_ms, level, source: source.into(), message: message.into() });
    }

    pub fn lines(&self) -> Vec<LogLine> {
        self.lines.lock().iter().cloned().collect()
    }
}

//! The current call.

use std::time::Duration;

use crate::host;

/// The id that this component is loaded under.
pub fn plugin_id() -> String {
    host::context::plugin_id()
}

/// The caller, as verified by the host.
pub fn user() -> String {
    host::context::user()
}

/// Whether the caller may manage the host.
pub fn is_administrator() -> bool {
    host::context::administrator()
}

/// The plugin that the caller's token is limited to, if it is. A caller cannot forge it.
pub fn calling_plugin() -> Option<String> {
    host::context::calling_plugin()
}

/// Whether the host will refuse every write.
pub fn is_readonly() -> bool {
    host::context::readonly()
}

/// The time left before the host ends the call.
pub fn remaining() -> Duration {
    Duration::from_millis(host::context::remaining_ms())
}

/// Tells a caller who asked for progress how far the work is. A report is dropped unless `done` has grown.
pub fn progress(done: f64, total: Option<f64>, message: Option<&str>) {
    host::progress::report(done, total, message);
}

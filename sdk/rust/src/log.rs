//! The plugin's log, which operators can read.

use std::fmt::Display;

use crate::host::log::{Level, write};

/// Logs a detail for the plugin's author.
pub fn debug(message: impl Display) {
    write(Level::Debug, &message.to_string());
}

/// Logs something that happened.
pub fn info(message: impl Display) {
    write(Level::Info, &message.to_string());
}

/// Logs something that an operator should look at.
pub fn warn(message: impl Display) {
    write(Level::Warn, &message.to_string());
}

/// Logs a failure.
pub fn error(message: impl Display) {
    write(Level::Error, &message.to_string());
}

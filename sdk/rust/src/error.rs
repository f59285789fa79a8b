use std::fmt;

/// The result of a host call, or of a tool.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message for the model, with its kind. `?` makes one from any standard error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The call lacks a right, which the message names.
    Denied(String),
    /// A limit was reached, which the message names.
    Limit(String),
    /// Anything else.
    Failed(String),
}

impl Error {
    /// A failure of the tool's own. Say what was wrong and what would be right.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::Failed(message.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Denied(message) | Self::Limit(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

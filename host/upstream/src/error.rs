use mortise_egress::EgressError;
use serde_json::Value;

use crate::message::{INTERNAL_ERROR, INVALID_PARAMS};

/// Why a request has no result.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, thiserror::Error)]
pub enum Error {
    /// The server's own answer.
    #[error("{message}")]
    Rpc { code: i64, message: String, data: Option<Value> },
    /// The request did not run.
    #[error("{0}")]
    Unavailable(String),
    /// The request did not run, and will not until someone signs in or gives another key.
    #[error("{0}")]
    Unauthorized(String),
    /// The request did not run, because its session was over. A new session may take it.
    #[error("{0}")]
    Expired(String),
    /// The request may have run.
    #[error("{0}")]
    Interrupted(String),
    /// The request may have run.
    #[error("the server did not answer in time")]
    TimedOut,
}

impl Error {
    /// Whether the server may have acted on the request.
    pub fn outcome_is_unknown(&self) -> bool {
        matches!(self, Self::Interrupted(_) | Self::TimedOut)
    }

    pub(crate) fn invalid_params(message: &str) -> Self {
        Self::Rpc { code: INVALID_PARAMS, message: message.into(), data: None }
    }

    /// Reads the `error` member of a response.
    pub(crate) fn from_member(mut error: Value) -> Self {
        Self::Rpc {
            code: error["code"].as_i64().unwrap_or(INTERNAL_ERROR),
            message: error["message"].as_str().unwrap_or("the server gave an error with no message").into(),
            data: error.get_mut("data").map(Value::take),
        }
    }
}

impl From<EgressError> for Error {
    fn from(error: EgressError) -> Self {
        match error {
            EgressError::TimedOut(_) => Self::TimedOut,
            EgressError::Denied(_)
            | EgressError::InvalidUrl
            | EgressError::Unreachable(..)
            | EgressError::TooLarge("request", _) => Self::Unavailable(error.to_string()),
            _ => Self::Interrupted(error.to_string()),
        }
    }
}

use mortise_model::{Denial, Origin, Right};

use crate::address::PrivateAddress;

/// Why a request failed. A message names an origin at most, since a path or query may hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum EgressError {
    #[error(transparent)]
    Denied(#[from] Denial),
    #[error("the request needs an absolute http or https URL, with no user name or password in it")]
    InvalidUrl,
    #[error("the {0} body is larger than the limit http-bytes ({1})")]
    TooLarge(&'static str, usize),
    #[error("{0} redirected more than {max} times", max = crate::redirect::MAX_REDIRECTS)]
    TooManyRedirects(Origin),
    /// No connection was made, so nothing was sent.
    #[error("{0} is unreachable: {1}")]
    Unreachable(Origin, String),
    #[error("the request to {0} timed out")]
    TimedOut(Origin),
    #[error("the request to {0} failed: {1}")]
    Transport(Origin, String),
}

impl EgressError {
    pub(crate) fn from_transport(origin: &Origin, error: reqwest::Error) -> Self {
        if error.is_timeout() && !error.is_connect() {
            return Self::TimedOut(origin.clone());
        }
        let error = error.without_url();
        let mut cause: &dyn std::error::Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        match cause.downcast_ref::<PrivateAddress>() {
            Some(private) => Self::Denied(Denial {
                right: Right::PrivateHttp(origin.clone()).to_string(),
                reason: private.to_string(),
            }),
            None if error.is_connect() => Self::Unreachable(origin.clone(), cause.to_string()),
            None => Self::Transport(origin.clone(), cause.to_string()),
        }
    }
}

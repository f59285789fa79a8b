use bytes::Bytes;
use http::{HeaderMap, Method, Response};
use url::Url;

/// Answers requests in place of the real network, as for a plugin's tests.
pub trait Network: Send + Sync {
    /// The reply, or why there is none.
    fn answer(&self, request: Outgoing) -> Result<Response<Bytes>, String>;
}

/// A request that has passed the checks of rights, with its secrets filled in.
pub struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

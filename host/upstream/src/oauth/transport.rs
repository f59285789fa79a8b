use std::time::Duration;

use http::Response;
use mortise_egress::{Egress, Policy};
use rmcp::transport::auth::{OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest};
use tokio::time::Instant;

use crate::http::collect;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY_BYTES: usize = 1 << 20;

/// Holds OAuth's own requests to the plugin's rights, since the server chooses where they go.
pub(super) struct ThroughEgress {
    pub egress: Egress,
    pub policy: Policy,
}

impl OAuthHttpClient for ThroughEgress {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let deadline = Instant::now() + TIMEOUT;
            let policy = Policy { deadline, max_body_bytes: MAX_BODY_BYTES, ..self.policy.clone() };
            let (head, body) = self.egress.send(&policy, request.request.map(Into::into)).await?.into_parts();
            Ok(Response::from_parts(head, collect(body).await?))
        })
    }
}

//! A token is checked when a request arrives. This ends a streamed reply once the token is revoked or has expired.

use std::time::Duration;

use axum::body::Body;
use futures_util::{StreamExt, stream};

const CHECK_EVERY: Duration = Duration::from_millis(500);

/// It breaks the connection off, so that what has been sent cannot pass for the whole.
pub(crate) fn while_valid(body: Body, is_valid: impl Fn() -> bool + Send + 'static) -> Body {
    let lapsed = Box::pin(async move {
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            if !is_valid() {
                return axum::Error::new("the token is no longer valid");
            }
        }
    });
    Body::from_stream(stream::try_unfold((body.into_data_stream(), lapsed), |(mut chunks, mut lapsed)| async move {
        let chunk = tokio::select! {
            biased;
            error = &mut lapsed => Err(error),
            chunk = chunks.next() => chunk.transpose(),
        };
        chunk.map(|chunk| chunk.map(|chunk| (chunk, (chunks, lapsed))))
    }))
}

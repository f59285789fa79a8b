use std::{
    fmt::Display,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, Request},
    http::StatusCode,
};
use bytes::Bytes;
use http_body::{Frame, SizeHint};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::{problem::Problem, router::App};

const UPLOAD_TIME: Duration = Duration::from_secs(60);
const DISCARDED_BYTES: usize = 64 << 20;

/// A body whose rest is read and dropped if the request is refused before its end. A client that is cut off while it
/// sends would see a reset instead of the refusal.
pub(crate) struct Drained(pub Body);

impl HttpBody for Drained {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        Pin::new(&mut self.0).poll_frame(context)
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

impl Drop for Drained {
    fn drop(&mut self) {
        if let (false, Ok(executor)) = (self.0.is_end_stream(), tokio::runtime::Handle::try_current()) {
            let mut rest = Limited::new(std::mem::take(&mut self.0), DISCARDED_BYTES);
            executor
                .spawn(tokio::time::timeout(UPLOAD_TIME, async move { while let Some(Ok(_)) = rest.frame().await {} }));
        }
    }
}

/// A whole request body, within the limit `request-bytes`.
pub(crate) async fn read(body: Body, app: &App) -> Result<Bytes, Problem> {
    read_within(body, app.runtime.limits().request_bytes, "the limit request-bytes").await
}

/// A whole request body, within a limit that a refusal calls `name`.
pub(crate) async fn read_within(body: Body, limit: usize, name: &str) -> Result<Bytes, Problem> {
    let too_large = || Problem(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is larger than {name} ({limit})"));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let collect = async {
        let collected = Limited::new(body, limit).collect().await.map_err(|error| {
            if error.is::<LengthLimitError>() {
                too_large()
            } else {
                Problem::bad_request(format!("cannot read the body: {error}"))
            }
        })?;
        Ok(collected.to_bytes())
    };
    let late = |_| Problem(StatusCode::REQUEST_TIMEOUT, format!("the body took more than {UPLOAD_TIME:?} to arrive"));
    tokio::time::timeout(UPLOAD_TIME, collect).await.map_err(late)?
}

pub(crate) fn text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, Problem> {
    let invalid = |line| Problem::bad_request(format!("line {line} of the body is not UTF-8"));
    mortise_runtime::decode_text(bytes).map_err(invalid)
}

/// A JSON body, whatever its `Content-Type` says. An empty body stands for `{}`.
pub(crate) struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        parse(&read(request.into_body(), app).await?).map(Self)
    }
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let text = text(bytes)?;
    let text = if text.trim().is_empty() { "{}" } else { &text };
    let invalid = |cause: &dyn Display| Problem::bad_request(format!("invalid JSON body: {cause}"));
    // Tracking the path costs time, so it is done only to explain a failure.
    serde_json::from_str(text).map_err(|error| {
        let located = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        located.err().filter(|_| error.is_data()).map_or_else(|| invalid(&error), |located| invalid(&located))
    })
}

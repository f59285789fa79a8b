use std::{fmt::Display, time::Duration};

use axum::{
    body::Body,
    extract::{FromRequest, Request},
    http::StatusCode,
};
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use crate::{problem::Problem, router::App};

const UPLOAD_TIME: Duration = Duration::from_secs(60);
/// A client that is cut off while it sends sees a reset instead of the refusal, so this much more is read and dropped.
const DISCARDED_BYTES: usize = 64 << 20;

/// A whole request body, within the limit `request-bytes`.
pub(crate) async fn read(body: Body, limit: usize) -> Result<Bytes, Problem> {
    let collect = async {
        let (mut chunks, mut whole, mut size) = (body.into_data_stream(), BytesMut::new(), 0);
        while let Some(chunk) = chunks.next().await.filter(|_| size <= limit + DISCARDED_BYTES) {
            let chunk = chunk.map_err(|error| Problem::bad_request(format!("cannot read the body: {error}")))?;
            size += chunk.len();
            if size <= limit {
                whole.extend_from_slice(&chunk);
            }
        }
        if size > limit {
            let message = format!("the body is larger than the limit request-bytes ({limit})");
            return Err(Problem(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        Ok(whole.freeze())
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
        parse(&read(request.into_body(), app.runtime.limits().request_bytes).await?).map(Self)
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

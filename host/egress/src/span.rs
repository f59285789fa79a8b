//! The span of an outgoing request. It names the origin alone, since a path or a query may hold a secret.

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use http::{Request, Response};
use mortise_trace::{KeyValue, SpanKind, Trace};

use crate::{Body, Courier, Egress, EgressError, Policy};

impl Egress {
    /// Like [`Self::send`], or through `courier`, in a span below `parent` that lasts until the body is dropped.
    pub async fn send_traced(
        &self,
        policy: &Policy,
        mut request: Request<Bytes>,
        courier: Option<&dyn Courier>,
        parent: &Trace,
    ) -> Result<Response<Body>, EgressError> {
        let span = parent.span(SpanKind::Client, || {
            let (method, uri) = (request.method().to_string(), request.uri());
            let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
            let attributes = vec![
                KeyValue::new("http.request.method", method.clone()),
                KeyValue::new("server.address", uri.host().unwrap_or_default().to_owned()),
                KeyValue::new("server.port", i64::from(port)),
            ];
            (method, attributes)
        });
        span.add_to(request.headers_mut());
        let response = match courier {
            Some(courier) => courier.send(policy, request).await,
            None => self.send(policy, request).await,
        };
        let response = response.inspect_err(|error| span.fail(kind(error)))?;
        if !span.is_on() {
            return Ok(response);
        }
        let status = response.status();
        span.set("http.response.status_code", i64::from(status.as_u16()));
        if status.as_u16() >= 400 {
            span.fail(status.as_str());
        }
        Ok(response.map(|body| body.inspect_err(move |error| span.fail(kind(error))).boxed()))
    }
}

fn kind(error: &EgressError) -> &'static str {
    match error {
        EgressError::Denied(_) => "denied",
        EgressError::TimedOut(_) => "timeout",
        EgressError::TooLarge(..) => "too large",
        EgressError::Unreachable(..) => "unreachable",
        _ => "transport",
    }
}

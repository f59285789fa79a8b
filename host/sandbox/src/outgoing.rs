//! Hands a guest's `wasi:http` requests to the egress client.

use std::sync::Arc;

use futures_util::TryStreamExt;
use http::{Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, LengthLimitError, Limited, StreamBody};
use mortise_egress::{Egress, EgressError, Policy};
use tokio::sync::Semaphore;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

use crate::instance::Call;

/// Request bodies are buffered on the host, to be sent again after a redirect. This bounds that memory.
const REQUESTS_AT_ONCE: usize = 8;
const BODY_CHUNK_BYTES: usize = 64 << 10;

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

pub(crate) struct Outgoing {
    call: Arc<Call>,
    egress: Egress,
    policy: Policy,
    sent: usize,
    max_requests: usize,
    turns: Option<Arc<Semaphore>>,
}

impl Outgoing {
    pub fn new(call: Arc<Call>, egress: Egress, policy: Policy, max_requests: usize) -> Self {
        Self { call, egress, policy, sent: 0, max_requests, turns: None }
    }
}

impl WasiHttpHooks for Outgoing {
    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        BODY_CHUNK_BYTES
    }

    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _response_read: Pending<()>,
    ) -> Pending<(Response<WasiBody>, Pending<()>)> {
        self.sent += 1;
        if self.sent > self.max_requests {
            let message = format!("the call has reached the limit http-requests ({})", self.max_requests);
            return Box::new(std::future::ready(Err(Error::InternalError(Some(message)))));
        }
        let (call, egress, policy) = (self.call.clone(), self.egress.clone(), self.policy.clone());
        let turns = self.turns.get_or_insert_with(|| Arc::new(Semaphore::new(REQUESTS_AT_ONCE))).clone();
        let (trace, courier) = (call.services.trace().clone(), call.services.courier());
        // WASI's own codes carry no text, and a guest should be able to pass on which right or limit it met.
        let explain = move |error: EgressError| {
            if let EgressError::Denied(denial) = &error {
                call.note(denial);
            }
            Error::InternalError(Some(error.to_string()))
        };
        Box::new(async move {
            let _turn = turns.acquire().await;
            let (head, body) = request.into_parts();
            let body = Limited::new(body, policy.max_body_bytes).collect().await.map_err(|error| {
                if error.is::<LengthLimitError>() {
                    explain(EgressError::TooLarge("request", policy.max_body_bytes))
                } else {
                    Error::InternalError(Some(error.to_string()))
                }
            })?;
            let sending =
                egress.send_traced(&policy, Request::from_parts(head, body.to_bytes()), courier.as_deref(), &trace);
            let response = match options.and_then(|options| options.first_byte_timeout) {
                Some(patience) => {
                    tokio::time::timeout(patience, sending).await.map_err(|_| Error::HttpResponseTimeout)?
                }
                None => sending.await,
            };
            let response = response.map_err(&explain)?;
            let response =
                response.map(|body| StreamBody::new(body.map_ok(Frame::data).map_err(explain)).boxed_unsync());
            Ok((response, Box::new(std::future::ready(Ok(()))) as Pending<()>))
        })
    }
}

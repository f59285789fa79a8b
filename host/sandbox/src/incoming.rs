//! Hands an HTTP request to a guest's `wasi:http/incoming-handler`.

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use tokio::sync::oneshot;
use wasmtime_wasi_http::{WasiHttpView, p2::bindings::http::types::Scheme};

use crate::{Fault, Invocation, Outcome, Program, Sandbox, instance::exported};

impl Sandbox {
    /// Runs the handler to its end. Its response goes to `reply` as soon as it has a status, while the body streams.
    pub async fn handle(
        &self,
        program: &Program,
        invocation: Invocation,
        request: Request<Bytes>,
        reply: oneshot::Sender<Response<BoxStream<'static, Result<Bytes, Fault>>>>,
    ) -> Outcome<()> {
        let export = program.handle;
        let time_out = Fault::Time("handler-time-ms", self.limits.handler_time_ms);
        self.run(program, invocation, time_out, move |store, instance| {
            Box::pin(async move {
                let mut http = store.data_mut().http();
                let request = http.new_incoming_request(Scheme::Http, request.map(Full::new))?;
                let reply = http.new_response_outparam_from_callback(|response| {
                    let broken = |error| Fault::Crash(format!("the handler broke off its reply: {error}"));
                    // If the guest sets an error code instead, `reply` is dropped unanswered.
                    let _ = response
                        .map(|response| reply.send(response.map(|b| b.into_data_stream().map_err(broken).boxed())));
                })?;
                let handle = instance.get_typed_func(&mut *store, exported(export, "wasi:http/incoming-handler")?)?;
                handle.call_async(store, (request, reply)).await
            })
        })
        .await
    }
}

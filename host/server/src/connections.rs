//! Accepts HTTP/1.1 connections, and bounds how many there are and how long they may say nothing.

use std::{convert::Infallible, pin::pin, time::Duration};

use axum::{body::Body, extract::Request, response::Response, serve::Listener};
use futures_util::FutureExt;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use mortise_runtime::model::Limits;
use serde_json::json;
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Once `shutdown` is cancelled it accepts no more, and returns when the requests in flight are answered.
pub(crate) async fn accept<F: Future<Output = Response> + Send + 'static>(
    mut listener: TcpListener,
    limits: &Limits,
    shutdown: &CancellationToken,
    answer: impl Fn(Request) -> F + Clone + Send + 'static,
) {
    let (open, mut http) = (TaskTracker::new(), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(Duration::from_millis(limits.idle_ms as u64));
    while let Some((stream, _)) = shutdown.run_until_cancelled(Listener::accept(&mut listener)).await {
        if open.len() >= limits.connections {
            turn_away(stream, limits.connections);
            continue;
        }
        // Without this, a small write that follows another waits 40 ms for an acknowledgement.
        let _ = stream.set_nodelay(true);
        let (answer, shutdown) = (answer.clone(), shutdown.child_token());
        let service = service_fn(move |request: Request<_>| answer(request.map(Body::new)).map(Ok::<_, Infallible>));
        let connection = http.serve_connection(TokioIo::new(stream), service);
        open.spawn(async move {
            let mut connection = pin!(connection);
            if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                // A client that breaks off is no fault of the host's.
                let _ = connection.await;
            }
        });
    }
    drop(listener);
    open.close();
    open.wait().await;
}

fn turn_away(mut stream: TcpStream, limit: usize) {
    let body =
        json!({ "error": { "message": format!("{limit} clients are connected, which is the limit connections") } });
    let head =
        "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nretry-after: 1\r\nconnection: close";
    tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move {
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await?;
        stream.shutdown().await?;
        // Closing with the request unread would reset the connection before the client has read the reply.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    }));
}

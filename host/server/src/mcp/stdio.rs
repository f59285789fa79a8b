use std::io;

use mortise_runtime::{Runtime, model::Caller};
use rmcp::{ServiceExt, service::ServerInitializeError, transport::async_rw::AsyncRwTransport};
use tokio_util::sync::CancellationToken;

use super::{
    catalogue::{Catalogue, Scope},
    handler::Handler,
};

/// Serves MCP on standard input and output until the input ends.
pub async fn serve_stdio(runtime: Runtime, caller: Caller) -> io::Result<()> {
    let transport = AsyncRwTransport::new_server(tokio::io::stdin(), tokio::io::stdout())
        .with_max_line_length(runtime.limits().request_bytes);
    let catalogue = Catalogue { runtime, caller, scope: Scope::All };
    match (Handler { catalogue, session: None, shutdown: CancellationToken::new() }).serve(transport).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

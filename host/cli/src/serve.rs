use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use mortise_runtime::{Config, Runtime, model::Limits};
use mortise_server::Access;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{arguments::ServeOptions, print};

pub fn administrator_token(config: &Config) -> Result<String> {
    match std::env::var("MORTISE_ADMIN_TOKEN") {
        Ok(token) if token.trim().is_empty() => bail!("MORTISE_ADMIN_TOKEN is empty; give it a value or unset it"),
        Ok(token) if !token.is_ascii() => bail!("MORTISE_ADMIN_TOKEN must be ASCII, to fit in a header"),
        Ok(token) => Ok(token.trim().into()),
        Err(_) => mortise_runtime::stored_key(&config.data, "admin-token")
            .with_context(|| format!("cannot keep a token in {}", config.data.display())),
    }
}

pub async fn run(config: Config, options: ServeOptions) -> Result<()> {
    let ServeOptions { listen, no_auth, allow_host, allow_origin, apps, oidc } = options;
    let addresses = tokio::net::lookup_host(&listen).await;
    let addresses: Vec<_> = addresses.with_context(|| format!("--listen takes HOST:PORT, not {listen:?}"))?.collect();
    let loopback = addresses.iter().all(|address| address.ip().is_loopback());
    ensure!(loopback || !no_auth, "--no-auth would open every tool to the network; it needs a loopback --listen");

    let runtime = Runtime::start(config.clone()).await?;
    let mut access = Access::new(&administrator_token(&config)?);
    access.open_mcp = no_auth;
    access.hosts = (loopback || !allow_host.is_empty()).then_some(allow_host);
    access.origins = allow_origin;

    let interrupted = interruption()?;
    let listener = TcpListener::bind(&addresses[..]).await.with_context(|| format!("cannot listen on {listen}"))?;
    oidc.start(listener.local_addr()?, &mut access)?;
    apps.start(&config, listener.local_addr()?, &mut access).await?;
    let registry = &runtime.snapshot().registry;
    let (url, plugins) =
        (format!("http://{}", listener.local_addr()?), registry.plugins.iter().filter(|p| p.is_active()));
    print(format_args!(
        "Mortise is listening on {url} (plugins: {}, tools: {})",
        plugins.count(),
        registry.tools.len()
    ))?;
    print(format_args!("MCP is at {url}/mcp; `mortise token` prints the bearer token"))?;
    print(format_args!("Sign in to the console, once and within 10 minutes: {url}/#code={}", access.sign_in.issue()))?;

    let (shutdown, draining) = (CancellationToken::new(), access.draining.clone());
    let serving = mortise_server::serve(listener, runtime.clone(), access, shutdown.clone());
    let stopping = async {
        interrupted.await;
        let again = interruption()?;
        tokio::select! {
            () = drain(&config.limits, &draining, &shutdown) => {}
            () = again => {}
        }
        Ok(())
    };
    let outcome = tokio::select! {
        () = serving => Ok(()),
        stopped = stopping => stopped,
    };
    runtime.disconnect().await;
    outcome
}

/// Gives a load balancer time to notice, stops accepting, and gives the requests in flight time to finish.
async fn drain(limits: &Limits, draining: &CancellationToken, shutdown: &CancellationToken) {
    let wait = |ms| tokio::time::sleep(Duration::from_millis(ms as u64));
    tracing::info!("draining");
    draining.cancel();
    wait(limits.drain_delay_ms).await;
    shutdown.cancel();
    wait(limits.drain_ms).await;
    tracing::warn!("stopping with requests in flight, after the limit drain-ms ({})", limits.drain_ms);
}

/// Completes on Ctrl-C, or when a service manager asks the process to stop.
#[cfg(unix)]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

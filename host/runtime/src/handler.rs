//! Runs a plugin's own HTTP handler.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use http::{Request, Response, header};
use mortise_model::{Caller, Denial, Effect, PluginId, Right, Rights};
use mortise_sandbox::{Fault, Level, SandboxError};
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Runtime, Snapshot,
    admission::{Busy, Lane},
    launch::Launch,
};

#[derive(Debug, thiserror::Error)]
pub enum HandlerError {
    #[error("{0}")]
    NotFound(String),
    #[error(transparent)]
    Denied(#[from] Denial),
    #[error(transparent)]
    Busy(#[from] Busy),
    #[error(transparent)]
    Unusable(#[from] SandboxError),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl HandlerError {
    pub fn is_time_out(&self) -> bool {
        matches!(self, Self::Fault(Fault::Time(..)))
    }
}

impl Snapshot {
    /// Whether the plugin's component exports an HTTP handler.
    pub fn has_handler(&self, id: &PluginId) -> bool {
        self.components.get(id).is_some_and(|component| component.exports.handler)
    }
}

impl Runtime {
    /// Passes `request`, whose path is what follows `/plugins/<id>`, to that plugin's handler.
    ///
    /// The body ends when the handler returns, and fails if it does. Dropping the future or the body stops the guest.
    pub async fn handle(
        &self,
        caller: &Caller,
        id: &str,
        mut request: Request<Bytes>,
    ) -> Result<Response<BoxStream<'static, Result<Bytes, Fault>>>, HandlerError> {
        let (snapshot, path) = (self.snapshot(), request.uri().path().to_owned());
        let plugin = snapshot.registry.plugin(id).filter(|plugin| plugin.is_active()).cloned();
        let plugin = plugin.ok_or_else(|| HandlerError::NotFound(format!("no plugin {id:?} is running")))?;
        let id = plugin.id().clone();
        if !snapshot.has_handler(&id) {
            return Err(HandlerError::NotFound(format!("{id} serves nothing at {path}")));
        }
        if let Some(own) = caller.plugin.as_ref().filter(|own| **own != id)
            && !plugin.package.manifest.routes.shared.contains(&path)
        {
            let reason = format!("the token is limited to {own}, and {id} does not share this route");
            return Err(Denial { right: format!("plugin:{id}"), reason }.into());
        }
        Caller { plugin: None, ..caller.clone() }.require_reach(&id)?;
        for credential in [header::AUTHORIZATION, header::PROXY_AUTHORIZATION, header::COOKIE] {
            request.headers_mut().remove(credential);
        }

        let effect = if plugin.holds(&Right::WriteForReaders) { Effect::Write } else { caller.ceiling };
        let rights = Rights { plugin, effect };
        let program = snapshot.program(self, &rights).await?.clone();
        let (activity, source) = (Arc::clone(&snapshot.activity[&id]), format!("{} {path}", request.method()));
        let (runtime, caller) = (self.clone(), caller.clone());
        let launch = Launch {
            runtime,
            snapshot,
            rights,
            caller,
            lane: Lane::HANDLER,
            source: source.clone(),
            exchange: Default::default(),
        };
        let admitted = launch.admit(self.limits().handler_time_ms).await?;

        let (reply, replied) = oneshot::channel();
        let sandbox = self.sandbox().clone();
        let running = AbortOnDropHandle::new(tokio::spawn(async move {
            let outcome = sandbox.handle(&program, launch.into_invocation(admitted), request, reply).await;
            outcome.result.inspect_err(|fault| activity.log.push(&id, &source, Level::Error, &fault.to_string()))
        }));
        let finished = async { running.await.unwrap_or_else(|error| Err(Fault::Crash(error.to_string()))) };
        let Ok(response) = replied.await else {
            return Err(finished.await.err().unwrap_or(Fault::Crash("the handler did not reply".into())).into());
        };
        // A client would go on waiting for the real reply, or take the connection for another protocol.
        if response.status().is_informational() {
            let status = response.status().as_u16();
            return Err(Fault::Crash(format!("the handler replied with the interim status {status}")).into());
        }
        let ending = stream::once(finished).try_filter_map(async |()| Ok(None));
        Ok(response.map(|body| body.chain(ending).boxed()))
    }
}

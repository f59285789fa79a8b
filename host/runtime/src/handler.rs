//! Runs a plugin's own HTTP handler.

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use http::{Method, Request, Response, StatusCode, header};
use mortise_model::{Caller, Denial, Effect, PluginId, Right, Rights};
use mortise_sandbox::{Fault, Level, SandboxError};
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Runtime, Snapshot,
    admission::{Busy, Lane},
    audit::{Action, Outcome, Unrecorded},
    launch::Launch,
    observation::{Lineage, Observation, Verdict},
};

type Body = BoxStream<'static, Result<Bytes, Fault>>;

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
    #[error(transparent)]
    Unrecorded(#[from] Unrecorded),
}

impl HandlerError {
    pub fn is_time_out(&self) -> bool {
        matches!(self, Self::Fault(Fault::Time(..)))
    }

    fn verdict(&self) -> Verdict {
        match self {
            Self::Denied(denial) => denial.into(),
            Self::Busy(busy) => busy.into(),
            Self::Fault(fault) => fault.into(),
            Self::Unrecorded(error) => error.into(),
            Self::NotFound(_) | Self::Unusable(_) => Verdict::error("the component cannot run"),
        }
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
        request: Request<Bytes>,
    ) -> Result<Response<Body>, HandlerError> {
        let (snapshot, path) = (self.snapshot(), request.uri().path().to_owned());
        let plugin = snapshot.registry.plugin(id).filter(|plugin| plugin.is_active()).cloned();
        let plugin = plugin.ok_or_else(|| HandlerError::NotFound(format!("no plugin {id:?} is running")))?;
        let id = plugin.id().clone();
        if !snapshot.has_handler(&id) {
            return Err(HandlerError::NotFound(format!("{id} serves nothing at {path}")));
        }
        let effect = if plugin.holds(&Right::WriteForReaders) { Effect::Write } else { caller.ceiling };
        let mut launch = Box::new(Launch {
            runtime: self.clone(),
            snapshot,
            rights: Rights { plugin, effect },
            caller: caller.clone(),
            lane: Lane::HANDLER,
            source: format!("{} {path}", request.method()),
            exchange: Default::default(),
            lineage: Lineage::outside(),
        });
        let mut observation = launch.observe(Action::Other { name: launch.source.clone(), plugin: Some(id) });
        let is_head = request.method() == Method::HEAD;
        match launch.run_handler(request, &mut observation).await {
            Ok(response) => Ok(observed(response, is_head, observation).await),
            Err(error) => {
                observation.end(error.verdict()).await;
                Err(error)
            }
        }
    }
}

/// Ends the observation before the client can have the whole reply.
async fn observed(response: Response<Body>, is_head: bool, observation: Observation) -> Response<Body> {
    let status = response.status();
    let verdict = match status.as_u16() {
        ..=399 => Verdict::OK,
        401 | 403 | 429 => Verdict(Outcome::Denied, format!("HTTP {status}").into()),
        _ => Verdict::error(format!("HTTP {status}")),
    };
    // A server does not read to the end of a body whose length it knows.
    let is_empty = is_head || matches!(status, StatusCode::NO_CONTENT | StatusCode::NOT_MODIFIED);
    if is_empty || response.headers().contains_key(header::CONTENT_LENGTH) {
        observation.end(verdict).await;
        return response;
    }
    let next = async |state: Option<(Body, Observation, Verdict)>| {
        let (mut body, observation, verdict) = state?;
        match body.next().await {
            Some(Ok(chunk)) => Some((Ok(chunk), Some((body, observation, verdict)))),
            Some(Err(fault)) => {
                observation.end((&fault).into()).await;
                Some((Err(fault), None))
            }
            None => {
                observation.end(verdict).await;
                None
            }
        }
    };
    response.map(|body| stream::unfold(Some((body, observation, verdict)), next).boxed())
}

impl Launch {
    fn authorise_route(&self, path: &str) -> Result<(), Denial> {
        let (plugin, id) = (&self.rights.plugin, self.rights.plugin.id());
        if let Some(own) = self.caller.plugin.as_ref().filter(|own| *own != id)
            && !plugin.package.manifest.routes.shared.iter().any(|shared| shared == path)
        {
            let reason = format!("the token is limited to {own}, and {id} does not share this route");
            return Err(Denial { right: format!("plugin:{id}"), reason });
        }
        Caller { plugin: None, ..self.caller.clone() }.require_reach(id)
    }

    async fn run_handler(
        self: Box<Self>,
        mut request: Request<Bytes>,
        observation: &mut Observation,
    ) -> Result<Response<Body>, HandlerError> {
        self.authorise_route(request.uri().path())?;
        self.check_rates()?;
        for credential in [header::AUTHORIZATION, header::PROXY_AUTHORIZATION, header::COOKIE] {
            request.headers_mut().remove(credential);
        }
        let program = self.snapshot.program(&self.runtime, &self.rights).await?.clone();
        observation.record_start().await?;
        let admitted = self.admit(self.runtime.limits().handler_time_ms).await?;

        let (reply, replied) = oneshot::channel();
        let (sandbox, activity) = (self.runtime.sandbox().clone(), self.activity().clone());
        let (id, source) = (self.rights.plugin.id().clone(), self.source.clone());
        let running = AbortOnDropHandle::new(tokio::spawn(async move {
            let outcome = sandbox.handle(&program, self.into_invocation(admitted), request, reply).await;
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

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::{HeaderMap, Request, Response, StatusCode};
use mortise_egress::{Courier, Credential, EgressError, Scrubber};
use mortise_http_tools::{Outcome, Service, decompress, outcome, request};
use mortise_model::{
    Content, Effect, Reply, Tool, ToolResult,
    manifest::{HttpService, Runtime, Values},
};
use serde_json::Value;
use tokio::time::Instant;

use crate::{exchange::Failure, launch::Launch};

pub(super) async fn call_tool(
    launch: Box<Launch>,
    service: &HttpService,
    tool: &Tool,
    arguments: Value,
) -> Result<Reply, Failure> {
    let (declaration, limits) = (&tool.spec.declaration, launch.runtime.limits());
    let config = declaration.http_config.as_ref().expect("an HTTP plugin's tool loads only with an httpConfig");
    let (_slot, deadline) = launch.admit(limits.time_ms).await?;
    let request =
        request(&parsed(service)?, config, &declaration.params_schema, &{ arguments }).map_err(Failure::new)?;

    let reply = send(&launch, deadline, request).await;
    let reply = reply.map_err(|error| explain(&error, tool.effect))?;
    let credential = reply.extensions().get::<Credential>().cloned();
    let reply = decompress(reply, limits.http_bytes).map_err(Failure::new)?;
    let scrubber = Scrubber::new(
        tool.plugin
            .confidential(!reply.status().is_success())
            .chain(credential.iter().flat_map(Credential::confidential)),
    );
    let outcome = outcome(&reply, &declaration.response_schema, |body| scrubber.scrub(body));
    if outcome.size() > limits.output_bytes {
        let (status, limit) = (reply.status().as_u16(), limits.output_bytes);
        let cause = format!("the service answered HTTP {status}, with more than the limit output-bytes ({limit})");
        return Err(Failure::new(cause));
    }
    let Outcome { content, structured, is_error } = outcome;
    let refused = launch.personal().filter(|_| reply.status() == StatusCode::UNAUTHORIZED);
    let advice = refused.map(|person| Content::Text { text: person.refusal("the service refused your key").reason });
    let content = content.into_iter().map(Content::from).chain(advice).collect();
    Ok(Reply::Complete(ToolResult { content, structured, is_error, ..ToolResult::default() }))
}

/// An HTTP tool's request, for people to read.
#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
pub struct RequestPreview {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// Its first 64 KiB, as text.
    pub body: String,
}

pub(crate) fn preview(tool: &Tool, arguments: &Value) -> Option<RequestPreview> {
    let Some(Runtime::Http(mut service)) = tool.plugin.package.manifest.runtime.clone() else { return None };
    for (map, values) in [("headers", &mut service.headers), ("query", &mut service.query)] {
        values
            .0
            .iter_mut()
            .filter(|(name, _)| !Values::is_public(map, name))
            .for_each(|(_, value)| *value = "***".into());
    }
    let declaration = &tool.spec.declaration;
    let sent =
        request(&parsed(&service).ok()?, declaration.http_config.as_ref()?, &declaration.params_schema, arguments)
            .ok()?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(64 << 10)]).into_owned();
    Some(RequestPreview {
        method: sent.method().to_string(),
        url: sent.uri().to_string(),
        headers: sent.headers().iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect(),
        body: text(sent.body()),
    })
}

fn parsed(service: &HttpService) -> Result<Service, Failure> {
    let mut headers = HeaderMap::new();
    for (name, value) in &service.headers.0 {
        let (Ok(name), Ok(mut value)) = (http::HeaderName::try_from(name), http::HeaderValue::try_from(value)) else {
            return Err(Failure::new(format!("the plugin's header {name:?} is not valid")));
        };
        value.set_sensitive(true);
        headers.append(name, value);
    }
    let base_url = service.base_url.parse().map_err(|_| Failure::new(EgressError::InvalidUrl))?;
    Ok(Service { base_url, headers, query: service.query.0.clone().into_iter().collect() })
}

async fn send(launch: &Launch, deadline: Instant, request: Request<Bytes>) -> Result<Response<Bytes>, EgressError> {
    let (egress, policy) = (launch.runtime.egress(), launch.remote_policy(deadline));
    let person = launch.personal();
    let courier = person.as_ref().map(|person| person as &dyn Courier);
    let (head, body) = egress.send_traced(&policy, request, courier, &launch.lineage.trace).await?.into_parts();
    let chunks: Vec<Bytes> = body.try_collect().await?;
    Ok(Response::from_parts(head, chunks.concat().into()))
}

/// A model that takes a lost reply for a failed write would repeat the write.
fn explain(error: &EgressError, effect: Effect) -> Failure {
    match (error, effect) {
        (
            EgressError::TimedOut(_) | EgressError::Transport(..) | EgressError::TooLarge("response", _),
            Effect::Write,
        ) => Failure::new(format!("{error}; whether the service acted on it is unknown, so check before repeating it")),
        (EgressError::Denied(denial), _) => Failure::judged(denial.clone()),
        _ => Failure::new(error),
    }
}

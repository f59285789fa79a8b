//! The one path that every call takes: resolve, authorise, validate, admit, run, check the output.

use std::{sync::Arc, time::Instant};

use mortise_model::{
    Caller, Content, Effect, Plugin, ProtocolError, Reply, Rights, Tool, ToolResult, apps::vouch_for_path,
};
use serde_json::{Map, Value};

use crate::{
    Exchange, RequestPreview, Runtime, Snapshot, admission::Lane, backends, exchange::Failure, launch::Launch,
};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownTool(String);

/// A call whose tool has been found, in the version that it will run on.
pub struct Call {
    runtime: Runtime,
    snapshot: Arc<Snapshot>,
    tool: Arc<Tool>,
    caller: Caller,
    lane: Lane,
}

impl Runtime {
    /// Calls a tool by its canonical or wire name. Dropping the future stops the guest.
    pub async fn call(&self, caller: &Caller, name: &str, arguments: Value) -> Result<ToolResult, UnknownTool> {
        self.await_tool(name).await;
        Ok(self.prepare(caller, name)?.run(arguments).await)
    }

    /// Finds a tool by its canonical or wire name, for a call that needs more than [`Self::call`] offers.
    pub fn prepare(&self, caller: &Caller, name: &str) -> Result<Call, UnknownTool> {
        let snapshot = self.snapshot();
        let registry = &snapshot.registry;
        let explain = || self.upstreams().excuse(name).unwrap_or_else(|| registry.explain_unknown_tool(name));
        let tool = registry.tool(name).ok_or_else(|| UnknownTool(explain()))?.clone();
        Ok(Call { runtime: self.clone(), snapshot, tool, caller: caller.clone(), lane: Lane::TOOL })
    }

    /// Passes an MCP request other than a tool call, such as `resources/read`, to one plugin. It runs readonly.
    pub async fn request(
        &self,
        caller: &Caller,
        plugin: &Plugin,
        method: &str,
        params: Map<String, Value>,
        mut exchange: Exchange,
    ) -> Result<Value, ProtocolError> {
        let (snapshot, id) = (self.snapshot(), plugin.id());
        let plugin = snapshot.registry.plugin(id.as_str()).filter(|plugin| plugin.is_active()).cloned();
        let plugin = plugin.ok_or_else(|| ProtocolError::invalid_params(format!("the plugin {id} is not running")))?;
        caller.require_reach(id).map_err(ProtocolError::invalid_params)?;
        vouch_for_path(&mut exchange.meta, None);
        let (runtime, caller, rights) = (self.clone(), caller.clone(), Rights { plugin, effect: Effect::Readonly });
        let launch = Launch { runtime, snapshot, rights, caller, lane: Lane::TOOL, source: method.into(), exchange };
        backends::request(launch, method, params).await.map_err(|failure| match failure {
            Failure::Failed(message) => ProtocolError::internal(message),
            Failure::Protocol(error) => error,
        })
    }
}

impl Call {
    pub fn tool(&self) -> &Arc<Tool> {
        &self.tool
    }

    pub(crate) fn in_lane(self, lane: Lane) -> Self {
        Self { lane, ..self }
    }

    pub(crate) fn validate(&self, arguments: &Value) -> Result<(), String> {
        let checked =
            if arguments.is_object() { self.tool.spec.input.check(arguments) } else { Err("not an object".into()) };
        checked.map_err(|cause| format!("invalid arguments for {}: {cause}", self.tool.wire_name))
    }

    /// Makes the call for a caller who cannot be asked questions. Dropping the future stops it.
    pub async fn run(self, arguments: Value) -> ToolResult {
        match self.exchange(arguments, Exchange::default()).await {
            Ok(Reply::Complete(result)) => result,
            Ok(Reply::InputRequired(_)) => {
                ToolResult::error("the tool needs more input, which only an MCP client can give")
            }
            Err(error) => ToolResult::error(error.message),
        }
    }

    /// Makes the call for an MCP client. Dropping the future stops it.
    pub async fn exchange(self, arguments: Value, exchange: Exchange) -> Result<Reply, ProtocolError> {
        let (activity, start) = (self.snapshot.activity[self.tool.plugin.id()].clone(), Instant::now());
        let reply = self.execute(arguments, exchange).await;
        let failed = matches!(reply, Err(_) | Ok(Reply::Complete(ToolResult { is_error: true, .. })));
        activity.stats.record(start.elapsed(), failed);
        reply
    }

    /// The request that an HTTP tool would send for these arguments, with the plugin's secrets masked.
    pub fn preview(&self, arguments: &Value) -> Option<RequestPreview> {
        self.validate(arguments).ok().and_then(|()| backends::preview(&self.tool, arguments))
    }

    async fn execute(self, arguments: Value, mut exchange: Exchange) -> Result<Reply, ProtocolError> {
        let allowed = self.tool.admits(&self.caller).map_err(|denial| denial.to_string());
        if let Err(refusal) = allowed.and_then(|()| self.validate(&arguments)) {
            return Ok(Reply::Complete(ToolResult::error(refusal)));
        }
        let Self { runtime, snapshot, tool, caller, lane } = self;
        vouch_for_path(&mut exchange.meta, caller.file.as_deref());
        let rights = Rights { plugin: tool.plugin.clone(), effect: tool.effect };
        let launch = Launch { runtime, snapshot, rights, caller, lane, source: tool.name().into(), exchange };
        match backends::call_tool(launch, &tool, arguments).await {
            Ok(Reply::Complete(result)) => Ok(Reply::Complete(checked(&tool, result))),
            Ok(question) => Ok(question),
            Err(Failure::Failed(text)) => Ok(Reply::Complete(ToolResult::error(text))),
            Err(Failure::Protocol(error)) => Err(error),
        }
    }
}

/// Holds a success to the tool's output schema. An error is never hidden behind a complaint about its shape.
fn checked(tool: &Tool, mut result: ToolResult) -> ToolResult {
    if let (true, Some(structured)) = (result.content.is_empty(), &result.structured) {
        result.content.push(Content::Text { text: structured.to_string() });
    }
    let Some(schema) = tool.spec.output.as_ref().filter(|_| !result.is_error) else { return result };
    match result
        .structured
        .as_ref()
        .map_or_else(|| Err("it has no structured content".into()), |value| schema.check(value))
    {
        Ok(()) => result,
        Err(cause) => ToolResult::error(format!("the result of {} breaks its outputSchema: {cause}", tool.wire_name)),
    }
}

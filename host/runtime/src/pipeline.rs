//! The one path that every call takes: resolve, authorise, validate, admit, run, check the output, record.

use std::sync::Arc;

use mortise_model::{
    Caller, Content, Effect, Plugin, ProtocolError, Reply, Rights, Tool, ToolResult, apps::vouch_for_path,
};
use serde_json::{Map, Value};

use crate::{
    Exchange, RequestPreview, Runtime, Snapshot,
    admission::Lane,
    audit::{Action, Outcome},
    backends,
    exchange::Failure,
    launch::Launch,
    observation::{Lineage, Observation, Verdict},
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
    lineage: Lineage,
}

impl Runtime {
    /// Calls a tool by its canonical or wire name. Dropping the future stops the guest.
    pub async fn call(&self, caller: &Caller, name: &str, arguments: Value) -> Result<ToolResult, UnknownTool> {
        Ok(self.await_tool(caller, name).await?.run(arguments).await)
    }

    /// Finds a tool by its canonical or wire name, for a call that needs more than [`Self::call`] offers.
    pub fn prepare(&self, caller: &Caller, name: &str) -> Result<Call, UnknownTool> {
        self.find(caller, name).ok_or_else(|| {
            let excuse = self.upstreams().excuse(name, caller);
            UnknownTool(excuse.unwrap_or_else(|| self.snapshot().registry.explain_unknown_tool(name, caller)))
        })
    }

    /// Like [`Self::prepare`], but it waits for a server that is still connecting.
    pub async fn await_tool(&self, caller: &Caller, name: &str) -> Result<Call, UnknownTool> {
        if let Some(call) = self.find(caller, name) {
            return Ok(call);
        }
        Box::pin(self.await_server_of(name)).await;
        self.prepare(caller, name)
    }

    fn find(&self, caller: &Caller, name: &str) -> Option<Call> {
        let snapshot = self.snapshot();
        let (tool, caller) = (snapshot.registry.tool(name)?.clone(), caller.clone());
        Some(Call { runtime: self.clone(), snapshot, tool, caller, lane: Lane::TOOL, lineage: Lineage::outside() })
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
        vouch_for_path(&mut exchange.meta, None);
        let (runtime, rights) = (self.clone(), Rights { plugin, effect: Effect::Readonly });
        let (caller, lane, lineage) = (caller.clone(), Lane::TOOL, Lineage::outside());
        let mut launch =
            Box::new(Launch { runtime, snapshot, rights, caller, lane, source: method.into(), exchange, lineage });
        let observation = launch.observe(Action::Other { name: method.into(), plugin: Some(id.clone()) });
        if let Err(denial) = launch.caller.require_reach(id) {
            observation.end((&denial).into()).await;
            return Err(ProtocolError::invalid_params(denial));
        }
        let answering = async {
            launch.check_rates()?;
            backends::request(launch, method, params).await
        };
        let (verdict, answer) = match answering.await.map_err(Failure::into_reply) {
            Ok(result) => (Verdict::OK, Ok(result)),
            Err((verdict, Ok(failed))) => (verdict, Err(ProtocolError::internal(failed.text().unwrap_or_default()))),
            Err((verdict, Err(error))) => (verdict, Err(error)),
        };
        observation.end(verdict).await;
        answer
    }
}

impl Call {
    pub fn tool(&self) -> &Arc<Tool> {
        &self.tool
    }

    pub(crate) fn nested(self, lane: Lane, lineage: Lineage) -> Self {
        Self { lane, lineage, ..self }
    }

    pub(crate) fn validate(&self, arguments: &Value) -> Result<(), String> {
        validate(&self.tool, arguments)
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
    pub async fn exchange(self, arguments: Value, mut exchange: Exchange) -> Result<Reply, ProtocolError> {
        let Self { runtime, snapshot, tool, caller, lane, lineage } = self;
        vouch_for_path(&mut exchange.meta, caller.file.as_deref());
        let (rights, source) = (Rights { plugin: tool.plugin.clone(), effect: tool.effect }, tool.name().into());
        let mut launch = Box::new(Launch { runtime, snapshot, rights, caller, lane, source, exchange, lineage });
        let mut observation = launch.observe(Action::Tool(tool.clone()));
        observation.note_arguments(&arguments);

        let (verdict, reply) = match execute(launch, &tool, arguments, &mut observation).await {
            Ok(Reply::Complete(failed)) if failed.is_error => (Verdict::error(""), Ok(Reply::Complete(failed))),
            Ok(question @ Reply::InputRequired(_)) => (Verdict(Outcome::Ok, "input required".into()), Ok(question)),
            Ok(success) => (Verdict::OK, Ok(success)),
            Err(failure) => {
                let (verdict, reply) = failure.into_reply();
                (verdict, reply.map(Reply::Complete))
            }
        };
        match &reply {
            Ok(Reply::Complete(result)) if result.is_error => observation.note_error(result.text().unwrap_or_default()),
            Err(error) => observation.note_error(&error.message),
            Ok(_) => {}
        }
        observation.end(verdict).await;
        reply
    }

    /// The request that an HTTP tool would send for these arguments, with the plugin's secrets masked.
    pub fn preview(&self, arguments: &Value) -> Option<RequestPreview> {
        self.validate(arguments).ok().and_then(|()| backends::preview(&self.tool, arguments))
    }
}

fn validate(tool: &Tool, arguments: &Value) -> Result<(), String> {
    let checked = if arguments.is_object() { tool.spec.input.check(arguments) } else { Err("not an object".into()) };
    checked.map_err(|cause| format!("invalid arguments for {}: {cause}", tool.wire_name))
}

async fn execute(
    launch: Box<Launch>,
    tool: &Tool,
    arguments: Value,
    observation: &mut Observation,
) -> Result<Reply, Failure> {
    tool.admits(&launch.caller).map_err(Failure::judged)?;
    launch.check_rates()?;
    validate(tool, &arguments).map_err(|text| Failure::Judged(Verdict::error("invalid arguments"), text))?;
    observation.record_start().await.map_err(Failure::judged)?;
    match backends::call_tool(launch, tool, arguments).await? {
        Reply::Complete(result) => checked(tool, result).map(Reply::Complete),
        question => Ok(question),
    }
}

/// Holds a success to the tool's output schema. An error is never hidden behind a complaint about its shape.
fn checked(tool: &Tool, mut result: ToolResult) -> Result<ToolResult, Failure> {
    if let (true, Some(structured)) = (result.content.is_empty(), &result.structured) {
        result.content.push(Content::Text { text: structured.to_string() });
    }
    let Some(schema) = tool.spec.output.as_ref().filter(|_| !result.is_error) else { return Ok(result) };
    let structured = result.structured.as_ref().ok_or_else(|| "it has no structured content".into());
    structured.and_then(|value| schema.check(value)).map(|()| result).map_err(|cause| {
        let text = format!("the result of {} breaks its outputSchema: {cause}", tool.wire_name);
        Failure::Judged(Verdict::error("invalid result"), text)
    })
}

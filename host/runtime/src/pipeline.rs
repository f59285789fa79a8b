//! The one path that every call takes: resolve, authorise, validate, admit, run, check the output.

use std::sync::Arc;

use mortise_model::{Caller, Denial, Rights, Tool, ToolResult};
use mortise_sandbox::Progress;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::{Runtime, Snapshot, admission::Lane, launch::Launch};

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
    progress: Option<mpsc::Sender<Progress>>,
}

impl Runtime {
    /// Calls a tool by its canonical or wire name. Dropping the future stops the guest.
    pub async fn call(&self, caller: &Caller, name: &str, arguments: Value) -> Result<ToolResult, UnknownTool> {
        Ok(self.prepare(caller, name)?.run(arguments).await)
    }

    /// Finds a tool by its canonical or wire name, for a call that needs more than [`Self::call`] offers.
    pub fn prepare(&self, caller: &Caller, name: &str) -> Result<Call, UnknownTool> {
        let snapshot = self.snapshot();
        let registry = &snapshot.registry;
        let tool = registry.tool(name).ok_or_else(|| UnknownTool(registry.explain_unknown_tool(name)))?.clone();
        Ok(Call { runtime: self.clone(), snapshot, tool, caller: caller.clone(), lane: Lane::TOOL, progress: None })
    }
}

impl Call {
    pub fn tool(&self) -> &Tool {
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

    /// The guest's progress reports. The channel closes when the call ends.
    pub fn progress(&mut self) -> mpsc::Receiver<Progress> {
        let (sender, reports) = mpsc::channel(64);
        self.progress = Some(sender);
        reports
    }

    /// Dropping the future stops the guest.
    pub async fn run(self, arguments: Value) -> ToolResult {
        let mut denials = Vec::new();
        match self.execute(arguments, &mut denials).await {
            Ok((text, value)) => {
                let mut result = ToolResult { text, structured: Some(value), ..ToolResult::default() };
                if !denials.is_empty() {
                    let denials: Vec<_> = denials.iter().map(Denial::to_string).collect();
                    result.meta.insert("mortise/denials".into(), json!(denials));
                }
                result
            }
            Err(mut text) => {
                // The guest may have seen only an error code, or have kept the reason to itself.
                for denial in denials.iter().map(Denial::to_string) {
                    if !text.contains(&denial) {
                        text = format!("{text}\n{denial}");
                    }
                }
                ToolResult::error(text)
            }
        }
    }

    async fn execute(self, arguments: Value, denials: &mut Vec<Denial>) -> Result<(String, Value), String> {
        self.tool.admits(&self.caller).map_err(|denial| denial.to_string())?;
        self.validate(&arguments)?;
        let arguments = serde_json::to_string(&{ arguments }).expect("a JSON value serialises");

        let Self { runtime, snapshot, tool, caller, lane, progress } = self;
        let (name, rights) = (&tool.wire_name, Rights { plugin: tool.plugin.clone(), effect: tool.effect });
        let program = snapshot.program(&runtime, &rights).await.map_err(|error| error.to_string())?;
        let source = tool.name().into();
        let launch =
            Launch { runtime: runtime.clone(), snapshot: snapshot.clone(), rights, caller, lane, source, progress };
        let admitted = launch.admit(runtime.limits().time_ms).await.map_err(|busy| busy.to_string())?;
        let outcome =
            runtime.sandbox().call_tool(program, launch.into_invocation(admitted), tool.name().into(), arguments).await;
        *denials = outcome.denials;

        let text = outcome.result.map_err(|fault| fault.to_string())??;
        let value = serde_json::from_str(&text).map_err(|error| format!("{name} returned invalid JSON: {error}"))?;
        if let Some(schema) = &tool.spec.output {
            schema.check(&value).map_err(|cause| format!("the result of {name} breaks its outputSchema: {cause}"))?;
        }
        Ok((text, value))
    }
}

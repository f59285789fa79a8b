//! The one path that every call takes: resolve, authorise, validate, admit, run, check the output.

use std::sync::Arc;

use mortise_model::{Caller, Denial, Rights, Tool, ToolResult};
use mortise_sandbox::{Invocation, Progress};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::Instant};

use crate::{Runtime, Snapshot, services::CallServices};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownTool(String);

/// A call whose tool has been found, in the version that it will run on.
pub struct Call {
    runtime: Runtime,
    snapshot: Arc<Snapshot>,
    tool: Arc<Tool>,
    caller: Caller,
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
        Ok(Call { runtime: self.clone(), snapshot, tool, caller: caller.clone(), progress: None })
    }
}

impl Call {
    pub fn tool(&self) -> &Tool {
        &self.tool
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
        let Self { runtime, snapshot, tool, caller, progress } = self;
        let (plugin, name) = (tool.plugin.id(), &tool.wire_name);
        if !tool.is_open_to(&caller) {
            let reason = format!("{name} changes things, and the caller is limited to readonly tools");
            return Err(Denial { right: "write".into(), reason }.to_string());
        }
        let checked =
            if arguments.is_object() { tool.spec.input.check(&arguments) } else { Err("not an object".into()) };
        checked.map_err(|cause| format!("invalid arguments for {name}: {cause}"))?;
        let arguments = serde_json::to_string(&{ arguments }).expect("a JSON value serialises");

        // Compiling is the host's work, so it is not on the guest's clock and holds no slot.
        let component = &snapshot.components[plugin];
        let program = component.program(runtime.sandbox()).await;
        let program = program.map_err(|error| format!("the component of {plugin} cannot run: {error}"))?;

        let (limits, now) = (runtime.limits(), Instant::now());
        let admitted_by = now + limits.queue().min(limits.time());
        let own_slot = snapshot.activity[plugin].gate.enter(admitted_by).await.map_err(|busy| busy.to_string())?;
        let host_slot = runtime.gate().enter(admitted_by).await.map_err(|busy| busy.to_string())?;

        let rights = Rights { plugin: tool.plugin.clone(), effect: tool.effect };
        let services = CallServices {
            runtime: runtime.clone(),
            snapshot: snapshot.clone(),
            rights: rights.clone(),
            caller,
            source: tool.name().into(),
            progress,
        };
        let permit = Box::new((own_slot, host_slot));
        let invocation = Invocation { rights, services: Box::new(services), deadline: now + limits.time(), permit };
        let outcome = runtime.sandbox().call_tool(program, invocation, tool.name().into(), arguments).await;
        *denials = outcome.denials;

        let text = outcome.result.map_err(|fault| fault.to_string())??;
        let value = serde_json::from_str(&text).map_err(|error| format!("{name} returned invalid JSON: {error}"))?;
        if let Some(schema) = &tool.spec.output {
            schema.check(&value).map_err(|cause| format!("the result of {name} breaks its outputSchema: {cause}"))?;
        }
        Ok((text, value))
    }
}

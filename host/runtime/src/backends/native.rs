use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use mortise_model::{Reply, Tool, ToolResult};
use serde_json::Value;
use tokio::time::timeout_at;

use crate::{NativeCall, exchange::Failure, launch::Launch};

pub(super) async fn call_tool(launch: Box<Launch>, tool: &Tool, arguments: Value) -> Result<Reply, Failure> {
    let (runtime, name) = (&launch.runtime, &tool.wire_name);
    let plugin = runtime.host().organisations.config.native.iter().find(|plugin| plugin.id == *tool.plugin.id());
    let handler = &plugin.expect("a native package has its plugin").handlers[tool.name()];
    let limits = runtime.limits();
    let (_slots, deadline) = launch.admit(limits.time_ms).await?;

    let call = NativeCall { caller: launch.caller.clone(), runtime: runtime.clone() };
    let running = AssertUnwindSafe(async { handler(call, arguments).await }).catch_unwind();
    let late = |_| Failure::Failed(format!("{name} ran past the limit time-ms ({})", limits.time_ms));
    let ended = timeout_at(deadline, running).await.map_err(late)?;
    let value = ended.map_err(|_| Failure::Failed(format!("{name} crashed")))?.map_err(Failure::Failed)?;

    let text = serde_json::to_string(&value).expect("a JSON value serialises");
    if text.len() > limits.output_bytes {
        let limit = limits.output_bytes;
        return Err(Failure::Failed(format!("the result of {name} is larger than the limit output-bytes ({limit})")));
    }
    Ok(Reply::Complete(ToolResult::data(text, value)))
}

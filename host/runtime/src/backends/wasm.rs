use mortise_model::{Denial, Reply, Tool, ToolResult};
use serde_json::{Value, json};

use crate::{exchange::Failure, launch::Launch};

pub(super) async fn call_tool(launch: Launch, tool: &Tool, arguments: Value) -> Result<Reply, Failure> {
    let arguments = serde_json::to_string(&{ arguments }).expect("a JSON value serialises");
    let (runtime, snapshot) = (launch.runtime.clone(), launch.snapshot.clone());
    let program = snapshot.program(&runtime, &launch.rights).await.map_err(Failure::new)?;
    let admitted = launch.admit(runtime.limits().time_ms).await.map_err(Failure::new)?;
    let outcome =
        runtime.sandbox().call_tool(program, launch.into_invocation(admitted), tool.name().into(), arguments).await;

    let denials: Vec<_> = outcome.denials.iter().map(Denial::to_string).collect();
    let text = outcome.result.unwrap_or_else(|fault| Err(fault.to_string())).map_err(|text| {
        // The guest may have seen only an error code, or have kept the reason to itself.
        let untold = denials.iter().filter(|denial| !text.contains(*denial)).map(String::as_str);
        Failure::Failed([text.as_str()].into_iter().chain(untold).collect::<Vec<_>>().join("\n"))
    })?;
    let invalid = |error| Failure::Failed(format!("{} returned invalid JSON: {error}", tool.wire_name));
    let value = serde_json::from_str(&text).map_err(invalid)?;
    let mut result = ToolResult::data(text, value);
    if !denials.is_empty() {
        result.meta.insert("mortise/denials".into(), json!(denials));
    }
    Ok(Reply::Complete(result))
}

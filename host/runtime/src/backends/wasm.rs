use mortise_model::{Content, Denial, Reply, Tool, ToolResult};
use mortise_sandbox::{Entry, Interruption};
use serde_json::{Map, Value, json};

use crate::{exchange::Failure, launch::Launch, observation::Verdict};

/// How a guest's call ended, unless it failed.
enum Ending {
    Returned { text: String, is_result: bool, denials: Vec<String> },
    InputRequired(Map<String, Value>),
}

pub(super) async fn call_tool(launch: Box<Launch>, tool: &Tool, arguments: Value) -> Result<Reply, Failure> {
    let arguments = serde_json::to_string(&{ arguments }).expect("a JSON value serialises");
    let (text, is_result, denials) = match run(launch, Entry::Tool { name: tool.name().into(), arguments }).await? {
        Ending::Returned { text, is_result, denials } => (text, is_result, denials),
        Ending::InputRequired(questions) => return Ok(Reply::InputRequired(questions)),
    };
    let invalid = |error| Failure::Failed(format!("{} returned invalid JSON: {error}", tool.wire_name));
    let value = serde_json::from_str(&text).map_err(invalid)?;
    let mut result = if is_result { rich(value).map_err(invalid)? } else { ToolResult::data(text, value) };
    if !denials.is_empty() {
        // The guest carried on, but a model must not believe that what was refused has happened.
        result.content.push(Content::Text { text: denials.join("\n") });
        result.meta.insert("mortise/denials".into(), json!(denials));
    }
    Ok(Reply::Complete(result))
}

/// The host speaks for the protocol, so a guest can set neither keys of its own nor the host's `_meta`.
fn rich(result: Value) -> serde_json::Result<ToolResult> {
    let mut result = ToolResult { extra: Map::new(), ..serde_json::from_value(result)? };
    result.meta.retain(|key, _| !key.starts_with("mortise/"));
    Ok(result)
}

/// Asks the component for a resource, a prompt or completions. A result has a list under `key`; `None` means that
/// there is no such thing.
pub(super) async fn answer(
    launch: Box<Launch>,
    method: &str,
    name: &str,
    params: &Value,
    key: &str,
) -> Result<Option<Value>, Failure> {
    let entry = Entry::Offer { method: method.into(), name: name.into(), params: params.to_string() };
    match run(launch, entry).await? {
        Ending::InputRequired(questions) => Ok(Some(questions.into())),
        Ending::Returned { text, .. } => match serde_json::from_str::<Option<Map<String, Value>>>(&text) {
            Ok(None) => Ok(None),
            Ok(Some(mut result)) if result.get(key).is_some_and(Value::is_array) => {
                result.shift_remove("resultType");
                Ok(Some(result.into()))
            }
            _ => Err(Failure::Failed(format!("the component's answer for {name:?} has no list {key:?}"))),
        },
    }
}

async fn run(launch: Box<Launch>, entry: Entry) -> Result<Ending, Failure> {
    let (runtime, snapshot) = (launch.runtime.clone(), launch.snapshot.clone());
    let program = snapshot.program(&runtime, &launch.rights).await.map_err(Failure::new)?;
    let admitted = launch.admit(runtime.limits().time_ms).await?;
    let outcome = runtime.sandbox().call(program, launch.into_invocation(admitted), entry).await;

    let denials: Vec<_> = outcome.denials.iter().map(Denial::to_string).collect();
    let verdict = match (&outcome.result, outcome.denials.first()) {
        (Err(fault), _) => fault.into(),
        (Ok(Err(_)), Some(_)) => Verdict::error("failed after a denial"),
        _ => Verdict::error(""),
    };
    let text = match outcome.result {
        Ok(Ok(returned)) => {
            return Ok(Ending::Returned { text: returned.json, is_result: returned.is_result, denials });
        }
        Ok(Err(refusal)) => match refusal.interruption.map(|boxed| *boxed) {
            Some(Interruption { incapable: Some(error), .. }) if refusal.message.contains(&error.message) => {
                return Err(Failure::Protocol(error));
            }
            Some(Interruption { questions, state, .. }) if !questions.is_empty() => {
                let fields = [("resultType", json!("input_required")), ("inputRequests", questions.into())];
                let fields = fields.into_iter().chain([("requestState", state.into())]);
                return Ok(Ending::InputRequired(fields.map(|(key, value)| (key.into(), value)).collect()));
            }
            _ => refusal.message,
        },
        Err(fault) => fault.to_string(),
    };
    // The guest may have seen only an error code, or have kept the reason to itself.
    let untold = denials.iter().filter(|denial| !text.contains(*denial)).map(String::as_str);
    Err(Failure::Judged(verdict, [text.as_str()].into_iter().chain(untold).collect::<Vec<_>>().join("\n")))
}

//! Writes a component's own account of its tools into the manifest.

use anyhow::{Context, Result, ensure};
use mortise_runtime::model::manifest_schema;
use serde_json::{Value, json};

/// The code decides these. Any other key, such as "alias", is the author's and stays.
const GENERATED: [&str; 5] = ["name", "description", "inputSchema", "outputSchema", "effect"];

pub fn merge(manifest: &mut Value, described: &Value) -> Result<()> {
    let list = |key: &str| described[key].as_array().into_iter().flatten();
    let written = manifest.pointer("/contributes/tools").and_then(Value::as_array);
    let same_name = |tool: &Value| written?.iter().find(|written| written["name"] == tool["name"]);
    let tools: Vec<_> = list("tools").map(|tool| updated(same_name(tool).unwrap_or(&Value::Null), tool)).collect();
    if written.is_some() || !tools.is_empty() {
        let contributes = manifest.as_object_mut().context("not an object")?.entry("contributes").or_insert(json!({}));
        contributes.as_object_mut().context(r#""contributes" must be an object"#)?.insert("tools".into(), tools.into());
    }

    for tool in list("contributedTools") {
        let contributions = manifest.pointer_mut("/contributes/contributions");
        let name = &tool["name"];
        ensure!(
            contributions.is_some_and(|contributions| fill_in(contributions, tool)),
            r#"no contribution lists the contributed tool {name}; put {{"name": {name}}} where its point expects tools"#
        );
    }
    Ok(())
}

/// Updates every declaration in a list below `value` that has the tool's name, and says whether there was one.
fn fill_in(value: &mut Value, tool: &Value) -> bool {
    let mut found = false;
    match value {
        Value::Object(object) => object.values_mut().for_each(|child| found |= fill_in(child, tool)),
        Value::Array(items) => {
            for item in items {
                if item["name"] == tool["name"] && is_declaration(item) {
                    (*item, found) = (updated(item, tool), true);
                } else {
                    found |= fill_in(item, tool);
                }
            }
        }
        _ => {}
    }
    found
}

/// Other data may happen to carry a tool's name.
fn is_declaration(item: &Value) -> bool {
    let known = &manifest_schema()["properties"]["contributes"]["properties"]["tools"]["items"]["properties"];
    item.get("inputSchema").is_some() || item.as_object().into_iter().flatten().all(|(key, _)| known.get(key).is_some())
}

fn updated(written: &Value, generated: &Value) -> Value {
    let kept = written.as_object().into_iter().flatten().filter(|(key, _)| !GENERATED.contains(&key.as_str()));
    generated.as_object().into_iter().flatten().chain(kept).map(|(key, value)| (key.clone(), value.clone())).collect()
}

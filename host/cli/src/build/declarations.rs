//! Writes a component's own account of its tools, resources and prompts into the manifest.

use anyhow::{Context, Result, ensure};
use mortise_runtime::model::manifest_schema;
use serde_json::{Value, json};

/// The code decides these. Any other key, such as "alias", is the author's and stays.
const GENERATED: [&str; 8] =
    ["name", "description", "inputSchema", "outputSchema", "effect", "uri", "mimeType", "arguments"];

pub fn merge(manifest: &mut Value, described: &Value) -> Result<()> {
    let list = |key: &str| described[key].as_array().into_iter().flatten();
    for (key, identity) in [("tools", "name"), ("resources", "uri"), ("prompts", "name")] {
        let written = manifest["contributes"][key].as_array();
        // What brings its own content needs no code, and is the author's alone.
        let (fixed, computed): (Vec<_>, Vec<_>) =
            written.into_iter().flatten().partition(|item| item.get("text").or(item.get("file")).is_some());
        let before = |item: &Value| computed.iter().copied().find(|written| written[identity] == item[identity]);
        let generated = list(key).map(|item| updated(before(item).unwrap_or(&Value::Null), item));
        let items: Vec<_> = generated.chain(fixed.into_iter().cloned()).collect();
        if written.is_some() || !items.is_empty() {
            let root = manifest.as_object_mut().context("not an object")?;
            let contributes = root.entry("contributes").or_insert(json!({})).as_object_mut();
            contributes.context(r#""contributes" must be an object"#)?.insert(key.into(), items.into());
        }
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

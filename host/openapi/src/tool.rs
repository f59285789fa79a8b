use mortise_model::http::{HttpConfig, Parameter, problems};
use serde_json::{Value, json};

use crate::{
    body,
    document::text,
    names::{UniqueNames, legal},
    operation::Operation,
    parameters, response,
};

/// Model APIs take argument names of up to 64 characters. This leaves room for a number.
const ARGUMENT_LENGTH: usize = 60;

/// The declaration of the operation's tool, or the reason why there can be none.
pub(crate) fn of(operation: &Operation, with_response: bool, notes: &mut Vec<String>) -> Result<Value, String> {
    let method = serde_json::from_value(json!(operation.method));
    let method = method.map_err(|_| format!("a tool cannot use the method {}", operation.method))?;
    // Some descriptions add a fragment only to list one path twice.
    let path = operation.path.split('#').next().unwrap_or_default().into();
    let mut config = HttpConfig { method, path, ..HttpConfig::default() };

    let declared = parameters::declared(operation)?;
    let mut rows = parameters::outside_body(operation, &declared, &mut config, notes)?;
    rows.extend(body::rows(operation, &declared, &mut config)?);
    rows.iter_mut().for_each(describe);
    name_arguments(&config, &mut rows);
    let fields = response::fields(operation)?;
    if let Some(problem) = problems(&config, &rows, &fields).into_iter().next() {
        return Err(problem.message);
    }

    let summary = text(&operation.own["summary"]).or(text(&operation.shared["summary"]));
    let deprecation = (operation.own["deprecated"] == true).then_some("Deprecated.");
    let mut paragraphs: Vec<_> =
        [summary, text(&operation.own["description"]), deprecation].into_iter().flatten().collect();
    paragraphs.dedup();
    let mut tool = json!({"name": operation.tool_name});
    if let Some(summary) = summary {
        tool["title"] = summary.into();
    }
    tool["description"] = if paragraphs.is_empty() { operation.route() } else { paragraphs.join("\n\n") }.into();
    tool["httpConfig"] = json!(config);
    tool["paramsSchema"] = json!(rows);
    if with_response && !fields.is_empty() {
        tool["responseSchema"] = json!(fields);
    }
    Ok(tool)
}

/// The row's own description, or a plain one, since the management API requires one.
pub(crate) fn description(row: &Parameter) -> String {
    if row.description.is_empty() { format!("The {}.", row.name) } else { row.description.clone() }
}

fn describe(row: &mut Parameter) {
    row.description = description(row);
    // OpenAPI's default is what the service assumes. To send it would make a PATCH reset what was not mentioned.
    if let Some(default) = row.default_value.take() {
        row.description = format!("{} Default: {default}.", row.description);
    }
    row.children.iter_mut().for_each(describe);
}

/// Gives each row a name of its own that model APIs accept. The first row to want a name keeps it.
fn name_arguments(config: &HttpConfig, rows: &mut [Parameter]) {
    let mut names = UniqueNames::default();
    let is_legal = |name: &str| name.len() <= ARGUMENT_LENGTH && legal(name) == name.replace('.', "_");
    let renamed: Vec<_> = rows.iter_mut().filter(|row| !(is_legal(&row.name) && names.reserve(&row.name))).collect();
    for row in renamed {
        let placed = format!("{}_{}", format!("{:?}", config.place_of(row)).to_lowercase(), legal(&row.name));
        let preferred = if is_legal(&row.name) { "" } else { &row.name };
        let name = names.claim(&[preferred, placed.trim_end_matches('_')], ARGUMENT_LENGTH);
        row.wire_name = Some(std::mem::replace(&mut row.name, name));
    }
}

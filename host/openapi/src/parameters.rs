//! The parameters of an operation's path, query and headers.

use mortise_model::http::{HttpConfig, InjectMethod, Parameter, Style, ValueType, is_reserved_header};
use serde_json::Value;

use crate::{
    document::{Document, entries, items, text},
    operation::Operation,
    rows::{self, Direction},
    service::credentials,
};

/// OpenAPI has the first two ignored, and the last is the plugin's.
const NOT_ARGUMENTS: [&str; 3] = ["accept", "content-type", "user-agent"];

/// The parameter objects of the path and the operation, whose own win.
pub(crate) fn declared<'a>(operation: &Operation<'a>) -> Result<Vec<&'a Value>, String> {
    let key = |parameter: &Value| match (text(&parameter["in"]), text(&parameter["name"])) {
        (Some("header"), Some(name)) => Some(format!("header {}", name.to_lowercase())),
        (place, name) => Some(format!("{} {}", place?, name?)),
    };
    let mut declared: Vec<(String, &Value)> = Vec::new();
    for parameter in items(&operation.shared["parameters"]).chain(items(&operation.own["parameters"])) {
        let parameter = operation.document.resolve(parameter)?;
        let key = key(parameter).ok_or("one of its parameters lacks \"name\" or \"in\"")?;
        declared.retain(|(earlier, _)| *earlier != key);
        declared.push((key, parameter));
    }
    Ok(declared.into_iter().map(|(_, parameter)| parameter).collect())
}

/// The rows of all that is not the body. Some styles are expressed by changing the path in `config`.
pub(crate) fn outside_body(
    operation: &Operation,
    declared: &[&Value],
    config: &mut HttpConfig,
    notes: &mut Vec<String>,
) -> Result<Vec<Parameter>, String> {
    let mut rows = Vec::new();
    for parameter in declared {
        let [place, name] = ["in", "name"].map(|key| text(&parameter[key]).unwrap_or_default());
        let is_credential =
            credentials(operation.document).any(|c| c.place == place && c.name.eq_ignore_ascii_case(name));
        let inject_method = match place {
            "body" | "formData" => continue,
            "header" if NOT_ARGUMENTS.contains(&name.to_lowercase().as_str()) => continue,
            "path" if !config.placeholders().any(|placeholder| placeholder == name) => continue,
            _ if is_credential => continue,
            "cookie" if parameter["required"] == true => {
                return Err(format!("it requires the cookie {name:?}, and an argument cannot set a cookie"));
            }
            _ if place == "cookie" || (place == "header" && is_reserved_header(name)) => {
                let note = format!("the {place} {name:?} is no argument; only the plugin's \"headers\" can set it");
                notes.extend((!notes.contains(&note)).then_some(note));
                continue;
            }
            "path" => InjectMethod::Path,
            "query" => InjectMethod::Query,
            "header" => InjectMethod::Header,
            _ => return Err(format!("its parameter {name:?} is in {place:?}, where a tool cannot put it")),
        };
        let mut row = row(operation.document, parameter, inject_method)?;
        if inject_method == InjectMethod::Path {
            adapt_path(parameter, &mut row, config)?;
        }
        rows.push(row);
    }
    for name in config.placeholders() {
        if !config.sent_in(InjectMethod::Path, &rows).any(|row| row.name == name) {
            let inject_method = Some(InjectMethod::Path);
            rows.push(Parameter { inject_method, required: true, ..Parameter::new(name, ValueType::String) });
        }
    }
    rows.sort_by_key(|row| row.inject_method != Some(InjectMethod::Path));
    Ok(rows)
}

pub(crate) fn row(document: &Document, parameter: &Value, place: InjectMethod) -> Result<Parameter, String> {
    let content = entries(&parameter["content"]).next();
    // In Swagger 2 the parameter is its own schema.
    let schema = content.map_or(parameter, |(_, media)| media).get("schema").unwrap_or(parameter);
    let mut row = rows::row(document, text(&parameter["name"]).unwrap_or_default(), schema, Direction::Request)?;
    if let Some(description) = text(&parameter["description"]) {
        row.description = description.into();
    }
    row.style = match content {
        Some((media_type, _)) => media_type.contains("json").then_some(Style::Json),
        None if document.is_swagger => collection_format(parameter, &row),
        None => style(parameter, &row, place),
    };
    Ok(Parameter { inject_method: Some(place), required: parameter["required"] == true, ..row })
}

fn collection_format(parameter: &Value, row: &Parameter) -> Option<Style> {
    let style = match text(&parameter["collectionFormat"]) {
        Some("multi") => Style::Repeat,
        Some("ssv") => Style::Space,
        Some("tsv") => Style::Tab,
        Some("pipes") => Style::Pipe,
        _ => Style::Comma,
    };
    (row.value_type == ValueType::Array).then_some(style)
}

/// The style that an OpenAPI 3 parameter or encoding object declares, or has by default.
pub(crate) fn style(declared: &Value, row: &Parameter, place: InjectMethod) -> Option<Style> {
    let is_keyed = matches!(place, InjectMethod::Query | InjectMethod::Body);
    let name = text(&declared["style"]).unwrap_or(if is_keyed { "form" } else { "simple" });
    let style = match name {
        "deepObject" => Style::Brackets,
        _ if declared["explode"].as_bool().unwrap_or(name == "form") => Style::Repeat,
        "spaceDelimited" => Style::Space,
        "pipeDelimited" => Style::Pipe,
        _ => Style::Comma,
    };
    matches!(row.value_type, ValueType::Array | ValueType::Object | ValueType::Any).then_some(style)
}

fn adapt_path(parameter: &Value, row: &mut Parameter, config: &mut HttpConfig) -> Result<(), String> {
    row.required = true;
    let name = &row.name;
    let prefix = match text(&parameter["style"]) {
        Some(style @ ("label" | "matrix")) if row.style == Some(Style::Repeat) => {
            return Err(format!("its path parameter {name:?} has the exploded {style} style"));
        }
        Some("label") => ".".into(),
        Some("matrix") => format!(";{name}="),
        _ => String::new(),
    };
    config.path = config.path.replace(&format!("{{{name}}}"), &format!("{prefix}{{{name}}}"));
    // GitHub's mark for file paths and branch names, and the standard's own since 3.2.
    if parameter["x-multi-segment"] == true || parameter["allowReserved"] == true {
        row.style = Some(Style::Segments);
    }
    Ok(())
}

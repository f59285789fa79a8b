use std::collections::BTreeMap;

use axum::{Json, body::Body, extract::State, http::StatusCode};
use mortise_openapi::{Import, Options};
use mortise_runtime::model::PluginId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::plugin_edits::{add, free_id, user_agent};
use crate::{body, problem::Problem, roles::Administrator, router::App};

/// The largest public descriptions pass the limit `request-bytes`.
const BODY_BYTES: usize = 64 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "OpenApiImport", deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Request {
    /// The description: a JSON object, or a string of JSON or YAML.
    #[schemars(with = "Value")]
    document: Box<RawValue>,
    /// By default it is made from the description's title.
    id: Option<PluginId>,
    /// Replaces the description's server and its base path.
    base_url: Option<String>,
    /// Operation ids, "GET /path" or "tag:NAME", each perhaps ending in "*". By default all are imported.
    #[serde(default)]
    operations: Vec<String>,
    /// Whether to declare output parameters, which cut replies down to the described fields.
    #[serde(default)]
    responses: bool,
    /// Headers for every request, such as credentials.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// Reports what would be imported, and creates nothing.
    #[serde(default)]
    preview: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "OpenApiImportOutcome", rename_all = "camelCase")]
pub(super) struct Outcome {
    /// The new plugin's id.
    id: String,
    /// Where its requests go. Importing approves this address.
    url: String,
    tools: Vec<ImportedTool>,
    skipped: Vec<SkippedOperation>,
    /// What is left to do, such as adding credentials.
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ImportedTool {
    name: String,
    method: String,
    path: String,
}

#[derive(Serialize, JsonSchema)]
struct SkippedOperation {
    operation: String,
    reason: String,
}

pub(super) async fn import(
    Administrator(author): Administrator,
    State(app): State<App>,
    body: Body,
) -> Result<(StatusCode, Json<Outcome>), Problem> {
    let request: Request = body::parse(&body::read_within(body, BODY_BYTES, "the limit of an import").await?)?;
    let Request { document, id, base_url, operations, responses, headers, preview } = request;
    let invalid_url = |error| Problem::bad_request(format!("baseUrl is not a URL: {error}"));
    let base_url = base_url.map(|url| url.parse()).transpose().map_err(invalid_url)?;
    let options = Options { id: id.clone(), base_url, source_url: None, operations, responses };
    let importing = tokio::task::spawn_blocking(move || {
        let quoted = serde_json::from_str::<String>(document.get());
        mortise_openapi::import(quoted.as_deref().unwrap_or(document.get()).as_bytes(), &options)
    });
    let Import { mut manifest, skipped, notes } =
        importing.await.expect("importing does not panic").map_err(Problem::bad_request)?;

    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    if id.is_none() && app.runtime.plugin(&text(&manifest["id"])).is_ok() {
        manifest["id"] = free_id(&app, &text(&manifest["id"])).into();
    }
    let sent = &mut manifest["runtime"]["headers"];
    if !headers.keys().any(|name| name.eq_ignore_ascii_case("user-agent")) {
        sent["User-Agent"] = user_agent().into();
    }
    headers.into_iter().for_each(|(name, value)| sent[name] = value.into());

    let tool = |tool: &Value| {
        let http = &tool["httpConfig"];
        ImportedTool { name: text(&tool["name"]), method: text(&http["method"]), path: text(&http["path"]) }
    };
    let outcome = Outcome {
        id: text(&manifest["id"]),
        url: text(&manifest["runtime"]["baseUrl"]),
        tools: manifest["contributes"]["tools"].as_array().into_iter().flatten().map(tool).collect(),
        skipped: skipped.into_iter().map(|s| SkippedOperation { operation: s.operation, reason: s.reason }).collect(),
        notes,
    };
    if preview {
        return Ok((StatusCode::OK, Json(outcome)));
    }
    if outcome.tools.is_empty() {
        let reasons: Vec<_> =
            outcome.skipped.iter().take(10).map(|s| format!("; {}: {}", s.operation, s.reason)).collect();
        return Err(Problem::bad_request(format!("no operation could be imported{}", reasons.concat())));
    }
    add(&app, &author, manifest, true).await?;
    Ok((StatusCode::CREATED, Json(outcome)))
}

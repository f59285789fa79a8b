//! A table, with the footers that plugins contribute.

use axum::{
    Json,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};
use mortise_runtime::model::{Caller, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::App;

pub const FOOTERS: &str = "tables/footers";

#[derive(Deserialize, JsonSchema)]
pub struct Footer {
    title: String,
    /// One of the contributor's readonly tools. It is called with {"table": NAME}.
    tool: String,
}

pub async fn show(
    State(app): State<App>,
    Path(table): Path<String>,
    headers: HeaderMap,
) -> Result<Json<Value>, StatusCode> {
    let caller = app.accounts.caller(&headers).and_then(Result::ok).ok_or(StatusCode::UNAUTHORIZED)?;
    // Looking at a table must change nothing, whichever tool a plugin names.
    let reader = Caller { ceiling: Effect::Readonly, ..caller };
    let mut footers = Vec::new();
    for contribution in app.runtime.snapshot().contributions(FOOTERS) {
        let Ok(Footer { title, tool }) = Footer::deserialize(&contribution.spec.data) else { continue };
        let tool = format!("{}__{tool}", contribution.contributor);
        let result = app.runtime.call(&reader, &tool, json!({ "table": table })).await;
        footers.push(json!({ "title": title, "value": result.ok().and_then(|result| result.structured) }));
    }
    Ok(Json(json!({ "rows": app.tables.cells(&reader.user, &table), "footers": footers })))
}

use axum::{Json, extract::State};
use mortise_runtime::audit::{Filter, Record};
use schemars::{JsonSchema, schema_for};
use serde::{Deserialize, Serialize};

use super::{Object, Query, description::Routes, page::page_size};
use crate::{problem::Problem, roles::Administrator, router::App};

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// From 1 to 1000; 200 by default.
    limit: Option<usize>,
    /// The last page's "nextCursor".
    cursor: Option<String>,
}

/// It has no total, since counting would read the whole log.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AuditPage {
    items: Vec<Record>,
    next_cursor: Option<String>,
}

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /audit", "searchAudit", search, "Search the audit log, newest first")
        .query::<Filter>()
        .query::<Paging>()
        .ok::<AuditPage>();
}

async fn search(
    _: Administrator,
    State(app): State<App>,
    Query(mut filter): Query<Filter>,
    Query(paging): Query<Paging>,
    Query(given): Query<Object>,
) -> Result<Json<AuditPage>, Problem> {
    // A misspelt filter would otherwise pass every record off as a match.
    let known = [schema_for!(Filter), schema_for!(Paging)].map(|schema| schema.to_value());
    if let Some(unknown) = given.keys().find(|name| known.iter().all(|known| known["properties"].get(name).is_none())) {
        return Err(Problem::bad_request(format!("there is no parameter {unknown:?}")));
    }
    // Records have a tool's canonical name, and people know it by its wire name.
    let registry = &app.runtime.snapshot().registry;
    filter.action = filter.action.map(|name| registry.tool(&name).map_or(name, |tool| tool.canonical_name.clone()));
    let cursor = paging.cursor.map(|cursor| cursor.parse()).transpose().map_err(Problem::bad_request)?;
    let size = page_size(paging.limit);
    let mut items = app.runtime.audit().search(filter, cursor, size + 1).await?;
    let next_cursor = (items.len() > size).then(|| items[size - 1].id.clone());
    items.truncate(size);
    Ok(Json(AuditPage { items, next_cursor }))
}

use axum::{extract::State, response::Response};
use mortise_runtime::model::{ContributionState, PluginId, PointId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Query, page::Paging};
use crate::{access::Administrator, router::App};

#[derive(Serialize)]
struct View<'a> {
    point: &'a PointId,
    contributor: &'a PluginId,
    data: &'a Value,
}

#[derive(Deserialize)]
pub(super) struct Filter {
    point: Option<PointId>,
    state: Option<ContributionState>,
}

pub(super) async fn list(
    _: Administrator,
    State(app): State<App>,
    Query(paging): Query<Paging>,
    Query(filter): Query<Filter>,
) -> Response {
    let registry = &app.runtime.snapshot().registry;
    let point = filter.point.map(|point| registry.canonical_point(&point));
    let state = filter.state.unwrap_or(ContributionState::Accepted);
    let wanted =
        registry.contributions.iter().filter(|c| c.state == state && point.as_ref().is_none_or(|p| *p == c.point));
    paging.page(wanted, |c| View { point: &c.point, contributor: &c.contributor, data: &c.spec.data })
}

pub(super) async fn points(_: Administrator, State(app): State<App>, Query(paging): Query<Paging>) -> Response {
    paging.page(app.runtime.snapshot().registry.points.iter(), |(id, point)| {
        let declared = &point.spec.declaration;
        json!({
            "id": id,
            "owner": id.owner,
            "description": declared.description,
            "schema": declared.schema,
            "toolsAt": declared.tools_at,
            "contributions": point.accepted.len(),
        })
    })
}

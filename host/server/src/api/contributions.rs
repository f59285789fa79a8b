use axum::{extract::State, response::Response};
use mortise_runtime::model::{ContributionState, PluginId, PointId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Query, page::Paging};
use crate::{roles::Administrator, router::App};

#[derive(Serialize, schemars::JsonSchema)]
#[serde(rename = "Contribution")]
pub(super) struct View<'a> {
    point: &'a PointId,
    contributor: &'a PluginId,
    data: &'a Value,
    /// Why it is dormant, refused or unapproved. Absent otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
pub(super) struct Selection {
    point: Option<PointId>,
    /// "accepted" by default.
    state: Option<ContributionState>,
}

pub(super) async fn list(
    _: Administrator,
    State(app): State<App>,
    Query(paging): Query<Paging>,
    Query(filter): Query<Selection>,
) -> Response {
    let registry = &app.runtime.snapshot().registry;
    let point = filter.point.map(|point| registry.canonical_point(&point));
    let state = filter.state.unwrap_or(ContributionState::Accepted);
    let wanted =
        registry.contributions.iter().filter(|c| c.state == state && point.as_ref().is_none_or(|p| *p == c.point));
    paging.page(wanted, |c| View {
        point: &c.point,
        contributor: &c.contributor,
        data: &c.spec.data,
        reason: registry.explain(c),
    })
}

#[derive(Serialize, schemars::JsonSchema)]
#[serde(rename = "Point", rename_all = "camelCase")]
pub(super) struct PointView<'a> {
    id: &'a PointId,
    owner: &'a PluginId,
    description: Option<&'a str>,
    schema: Option<&'a Map<String, Value>>,
    tools_at: Option<&'a str>,
    /// How many it has accepted.
    contributions: usize,
}

pub(super) async fn points(_: Administrator, State(app): State<App>, Query(paging): Query<Paging>) -> Response {
    paging.page(app.runtime.snapshot().registry.points.iter(), |(id, point)| {
        let declared = &point.spec.declaration;
        PointView {
            id,
            owner: &id.owner,
            description: declared.description.as_deref(),
            schema: declared.schema.as_ref(),
            tools_at: declared.tools_at.as_deref(),
            contributions: point.accepted.len(),
        }
    })
}

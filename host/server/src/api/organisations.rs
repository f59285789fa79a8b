use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State, http::StatusCode, response::Response};
use mortise_runtime::{
    Runtime,
    model::{Right, organisation::Allowance},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Query, Segment,
    description::Routes,
    page::{Page, Paging},
};
use crate::{audit::Summary, body::JsonBody, problem::Problem, roles::Operator, router::App};

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /organisations", "listOrganisations", list, "List the organisations")
        .query::<Paging>()
        .ok::<Page<Named>>();
    api.add("POST /organisations", "createOrganisation", create, "Create an organisation")
        .body::<Named>()
        .created::<Organisation>();
    api.add("GET /organisations/{name}", "getOrganisation", show, "Read an organisation").ok::<Organisation>();
    api.add("PATCH /organisations/{name}", "updateOrganisation", update, "Replace an organisation's allowance")
        .body::<Update>()
        .ok::<Organisation>();
    api.add("DELETE /organisations/{name}", "deleteOrganisation", delete, "Delete an organisation and all its data")
        .no_content();
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename = "OrganisationName", deny_unknown_fields)]
struct Named {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "OrganisationUpdate", deny_unknown_fields)]
struct Update {
    allowance: BTreeSet<Right>,
}

#[derive(Serialize, JsonSchema)]
struct Organisation {
    name: String,
    /// The commands, folders and private addresses that it may approve. Null, for the operator's own, means all.
    allowance: Option<BTreeSet<Right>>,
}

async fn describe(runtime: Runtime) -> Result<Json<Organisation>, Problem> {
    let allowance = match runtime.allowance().await? {
        Allowance::All => None,
        Allowance::Only(rights) => Some(rights),
    };
    Ok(Json(Organisation { name: runtime.organisation().into(), allowance }))
}

async fn list(_: Operator, State(app): State<App>, Query(paging): Query<Paging>) -> Result<Response, Problem> {
    Ok(paging.page(app.runtime.organisations().await?.into_iter(), |name| Named { name }))
}

async fn create(
    _: Operator,
    State(app): State<App>,
    JsonBody(Named { name }): JsonBody<Named>,
) -> Result<(StatusCode, Extension<Summary>, Json<Organisation>), Problem> {
    let created = describe(app.runtime.create_organisation(&name).await?).await?;
    Ok((StatusCode::CREATED, Extension(Summary(format!("created {name}"))), created))
}

async fn show(_: Operator, State(app): State<App>, Segment(name): Segment) -> Result<Json<Organisation>, Problem> {
    describe(app.runtime.sibling(&name).await?).await
}

async fn update(
    _: Operator,
    State(app): State<App>,
    Segment(name): Segment,
    JsonBody(Update { allowance }): JsonBody<Update>,
) -> Result<(Extension<Summary>, Json<Organisation>), Problem> {
    let runtime = app.runtime.sibling(&name).await?;
    runtime.set_allowance(&allowance).await?;
    let rights: Vec<_> = allowance.iter().map(Right::to_string).collect();
    Ok((Extension(Summary(format!("allowed [{}]", rights.join(", ")))), describe(runtime).await?))
}

async fn delete(_: Operator, State(app): State<App>, Segment(name): Segment) -> Result<StatusCode, Problem> {
    app.runtime.sibling(&name).await?.delete_organisation().await?;
    Ok(StatusCode::NO_CONTENT)
}

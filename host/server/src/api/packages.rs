//! Installing packages, and trusting their publishers.

use axum::{Extension, Json, body::Body, extract::State, http::StatusCode, response::Response};
use mortise_runtime::{InstallOptions, Installation, Outcome, Publisher, Review, model::limits::PACKAGE_BYTES};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Query, Segment,
    description::Routes,
    page::{Page, Paging},
};
use crate::{
    audit::{self, Subject, Summary},
    body::{self, JsonBody},
    problem::Problem,
    roles::Administrator,
    router::App,
};

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /packages", "listPackages", list, "List the installed packages")
        .query::<Paging>()
        .ok::<Page<Installation>>();
    api.add("POST /packages", "installPackage", install, "Review, install or update a package")
        .query::<InstallOptions>()
        .file_body()
        .ok::<Review>();
    api.add("GET /packages/{id}", "getPackage", show, "Read an installed package").ok::<Installation>();
    api.add("DELETE /packages/{id}", "removePackage", remove, "Uninstall a package").query::<Removal>().no_content();
    api.add("POST /packages/{id}/rollback", "rollBackPackage", roll_back, "Go back to the version before")
        .ok::<Installation>();
    api.add("GET /packages/{id}/waiting", "reviewUpdate", review, "Review the update that waits").ok::<Review>();
    api.add("DELETE /packages/{id}/waiting", "declineUpdate", decline, "Delete the update that waits").no_content();
    api.add("POST /packages/{id}/approve", "approveUpdate", approve, "Install the update that waits")
        .body::<Approval>()
        .ok::<Installation>();
    api.add("GET /publishers", "listPublishers", publishers, "List the trusted publishers")
        .query::<Paging>()
        .ok::<Page<Publisher>>();
    api.add("POST /publishers", "trustPublisher", trust, "Trust a publisher's key")
        .body::<Publisher>()
        .created::<Publisher>();
    api.add("DELETE /publishers/{name}", "untrustPublisher", untrust, "Stop trusting a publisher").no_content();
}

#[derive(Deserialize, JsonSchema)]
struct Removal {
    /// Also delete its data and settings, and free its id for other publishers.
    #[serde(default)]
    purge: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "UpdateApproval", deny_unknown_fields)]
struct Approval {
    /// That of the reviewed update, so that another cannot slip in.
    digest: String,
}

/// A reply, with what the audit log should say about it.
type Audited<T> = Result<(Extension<Summary>, T), Problem>;

fn audited<T>(summary: String, reply: T) -> Audited<T> {
    Ok((Extension(Summary(summary)), reply))
}

fn summary(review: &Review) -> String {
    let Review { outcome, version, digest, publisher, rights, .. } = review;
    let publisher = publisher.as_ref().map_or("unsigned".into(), |signer| format!("signed with {}", signer.key));
    let package = format!("{version}, SHA-256 {digest}, {publisher}");
    match outcome {
        Outcome::Reviewed | Outcome::Unchanged => format!("only reviewed {package}"),
        Outcome::Waiting => format!("stored {package}, to wait for approval"),
        Outcome::Installed => {
            let new = rights.iter().filter(|asked| asked.new).map(|asked| &asked.right);
            format!("installed {package}; {}", audit::approved(new))
        }
    }
}

async fn list(_: Administrator, State(app): State<App>, Query(paging): Query<Paging>) -> Response {
    paging.page(app.runtime.snapshot().installations(), |installation| installation)
}

async fn install(
    Administrator(uploader): Administrator,
    State(app): State<App>,
    Query(options): Query<InstallOptions>,
    body: Body,
) -> Audited<(Extension<Subject>, Json<Review>)> {
    let bytes = body::read_within(body, PACKAGE_BYTES, "the limit of a package").await?;
    let review = app.runtime.install(bytes, &options, &uploader).await?;
    audited(summary(&review), (Extension(Subject(review.id.clone())), Json(review)))
}

fn current(app: &App, id: &str) -> Result<Json<Installation>, Problem> {
    Ok(Json(app.runtime.snapshot().installation(id)?.clone()))
}

async fn show(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<Json<Installation>, Problem> {
    current(&app, &id)
}

async fn remove(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    Query(removal): Query<Removal>,
) -> Audited<StatusCode> {
    app.runtime.uninstall(&id, removal.purge).await?;
    audited(if removal.purge { "deleted its data" } else { "kept its data" }.into(), StatusCode::NO_CONTENT)
}

async fn roll_back(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Audited<Json<Installation>> {
    let Review { version, digest, .. } = app.runtime.roll_back(&id).await?;
    audited(format!("went back to {version}, SHA-256 {digest}"), current(&app, &id)?)
}

async fn review(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<Json<Review>, Problem> {
    Ok(Json(app.runtime.review_update(&id).await?))
}

async fn decline(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<StatusCode, Problem> {
    app.runtime.decline_update(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn approve(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(approval): JsonBody<Approval>,
) -> Audited<Json<Installation>> {
    let review = app.runtime.approve_update(&id, &approval.digest).await?;
    audited(summary(&review), current(&app, &id)?)
}

async fn publishers(
    _: Administrator,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Result<Response, Problem> {
    Ok(paging.page(app.runtime.publishers().await?.iter(), |publisher| publisher))
}

async fn trust(
    _: Administrator,
    State(app): State<App>,
    JsonBody(publisher): JsonBody<Publisher>,
) -> Audited<(StatusCode, Json<Publisher>)> {
    let publisher = app.runtime.trust(publisher).await?;
    audited(format!("trusted {} as {:?}", publisher.key, publisher.name), (StatusCode::CREATED, Json(publisher)))
}

async fn untrust(_: Administrator, State(app): State<App>, Segment(name): Segment) -> Result<StatusCode, Problem> {
    let unknown = || Problem::not_found(format!("no publisher is trusted as {name:?}"));
    app.runtime.untrust(&name).await?.then_some(StatusCode::NO_CONTENT).ok_or_else(unknown)
}

//! The caller's own credentials for plugins' services. No route takes another person's name, or returns a secret.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequestParts, State},
    http::{HeaderMap, StatusCode, request::Parts},
    response::Response,
};
use futures_util::future::try_join_all;
use mortise_runtime::{
    CredentialStatus, Error,
    model::{Caller, Effect, Plugin, PluginId, manifest::CredentialKind},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Query, Segment,
    description::Routes,
    oauth::{self, Return},
    page::{Page, Paging},
};
use crate::{body::JsonBody, problem::Problem, roles::Authenticated, router::App};

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /credentials", "listCredentials", list, "List the plugins that want the caller's own credential")
        .query::<Paging>()
        .ok::<Page<View>>();
    api.add("GET /plugins/{id}/credential", "getCredential", show, "Say whether the caller has given a credential")
        .ok::<View>();
    api.add("PUT /plugins/{id}/credential", "setCredential", set, "Set the caller's API key, or finish their sign-in")
        .body::<Given>()
        .ok::<View>();
    api.add("DELETE /plugins/{id}/credential", "removeCredential", remove, "Remove the caller's credential")
        .no_content();
    api.add(
        "POST /plugins/{id}/credential/authorize",
        "connectCredential",
        connect,
        "Start the caller's OAuth sign-in",
    )
    .query::<Return>()
    .ok::<oauth::SignIn>();
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "Credential")]
struct View {
    plugin: PluginId,
    name: Option<String>,
    kind: CredentialKind,
    /// Where to get one, in the words of the plugin's author.
    description: Option<String>,
    /// Where it is sent. Null until an administrator has given the plugin its address.
    origin: Option<String>,
    #[serde(flatten)]
    status: CredentialStatus,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "NewCredential", rename_all = "camelCase")]
enum Given {
    ApiKey(String),
    /// The address that a sign-in ended at, in a browser that did not start it.
    CallbackUrl(String),
}

/// A person with all of their rights, rather than a token that they have handed to something else.
struct Owner(Caller);

impl FromRequestParts<App> for Owner {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Authenticated(caller) = Authenticated::from_request_parts(request, app).await?;
        if caller.ceiling == Effect::Readonly || caller.is_limited() {
            return Err(Problem::forbidden("a readonly or limited token cannot change a credential"));
        }
        // A credential is bound to the plugin's address, which another process may just have changed.
        app.runtime.catch_up().await?;
        Ok(Self(caller))
    }
}

/// `None` if the plugin wants no credential, or is none of the caller's business.
async fn view(app: &App, caller: &Caller, plugin: &Arc<Plugin>) -> Result<Option<View>, Error> {
    let Some(wanted) = plugin.wanted_credential() else { return Ok(None) };
    let snapshot = app.runtime.snapshot();
    if !caller.reaches(plugin.id()) && !snapshot.registry.tools_of(plugin).iter().any(|tool| tool.is_open_to(caller)) {
        return Ok(None);
    }
    Ok(Some(View {
        plugin: plugin.id().clone(),
        name: plugin.package.manifest.name.clone(),
        kind: wanted.declared.kind,
        description: wanted.declared.description.clone(),
        origin: wanted.origin.as_ref().map(ToString::to_string),
        status: app.runtime.credential_status(plugin, &caller.user).await?,
    }))
}

async fn current(app: &App, caller: &Caller, id: &str) -> Result<Json<View>, Problem> {
    let view = match app.runtime.plugin(id) {
        Ok(plugin) => view(app, caller, &plugin).await?,
        Err(_) => None,
    };
    view.map(Json).ok_or_else(|| Problem::not_found(format!("no plugin {id:?} wants a credential of yours")))
}

async fn list(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Result<Response, Problem> {
    let snapshot = app.runtime.snapshot();
    let wanting = |plugin: &&Arc<Plugin>| plugin.is_active() && plugin.package.manifest.credential.is_some();
    let views: Vec<_> = snapshot.registry.plugins.iter().filter(wanting).map(|p| view(&app, &caller, p)).collect();
    Ok(paging.page(try_join_all(views).await?.iter().flatten(), |view| view))
}

async fn show(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Json<View>, Problem> {
    current(&app, &caller, &id).await
}

async fn set(
    Owner(caller): Owner,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(given): JsonBody<Given>,
) -> Result<Json<View>, Problem> {
    let plugin = app.runtime.plugin(&id)?;
    match given {
        Given::ApiKey(key) => app.runtime.set_api_key(&plugin, &caller.user, &key).await?,
        Given::CallbackUrl(url) => oauth::finish_for(&app, &caller, plugin.id(), &url).await?,
    }
    current(&app, &caller, &id).await
}

async fn remove(Owner(caller): Owner, State(app): State<App>, Segment(id): Segment) -> Result<StatusCode, Problem> {
    let plugin =
        app.runtime.plugin(&id).map(|plugin| plugin.id().clone()).or_else(|unknown| id.parse().or(Err(unknown)))?;
    let existed = app.runtime.remove_credential(&plugin, &caller.user).await?;
    existed
        .then_some(StatusCode::NO_CONTENT)
        .ok_or_else(|| Problem::not_found(format!("you have no credential for {id}")))
}

async fn connect(
    Owner(caller): Owner,
    State(app): State<App>,
    Segment(id): Segment,
    Query(back): Query<Return>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    oauth::start(&app, &id, Some(&caller.user), back, &headers).await
}

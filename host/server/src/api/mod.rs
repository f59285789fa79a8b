//! The REST API under `/api/v1`.

mod approvals;
mod apps;
mod audit;
mod contributions;
mod credentials;
mod description;
mod extract;
mod filter;
mod oauth;
mod openapi_import;
mod organisations;
mod packages;
mod page;
mod patch;
mod plugin_edits;
mod plugins;
mod settings;
mod tokens;
mod tool_edits;
mod tools;
mod trial;

use std::sync::{Arc, LazyLock};

use axum::{Json, Router, routing::get};
use description::Routes;
use extract::{Query, Segment};
use filter::Filter;
use mortise_runtime::{Approval, Token, TokenRequest, model::ToolResult};
use page::{Page, Paging};
use serde_json::{Map, Value};
pub(crate) use tools::{call_tool, called_tool};

use crate::{roles::Authenticated, router::App};

type Object = Map<String, Value>;

pub(crate) fn routes() -> Router<App> {
    // Deriving the schemas takes milliseconds, which a start should not pay.
    static DOCUMENT: LazyLock<Arc<Value>> = LazyLock::new(|| Arc::new(all(Routes::described()).document()));
    all(Routes::undescribed())
        .router()
        .route(oauth::CALLBACK, get(oauth::finish))
        .route("/api/v1/openapi.json", get(async |_: Authenticated| Json(DOCUMENT.clone())))
}

fn all(mut api: Routes) -> Routes {
    plugin_routes(&mut api);
    tool_routes(&mut api);
    contribution_routes(&mut api);
    user_routes(&mut api);
    organisations::routes(&mut api);
    packages::routes(&mut api);
    credentials::routes(&mut api);
    apps::routes(&mut api);
    audit::routes(&mut api);
    api
}

fn plugin_routes(api: &mut Routes) {
    use plugin_edits::{self as edits, PluginFields};
    use plugins::View;
    api.add("GET /plugins", "listPlugins", plugins::list, "List plugins by sort order, then id")
        .query::<Filter>()
        .query::<Paging>()
        .ok::<Page<View>>();
    api.add("POST /plugins", "createPlugin", edits::create, "Create an HTTP or MCP plugin")
        .body::<PluginFields>()
        .created::<View>();
    api.add("GET /plugins/{id}", "getPlugin", plugins::show, "Read a plugin").ok::<View>();
    api.add("PATCH /plugins/{id}", "updatePlugin", edits::update, "Edit, enable or disable a plugin")
        .if_match()
        .body::<PluginFields>()
        .ok::<View>();
    api.add("DELETE /plugins/{id}", "deletePlugin", edits::delete, "Delete a plugin, recoverably")
        .if_match()
        .no_content();
    api.add("POST /plugins/{id}/restore", "restorePlugin", edits::restore, "Undo a plugin's deletion").ok::<View>();
    api.add("PUT /plugins/{id}/grant", "grantRights", plugins::grant, "Replace the approved rights")
        .body::<plugins::Grant>()
        .ok::<View>();
    api.add("GET /plugins/{id}/stats", "getStats", plugins::stats, "Read the last hour's calls, by minute")
        .ok::<plugins::Stats>();
    api.add("POST /plugins/{id}/authorize", "authorize", oauth::begin, "Start an OAuth sign-in to an MCP server")
        .query::<oauth::Return>()
        .ok::<oauth::SignIn>();
    api.add("GET /plugins/{id}/logs", "getLog", plugins::logs, "Read a plugin's recent log").ok::<plugins::Log>();
    api.add("GET /plugins/{id}/settings", "getSettings", settings::show, "Read the settings, without secrets")
        .ok::<Object>();
    api.add(
        "PUT /plugins/{id}/settings",
        "setSettings",
        settings::replace,
        "Replace the settings; omitted secrets stay",
    )
    .body::<Object>()
    .ok::<Object>();
    api.add("GET /plugins/{id}/manifest", "exportPlugin", edits::export, "Export a manifest, without secrets")
        .ok::<Object>();
    api.add("POST /imports/manifest", "importManifest", edits::import, "Create a plugin from a manifest")
        .body::<Object>()
        .created::<View>();
    api.add(
        "POST /imports/openapi",
        "importOpenApi",
        openapi_import::import,
        "Create a plugin from an OpenAPI description",
    )
    .body::<openapi_import::Request>()
    .ok::<openapi_import::Outcome>()
    .created::<openapi_import::Outcome>();
}

fn tool_routes(api: &mut Routes) {
    use tool_edits::{self as edits, ToolFields};
    use tools::{Declared, Selection};
    api.add("GET /tools", "listTools", tools::list, "List the tools that the caller can call")
        .query::<Filter>()
        .query::<Selection>()
        .query::<Paging>()
        .ok::<Page<tools::Listed>>();
    api.add("POST /tools/{name}/call", "callTool", tools::call, "Call a tool by either name or its stable id")
        .body::<Object>()
        .ok::<ToolResult>();
    api.add("POST /tools/{name}/trial", "tryTool", trial::run, "Call a tool, and see the request that it sends")
        .body::<Object>()
        .ok::<trial::Trial>();
    api.add(
        "GET /plugins/{id}/tools",
        "listPluginTools",
        tools::list_declared,
        "List a plugin's tools, enabled or not",
    )
    .query::<Filter>()
    .query::<Paging>()
    .ok::<Page<Declared>>();
    api.add("POST /plugins/{id}/tools", "createTool", edits::create, "Add an HTTP tool")
        .body::<ToolFields>()
        .created::<Declared>();
    api.add("GET /plugins/{id}/tools/{tool}", "getTool", tools::show, "Read a tool by its name or stable id")
        .ok::<Declared>();
    api.add("PATCH /plugins/{id}/tools/{tool}", "updateTool", edits::update, "Edit, enable or disable a tool")
        .if_match()
        .body::<ToolFields>()
        .ok::<Declared>();
    api.add("DELETE /plugins/{id}/tools/{tool}", "deleteTool", edits::delete, "Delete a tool, recoverably")
        .if_match()
        .no_content();
    api.add("POST /plugins/{id}/tools/{tool}/restore", "restoreTool", edits::restore, "Undo a tool's deletion")
        .ok::<Declared>();
}

fn contribution_routes(api: &mut Routes) {
    use contributions::{PointView, Selection, View};
    api.add("GET /points", "listPoints", contributions::points, "List the open contribution points")
        .query::<Paging>()
        .ok::<Page<PointView>>();
    api.add("GET /contributions", "listContributions", contributions::list, "List contributions")
        .query::<Selection>()
        .query::<Paging>()
        .ok::<Page<View>>();
}

fn user_routes(api: &mut Routes) {
    api.add("GET /me", "getMe", tokens::me, "Say who the caller is").ok::<tokens::Me>();
    api.add("GET /tokens", "listTokens", tokens::list, "List users' tokens").query::<Paging>().ok::<Page<Token>>();
    api.add("POST /tokens", "issueToken", tokens::issue, "Make a token, shown only once")
        .body::<TokenRequest>()
        .created::<tokens::Issued>();
    api.add("DELETE /tokens/{id}", "revokeToken", tokens::revoke, "Revoke a token").no_content();
    api.add("POST /plugins/{id}/page-token", "issuePageToken", tokens::for_page, "Make a token for a plugin's page")
        .ok::<tokens::PageToken>();
    api.add("GET /approvals", "listApprovals", approvals::list, "List the calls that wait for the caller")
        .query::<Paging>()
        .ok::<Page<Approval>>();
    api.add("GET /approvals/{id}", "getApproval", approvals::show, "Read a call that waits for the caller")
        .ok::<Approval>();
    api.add("POST /approvals/{id}", "answerApproval", approvals::answer, "Allow or decline a call")
        .body::<approvals::Answer>()
        .no_content();
}

//! The commands for plugins that are there.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use axum::http::Method;
use mortise_runtime::model::{PluginId, Right};
use serde_json::{Value, json};

use super::report::{Report, items, table, tell, text};
use crate::client::Client;

pub async fn list(client: &Client) -> Result<Report> {
    let installed = client.items("/api/v1/packages").await?;
    let installed: HashMap<_, _> = installed.iter().map(|package| (text(&package["id"]), package)).collect();
    let mut plugins = client.items("/api/v1/plugins").await?;
    for plugin in &mut plugins {
        let is_packaged = text(&plugin["location"]).starts_with("package:");
        plugin["package"] = json!(installed.get(&text(&plugin["id"])).filter(|_| is_packaged));
    }
    let text = table(["ID", "VERSION", "STATUS", "FROM", "NOTE"], plugins.iter().map(row));
    Ok(Report::done(text, json!({ "items": plugins })))
}

fn row(plugin: &Value) -> [String; 5] {
    let (current, waiting) = (&plugin["package"]["current"], &plugin["package"]["waiting"]);
    let from = if current["source"].is_string() { &current["source"] } else { &plugin["location"] };
    let pending: Vec<_> = items(&plugin["rights"]["pending"]).map(text).collect();
    let note = match items(&plugin["problems"]).find(|problem| problem["severity"] == "error") {
        Some(problem) => text(&problem["message"]),
        None if waiting.is_object() => format!("{} waits for approval", text(&waiting["version"])),
        None if !pending.is_empty() => format!("not approved: {}", pending.join(", ")),
        None => String::new(),
    };
    [text(&plugin["id"]), text(&plugin["version"]), text(&plugin["status"]), text(from), note]
}

pub async fn switch(client: &Client, id: &PluginId, enabled: bool) -> Result<Report> {
    let change = json!({ "enabled": enabled });
    let plugin = client.json(Method::PATCH, &format!("/api/v1/plugins/{id}"), Some(&change)).await?;
    Ok(Report::done(format!("{id} is {}", text(&plugin["status"])), plugin))
}

pub async fn grant(client: &Client, id: &PluginId, only: &[Right]) -> Result<Report> {
    let (path, mut heading) = (format!("/api/v1/plugins/{id}"), String::new());
    let installed = client.items("/api/v1/packages").await?;
    let waiting = installed.iter().find(|package| package["id"] == id.as_str()).map(|package| &package["waiting"]);
    if let Some(waiting) = waiting.filter(|waiting| waiting.is_object() && only.is_empty()) {
        let approval = json!({ "digest": waiting["digest"] });
        client.json(Method::POST, &format!("/api/v1/packages/{id}/approve"), Some(&approval)).await?;
        heading = format!("Installed {id} {}\n", text(&waiting["version"]));
    }
    let mut plugin = client.json(Method::GET, &path, None).await?;
    let held = &plugin["rights"];
    let strings = |key: &str| items(&held[key]).filter_map(Value::as_str).map(String::from).collect::<BTreeSet<_>>();
    let added = if only.is_empty() { strings("asked") } else { only.iter().map(Right::to_string).collect() };
    if !added.is_subset(&strings("granted")) {
        let rights = json!({ "rights": &strings("granted") | &added });
        plugin = client.json(Method::PUT, &format!("{path}/grant"), Some(&rights)).await?;
    }
    let granted: String = items(&plugin["rights"]["granted"]).map(|right| format!("\n  {}", text(right))).collect();
    let summary = if granted.is_empty() { "asks for no rights".into() } else { format!("has the rights:{granted}") };
    Ok(Report::done(format!("{heading}{id} {summary}"), plugin))
}

pub async fn roll_back(client: &Client, id: &PluginId) -> Result<Report> {
    let package = client.json(Method::POST, &format!("/api/v1/packages/{id}/rollback"), None).await?;
    let [now, before] = ["current", "previous"].map(|key| text(&package[key]["version"]));
    let plugin = client.json(Method::GET, &format!("/api/v1/plugins/{id}"), None).await?;
    for right in items(&plugin["rights"]["pending"]) {
        tell(&format!("warning: `{}` is not approved; `mortise grant {id}` approves it", text(right)));
    }
    Ok(Report::done(format!("Rolled {id} back from {before} to {now}"), package))
}

pub async fn remove(client: &Client, id: &PluginId, purge: bool) -> Result<Report> {
    client.json(Method::DELETE, &format!("/api/v1/packages/{id}?purge={purge}"), None).await?;
    let data = if purge { " with its data" } else { "; its data stays, unless you repeat this with --purge" };
    Ok(Report::done(format!("Removed {id}{data}"), json!({ "id": id, "purged": purge })))
}

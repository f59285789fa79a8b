//! The publishers whose packages an organisation accepts.

use std::path::Path;

use anyhow::{Context, Result};
use axum::http::Method;
use mortise_package::PublisherKey;
use serde_json::json;

use super::{
    report::{Report, table, text},
    signing::read_key,
};
use crate::client::Client;

const PATH: &str = "/api/v1/publishers";

pub async fn add(client: &Client, key: &str, name: Option<String>) -> Result<Report> {
    let (key, file_name) = match key.parse::<PublisherKey>() {
        Ok(key) => (key, None),
        // Read here, so that a secret key given by mistake never leaves this machine.
        Err(_) => (read_key(Path::new(key))?.parse()?, Path::new(key).file_prefix()),
    };
    let name = name.or_else(|| Some(file_name?.to_str()?.into())).context("give the publisher a name with --name")?;
    let publisher = client.json(Method::POST, PATH, Some(&json!({ "name": name, "key": key.to_string() }))).await?;
    Ok(Report::done(format!("Trusting {name}, with the key {key}"), publisher))
}

pub async fn list(client: &Client) -> Result<Report> {
    let publishers = client.items(PATH).await?;
    let rows = publishers.iter().map(|publisher| [text(&publisher["name"]), text(&publisher["key"])]);
    Ok(Report::done(table(["NAME", "KEY"], rows), json!({ "items": publishers })))
}

pub async fn remove(client: &Client, name: &str) -> Result<Report> {
    // In a path, a plus sign would stand for itself.
    let segment = url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>().replace('+', "%20");
    client.json(Method::DELETE, &format!("{PATH}/{segment}"), None).await?;
    Ok(Report::done(format!("{name} is no longer trusted; its installed plugins stay"), json!({ "name": name })))
}

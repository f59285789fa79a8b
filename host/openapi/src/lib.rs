//! Turns an OpenAPI 3 or Swagger 2 description into the manifest of an HTTP plugin. Nothing here does I/O.
//!
//! ```
//! let description = "
//! openapi: 3.1.0
//! info: {title: Rooms}
//! servers: [{url: 'https://rooms.example/v1'}]
//! paths: {/rooms: {get: {operationId: listRooms}, head: {}}}";
//! let import = mortise_openapi::import(description.as_bytes(), &Default::default())?;
//! assert_eq!(import.manifest["contributes"]["tools"][0]["name"], "listRooms");
//! assert_eq!(import.skipped[0].operation, "HEAD /rooms");
//! # Ok::<(), mortise_openapi::ImportError>(())
//! ```

mod body;
mod document;
mod merge;
mod names;
mod operation;
mod parameters;
mod response;
mod rows;
mod service;
mod tool;

use mortise_model::{PluginId, limits::MANIFEST_BYTES};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use document::{Document, text};

/// The largest description that is read.
pub const MAX_DOCUMENT_BYTES: usize = 128 << 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default it is made from the description's title.
    pub id: Option<PluginId>,
    /// Replaces the description's server, with its base path.
    pub base_url: Option<Url>,
    /// Where the description was fetched from, which a relative server is resolved against.
    pub source_url: Option<Url>,
    /// Operation ids, tool names, `GET /path` or `tag:NAME`, each perhaps ending in `*`. None means all.
    pub operations: Vec<String>,
    /// Whether to declare output parameters. They hide whatever the description leaves out of a reply.
    pub responses: bool,
}

#[derive(Debug, Serialize)]
pub struct Import {
    pub manifest: Value,
    pub skipped: Vec<Skipped>,
    /// What the operator still has to do or know, such as which credentials to add.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    /// Such as `GET /rooms (listRooms)`.
    pub operation: String,
    pub reason: String,
}

/// Why nothing could be imported.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ImportError(String);

/// Imports a description in JSON or YAML. The result has no tools if every operation was skipped.
pub fn import(description: &[u8], options: &Options) -> Result<Import, ImportError> {
    let document = Document::parse(description)?;
    let (operations, mut skipped) = operation::chosen(&document, &options.operations)?;
    let base = service::Base::choose(&document, &operations, options)?;
    let mut notes = service::credentials(&document).map(|credential| credential.advice()).collect();

    let (mut tools, mut size) = (Vec::new(), 0);
    for operation in &operations {
        let tool = base.admit(operation, &mut notes).and_then(|()| tool::of(operation, options.responses, &mut notes));
        match tool {
            Ok(tool) => {
                size += tool.to_string().len();
                tools.push(tool);
            }
            Err(reason) => skipped.push(Skipped { operation: operation.label(), reason }),
        }
        if size > MANIFEST_BYTES || document.is_exhausted() {
            let message = format!("the tools do not fit a manifest of {MANIFEST_BYTES} bytes; choose fewer operations");
            return Err(ImportError(message));
        }
    }

    let info = &document.root["info"];
    let title = text(&info["title"]).or(base.url.host_str()).unwrap_or_default();
    let version = text(&info["version"]).filter(|version| version.parse::<semver::Version>().is_ok());
    let mut manifest = json!({
        "id": options.id.as_ref().map_or_else(|| names::plugin_id(title, &base.url), PluginId::to_string),
        "version": version.unwrap_or("1.0.0"),
        "name": title,
        "description": text(&info["summary"]).or(text(&info["description"])).unwrap_or(title),
        "runtime": {"kind": "http", "baseUrl": base.text(), "headers": {}},
    });
    manifest["contributes"]["tools"] = tools.into();
    Ok(Import { manifest, skipped, notes })
}

//! MCP Apps: the view that a tool is bound to, who may call the tool, and where people can open it.

mod csp;
pub(crate) mod markup;

use std::path::PathBuf;

pub use csp::Csp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

type Object = Map<String, Value>;

/// The id under which clients and servers announce MCP Apps.
pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const MIME_TYPE: &str = "text/html;profile=mcp-app";
/// The `_meta` key of the file extension.
pub const FILE_KEY: &str = "openai/resource";

pub fn is_view_type(mime_type: &str) -> bool {
    mime_type.replace([' ', '"'], "").eq_ignore_ascii_case(MIME_TYPE)
}

/// On whose behalf a call is made, which decides the `visibility` that a tool needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Model,
    /// A view of the tool's own plugin.
    App,
    /// A host of apps, which tells its model from its views itself.
    Any,
}

/// The file that a view was opened on, as the host has verified it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenFile {
    pub path: PathBuf,
    /// A folder with nothing but a copy of the file. A Wasm guest sees it in place of the file's own folder.
    pub stage: Option<PathBuf>,
    pub writable: bool,
}

/// Makes a request's `_meta` name the verified file, or none: a plugin trusts this path, so no caller may choose it.
pub fn vouch_for_path(meta: &mut Object, file: Option<&OpenFile>) {
    if meta.is_empty() && file.is_none() {
        return;
    }
    meta.shift_remove("openai/resource.path");
    let mut resource = if let Some(Value::Object(given)) = meta.shift_remove(FILE_KEY) { given } else { Map::new() };
    resource.shift_remove("path");
    resource.extend(file.map(|file| ("path".into(), file.path.to_string_lossy().into())));
    if !resource.is_empty() {
        meta.insert(FILE_KEY.into(), resource.into());
    }
}

/// A place from which a person opens a view, with no model involved.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Entrypoint {
    Global,
    Thread,
    File { extensions: Vec<String> },
}

impl Entrypoint {
    pub fn opens(&self, file_name: &str) -> bool {
        let Self::File { extensions } = self else { return false };
        let name = file_name.to_lowercase();
        extensions.iter().any(|end| name.ends_with(&format!(".{}", end.trim_start_matches('.').to_lowercase())))
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Visibility {
    Model,
    App,
}

/// What a tool's `_meta` says about apps.
#[derive(Debug)]
pub struct Binding {
    pub resource_uri: Option<String>,
    pub entrypoints: Vec<Entrypoint>,
    for_model: bool,
    for_app: bool,
    /// What could not be read, each after its pointer below `_meta`.
    pub(crate) faults: Vec<(String, String)>,
}

impl Binding {
    pub(crate) fn read(meta: Option<&Object>) -> Self {
        let mut binding =
            Self { resource_uri: None, entrypoints: Vec::new(), for_model: true, for_app: true, faults: Vec::new() };
        let Some(meta) = meta else { return binding };
        let inside = |outer: &str, key: &str| meta.get(outer)?.get(key).filter(|value| !value.is_null());

        if let Some(uri) = inside("ui", "resourceUri").or(meta.get("ui/resourceUri")) {
            binding.resource_uri = binding.parse("/ui/resourceUri", uri);
        }
        if let Some(visibility) = inside("ui", "visibility") {
            // Its author meant to keep someone out, so a list that cannot be read lets nobody in.
            let listed: Vec<Visibility> = binding.parse("/ui/visibility", visibility).unwrap_or_default();
            (binding.for_model, binding.for_app) =
                (listed.contains(&Visibility::Model), listed.contains(&Visibility::App));
        }
        for (outer, pointer) in [("ui", "/ui/entrypoints"), ("openai/ui", "/openai~1ui/entrypoints")] {
            let listed = inside(outer, "entrypoints").and_then(|list| binding.parse::<Vec<Value>>(pointer, list));
            for (index, item) in listed.iter().flatten().enumerate() {
                let entrypoint = binding.parse(&format!("{pointer}/{index}"), item);
                binding.entrypoints.extend(entrypoint.filter(|new| !binding.entrypoints.contains(new)));
            }
        }
        binding
    }

    fn parse<T: DeserializeOwned>(&mut self, pointer: &str, value: &Value) -> Option<T> {
        T::deserialize(value).map_err(|cause| self.faults.push((pointer.into(), cause.to_string()))).ok()
    }

    pub fn is_visible_to(&self, audience: Audience) -> bool {
        match audience {
            Audience::Model => self.for_model,
            Audience::App => self.for_app,
            Audience::Any => true,
        }
    }
}

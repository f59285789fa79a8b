//! `manifest.json`, as written. The doc comments here are also the editor's hints and the checker's advice.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use crate::backend::{HttpService, McpServer, Runtime, Values, WasmComponent};
pub use crate::credential::{CredentialDeclaration, CredentialKind};
use crate::{
    Origin, PluginId, PointId,
    http::{HttpConfig, Parameter, ResponseField},
    offer::{PromptDeclaration, ResourceDeclaration},
};

pub const FILE_NAME: &str = "manifest.json";

/// A Mortise plugin is an object with at least "id" and "version".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = "Mortise plugin manifest")]
pub struct Manifest {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    pub id: PluginId,
    /// A semantic version with three numbers, such as "1.2.0".
    #[schemars(with = "String", extend("format" = "version"))]
    pub version: Version,
    /// The name that people see, as a string.
    pub name: Option<String>,
    /// What the plugin is for, as a string.
    pub description: Option<String>,
    /// An emoji, the name of an icon or a data URI, as a string of at most 65,536 characters.
    #[schemars(length(max = 65_536))]
    pub icon: Option<String>,
    /// A whole number. Lists of plugins show the lowest first.
    #[serde(default)]
    #[schemars(range(min = -1_000_000_000, max = 1_000_000_000))]
    pub sort_order: i32,
    pub runtime: Option<Runtime>,
    #[serde(default)]
    pub engines: Engines,
    /// The plugins that must be running, as an object of ids and version ranges: {"mortise.agent": "^0.1"}.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Range>", extend("propertyNames" = {"format": "plugin-id"}))]
    pub dependencies: BTreeMap<PluginId, Range>,
    /// A list of other plugin ids that this plugin answers for, once approved.
    #[serde(default)]
    pub provides: Vec<PluginId>,
    #[serde(default)]
    pub permissions: Permissions,
    #[serde(default)]
    pub contributes: Contributes,
    #[serde(default)]
    pub routes: Routes,
    pub settings: Option<SettingsDeclaration>,
    pub credential: Option<CredentialDeclaration>,
}

/// What the plugin serves under /plugins/<id>/, such as {"files": "public", "shared": ["/api/lookup"]}.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Routes {
    /// A subfolder, such as "public", whose files anyone can fetch without a token.
    #[schemars(pattern(r"^(\./)?[^./\\]"))]
    pub files: Option<String>,
    /// A list of the handler's exact paths, such as ["/api/lookup"], that other plugins' tokens may request.
    #[serde(default)]
    #[schemars(inner(pattern("^/")))]
    pub shared: Vec<String>,
}

/// What an operator can set: an object with a "schema", and perhaps "addresses", "secrets" and "presets".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsDeclaration {
    /// A JSON Schema of an object. The "default" of each of its properties applies until it is set.
    pub schema: Map<String, Value>,
    /// A list of the settings that hold URLs. The plugin may reach an address that an administrator puts there.
    #[serde(default)]
    pub addresses: Vec<String>,
    /// The settings that the plugin must never see, such as {"apiKey": {"origin": "baseUrl"}}.
    #[serde(default)]
    pub secrets: BTreeMap<String, SecretDeclaration>,
    /// A list of defaults that depend on other settings: {"when": {"region": "eu"}, "set": {"baseUrl": …}}.
    #[serde(default)]
    pub presets: Vec<Preset>,
}

/// A secret is {"origin": …}.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretDeclaration {
    /// Where it may be sent: an origin, or the name of one of the "addresses".
    pub origin: String,
}

/// A preset is {"when": {…}, "set": {…}}.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    /// An object of the values that settings must have.
    pub when: Map<String, Value>,
    /// An object of the defaults that then apply.
    pub set: Map<String, Value>,
}

/// The hosts that the plugin works on: {"mortise": "^0.1"}.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Engines {
    pub mortise: Option<Range>,
}

/// A range of semantic versions in Cargo's notation, such as "^1.2", "~1.2.3", ">=1.2, <3" or "*".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(with = "String", extend("format" = "version-range"))]
pub struct Range(pub VersionReq);

/// An object of the rights that the plugin asks for. It has none until an operator approves them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Permissions {
    /// A list of origins that the plugin may send requests to, such as ["https://api.acme.example"].
    #[serde(default)]
    pub http: Vec<Origin>,
    /// A list of origins like "http", whose host names may resolve to private addresses.
    #[serde(default)]
    pub private_http: Vec<Origin>,
    /// true for a key-value store of the plugin's own.
    #[serde(default)]
    pub storage: bool,
    /// true if the HTTP handler must store or send something even for a readonly caller, as a chat keeps its history.
    #[serde(default)]
    pub write_for_readers: bool,
    /// A list of folders, such as [{"path": "/srv/reports", "write": true}].
    #[serde(default)]
    pub folders: Vec<Folder>,
    /// A list of the satellites that the plugin reads, such as ["agent"].
    #[serde(default)]
    pub satellites: Vec<String>,
    /// A list of the tools that the plugin calls: canonical tool names, plugin ids, or "*" for all.
    #[serde(default)]
    pub tools: Vec<String>,
}

/// A folder on the host, such as {"path": "/srv/reports", "mount": "/reports", "write": true}.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Folder {
    /// The folder's path on the host: absolute, or relative to the plugin's folder.
    #[schemars(length(min = 1))]
    pub path: PathBuf,
    /// The absolute path at which the guest sees the folder, such as "/reports". By default it is "path".
    #[schemars(pattern("^/"))]
    pub mount: Option<String>,
    /// true if tools with the write effect may change the folder.
    #[serde(default)]
    pub write: bool,
    /// Where an installed plugin's relative `path` leads on this machine. Its right stays the same on every other.
    #[serde(skip)]
    pub place: Option<PathBuf>,
}

/// An object with the lists "tools", "resources", "prompts", "contributionPoints", "contributions" and "satellites".
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Contributes {
    /// A list of the plugin's tools.
    #[serde(default)]
    pub tools: Vec<ToolDeclaration>,
    /// A list of what MCP clients can read, each {"uri": …, "name": …}.
    #[serde(default)]
    pub resources: Vec<ResourceDeclaration>,
    /// A list of the prompts that users of MCP clients can pick, each {"name": …}.
    #[serde(default)]
    pub prompts: Vec<PromptDeclaration>,
    /// A list of the points that this plugin opens to others.
    #[serde(default)]
    pub contribution_points: Vec<PointDeclaration>,
    /// A list of data for points, each {"point": ID, "data": …}.
    #[serde(default)]
    pub contributions: Vec<ContributionDeclaration>,
    /// A list of the data sets that the plugin publishes, each {"name": …, "prefix": …}.
    #[serde(default)]
    pub satellites: Vec<SatelliteDeclaration>,
}

/// A satellite is {"name": "orders", "prefix": "order/"}.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SatelliteDeclaration {
    /// The name that readers ask for, of lower-case letters, digits, "." and "-".
    #[schemars(pattern("^[a-z0-9.-]{1,128}$"))]
    pub name: String,
    /// What its rows hold, as a string.
    pub description: Option<String>,
    /// Its rows are the plugin's storage entries "<prefix><user>/<row id>". The prefix ends in "/".
    #[schemars(pattern("/$"))]
    pub prefix: String,
}

/// A tool is an object with "name", "description" and "inputSchema", or "httpConfig" in an HTTP plugin.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ToolDeclaration {
    /// The name that the component receives: 1 to 128 characters, none of them a control character.
    #[schemars(length(min = 1, max = 128), pattern(r"^[^\x00-\x1f\x7f]*$"))]
    pub name: String,
    /// A shorter name for models to see, of letters, digits, "_" and "-".
    #[schemars(pattern("^[A-Za-z0-9_-]{1,64}$"))]
    pub alias: Option<String>,
    /// The name that people see, as a string.
    pub title: Option<String>,
    /// What the tool does and when to use it, as a string. Models choose tools by it.
    #[serde(default)]
    pub description: String,
    /// A JSON Schema of the arguments, such as {"type": "object", "properties": {…}}.
    pub input_schema: Option<Arc<Map<String, Value>>>,
    /// A JSON Schema of the result, as an object.
    pub output_schema: Option<Arc<Map<String, Value>>>,
    pub effect: Option<EffectDeclaration>,
    /// An object that MCP clients receive as the tool's "_meta".
    #[serde(rename = "_meta")]
    pub meta: Option<Map<String, Value>>,
    /// A string that keeps the tool's stable id the same when the tool is renamed. By default it is the name.
    pub key: Option<String>,
    /// An emoji, the name of an icon or a data URI, as a string of at most 65,536 characters.
    #[schemars(length(max = 65_536))]
    pub icon: Option<String>,
    /// false for a tool that stays off until an operator enables it.
    pub enabled: Option<bool>,
    pub http_config: Option<HttpConfig>,
    /// A list of an HTTP tool's parameters.
    #[serde(default)]
    pub params_schema: Vec<Parameter>,
    /// A list of the fields of an HTTP tool's reply that the caller gets.
    #[serde(default)]
    pub response_schema: Vec<ResponseField>,
    /// The other keys of a tool that an MCP server listed, such as "annotations".
    #[serde(skip)]
    pub upstream: Map<String, Value>,
}

/// Either {"kind": "readonly"}, the default, or {"kind": "write"}.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EffectDeclaration {
    pub kind: Effect,
}

/// "readonly" for a tool that changes nothing, which the host enforces, or "write".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Readonly,
    Write,
}

/// A point is an object with an "id" and usually a "schema".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PointDeclaration {
    pub id: PointId,
    /// What contributors should offer, as a string.
    pub description: Option<String>,
    /// A JSON Schema that each contribution's data must pass, as an object.
    pub schema: Option<Map<String, Value>>,
    /// A JSON pointer, such as "/tools", to a list of tool declarations in contributed data.
    #[schemars(pattern("^(/.*)?$"))]
    pub tools_at: Option<String>,
    /// A list of JSON pointers, such as ["/docs/*/file"], to paths of the contributor's that the owner may read.
    #[serde(default)]
    #[schemars(inner(pattern("^/")))]
    pub files_at: Vec<String>,
    /// A JSON Schema, as an object. A contribution that passes it is marked unapproved until an operator approves.
    pub approval_if: Option<Map<String, Value>>,
}

/// A contribution is {"point": ID, "data": …}.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContributionDeclaration {
    pub point: PointId,
    /// Any JSON value that passes the point's schema, of at most 65,536 bytes in compact form.
    pub data: Value,
}

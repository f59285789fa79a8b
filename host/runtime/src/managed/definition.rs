use std::collections::BTreeMap;

use mortise_model::{Caller, Origin, PluginId, Secret, manifest::Values};
use mortise_store::StoredDefinition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Error, Vault, random_key};

type Object = Map<String, Value>;

/// The keys of `runtime` whose values are encrypted at rest and never shown.
const SECRET_MAPS: [&str; 4] = ["headers", "query", "env", "oauth"];

/// A manifest, with who made and changed its parts.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    /// It holds the secrets in the clear.
    pub manifest: Value,
    pub history: History,
    /// By each tool's key.
    pub tool_histories: BTreeMap<String, History>,
    /// Declarations, oldest deletion first.
    deleted_tools: Vec<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct History {
    pub created_by: String,
    /// In RFC 3339 form.
    pub created_at: String,
    pub updated_by: String,
    /// In RFC 3339 form.
    pub updated_at: String,
    /// Counts its changes.
    pub revision: u64,
}

impl History {
    fn new(author: &Caller) -> Self {
        let (user, now) = (author.user.to_string(), format!("{:.3}", jiff::Timestamp::now()));
        Self { created_by: user.clone(), created_at: now.clone(), updated_by: user, updated_at: now, revision: 1 }
    }

    pub fn touch(&mut self, author: &Caller) {
        let Self { updated_by, updated_at, .. } = Self::new(author);
        (self.updated_by, self.updated_at, self.revision) = (updated_by, updated_at, self.revision + 1);
    }
}

fn key_of(tool: &Value) -> &str {
    tool["key"].as_str().or(tool["name"].as_str()).unwrap_or_default()
}

impl Definition {
    pub fn new(manifest: Object, author: &Caller) -> Self {
        let (manifest, history) = (Value::Object(manifest), History::new(author));
        let tools = manifest["contributes"]["tools"].as_array().into_iter().flatten();
        let tool_histories = tools.map(|tool| (key_of(tool).into(), history.clone())).collect();
        Self { manifest, history, tool_histories, deleted_tools: Vec::new() }
    }

    fn tools(&mut self) -> &mut Vec<Value> {
        let tools = &mut self.manifest["contributes"]["tools"];
        if !tools.is_array() {
            *tools = json!([]);
        }
        tools.as_array_mut().expect("it was just made a list")
    }

    /// Returns the new tool's key.
    pub fn add_tool(&mut self, mut tool: Value, author: &Caller) -> String {
        let key = random_key()[..16].to_owned();
        tool["key"] = key.as_str().into();
        self.tools().push(tool);
        self.tool_histories.insert(key.clone(), History::new(author));
        key
    }

    /// The declaration of a tool, recorded as changed by `author`.
    pub fn edit_tool(&mut self, key: &str, author: &Caller) -> Result<&mut Value, Error> {
        let unknown = || Error::UnknownTool(key.into());
        self.tool_histories.get_mut(key).ok_or_else(unknown)?.touch(author);
        let tool = self.tools().iter_mut().find(|tool| key_of(tool) == key).ok_or_else(unknown)?;
        // Pinned, so that its stable id survives a new name.
        tool["key"] = key.into();
        Ok(tool)
    }

    pub fn delete_tool(&mut self, key: &str, author: &Caller) -> Result<(), Error> {
        let tool = self.edit_tool(key, author)?.clone();
        self.tools().retain(|tool| key_of(tool) != key);
        self.deleted_tools.push(tool);
        Ok(())
    }

    /// Brings back the last deleted tool that `is_wanted` by its name and key, and returns the key.
    pub fn restore_tool(&mut self, is_wanted: impl Fn(&str, &str) -> bool, author: &Caller) -> Option<String> {
        let wanted = |tool: &Value| is_wanted(tool["name"].as_str().unwrap_or_default(), key_of(tool));
        let tool = self.deleted_tools.remove(self.deleted_tools.iter().rposition(wanted)?);
        let key = key_of(&tool).to_owned();
        self.tools().push(tool);
        self.edit_tool(&key, author).is_ok().then_some(key)
    }

    pub(super) fn store(&self, id: &PluginId, vault: &Vault) -> StoredDefinition {
        let mut public = self.clone();
        let taken = secrets(&mut public.manifest)
            .map(|(map, name, value)| (map, name.clone(), std::mem::replace(value, "".into())));
        let secrets = vault.seal(&format!("definition {id}"), &taken.collect::<Vec<_>>()).into_bytes();
        StoredDefinition { tag: random_key(), content: json!(public).to_string(), secrets }
    }

    /// Also says whether its secrets could be decrypted. If not, they are blank.
    pub(super) fn restore(id: &PluginId, stored: &StoredDefinition, vault: &Vault) -> serde_json::Result<(Self, bool)> {
        let mut definition: Self = serde_json::from_str(&stored.content)?;
        let opened: Option<Vec<(String, String, Value)>> = vault.open(&format!("definition {id}"), &stored.secrets);
        let whole = opened.is_some() || secrets(&mut definition.manifest).next().is_none();
        for (map, name, value) in opened.into_iter().flatten() {
            definition.manifest["runtime"][map][name] = value;
        }
        Ok((definition, whole))
    }
}

/// A manifest that can be shared: a secret header becomes a secret setting for `origin`, and other secrets are blank.
pub fn without_secrets(mut manifest: Value, origin: Option<Origin>) -> Value {
    let mut settings = Vec::new();
    for (map, name, value) in secrets(&mut manifest) {
        if map == "oauth" && ["grant", "scope"].contains(&name.as_str()) {
            // They say how to sign in, and an empty grant would not load.
        } else if map != "headers" || origin.is_none() {
            *value = "".into();
        } else if !value.as_str().is_some_and(|text| text.contains(Secret::PLACEHOLDER_START)) {
            *value = Secret::placeholder_for(name).into();
            settings.push(name.clone());
        }
    }
    for name in settings {
        manifest["settings"]["schema"]["properties"][&name] = json!({ "type": "string" });
        manifest["settings"]["secrets"][&name] = json!({ "origin": origin });
    }
    manifest
}

/// The map and the name of each secret that `after` would send to another origin than `before` did.
pub fn redirected_secrets(before: &Value, after: &Value) -> Vec<(String, String)> {
    let origin = |manifest: &Value, at: &str| Origin::of_anonymous(&manifest.pointer(at)?.as_str()?.parse().ok()?);
    let moves = |at: &str| origin(before, at) != origin(after, at);
    let service_moves = ["/runtime/baseUrl", "/runtime/url"].iter().any(|at| origin(after, at).is_some() && moves(at));
    let mut runtime = json!({ "runtime": after["runtime"] });
    let follows = |(map, name, value): &(&str, &String, &mut Value)| match *map {
        // A secret setting has an origin of its own.
        _ if value.as_str().is_none_or(|text| text.is_empty() || text.contains(Secret::PLACEHOLDER_START)) => false,
        "headers" | "query" => service_moves,
        "oauth" => *name == "clientSecret" && (service_moves || moves("/credential/tokenUrl")),
        _ => false,
    };
    secrets(&mut runtime).filter(follows).map(|(map, name, _)| (map.into(), name.clone())).collect()
}

/// Each secret value in a manifest, after the map that holds it and its name.
fn secrets(manifest: &mut Value) -> impl Iterator<Item = (&str, &String, &mut Value)> {
    let runtime = manifest.get_mut("runtime").and_then(Value::as_object_mut).into_iter().flatten();
    let maps = runtime.filter(|(map, _)| SECRET_MAPS.contains(&map.as_str()));
    let values =
        maps.flat_map(|(map, values)| values.as_object_mut().into_iter().flatten().map(|(n, v)| (map.as_str(), n, v)));
    values.filter(|(map, name, _)| !Values::is_public(map, name))
}

//! Creating, editing and deleting an HTTP plugin's tools, and switching any tool.

use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use mortise_runtime::{
    Definition,
    model::{
        Tool,
        http::{HttpConfig, Parameter, ResponseField},
        manifest::EffectDeclaration,
    },
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Segment,
    filter::PluginType,
    patch::{Entries, Field, IfMatch, etag, require},
    tools::{current, find},
};
use crate::{body::JsonBody, problem::Problem, roles::Administrator, router::App};

/// A new tool needs "name", "description", and "httpConfig" with "method" and "path". Each parameter needs a name and
/// a description. In an edit, a key that is left out is kept and a null one is cleared, also inside "httpConfig".
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct ToolFields {
    name: Field<String>,
    alias: Field<String>,
    title: Field<String>,
    description: Field<String>,
    icon: Field<String>,
    enabled: Option<bool>,
    #[schemars(with = "Option<HttpConfig>")]
    http_config: Entries<Value>,
    params_schema: Field<Vec<Parameter>>,
    response_schema: Field<Vec<ResponseField>>,
    /// Null goes back to the default: readonly for GET, and write for the other methods.
    effect: Field<EffectDeclaration>,
    #[serde(rename = "_meta")]
    meta: Field<Map<String, Value>>,
}

impl ToolFields {
    fn apply(&self, tool: &mut Value, creating: bool) -> Result<(), Problem> {
        require("name", &self.name, creating)?;
        require("description", &self.description, creating)?;
        for (key, field) in self.texts() {
            field.apply(tool, key);
        }
        self.http_config.merge(tool, "httpConfig");
        self.params_schema.apply(tool, "paramsSchema");
        self.response_schema.apply(tool, "responseSchema");
        self.effect.apply(tool, "effect");
        self.meta.apply(tool, "_meta");
        if let Some(enabled) = self.enabled {
            tool["enabled"] = enabled.into();
        }

        if let Some(key) = ["method", "path"].into_iter().find(|key| is_blank(&tool["httpConfig"][key])) {
            return Err(Problem::bad_request(format!("httpConfig.{key} is required and cannot be empty")));
        }
        let lists =
            [("paramsSchema", self.params_schema.is_given()), ("responseSchema", self.response_schema.is_given())];
        lists.into_iter().filter(|(_, given)| *given).try_for_each(|(key, _)| require_described(&tool[key], key))
    }

    fn texts(&self) -> [(&str, &Field<String>); 5] {
        let Self { name, alias, title, description, icon, .. } = self;
        [("name", name), ("alias", alias), ("title", title), ("description", description), ("icon", icon)]
    }

    /// Whether it touches more than the switch.
    fn edits(&self) -> bool {
        self.texts().iter().any(|(_, field)| field.is_given())
            || self.http_config.is_given()
            || self.params_schema.is_given()
            || self.response_schema.is_given()
            || self.effect.is_given()
            || self.meta.is_given()
    }
}

fn is_blank(text: &Value) -> bool {
    text.as_str().map_or(text.is_null(), |text| text.trim().is_empty())
}

fn require_described(rows: &Value, place: &str) -> Result<(), Problem> {
    for (index, row) in rows.as_array().into_iter().flatten().enumerate() {
        if let Some(key) = ["name", "description"].into_iter().find(|key| is_blank(&row[key])) {
            return Err(Problem::bad_request(format!("{place}[{index}].{key} is required and cannot be empty")));
        }
        require_described(&row["children"], &format!("{place}[{index}].children"))?;
    }
    Ok(())
}

fn refuse_for_mcp(kind: PluginType) -> Result<(), Problem> {
    let message = "an MCP plugin's tools come from its server; they can only be enabled or disabled";
    if kind == PluginType::Mcp { Err(Problem(StatusCode::CONFLICT, message.into())) } else { Ok(()) }
}

fn check_version(expected: &IfMatch, definition: &Definition, tool: &Tool) -> Result<(), Problem> {
    expected.check(&etag(definition.tool_histories.get(tool.spec.key()), tool.enabled))
}

pub(super) async fn create(
    Administrator(author): Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(fields): JsonBody<ToolFields>,
) -> Result<Response, Problem> {
    let _turn = app.editing.lock().await;
    let plugin = app.runtime.plugin(&id)?;
    refuse_for_mcp(PluginType::of(&plugin))?;
    let add = |definition: &mut Definition| {
        let mut tool = json!({});
        fields.apply(&mut tool, true).map(|()| definition.add_tool(tool, &author))
    };
    let key = app.runtime.edit_plugin(plugin.id(), add).await?;
    Ok((StatusCode::CREATED, current(&app, &id, &Tool::id_for(plugin.id(), &key))?).into_response())
}

pub(super) async fn update(
    Administrator(author): Administrator,
    State(app): State<App>,
    Segment((id, tool)): Segment<(String, String)>,
    expected: IfMatch,
    JsonBody(fields): JsonBody<ToolFields>,
) -> Result<Response, Problem> {
    let _turn = app.editing.lock().await;
    let snapshot = app.runtime.snapshot();
    let tool = find(&snapshot, &id, &tool)?;
    let kind = PluginType::of(&tool.plugin);
    if fields.edits() || (kind == PluginType::Http && snapshot.definition(&tool.plugin).is_some()) {
        refuse_for_mcp(kind)?;
        let edit = |definition: &mut Definition| {
            check_version(&expected, definition, tool)?;
            fields.apply(definition.edit_tool(tool.spec.key(), &author)?, false)
        };
        app.runtime.edit_plugin(tool.plugin.id(), edit).await?;
    } else {
        expected.switch(tool.enabled, fields.enabled, |enabled| app.runtime.set_tool_enabled(tool, enabled)).await?;
    }
    current(&app, &id, &tool.id)
}

pub(super) async fn delete(
    Administrator(author): Administrator,
    State(app): State<App>,
    Segment((id, tool)): Segment<(String, String)>,
    expected: IfMatch,
) -> Result<StatusCode, Problem> {
    let _turn = app.editing.lock().await;
    let snapshot = app.runtime.snapshot();
    let tool = find(&snapshot, &id, &tool)?;
    refuse_for_mcp(PluginType::of(&tool.plugin))?;
    let delete = |definition: &mut Definition| {
        check_version(&expected, definition, tool)?;
        Ok::<_, Problem>(definition.delete_tool(tool.spec.key(), &author)?)
    };
    app.runtime.edit_plugin(tool.plugin.id(), delete).await.map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn restore(
    Administrator(author): Administrator,
    State(app): State<App>,
    Segment((id, tool)): Segment<(String, String)>,
) -> Result<Response, Problem> {
    let _turn = app.editing.lock().await;
    let plugin = app.runtime.plugin(&id)?;
    let restore = |definition: &mut Definition| {
        let restored =
            definition.restore_tool(|name, key| name == tool || Tool::id_for(plugin.id(), key) == tool, &author);
        restored.ok_or_else(|| Problem::not_found(format!("{id} has no deleted tool {tool:?}")))
    };
    let key = app.runtime.edit_plugin(plugin.id(), restore).await?;
    current(&app, &id, &Tool::id_for(plugin.id(), &key))
}

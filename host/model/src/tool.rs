use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::{
    Caller, Denial, Diagnostic, Digest, Effect, Plugin, PluginId, PointId, Schema, Source,
    apps::{Audience, Binding},
    manifest::ToolDeclaration,
    schema::{plain_object, with_object_properties},
};

/// A tool declaration whose schemas compile.
#[derive(Debug)]
pub struct ToolSpec {
    pub declaration: ToolDeclaration,
    /// Where the declaration stands in the manifest.
    pub(crate) pointer: String,
    pub binding: Binding,
    pub input: Schema,
    pub output: Option<Schema>,
    /// The input schema as clients and models see it.
    pub published_input: Arc<Map<String, Value>>,
    pub published_output: Option<Arc<Map<String, Value>>>,
    /// Whether MCP clients may have to repeat some arguments in HTTP headers.
    pub mirrors_headers: bool,
}

impl ToolSpec {
    /// What its stable id is made from.
    pub fn key(&self) -> &str {
        self.declaration.key.as_ref().unwrap_or(&self.declaration.name)
    }

    /// Whether an MCP server says that the tool changes nothing.
    pub fn hints_readonly(&self) -> bool {
        self.declaration.upstream.get("annotations").is_some_and(|hints| hints["readOnlyHint"] == true)
    }

    pub(crate) fn compile(
        declaration: ToolDeclaration,
        source: &Source,
        pointer: String,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Arc<Self>> {
        let name = &declaration.name;
        let any_object = || Arc::new(Map::from_iter([("type".into(), json!("object"))]));
        let input_schema = &declaration.input_schema.clone().unwrap_or_else(any_object);
        let mut compile = |schema, key| {
            compile_schema(schema, source, &format!("{pointer}/{key}"), &format!("the {key} of {name:?}"), problems)
        };
        let input = compile(input_schema.clone(), "inputSchema");
        let output = declaration.output_schema.clone().map(|schema| compile(schema, "outputSchema").ok_or(()));
        let (input, output) = (input?, output.transpose().ok()?);
        let Some(published_input) = plain_object(input_schema) else {
            problems.push(source.error(
                &format!("{pointer}/inputSchema"),
                format!("the tool {name:?} is withheld: its inputSchema admits no object"),
                r#"arguments are always an object; wrap the value: {"type": "object", "properties": {"value": …}}"#,
            ));
            return None;
        };
        let published_output =
            declaration.output_schema.as_ref().map(|schema| shared(schema, with_object_properties(Map::clone(schema))));
        let mirrors_headers = serde_json::to_string(input_schema).is_ok_and(|json| json.contains("x-mcp-header"));
        Some(Arc::new(Self {
            mirrors_headers,
            binding: Binding::read(declaration.meta.as_ref()),
            pointer,
            input,
            output,
            published_input: shared(input_schema, published_input),
            published_output,
            declaration,
        }))
    }
}

/// Most schemas are published as they are declared, and are then kept only once.
fn shared(declared: &Arc<Map<String, Value>>, published: Map<String, Value>) -> Arc<Map<String, Value>> {
    if **declared == published { declared.clone() } else { Arc::new(published) }
}

pub(crate) fn compile_schema(
    schema: impl Into<Arc<Map<String, Value>>>,
    source: &Source,
    pointer: &str,
    what: &str,
    problems: &mut Vec<Diagnostic>,
) -> Option<Schema> {
    let help =
        "correct the JSON Schema; a $ref must point inside it, and a pattern has no look-around or backreference";
    Schema::compile(schema)
        .map_err(|fault| {
            let message = format!("{what} is not a usable schema: {}", fault.message);
            problems.push(source.error(&format!("{pointer}{}", fault.pointer), message, help));
        })
        .ok()
}

/// A tool that can be called.
#[derive(Debug)]
pub struct Tool {
    pub plugin: Arc<Plugin>,
    pub spec: Arc<ToolSpec>,
    /// `<plugin id>__<tool>`.
    pub canonical_name: String,
    /// The name that MCP clients and models see.
    pub wire_name: String,
    /// Stays the same for workflows, whatever the tool is called.
    pub id: String,
    /// Its own switch, whatever its plugin's is.
    pub enabled: bool,
    pub effect: Effect,
    /// The point through whose `toolsAt` it was declared.
    pub point: Option<PointId>,
}

impl Tool {
    /// The stable id of the tool with this key. It has no `_`, so it is never a tool's name.
    pub fn id_for(plugin: &PluginId, key: &str) -> String {
        format!("tool-{}", hex::encode(&Digest::of(format!("{plugin}/{key}").as_bytes()).0[..12]))
    }

    /// The name that its plugin knows it by.
    pub fn name(&self) -> &str {
        &self.spec.declaration.name
    }

    pub fn is_open_to(&self, caller: &Caller) -> bool {
        self.effect <= caller.ceiling && self.spec.binding.is_visible_to(caller.audience) && self.is_in_reach_of(caller)
    }

    fn is_in_reach_of(&self, caller: &Caller) -> bool {
        let id = self.plugin.id();
        caller.reaches(id)
            || (caller.plugin.as_ref().is_none_or(|own| own == id) && caller.has_in_scope(&self.canonical_name))
    }

    /// Like [`Self::is_open_to`], with the reason.
    pub fn admits(&self, caller: &Caller) -> Result<(), Denial> {
        let (right, reason) = match () {
            () if self.is_open_to(caller) => return Ok(()),
            () if !self.is_in_reach_of(caller) => return caller.require_reach(self.plugin.id()),
            () if !self.spec.binding.is_visible_to(caller.audience) => {
                let (key, who) = if caller.audience == Audience::App { ("app", "views") } else { ("model", "models") };
                (format!("visibility:{key}"), format!("{} is not open to {who}", self.wire_name))
            }
            () => (
                "write".into(),
                format!("{} changes things, and the caller is limited to readonly tools", self.wire_name),
            ),
        };
        Err(Denial { right, reason })
    }

    /// How far its effect can be relied on.
    pub fn guarantee(&self) -> &'static str {
        if self.plugin.package.component_path().is_some() { "enforced" } else { "declared" }
    }

    pub fn title(&self) -> &str {
        self.spec.declaration.title.as_deref().unwrap_or(self.name())
    }
}

//! What an upstream MCP server offers.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::{Diagnostic, Package, Source, ToolSpec, manifest::ToolDeclaration};

type Object = Map<String, Value>;

/// What a plugin offers besides tools, as the items of MCP's lists, under the plugin's own names and URIs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offer {
    pub resources: Vec<Object>,
    pub resource_templates: Vec<Object>,
    pub prompts: Vec<Object>,
}

#[derive(Debug, Default)]
pub struct Discovery {
    pub(crate) tools: Vec<Arc<ToolSpec>>,
    pub offer: Offer,
    /// Why some tools are withheld. They are warnings, since the plugin's author cannot fix them.
    pub(crate) problems: Vec<Diagnostic>,
}

impl Discovery {
    /// `tools` are the items of the server's `tools/list`.
    pub fn new(package: &Package, tools: Vec<Object>, offer: Offer) -> Self {
        let mut problems = Vec::new();
        let tools = tools.into_iter().filter_map(|tool| compile(tool, &package.source, &mut problems)).collect();
        Self { tools, offer, problems: problems.into_iter().map(Diagnostic::into_warning).collect() }
    }
}

fn compile(mut tool: Object, source: &Source, problems: &mut Vec<Diagnostic>) -> Option<Arc<ToolSpec>> {
    const POINTER: &str = "/runtime";
    // Only MCP's own keys are read, so that a server cannot declare its effect or take another tool's id.
    let known = ["name", "title", "description", "inputSchema", "outputSchema", "_meta"];
    let known: Object =
        known.into_iter().filter_map(|key| tool.shift_remove_entry(key)).filter(|(_, v)| !v.is_null()).collect();
    let name = known.get("name").cloned().unwrap_or(json!(null));
    match serde_json::from_value::<ToolDeclaration>(known.into()) {
        Ok(declaration) => {
            ToolSpec::compile(ToolDeclaration { upstream: tool, ..declaration }, source, POINTER.into(), problems)
        }
        Err(error) => {
            problems.push(source.error(
                POINTER,
                format!("the server's tool {name} is withheld: {error}"),
                "tell its maker",
            ));
            None
        }
    }
}

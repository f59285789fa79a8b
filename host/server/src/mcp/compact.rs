//! `/mcp/compact`: four fixed tools that stand for all skills and tools, however many there are.

use std::sync::{Arc, LazyLock};

use mortise_runtime::model::{Schema, Tool};
use mortise_skills::{Place, activation, text_of};
use rmcp::{
    ErrorData,
    model::{self as mcp, CallToolResult, ContentBlock, JsonObject, ToolAnnotations},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalogue::Catalogue;
use crate::skills::{Library, with_library};

pub(super) const INSTRUCTIONS: &str = "Skills (instructions for a kind of task) and tools are found with `search`. \
    Search before you start a task, load a skill that fits with `load_skill`, and run tools with `call_tool`.";

const DEFAULT_RESULTS: usize = 8;
const MAX_RESULTS: usize = 50;
/// Of a doc in one reply, in bytes.
const DOC_PAGE: usize = 64 << 10;

pub(super) static TOOLS: LazyLock<[mcp::Tool; 4]> = LazyLock::new(|| {
    let skill = json!({ "type": "string", "description": "The skill's name, as `search` gives it." });
    [
        tool(
            "search",
            "Finds skills and tools by keywords, in English or Chinese. Without a query it lists the first ones.",
            json!({
                "query": { "type": "string", "description": "Keywords for the task." },
                "limit": { "type": "integer", "minimum": 1, "maximum": MAX_RESULTS, "default": DEFAULT_RESULTS },
            }),
            &[],
        ),
        tool(
            "load_skill",
            "Gives a skill's instructions, and lists its docs, files and tools.",
            json!({ "skill": skill }),
            &["skill"],
        ),
        tool(
            "read_skill_doc",
            "Reads one doc or file of a skill.",
            json!({
                "skill": skill,
                "doc": { "type": "string", "description": "A doc's id or a file's path, as `load_skill` lists it." },
                "offset": { "type": "integer", "minimum": 0, "description": "Where to go on in a long one." },
            }),
            &["skill", "doc"],
        ),
        tool(
            "call_tool",
            "Calls a tool that `search` or `load_skill` gave. It may change things, unless the tool is read-only.",
            json!({
                "name": { "type": "string" },
                "arguments": { "type": "object", "description": "They must fit the tool's inputSchema." },
            }),
            &["name"],
        ),
    ]
});

static SCHEMAS: LazyLock<[Schema; 4]> =
    LazyLock::new(|| TOOLS.each_ref().map(|tool| Schema::compile(tool.input_schema.clone()).expect("a valid schema")));

fn tool(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> mcp::Tool {
    let schema =
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    let mut tool = mcp::Tool::new(name, description, Arc::new(mcp::object(schema)));
    let reads = name != "call_tool";
    tool.annotations =
        Some(ToolAnnotations::new().read_only(reads).destructive(!reads).idempotent(reads).open_world(!reads));
    tool
}

#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
enum Request {
    Search { query: Option<String>, limit: Option<usize> },
    LoadSkill { skill: String },
    ReadSkillDoc { skill: String, doc: String, offset: Option<usize> },
    CallTool { name: String, arguments: Option<JsonObject> },
}

pub(super) enum Step {
    Answer(CallToolResult),
    /// The handler makes this call as it makes any other, so the same policy, progress and cancellation apply.
    Call(Box<mortise_runtime::Call>, Option<JsonObject>),
}

pub(super) async fn step(catalogue: &Catalogue, name: &str, arguments: Option<JsonObject>) -> Result<Step, ErrorData> {
    let schema = &SCHEMAS[TOOLS.iter().position(|tool| tool.name == name).ok_or_else(|| {
        ErrorData::invalid_params("this endpoint has only search, load_skill, read_skill_doc and call_tool", None)
    })?];
    let arguments = Value::from(arguments.unwrap_or_default());
    let request = schema.check(&arguments).and_then(|()| {
        serde_json::from_value(json!({ "tool": name, "arguments": arguments })).map_err(|error| error.to_string())
    });
    let (runtime, caller, shown) = (&catalogue.runtime, &catalogue.caller, catalogue.clone());
    let answer = match request {
        Err(cause) => Err(format!("invalid arguments for {name}: {cause}")),
        Ok(Request::CallTool { name, arguments }) => match catalogue.find(&name) {
            Ok(call) => return Ok(Step::Call(call.into(), arguments)),
            Err(unknown) => Err(unknown.to_string()),
        },
        Ok(Request::Search { query, limit }) => {
            let (query, limit) = (query.unwrap_or_default(), limit.unwrap_or(DEFAULT_RESULTS));
            Ok(with_library(runtime, caller, move |library| search(library, &shown, query.trim(), limit)).await)
        }
        Ok(Request::LoadSkill { skill }) => {
            with_library(runtime, caller, move |library| load(library, &shown, &skill).map(text)).await
        }
        Ok(Request::ReadSkillDoc { skill, doc, offset }) => {
            with_library(runtime, caller, move |library| read(library, &skill, &doc, offset.unwrap_or(0)).map(text))
                .await
        }
    };
    Ok(Step::Answer(answer.unwrap_or_else(|cause| CallToolResult::error(vec![ContentBlock::text(cause)]))))
}

fn text(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

fn search(library: &Library, catalogue: &Catalogue, query: &str, limit: usize) -> CallToolResult {
    let index = library.index();
    let (skills, tools): (Vec<_>, Vec<_>) = if query.is_empty() {
        let tools = library.snapshot.registry.tools.iter().map(Arc::as_ref).filter(|tool| catalogue.shows(tool));
        (index.select(&Place::ANYWHERE).take(limit).collect(), tools.take(limit).collect())
    } else {
        (index.search(&Place::ANYWHERE, query, limit), library.search_tools(query, limit, |tool| catalogue.shows(tool)))
    };
    let skills: Vec<_> =
        skills.iter().map(|entry| json!({ "name": entry.key(), "description": entry.description() })).collect();
    let tools: Vec<_> = tools.into_iter().map(|tool| definition(catalogue, tool)).collect();
    CallToolResult::structured(json!({ "skills": skills, "tools": tools }))
}

fn definition(catalogue: &Catalogue, tool: &Tool) -> Value {
    let shown = catalogue.describe(tool);
    json!({ "name": shown.name, "description": shown.description, "effect": tool.effect, "inputSchema": shown.input_schema })
}

fn load(library: &Library, catalogue: &Catalogue, name: &str) -> Result<String, String> {
    let entry = library.index().find(&Place::ANYWHERE, name).map_err(|error| error.to_string())?;
    let shelved = library.shelved(entry);
    let instructions =
        library.instructions(shelved).map_err(|error| format!("cannot read the instructions of {name}: {error}"))?;
    let mut text =
        activation(entry.key(), &shelved.skill, &instructions, &library.files_of(shelved), &[], "read_skill_doc");
    let tools = library.tools_of(shelved).filter(|tool| catalogue.shows(tool));
    let tools: String = tools.map(|tool| format!("- {}\n", definition(catalogue, tool))).collect();
    if !tools.is_empty() {
        text = format!("{text}\n## Tools (run one with call_tool)\n{tools}");
    }
    Ok(text)
}

fn read(library: &Library, name: &str, doc: &str, offset: usize) -> Result<String, String> {
    let shelved = library.shelved(library.index().find(&Place::ANYWHERE, name).map_err(|error| error.to_string())?);
    let source =
        shelved.skill.doc_source(doc).ok_or_else(|| format!("{name} has no doc {doc:?}; load_skill lists them"))?;
    let bytes = library
        .read(shelved, &source)
        .map_err(|error| format!("cannot read {doc:?}: {error}; load_skill lists what there is"))?;
    let text = text_of(&bytes);
    if text.contains('\0') {
        return Err(format!("{doc:?} is not text; it is the resource {} on /mcp", shelved.uri(doc)));
    }
    if offset > text.len() {
        return Err(format!("the offset is past the end of {doc:?}, which is {} bytes", text.len()));
    }
    let (start, end) = (text.floor_char_boundary(offset), text.floor_char_boundary(offset + DOC_PAGE));
    let more = if end < text.len() {
        format!("\n\n[Cut here. Go on with offset {end}, of {}.]", text.len())
    } else {
        String::new()
    };
    Ok(format!("{}{more}", &text[start..end]))
}

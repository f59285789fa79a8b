//! Runs one case, and judges its result.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use axum::{Router, body::to_bytes};
use http::{Request, header};
use mortise_runtime::{
    Runtime,
    model::{Caller, Plugin, apps::Audience, manifest},
    random_key,
};
use mortise_server::Access;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::{
    cases::{Action, Case},
    diff::{OtherKeys, differences, shown},
};

pub struct Trial {
    runtime: Runtime,
    plugin: Arc<Plugin>,
    /// Skills and resources are read as an MCP client reads them.
    router: Router,
    token: String,
}

impl Trial {
    pub fn new(runtime: Runtime, plugin: Arc<Plugin>) -> Self {
        let token = random_key();
        let router = mortise_server::router(runtime.clone(), Access::new(&token), CancellationToken::new());
        Self { runtime, plugin, router, token }
    }

    /// What is wrong; nothing if the case passes.
    pub async fn run(&self, case: &Case) -> Vec<String> {
        match self.act(case).await {
            Ok(result) => [self.judge_search(case, &result).into_iter().collect(), judge(case, &result)].concat(),
            Err(error) => vec![format!("{error:#}")],
        }
    }

    /// Returns an MCP tool result, or its like.
    async fn act(&self, case: &Case) -> Result<Value> {
        let id = self.plugin.id();
        let (tool, arguments) = match case.action()? {
            Action::Call { tool, arguments } => return self.call(tool, arguments.cloned().unwrap_or(json!({}))).await,
            Action::Resource(uri) => {
                let read = self.request(&format!("plugins/{id}"), "resources/read", json!({ "uri": uri })).await?;
                return Ok(json!({ "content": read["contents"] }));
            }
            Action::Search(query) => ("search", json!({ "query": query })),
            Action::Skill { id: skill, doc: None } => ("load_skill", json!({ "skill": format!("{id}/{skill}") })),
            Action::Skill { id: skill, doc } => {
                ("read_skill_doc", json!({ "skill": format!("{id}/{skill}"), "doc": doc }))
            }
        };
        self.request("compact", "tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        let is_mcp = matches!(self.plugin.package.manifest.runtime, Some(manifest::Runtime::Mcp(_)));
        ensure!(!is_mcp, "an MCP server runs outside the sandbox, so its tools cannot be tested here");
        let caller = Caller { audience: Audience::Any, ..Caller::user("test") };
        let result = self.runtime.call(&caller, &format!("{}__{name}", self.plugin.id()), arguments).await?;
        Ok(serde_json::to_value(result)?)
    }

    async fn request(&self, endpoint: &str, method: &str, params: Value) -> Result<Value> {
        let request = Request::post(format!("http://localhost/mcp/{endpoint}"))
            .header(header::AUTHORIZATION, format!("Bearer {}", self.token))
            .body(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string())?;
        let body = self.router.clone().oneshot(request).await?.into_body();
        let mut reply: Value = serde_json::from_slice(&to_bytes(body, usize::MAX).await?)?;
        if let Some(message) = reply["error"]["message"].as_str() {
            bail!("{message}");
        }
        reply.get_mut("result").map(Value::take).context("the reply has no result")
    }

    /// The skill must come first, among the bundled ones and those of `--plugins` too.
    fn judge_search(&self, case: &Case, result: &Value) -> Option<String> {
        let wanted = format!("{}/{}", self.plugin.id(), case.finds.as_ref()?);
        match result["structuredContent"]["skills"][0]["name"].as_str() {
            Some(first) if first == wanted => None,
            Some(first) => Some(format!("expected to find {wanted} first, but found {first}")),
            None => Some(format!("expected to find {wanted}, but no description has these words")),
        }
    }
}

fn judge(case: &Case, result: &Value) -> Vec<String> {
    let blocks = result["content"].as_array().into_iter().flatten();
    let text = blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
    match (&case.error, result["isError"] == true) {
        (None, true) => return vec![format!("it failed: {text}")],
        (Some(error), false) => {
            return vec![format!("expected an error with {error:?}, but it returned {}", shown(&text.into()))];
        }
        _ => {}
    }

    let mut faults = Vec::new();
    for part in [&case.error, &case.text].into_iter().flatten().filter(|part| !text.contains(*part)) {
        faults.push(format!("expected {part:?} in {}", shown(&text.as_str().into())));
    }
    for (expected, other_keys) in [(&case.result, OtherKeys::Differ), (&case.includes, OtherKeys::AreIgnored)] {
        match (expected, result.get("structuredContent")) {
            (Some(expected), Some(actual)) => faults.extend(differences("result", expected, actual, other_keys)),
            (Some(_), None) => faults.push(format!("expected JSON, got the text {}", shown(&text.as_str().into()))),
            (None, _) => {}
        }
    }
    faults
}

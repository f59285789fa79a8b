//! A guest's calls to other tools. They take the one pipeline, with the callee's own rights.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use mortise_model::{Caller, Denial, Effect, Tool, ToolResult, apps::Audience, limits::NESTED_CALLS};
use mortise_sandbox::{Catalogue, NestedCall, ServiceError};
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::CallServices;
use crate::{Call, admission::LANES, approvals::redeem, observation::Lineage};

const CALLS_AT_ONCE: usize = 16;

impl CallServices {
    /// The caller, as the tools that this call reaches see them.
    fn delegate(&self) -> Caller {
        let (caller, rights) = (&self.call.caller, &self.call.rights);
        Caller {
            ceiling: caller.ceiling.min(rights.effect),
            // A token limited to this plugin may use whatever this plugin may.
            plugin: caller.plugin.clone().filter(|limit| limit != rights.plugin.id()),
            // What a view was given ends with the tool that it called.
            audience: Audience::Model,
            file: None,
            ..caller.clone()
        }
    }

    fn authorise(&self, delegate: &Caller, tool: &Tool) -> Result<(), Denial> {
        self.call.rights.call(tool)?;
        if tool.effect == Effect::Write {
            self.call.rights.require_write_effect(&format!("tools.write:{}", tool.canonical_name))?;
        }
        tool.admits(delegate)
    }

    fn prepare(&self, name: &str, arguments: &str) -> Result<(Call, Value), ServiceError> {
        let too_deep = || ServiceError::Limit(format!("tool calls nest at most {} deep", LANES - 1));
        let (lane, delegate) = (self.call.lane.next().ok_or_else(too_deep)?, self.delegate());
        let Lineage { chain, trace } = &self.call.lineage;
        let chain = chain.iter().chain([self.call.rights.plugin.id()]).cloned().collect();
        let call = self.call.runtime.prepare(&delegate, name).map_err(ServiceError::failed)?;
        let call = call.nested(lane, Lineage { chain, trace: trace.clone() });
        self.authorise(&delegate, call.tool())?;
        let invalid = |error| ServiceError::failed(format!("the arguments are not valid JSON: {error}"));
        Ok((call, serde_json::from_str(arguments).map_err(invalid)?))
    }

    async fn call_one(&self, request: NestedCall) -> Result<ToolResult, ServiceError> {
        let (call, arguments) = self.prepare(&request.name, &request.arguments)?;
        if call.tool().effect == Effect::Write {
            let ticket = request.approval.and_then(|id| self.tickets.lock().remove(&id));
            let patience = Duration::from_millis(self.call.runtime.limits().approval_ms as u64);
            redeem(ticket, call.tool(), &arguments, patience).await?;
            // The wait may have been long, and the tool disabled meanwhile.
            return run(self.prepare(&request.name, &request.arguments)?.0, arguments).await;
        }
        run(call, arguments).await
    }
}

/// In a task of its own, so that it does not run on its caller's Wasm stack.
async fn run(call: Call, arguments: Value) -> Result<ToolResult, ServiceError> {
    AbortOnDropHandle::new(tokio::spawn(call.run(arguments))).await.map_err(ServiceError::failed)
}

fn describe(tool: &Tool) -> String {
    let described = json!({
        "name": tool.canonical_name,
        "wireName": tool.wire_name,
        "plugin": tool.plugin.id(),
        "description": tool.spec.declaration.description,
        "inputSchema": tool.spec.published_input,
        "readonly": tool.effect == Effect::Readonly,
        "hasView": tool.spec.binding.resource_uri.is_some(),
    });
    described.to_string()
}

#[async_trait]
impl Catalogue for CallServices {
    fn tools(&self) -> Vec<String> {
        let (delegate, tools) = (self.delegate(), self.call.snapshot.registry.tools.iter());
        tools
            .filter(|tool| tool.point.is_none() && self.authorise(&delegate, tool).is_ok())
            .map(|tool| describe(tool))
            .collect()
    }

    fn describe(&self, name: &str) -> Option<String> {
        let tool = self.call.snapshot.registry.tool(name)?;
        self.authorise(&self.delegate(), tool).is_ok().then(|| describe(tool))
    }

    fn request_approval(&self, name: &str, arguments: &str) -> Result<String, ServiceError> {
        let (call, arguments) = self.prepare(name, arguments)?;
        // The user should not be asked about a call that cannot work.
        call.validate(&arguments).map_err(ServiceError::Failed)?;
        let mut tickets = self.tickets.lock();
        if tickets.len() >= NESTED_CALLS {
            return Err(ServiceError::Limit(format!("a call has at most {NESTED_CALLS} approvals pending")));
        }
        let ticket =
            self.call.runtime.approvals().ask(&self.call.caller, self.call.rights.plugin.id(), call.tool(), arguments);
        let id = ticket.approval.id.clone();
        tickets.insert(id.clone(), ticket);
        Ok(id)
    }

    async fn call(&self, requests: Vec<NestedCall>) -> Vec<String> {
        let calls = stream::iter(requests).enumerate().map(|(index, request)| async move {
            if index >= NESTED_CALLS {
                return ToolResult::error(format!("at most {NESTED_CALLS} calls can be made at once"));
            }
            self.call_one(request).await.unwrap_or_else(|error| {
                if let ServiceError::Denied(denial) = &error {
                    self.record_denial(denial);
                }
                ToolResult::error(error.to_string())
            })
        });
        // The results wait on the host until all are in, so they are held to what the guest could take.
        let (limit, mut total) = (self.call.runtime.limits().memory_bytes, 0);
        let encode = |result: &ToolResult| serde_json::to_string(result).expect("a result is JSON");
        let within_limit = move |result| {
            let json = encode(&result);
            total += json.len();
            if total <= limit {
                return json;
            }
            encode(&ToolResult::error(format!(
                "the call ran, but the results together pass the limit memory-bytes ({limit})"
            )))
        };
        calls.buffered(CALLS_AT_ONCE).map(within_limit).collect().await
    }
}

//! What actually runs a call, for each kind of plugin. Only the pipeline reaches these.

mod declared;
mod http;
mod mcp;
mod native;
mod wasm;

pub use http::RequestPreview;
pub(crate) use http::preview;
pub use mcp::{Health, ResourceWatch};
pub(crate) use mcp::{Upstreams, follow_sign_ins, resume_for_peers};
use mortise_model::{Reply, Tool, manifest::Runtime};
use serde_json::{Map, Value};

use crate::{exchange::Failure, launch::Launch};

// The remote backends are boxed so that their large futures do not weigh on every sandboxed call.
pub(crate) async fn call_tool(launch: Box<Launch>, tool: &Tool, arguments: Value) -> Result<Reply, Failure> {
    match &tool.plugin.package.manifest.runtime {
        Some(Runtime::Http(service)) => Box::pin(http::call_tool(launch, service, tool, arguments)).await,
        Some(Runtime::Mcp(_)) => Box::pin(mcp::call_tool(launch, tool, arguments)).await,
        Some(Runtime::Wasm(_)) => wasm::call_tool(launch, tool, arguments).await,
        None => Box::pin(native::call_tool(launch, tool, arguments)).await,
    }
}

/// An MCP request other than a tool call, such as `resources/read`, with the plugin's own names in `params`.
pub(crate) async fn request(launch: Box<Launch>, method: &str, params: Map<String, Value>) -> Result<Value, Failure> {
    match &launch.rights.plugin.package.manifest.runtime {
        Some(Runtime::Mcp(_)) => mcp::request(launch, method, params).await,
        _ => declared::request(launch, method, params).await,
    }
}

use mortise_model::{Reply, Tool, manifest::HttpService};
use serde_json::Value;

use crate::{exchange::Failure, launch::Launch};

pub(super) async fn call_tool(launch: Launch, _: &HttpService, _: &Tool, _: Value) -> Result<Reply, Failure> {
    let (_slot, deadline) = launch.admit(launch.runtime.limits().time_ms).await.map_err(Failure::new)?;
    let (_egress, _policy) = (launch.runtime.egress(), launch.remote_policy(deadline));
    Err(Failure::new("HTTP tools cannot run yet"))
}

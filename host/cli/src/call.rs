use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use mortise_runtime::{
    Config, Runtime, decode_text,
    model::{Caller, ToolResult},
};

pub async fn run(config: Config, tool: &str, arguments: &str) -> Result<bool> {
    let arguments = if arguments == "-" { read_input(config.limits.request_bytes)? } else { arguments.into() };
    let runtime = Runtime::start(Config { watch: false, ..config }).await?;
    let result = match serde_json::from_str(&arguments) {
        Ok(arguments) => (runtime.call(&Caller::administrator(), tool, arguments).await)
            .unwrap_or_else(|unknown| ToolResult::error(unknown.to_string())),
        Err(error) => ToolResult::error(format!("the arguments are not valid JSON: {error}")),
    };
    let printed = crate::output::report(&result, serde_json::to_string_pretty(&result)?);
    runtime.disconnect().await;
    printed?;
    Ok(!result.is_error)
}

fn read_input(limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, "the input is larger than the limit request-bytes ({limit})");
    Ok(decode_text(&bytes).map_err(|line| anyhow!("line {line} of the input is not UTF-8"))?.into())
}

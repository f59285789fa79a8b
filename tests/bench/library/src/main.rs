//! `bench-library PLUGIN BYTES SECONDS RUNS` prints, for each run, the microseconds of a call to the echo through the
//! library and of one to a bare fresh instance: Wasmtime alone, with the host's own engine settings.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use mortise_runtime::{Config, Runtime, model::Caller};
use serde_json::json;
use wasmtime::{
    Result, Store, bail,
    component::{Component, Linker},
    ensure,
    error::Context,
};

async fn microseconds(length: Duration, mut call: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    let (start, mut calls) = (Instant::now(), 0.0);
    while start.elapsed() < length {
        call().await?;
        calls += 1.0;
    }
    Ok(start.elapsed().as_secs_f64() * 1e6 / calls)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, plugin, bytes, seconds, runs] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: bench-library PLUGIN BYTES SECONDS RUNS");
    };
    let (plugin, length) = (PathBuf::from(plugin), Duration::from_secs(seconds.parse()?));
    let arguments = json!({ "text": "x".repeat(bytes.parse()?) });

    let data = tempfile::tempdir()?;
    let runtime = Runtime::start(Config { plugins: vec![plugin.clone()], ..Config::new(data.path()) }).await?;
    let caller = Caller::administrator();
    let mut through_library = async || {
        let result = runtime.call(&caller, "example.echo__echo", arguments.clone()).await?;
        ensure!(result.structured.as_ref() == Some(&arguments), "wrong result: {result:?}");
        Ok(())
    };

    let engine = mortise_sandbox::engine(runtime.limits(), 1, 1)?;
    let component = Component::from_file(&engine, plugin.join("plugin.wasm"))?;
    let mut linker = Linker::new(&engine);
    linker.define_unknown_imports_as_traps(&component)?;
    let (linked, text) = (linker.instantiate_pre(&component)?, arguments.to_string());
    let tools = component.get_export_index(None, "mortise:plugin/tools@0.1.0");
    let export = component.get_export_index(tools.as_ref(), "call").context("it exports no tools")?;
    let mut bare = async || {
        let mut store = Store::new(&engine, ());
        store.set_epoch_deadline(1);
        let call = linked.instantiate(&mut store)?.get_typed_func(&mut store, export)?;
        let (result,): (Result<String, String>,) = call.call(&mut store, ("echo", text.as_str()))?;
        ensure!(result.as_ref() == Ok(&text), "wrong result: {result:?}");
        Ok(())
    };

    through_library().await?;
    let mut rounds = Vec::new();
    for _ in 0..runs.parse()? {
        rounds.push([microseconds(length, &mut through_library).await?, microseconds(length, &mut bare).await?]);
    }
    println!("{}", json!(rounds));
    runtime.disconnect().await;
    Ok(())
}

use std::future::{pending, ready};

use mortise_runtime::{
    Config, NativePlugin, Runtime,
    model::{Caller, Effect},
};
use serde_json::{Map, Value, json};

type Anything = Map<String, Value>;

fn plugin() -> NativePlugin {
    NativePlugin::new(json!({ "id": "app", "version": "1.0.0" })).unwrap()
}

async fn start(data: &tempfile::TempDir, plugin: NativePlugin) -> Result<Runtime, mortise_runtime::Error> {
    let mut config = Config { native: vec![plugin], watch: false, ..Config::new(data.path()) };
    config.limits.set("output-bytes", 1024).unwrap();
    config.limits.set("time-ms", 200).unwrap();
    Runtime::start(config).await
}

async fn text(runtime: &Runtime, tool: &str) -> String {
    let result = runtime.call(&Caller::user("someone"), tool, json!({})).await.unwrap();
    json!(result)["content"][0]["text"].as_str().unwrap().into()
}

#[tokio::test]
async fn two_hosts_in_one_process_share_nothing() {
    let answering = |answer: u8| {
        plugin().tool("ask", "Asks.", Effect::Readonly, move |_, _: Anything| ready(Ok::<_, String>(answer)))
    };
    let folders = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
    let (first, second) =
        (start(&folders[0], answering(1)).await.unwrap(), start(&folders[1], answering(2)).await.unwrap());
    assert_eq!([text(&first, "app__ask").await, text(&second, "app__ask").await], ["1", "2"]);
    first.set_enabled(&first.plugin("app").unwrap(), false).await.unwrap();
    assert!(first.prepare(&Caller::user("someone"), "app__ask").is_err());
    assert_eq!(text(&second, "app__ask").await, "2");
}

#[tokio::test]
async fn a_native_tool_is_held_to_the_limits_and_knows_its_organisation() {
    type Outcome = Result<String, String>;
    let plugin = plugin()
        .tool("panic", "Panics.", Effect::Readonly, |_, _: Anything| -> std::future::Ready<Outcome> { panic!("oops") })
        .tool("hang", "Hangs.", Effect::Readonly, |_, _: Anything| pending::<Outcome>())
        .tool("flood", "Floods.", Effect::Readonly, |_, _: Anything| ready(Outcome::Ok("x".repeat(1024))))
        .tool("where", "Tells.", Effect::Readonly, |call, _: Anything| {
            ready(Outcome::Ok(call.runtime.organisation().into()))
        });
    let data = tempfile::tempdir().unwrap();
    let runtime = start(&data, plugin).await.unwrap();
    assert_eq!(text(&runtime, "app__panic").await, "app__panic crashed");
    assert!(text(&runtime, "app__hang").await.contains("time-ms"));
    assert!(text(&runtime, "app__flood").await.contains("output-bytes"));
    assert_eq!(text(&runtime.create_organisation("north").await.unwrap(), "app__where").await, r#""north""#);
}

#[tokio::test]
async fn a_fault_in_a_native_plugin_stops_the_start() {
    let points = json!({ "contributionPoints": [{ "id": "other/point" }] });
    let plugin = NativePlugin::new(json!({ "id": "app", "version": "1.0.0", "contributes": points })).unwrap();
    let error = start(&tempfile::tempdir().unwrap(), plugin).await.err().unwrap();
    assert!(error.to_string().contains("other/point"), "{error}");
}

//! An embedding application's own plugin.

use std::{collections::HashMap, fmt::Display, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use mortise_model::{Caller, Effect, Location, Package, PluginId, Source};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Error, Files, Runtime, loading::Loaded};

pub(crate) type Handler = Arc<dyn Fn(NativeCall, Value) -> BoxFuture<'static, Result<Value, String>> + Send + Sync>;

/// Tools that run as the application's own code, with its points and contributions. Like a bundled plugin, it is in
/// every organisation, and its id is reserved.
#[derive(Clone)]
pub struct NativePlugin {
    pub(crate) id: PluginId,
    manifest: Value,
    pub(crate) handlers: HashMap<String, Handler>,
}

/// Who is calling a native tool.
pub struct NativeCall {
    pub caller: Caller,
    /// The caller's organisation.
    pub runtime: Runtime,
}

impl NativePlugin {
    /// `manifest` is like that of a static plugin.
    pub fn new(manifest: Value) -> Result<Self, Error> {
        let id = manifest["id"].as_str().unwrap_or_default().parse()?;
        let contributes = &manifest["contributes"];
        if !manifest["runtime"].is_null()
            || !contributes["tools"].is_null()
            || !(contributes.is_null() || contributes.is_object())
        {
            return Err(Error::Refused(format!("{id} is native, so its manifest has no runtime and no tools")));
        }
        Ok(Self { id, manifest, handlers: HashMap::new() })
    }

    /// Adds a tool whose input schema is derived from `I`. The host cannot enforce `effect` on native code, so it
    /// trusts it. An error goes to the model as text.
    pub fn tool<I, O, E, F>(
        mut self,
        name: &str,
        description: &str,
        effect: Effect,
        run: impl Fn(NativeCall, I) -> F + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: Serialize,
        E: Display,
        F: Future<Output = Result<O, E>> + Send + 'static,
    {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<I>();
        let tools = &mut self.manifest["contributes"]["tools"];
        let tool =
            json!({ "name": name, "description": description, "inputSchema": schema, "effect": { "kind": effect } });
        match tools.as_array_mut() {
            Some(tools) => tools.push(tool),
            None => *tools = json!([tool]),
        }

        let handler = move |call, arguments| {
            let running = serde_json::from_value(arguments).map(|input| run(call, input));
            async move {
                let running = running.map_err(|error| format!("invalid arguments: {error}"))?;
                let output = running.await.map_err(|error| error.to_string())?;
                serde_json::to_value(output).map_err(|error| error.to_string())
            }
            .boxed()
        };
        self.handlers.insert(name.into(), Arc::new(handler));
        self
    }

    pub(crate) fn load(&self) -> Loaded {
        let location = Location::Native(self.id.clone());
        let source = Source::new(location.to_string(), format!("{:#}", self.manifest));
        Loaded::without_component(Package::read(location, source), Files::none())
    }
}

//! What the macros expand to.

#![allow(missing_docs)]

use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

/// Exports the listed [`tool`](crate::tool) functions from the component. Use it once in a crate.
///
/// `export!(a, b; handler = f)` also exports `f` as the plugin's [HTTP handler](crate::serve).
#[macro_export]
macro_rules! export {
    ($($tool:ty),* ; handler = $handler:path $(,)?) => {
        $crate::export!($($tool),*);

        #[cfg(not(target_arch = "wasm32"))]
        const _: () = {
            #[used]
            static EXPORTED: $crate::serve::Handler = $handler;
        };

        #[cfg(target_arch = "wasm32")]
        const _: () = {
            use $crate::__private::wasip2;
            struct Component;

            impl wasip2::exports::http::incoming_handler::Guest for Component {
                fn handle(request: wasip2::http::types::IncomingRequest, reply: wasip2::http::types::ResponseOutparam) {
                    $crate::__private::handle(request, reply, $handler);
                }
            }

            wasip2::http::proxy::export!(Component with_types_in wasip2);
        };
    };
    ($($tool:ty),* $(,)?) => {
        const _: () = {
            use $crate::__private as private;
            const TOOLS: &[private::Tool] = &[$(<$tool as private::Export>::TOOL),*];

            // Counts as a use of the tools when there is no component to export them from.
            #[cfg(not(target_arch = "wasm32"))]
            #[used]
            static EXPORTED: &[private::Tool] = TOOLS;

            #[cfg(target_arch = "wasm32")]
            const _: () = {
                use private::bindings::exports::mortise::plugin::{declarations, tools};
                struct Component;

                impl tools::Guest for Component {
                    fn call(name: String, arguments: String) -> ::std::result::Result<String, String> {
                        private::call(TOOLS, &name, &arguments)
                    }
                }

                impl declarations::Guest for Component {
                    fn describe() -> String {
                        private::describe(TOOLS)
                    }
                }

                private::bindings::export_plugin!(Component with_types_in private::bindings);
            };
        };
    };
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub write: bool,
    pub contributed: bool,
    pub schemas: fn() -> (Value, Value),
    pub call: fn(&str) -> Result<String, String>,
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a tool", note = "put `#[tool]` on the function")]
pub trait Export {
    const TOOL: Tool;
}

pub trait Fallible {
    type Success;
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
}

pub fn call(tools: &[Tool], name: &str, arguments: &str) -> Result<String, String> {
    crate::host::report_panics();
    let tool = tools.iter().find(|tool| tool.name == name);
    (tool
        .ok_or_else(|| format!("the component has no tool {name:?}; run `mortise build` to update the manifest"))?
        .call)(arguments)
}

pub fn invoke<A: DeserializeOwned, T: Serialize>(
    json: &str,
    tool: fn(A) -> Result<T, String>,
) -> Result<String, String> {
    let arguments = serde_json::from_str(json).map_err(|error| format!("invalid arguments: {error}"))?;
    serde_json::to_string(&tool(arguments)?).map_err(|error| format!("the result is not JSON: {error}"))
}

pub fn describe(tools: &[Tool]) -> String {
    let declare = |tool: &Tool| {
        let (input, output) = (tool.schemas)();
        let mut declaration = json!({ "name": tool.name, "description": tool.description, "inputSchema": input });
        if output.as_object().is_some_and(|schema| !schema.is_empty()) {
            declaration["outputSchema"] = output;
        }
        declaration["effect"] = json!({ "kind": if tool.write { "write" } else { "readonly" } });
        declaration
    };
    let list = |contributed| tools.iter().filter(|t| t.contributed == contributed).map(declare).collect::<Vec<_>>();
    json!({ "tools": list(false), "contributedTools": list(true) }).to_string()
}

/// The schemas of a tool's arguments and result.
pub fn schemas<A: JsonSchema, T: JsonSchema>() -> (Value, Value) {
    (schema::<A>(SchemaSettings::draft2020_12()), schema::<T>(SchemaSettings::draft2020_12().for_serialize()))
}

fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    // Formats such as "uint32" are Rust's, and make clients' validators complain.
    let without_number_formats = RecursiveTransform(|schema: &mut schemars::Schema| {
        let is_numeric = |format: &str| ["int", "uint", "float", "double"].iter().any(|kind| format.starts_with(kind));
        if let Some(schema) = schema.as_object_mut() {
            schema.retain(|key, value| key != "format" || !value.as_str().is_some_and(is_numeric));
        }
    });
    let mut schema = settings.with_transform(without_number_formats).into_generator().into_root_schema_for::<T>();
    schema.ensure_object().shift_remove("title");
    schema.to_value()
}

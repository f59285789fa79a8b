//! What the macros expand to.

#![allow(missing_docs)]

use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Content, offer::Offer};

/// Exports the listed [`tool`](crate::tool), [`resource`](crate::resource) and [`prompt`](crate::prompt) functions from
/// the component. Use it once in a crate.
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
            const ITEMS: &[private::Item] = &[$(<$tool as private::Export>::ITEM),*];

            // Counts as a use of the functions when there is no component to export them from.
            #[cfg(not(target_arch = "wasm32"))]
            #[used]
            static EXPORTED: &[private::Item] = ITEMS;

            #[cfg(target_arch = "wasm32")]
            const _: () = {
                use private::bindings::exports::mortise::plugin::{declarations, offers, tools};
                struct Component;

                impl tools::Guest for Component {
                    fn call(name: String, arguments: String) -> ::std::result::Result<String, String> {
                        private::call(ITEMS, &name, &arguments)
                    }
                }

                impl offers::Guest for Component {
                    fn answer(method: String, name: String, params: String) -> ::std::result::Result<String, String> {
                        private::answer(ITEMS, &method, &name, &params)
                    }
                }

                impl declarations::Guest for Component {
                    fn describe() -> String {
                        private::describe(ITEMS)
                    }
                }

                private::bindings::export_plugin!(Component with_types_in private::bindings);
            };
        };
    };
}

pub enum Item {
    Tool(Tool),
    Offer(Offer),
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub write: bool,
    pub contributed: bool,
    pub schemas: fn() -> (Value, Value),
    pub call: fn(&str) -> Result<String, String>,
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool, a resource or a prompt",
    note = "put `#[tool]`, `#[resource]` or `#[prompt]` on the function"
)]
pub trait Export {
    const ITEM: Item;
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "put `#[data]` on the type, or return `Content`"
)]
pub trait Output {
    fn schema() -> Value;
    fn to_json(self) -> serde_json::Result<String>;
}

impl<T: Serialize + JsonSchema> Output for T {
    fn schema() -> Value {
        schema::<T>(SchemaSettings::draft2020_12().for_serialize())
    }

    fn to_json(self) -> serde_json::Result<String> {
        serde_json::to_string(&self)
    }
}

impl Output for Content {
    fn schema() -> Value {
        Value::Null
    }

    fn to_json(self) -> serde_json::Result<String> {
        crate::host::client::returns_result();
        serde_json::to_string(&self)
    }
}

pub trait Fallible {
    type Success;
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
}

pub fn call(items: &[Item], name: &str, arguments: &str) -> Result<String, String> {
    crate::host::report_panics();
    (tools(items).find(|tool| tool.name == name).ok_or_else(|| stale("tool", name))?.call)(arguments)
}

pub fn answer(items: &[Item], method: &str, name: &str, params: &str) -> Result<String, String> {
    crate::host::report_panics();
    let offer = offers(items).find(|offer| offer.uri.unwrap_or(offer.name) == name);
    let offer = offer.ok_or_else(|| stale("resource or prompt", name))?;
    match (method, offer.complete) {
        ("completion/complete", Some(complete)) => complete(params),
        ("completion/complete", None) => Ok("null".into()),
        _ => (offer.answer)(params),
    }
}

fn tools(items: &[Item]) -> impl Iterator<Item = &Tool> {
    items.iter().filter_map(|item| if let Item::Tool(tool) = item { Some(tool) } else { None })
}

fn offers(items: &[Item]) -> impl Iterator<Item = &Offer> {
    items.iter().filter_map(|item| if let Item::Offer(offer) = item { Some(offer) } else { None })
}

fn stale(what: &str, name: &str) -> String {
    format!("the component has no {what} {name:?}; run `mortise build` to update the manifest")
}

pub fn invoke<A: DeserializeOwned, T: Output>(json: &str, tool: fn(A) -> Result<T, String>) -> Result<String, String> {
    let arguments = serde_json::from_str(json).map_err(|error| format!("invalid arguments: {error}"))?;
    tool(arguments)?.to_json().map_err(|error| format!("the result is not JSON: {error}"))
}

pub fn describe(items: &[Item]) -> String {
    let declare = |tool: &Tool| {
        let (input, output) = (tool.schemas)();
        let mut declaration = json!({ "name": tool.name, "description": tool.description, "inputSchema": input });
        if output.as_object().is_some_and(|schema| !schema.is_empty()) {
            declaration["outputSchema"] = output;
        }
        declaration["effect"] = json!({ "kind": if tool.write { "write" } else { "readonly" } });
        declaration
    };
    let list = |contributed| tools(items).filter(|t| t.contributed == contributed).map(declare).collect::<Vec<_>>();
    let offered = |resources| {
        let offers = offers(items).filter(|offer| offer.uri.is_some() == resources);
        offers.map(|offer| (offer.declare)(offer)).collect::<Vec<_>>()
    };
    json!({ "tools": list(false), "contributedTools": list(true), "resources": offered(true), "prompts": offered(false) })
        .to_string()
}

/// The schemas of a tool's arguments and result.
pub fn schemas<A: JsonSchema, T: Output>() -> (Value, Value) {
    (schema::<A>(SchemaSettings::draft2020_12()), T::schema())
}

pub(crate) fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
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

//! Write a Mortise plugin in Rust. A tool is a typed function with a doc comment:
//!
//! ```
//! use mortise_sdk::{Result, data, storage, tool};
//!
//! #[data]
//! struct Count {
//!     count: u64,
//! }
//!
//! /// Adds one to a named counter and returns its new value.
//! #[tool(write)]
//! fn increment(
//!     /// The counter's name.
//!     name: String,
//! ) -> Result<Count> {
//!     let count = storage::update(&name, |old: Option<u64>| old.unwrap_or(0) + 1)?;
//!     Ok(Count { count })
//! }
//!
//! mortise_sdk::export!(increment);
//!
//! // Outside WebAssembly an in-memory host stands in, so `cargo test` can call the function.
//! assert_eq!(increment("visits".into()).unwrap().count, 1);
//! ```
//!
//! `mortise build` compiles the crate and writes the tools' schemas into `manifest.json`.

#![warn(missing_docs)]

pub mod announce;
pub mod client;
mod content;
pub mod context;
pub mod contributions;
mod error;
mod export;
pub mod files;
mod host;
pub mod http;
pub mod log;
pub mod memo;
mod offer;
pub mod satellites;
pub mod serve;
pub mod settings;
pub mod storage;
pub mod system;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
pub mod throttle;
pub mod tools;

pub use content::{Content, Messages};
pub use error::{Error, Result};
/// Lets a struct or enum be a tool's argument or result, by deriving its JSON form and its schema.
///
/// Doc comments become descriptions, and `#[serde(…)]` and `#[schemars(…)]` attributes work as usual.
pub use mortise_sdk_macros::data;
/// Makes a function an MCP prompt. List it in [`export!`] too.
///
/// The doc comment is its description, and each parameter is an argument: text, a number, a `bool` or a plain enum,
/// optional if it is an `Option`. It returns a `String`, [`Content`] or [`Messages`], or a `Result` of one.
///
/// ```
/// /// Asks for a summary.
/// #[mortise_sdk::prompt]
/// fn summarise(text: String, words: Option<u32>) -> String {
///     format!("Summarise this in {} words:\n{text}", words.unwrap_or(50))
/// }
/// ```
///
/// - `name = "…"` gives it a name other than the function's.
/// - `complete = f` suggests values, with `fn f(typed: &Completion) -> Result<Vec<String>>`. Enums need none.
pub use mortise_sdk_macros::prompt;
/// Makes a function an MCP resource. List it in [`export!`] too.
///
/// Each variable of the URI is a parameter. It returns a `String`, a `Vec<u8>` or a JSON [`Value`]; an `Option` of one
/// if the resource may not exist; or a `Result` of those.
///
/// ```
/// /// One stored note.
/// #[mortise_sdk::resource(uri = "notes://{id}", mime_type = "text/markdown")]
/// fn note(id: u32) -> mortise_sdk::Result<Option<String>> {
///     mortise_sdk::storage::get(&format!("note/{id}"))
/// }
/// ```
///
/// It also takes `name` and `complete`, as a [`prompt`] does.
pub use mortise_sdk_macros::resource;
/// Makes a function a tool. List it in [`export!`] too.
///
/// The doc comment is its description. Each parameter is an argument, optional if its type is an `Option`, and takes
/// a doc comment and serde attributes as a field would. It returns a value or [`Content`], or a `Result` whose
/// error goes to the model.
///
/// - `#[tool(write)]` lets it change things; otherwise the host keeps it readonly.
/// - `#[tool(name = "rows/get")]` gives it a name other than the function's.
/// - `#[tool(contributed)]` declares it inside the contributions that name it, not under `contributes.tools`.
pub use mortise_sdk_macros::tool;
pub use offer::Completion;
pub use schemars;
pub use serde;
pub use serde_json::{self, Value, json};

#[doc(hidden)]
pub mod __private {
    #[cfg(target_arch = "wasm32")]
    pub use crate::host::{bindings, http::handle, wasip2};
    pub use crate::{export::*, offer::*};
}

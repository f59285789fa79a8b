//! The host, in one shape for two places: the real one inside a component, and one in memory for native tests.

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
mod native_client;
#[cfg(target_arch = "wasm32")]
mod wasm;

#[cfg(not(target_arch = "wasm32"))]
pub use native::*;
#[cfg(not(target_arch = "wasm32"))]
pub use native_client::*;
#[cfg(target_arch = "wasm32")]
pub use wasm::*;

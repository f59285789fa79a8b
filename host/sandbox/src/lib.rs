//! Runs WebAssembly components: a fresh instance for each call, with nothing but what the call's rights allow.
//!
//! This is the only crate that knows Wasmtime.

mod cache;
mod engine;
mod fault;
mod folders;
mod imports;
mod incoming;
mod inspect;
mod instance;
mod memory;
mod outgoing;
mod output;
mod program;
mod scheduler;
mod services;
mod written;

pub use cache::{CodeCache, create_private_folder};
pub use engine::{Sandbox, SandboxError, engine};
pub use fault::Fault;
pub use inspect::{Exports, inspect};
pub use instance::{Entry, Invocation, Outcome, Refusal, Returned};
pub use program::Program;
pub use services::{
    Announce, Catalogue, Client, Context, Contributions, Interruption, Level, List, NestedCall, Progress, Row,
    Satellites, Scratch, ServiceError, Services, Storage,
};

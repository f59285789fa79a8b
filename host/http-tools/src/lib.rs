//! The two pure halves of an HTTP tool: arguments become a request, and a reply becomes a result.

mod file;
mod reply;
mod request;

pub use reply::{Outcome, decompress, outcome};
pub use request::{Service, Unsendable, request};

//! Plugins that operators make through the API. Each is a manifest, kept in the database instead of a folder.

mod definition;
mod editing;

pub use definition::{Definition, History, redirected_secrets, without_secrets};
pub(crate) use editing::{Managed, load};

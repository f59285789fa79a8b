//! All of Mortise's SQL.

mod choices;
mod database;
mod definitions;
mod entries;
mod entry_writer;
mod organisations;
mod sealed;
mod tokens;

pub use database::{Store, StoreError};
pub use definitions::StoredDefinition;
pub use entries::{Change, Entries};
pub use tokens::Token;

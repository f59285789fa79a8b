//! All of Mortise's SQL.

mod choices;
mod database;
mod definitions;
mod entries;
mod entry_writer;
mod sealed;
mod tokens;

pub use database::{ORGANISATION, Store, StoreError};
pub use definitions::StoredDefinition;
pub use entries::{Change, Entries};
pub use tokens::Token;

//! All of Mortise's SQL.

mod choices;
mod database;
mod entries;
mod entry_writer;
mod sealed;
mod tokens;

pub use database::{Store, StoreError};
pub use entries::{Change, Entries};
pub use tokens::Token;

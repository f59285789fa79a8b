//! All of Mortise's SQL.

mod choices;
mod database;
mod entries;
mod entry_writer;

pub use database::{Store, StoreError};
pub use entries::{Change, Entries};

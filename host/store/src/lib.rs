//! All of Mortise's SQL.

pub mod audit;
mod backup;
mod choices;
mod connections;
mod credentials;
mod data_keys;
mod database;
mod definitions;
mod entries;
mod entry_writer;
mod error;
mod line;
mod organisations;
mod packages;
mod schema;
mod sealed;
mod tokens;

pub use backup::BackupError;
pub use data_keys::{DataKey, KEY_ID_BYTES, KeyChange};
pub use database::Store;
pub use definitions::StoredDefinition;
pub use entries::{Change, Entries};
pub use error::StoreError;
pub use line::{Line, Member, Receiver};
pub use packages::PackageChange;
pub use tokens::Token;

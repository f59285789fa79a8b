//! Data keys seal secrets. They are kept in the database, wrapped with a secret key that is not.

mod cipher;
mod files;
mod keyring;
mod rotation;

pub(crate) use files::SecretKeys;
pub use files::{random_key, stored_key};
pub(crate) use keyring::{Keyring, Ring};
pub use rotation::Rotation;
pub(crate) use rotation::vouch_for_keys;

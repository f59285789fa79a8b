//! What an operator has set, under the schema in the manifest's `settings`.

use serde::de::DeserializeOwned;

use crate::{Result, host};

/// The settings, with their defaults.
///
/// A secret reads as a placeholder. Use it in a request header as if it were the value: the host puts the value in
/// if the request goes to the secret's origin, and refuses the request otherwise.
pub fn read<T: DeserializeOwned>() -> Result<T> {
    Ok(serde_json::from_str(&host::settings::read())?)
}

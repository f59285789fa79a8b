//! What other plugins have contributed to this plugin's points.

use serde::de::DeserializeOwned;

use crate::{Result, host, log};

/// Data that passed the point's schema, and who gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Contribution<T> {
    /// The contributing plugin's id.
    pub contributor: String,
    /// What it contributed.
    pub data: T,
}

/// The current contributions to `point`, which is a full id or only the name after the slash.
///
/// One that does not fit `T` is logged and left out, so that a single contributor cannot break the owner.
pub fn read<T: DeserializeOwned>(point: &str) -> Result<Vec<Contribution<T>>> {
    let parse = |raw: host::contributions::Contribution| match serde_json::from_str(&raw.data) {
        Ok(data) => Some(Contribution { contributor: raw.contributor, data }),
        Err(error) => {
            log::warn(format_args!("ignoring a contribution of {} to {point}: {error}", raw.contributor));
            None
        }
    };
    Ok(host::lift(host::contributions::read(point))?.into_iter().filter_map(parse).collect())
}

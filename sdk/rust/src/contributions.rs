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
    /// False if it matches the point's `approvalIf` and no operator has approved it.
    pub approved: bool,
    /// Its place among the point's contributions. It holds for this call, and as long as the [`memo`](crate::memo).
    pub index: u32,
}

/// The current contributions to `point`, which is a full id or only the name after the slash.
///
/// One that does not fit `T` is logged and left out, so that a single contributor cannot break the owner.
pub fn read<T: DeserializeOwned>(point: &str) -> Result<Vec<Contribution<T>>> {
    range(point, 0, u32::MAX)
}

/// Like [`read`], for up to `count` contributions from the index `start`.
pub fn range<T: DeserializeOwned>(point: &str, start: u32, count: u32) -> Result<Vec<Contribution<T>>> {
    let parse = |(raw, index): (host::contributions::Contribution, u32)| match serde_json::from_str(&raw.data) {
        Ok(data) => Some(Contribution { contributor: raw.contributor, data, approved: raw.approved, index }),
        Err(error) => {
            log::warn(format_args!("ignoring a contribution of {} to {point}: {error}", raw.contributor));
            None
        }
    };
    Ok(host::lift(host::contributions::read(point, start, count))?.into_iter().zip(start..).filter_map(parse).collect())
}

/// A file that the contribution at `index` names at the point's `filesAt`, or that lies in a folder named there.
pub fn file(point: &str, index: u32, path: &str) -> Result<Vec<u8>> {
    host::lift(host::contributions::file(point, index, path))
}

/// The paths, relative to the contributor's package, that [`file`](fn@file) can read.
pub fn files(point: &str, index: u32) -> Result<Vec<String>> {
    host::lift(host::contributions::files(point, index))
}

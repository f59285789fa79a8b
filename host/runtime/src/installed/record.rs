//! What the database says about an id that a package holds.

use mortise_model::PluginId;
use mortise_store::PackageChange;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An installed plugin.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Installation {
    pub id: PluginId,
    /// The key that every later version must be signed with.
    pub publisher: Option<String>,
    /// The version that serves. Null once it is removed, while its data is kept.
    pub current: Option<Release>,
    /// The version that a rollback returns to.
    pub previous: Option<Release>,
    /// An update that waits for approval.
    pub waiting: Option<Release>,
}

/// One package of a plugin.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub version: String,
    /// The SHA-256 of the package's file.
    pub digest: String,
    /// The key that it is signed with.
    pub publisher: Option<String>,
    /// Where the uploader said it came from.
    pub source: Option<String>,
    /// What its folder is called once unpacked.
    pub folder: String,
    pub uploaded_by: String,
    /// In RFC 3339 form.
    pub uploaded_at: String,
}

impl Installation {
    pub(super) fn empty(id: &PluginId) -> Self {
        Self { id: id.clone(), publisher: None, current: None, previous: None, waiting: None }
    }

    /// With `release` serving, and the version that it replaces kept for a rollback.
    pub(super) fn serving(&self, release: &Release) -> Self {
        Self { current: Some(release.clone()), previous: self.current.clone(), waiting: None, ..self.clone() }
    }

    fn digests(&self) -> impl Iterator<Item = &str> {
        [&self.current, &self.previous, &self.waiting].into_iter().flatten().map(|release| release.digest.as_str())
    }
}

/// An installation, with the text that it was read from.
#[derive(Clone)]
pub(super) struct Record {
    pub installation: Installation,
    pub text: String,
}

/// The change from one record to the next, which deletes the archives that are no longer needed.
pub(super) fn replace<'a>(before: Option<&'a Record>, after: Option<&Installation>) -> PackageChange<'a> {
    let is_dropped = |digest: &&str| after.is_none_or(|after| after.digests().all(|kept| kept != *digest));
    PackageChange {
        before: before.map(|record| record.text.as_str()),
        after: after.map(|after| serde_json::to_string(after).expect("strings serialise")),
        dropped: before.into_iter().flat_map(|record| record.installation.digests()).filter(is_dropped).collect(),
        ..PackageChange::default()
    }
}

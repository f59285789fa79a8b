use std::{io, path::PathBuf};

use mortise_model::{InvalidValue, Location, PluginId, Right};
use mortise_sandbox::SandboxError;
use mortise_store::{BackupError, StoreError};

/// A failure to start or manage the host. A failed tool call is a result, not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the data folder {0}: {1}")]
    DataFolder(PathBuf, io::Error),
    #[error("cannot read plugins from {0}: {1}")]
    PluginFolder(PathBuf, io::Error),
    #[error(
        "there is no plugin in {0}: neither it nor a folder directly inside it has a manifest.json or is in another format that Mortise reads"
    )]
    NoPlugins(PathBuf),
    #[error("there is no plugin {0:?}")]
    UnknownPlugin(String),
    #[error("there is no tool {0:?}")]
    UnknownTool(String),
    #[error("there is no organisation {0:?}")]
    UnknownOrganisation(String),
    #[error("an organisation has the name {0:?}, or had it and was deleted")]
    OrganisationExists(String),
    #[error(
        "the right `{0}` reaches the host's own machine or network; the operator must add it to this organisation's allowance first"
    )]
    BeyondAllowance(Right),
    #[error("the id {0} is taken")]
    IdTaken(PluginId),
    #[error("{0} comes from {1}, so the API can only enable or disable it and its tools")]
    NotManaged(PluginId, Location),
    #[error("{0}")]
    Refused(String),
    /// The request is sound, but what is installed or trusted now stands against it.
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Package(#[from] mortise_package::PackageError),
    #[error("{0} does not ask for the right `{1}`; it lists its own under \"rights\"")]
    NotAsked(PluginId, Right),
    #[error("{0} is bundled, so its rights are approved in advance; disable it instead")]
    Bundled(PluginId),
    #[error(
        "the database was set up with another secret key than the one in {0}. Every host on a database needs the same key: set MORTISE_SECRET_KEY to it (by default it is the text of `secret-key` in the first host's data folder). If it is lost, run `mortise key reset`"
    )]
    WrongSecretKey(String),
    #[error(transparent)]
    Backup(#[from] BackupError),
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
}

impl Error {
    /// Whether the fault lies in what the caller gave, so that trying again cannot help.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Refused(_) | Self::Package(_) | Self::Store(StoreError::UnfitText(_)))
    }
}

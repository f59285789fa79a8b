use std::{collections::HashMap, path::PathBuf, sync::Arc};

use include_dir::Dir;
use mortise_egress::Egress;
use mortise_model::{HostPolicy, Limits, PluginId, PointId};

use crate::{Importer, NativePlugin, Satellite, audit::Detail};

/// How to start a [`Runtime`](crate::Runtime).
#[derive(Clone)]
pub struct Config {
    /// The folder for the database and the code cache. It is created if need be.
    pub data: PathBuf,
    /// The folder for compiled code, instead of `cache` in `data`. Hosts may share it; nothing else may write to it.
    pub code_cache: Option<PathBuf>,
    /// A `sqlite:` or `postgres://` URL, instead of the file in `data`.
    pub database: Option<String>,
    /// Each is one plugin, or a folder of them.
    pub plugins: Vec<PathBuf>,
    /// A folder of plugins inside the program. They are approved in advance, and their ids are reserved.
    pub bundled: Option<&'static Dir<'static>>,
    /// Loads folders that have no `manifest.json`.
    pub importer: Option<Arc<dyn Importer>>,
    /// Points that the application reads too, which therefore stay open while their owners are disabled.
    pub standing_points: Vec<PointId>,
    /// The application's own tools, points and contributions.
    pub native: Vec<NativePlugin>,
    /// The application's own satellites, by name.
    pub satellites: HashMap<String, Arc<dyn Satellite>>,
    /// Encrypts secrets, instead of the generated `secret-key` in `data`. It should be long and random.
    pub secret_key: Option<String>,
    /// The secret key that a rotation is about to replace.
    pub old_secret_key: Option<String>,
    /// Approves what these plugins ask for at start.
    pub grants: Vec<PluginId>,
    pub limits: Limits,
    /// Carries every request of a plugin.
    pub egress: Egress,
    pub audit: Detail,
    /// Whether to follow changes to `plugins`, and those that other processes make in the database.
    pub watch: bool,
}

impl Config {
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            code_cache: None,
            database: None,
            plugins: Vec::new(),
            bundled: None,
            importer: None,
            standing_points: Vec::new(),
            native: Vec::new(),
            satellites: HashMap::new(),
            secret_key: None,
            old_secret_key: None,
            grants: Vec::new(),
            limits: Limits::default(),
            egress: Egress::default(),
            audit: Detail::default(),
            watch: true,
        }
    }

    pub(crate) fn policy(&self) -> HostPolicy {
        HostPolicy {
            name_length: self.limits.name_length,
            standing_points: self.standing_points.clone(),
            satellites: self.satellites.keys().cloned().collect(),
        }
    }
}

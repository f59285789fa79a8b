use std::path::PathBuf;

use include_dir::Dir;
use mortise_model::{Limits, PluginId};

/// How to start a [`Runtime`](crate::Runtime).
#[derive(Clone, Debug)]
pub struct Config {
    /// The folder for the database and the code cache. It is created if need be.
    pub data: PathBuf,
    /// A `sqlite:` URL, instead of the file in `data`.
    pub database: Option<String>,
    /// Each is one plugin, or a folder of them.
    pub plugins: Vec<PathBuf>,
    /// A folder of plugins inside the program. They are approved in advance, and their ids are reserved.
    pub bundled: Option<&'static Dir<'static>>,
    /// Approves what these plugins ask for at start.
    pub grants: Vec<PluginId>,
    pub limits: Limits,
    /// Whether to follow changes to `plugins`, and those that other processes make in the database.
    pub watch: bool,
}

impl Config {
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            database: None,
            plugins: Vec::new(),
            bundled: None,
            grants: Vec::new(),
            limits: Limits::default(),
            watch: true,
        }
    }
}

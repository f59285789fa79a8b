//! From folders to snapshots. One reconciler does all loading; file events and database changes only wake it.

mod components;
mod edits;
mod folders;
mod follower;
mod importer;
mod inputs;
mod reader;
mod reconciler;
mod watcher;

pub(crate) use folders::PACKAGED_FOLDER_HELP;
pub(crate) use follower::CHANGED;
pub use importer::{Imported, ImportedFolder, Importer};
pub(crate) use reader::{Loaded, Reader, Scan};
pub(crate) use reconciler::Reconciler;
pub(crate) use watcher::follow_changes;

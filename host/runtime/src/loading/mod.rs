//! From folders to snapshots. One reconciler does all loading; file events and database changes only wake it.

mod edits;
mod files;
mod folders;
mod reader;
mod reconciler;
mod watcher;

pub use files::decode_text;
pub(crate) use reader::{Reader, Scan};
pub(crate) use reconciler::Reconciler;
pub(crate) use watcher::follow_changes;

//! Plugins that were installed from packages. The database holds their archives, and each process unpacks its own copy.

mod changes;
mod install;
mod loading;
mod publishers;
mod record;
mod review;
mod shelf;
mod survey;

pub use install::InstallOptions;
pub(crate) use loading::Installed;
pub use publishers::Publisher;
pub use record::{Installation, Release};
pub use review::{Outcome, Review};
pub(crate) use shelf::Shelf;
pub use survey::Survey;

//! A plugin's folder as one file: a zip archive whose comment seals it, and may hold its publisher's signature.

mod archive;
mod contents;
mod error;
mod keys;
mod names;
mod packing;
mod seal;

pub use archive::Archive;
pub use contents::{Contents, IGNORE_FILE};
pub use error::PackageError;
pub use keys::{PublisherKey, SigningKey};
pub use packing::pack;

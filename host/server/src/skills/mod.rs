//! Skills in the server: importing the ecosystem's formats, and serving every skill to MCP clients.

mod extension;
mod folder;
mod import;
mod library;

pub(crate) use import::SkillImporter;
pub(crate) use library::{Library, Shelved, with_library};

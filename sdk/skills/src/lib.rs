//! The skill format, and how skills are selected, searched and shown to a model. Nothing here does I/O.
//!
//! ```
//! use mortise_skills::{Index, Place, Surface};
//!
//! let data = r#"{"id": "formulas", "description": "Writes formulas."}"#;
//! let bytes = Index::build([("acme.formula", true, data)]); // Once for each set of contributions.
//!
//! let index = Index::open(&bytes).unwrap(); // On every turn: nothing is parsed or copied.
//! let here = Place::new(Surface::MainChat, Default::default());
//! assert_eq!(index.catalogue(&here, 8000).text, "- acme.formula/formulas: Writes formulas.\n");
//! assert_eq!(index.find(&here, "formulas").unwrap().contribution(), 0);
//! ```

mod entry;
mod fence;
mod index;
mod packed;
mod place;
mod prompt;
mod search;
mod skill;
#[cfg(feature = "skill-md")]
pub mod skill_md;
mod terms;

pub use entry::Entry;
pub use index::{Catalogue, FindError, Index};
pub use place::{Place, Scope, Surface};
pub use prompt::{activation, one_line};
pub use search::SearchIndex;
pub use skill::{Doc, Persona, Skill, SkillTool, Source, text_of};

/// The bundled agent's skills point.
pub const POINT: &str = "mortise.agent/skills";

/// What a manifest lists under `contributionPoints` to open a skills point with this id.
pub fn point_declaration(id: &str) -> serde_json::Value {
    let mut point: serde_json::Value = serde_json::from_str(include_str!("../point.json")).expect("valid JSON");
    point["id"] = id.into();
    point
}

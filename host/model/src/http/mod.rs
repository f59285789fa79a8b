//! How an HTTP tool is declared, what can be wrong with that, and the JSON Schemas that follow from it.

mod declaration;
mod path;
mod problems;
mod schemas;

pub use declaration::{BodyEncoding, HttpConfig, InjectMethod, Method, Parameter, ResponseField, Style, ValueType};
pub use path::{PathPiece, path_pieces};
pub use problems::{MAX_DEPTH, Problem, is_reserved_header, problems, shadowed_headers, shadowed_query};
pub use schemas::{input_schema, output_schema};

use crate::Effect;

/// The effect of a tool that declares none.
pub fn default_effect(config: &HttpConfig) -> Effect {
    if config.method == Method::Get { Effect::Readonly } else { Effect::Write }
}

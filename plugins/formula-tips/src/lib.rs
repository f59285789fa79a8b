mod check;
mod functions;
mod lexer;
mod meaning;
mod nearest;
mod parser;
mod problem;
mod repair;
#[cfg(test)]
mod tests;

pub use check::{Report, check};
pub use problem::Problem;

/// Checks a table formula without evaluating it: syntax, function names, argument counts and {field} references.
/// Returns each error with its position and a suggested fix.
#[mortise_sdk::tool]
fn validate_formula(
    /// The formula, such as IF({Price} > 100, "high", "low").
    formula: String,
    /// The table's field names, without braces. If given, a reference to any other field is an error.
    fields: Option<Vec<String>>,
) -> Report {
    check(&formula, fields.as_deref())
}

mortise_sdk::export!(validate_formula);

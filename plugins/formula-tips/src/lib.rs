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

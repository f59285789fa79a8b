//! Runs the stages and assembles the report.

use crate::problem::{Finding, Findings, Problem, Span, locate};
use crate::repair::repair;
use crate::{lexer, meaning, parser};

/// Bounds time and memory; far above any formula a person maintains.
const MAX_CHARACTERS: usize = 100_000;
/// One fix can uncover another, as when a corrected function name reveals a bad unit.
const MAX_REPAIR_ROUNDS: usize = 4;

/// The verdict on a formula.
#[mortise_sdk::data]
#[derive(Debug)]
pub struct Report {
    /// Whether the formula has no errors.
    pub valid: bool,
    /// The errors in order of position, at most 50.
    pub errors: Vec<Problem>,
    /// The fields the formula refers to, each once, in order of first use.
    pub fields: Vec<String>,
    /// The formula with the sure fixes applied, given only if that makes it valid.
    pub corrected: Option<String>,
}

/// Checks a formula. Given `fields`, the names of the table's fields, it checks references against them too.
pub fn check(formula: &str, fields: Option<&[String]>) -> Report {
    let source: Vec<char> = formula.chars().take(MAX_CHARACTERS + 1).collect();
    let (findings, referenced) = analyse(&source, fields);
    Report {
        valid: findings.is_empty(),
        errors: locate(&findings, &source),
        fields: referenced,
        corrected: correct(source, findings, fields),
    }
}

fn analyse(source: &[char], fields: Option<&[String]>) -> (Vec<Finding>, Vec<String>) {
    if source.len() > MAX_CHARACTERS {
        let mut refusal = Findings::default();
        refusal.add(
            Span::new(MAX_CHARACTERS, MAX_CHARACTERS + 1),
            format!("The formula is longer than {MAX_CHARACTERS} characters and was not checked."),
            "Move parts of it into formula fields of their own and refer to those.",
        );
        return (Findings::merge([refusal]), Vec::new());
    }
    let (tokens, lexical) = lexer::lex(source);
    let (tree, syntactic) = parser::parse(source, &tokens);
    let (referenced, semantic) = meaning::inspect(source, &tree, fields);
    (Findings::merge([lexical, syntactic, semantic]), referenced)
}

fn correct(mut source: Vec<char>, mut findings: Vec<Finding>, fields: Option<&[String]>) -> Option<String> {
    for _ in 0..MAX_REPAIR_ROUNDS {
        source = repair(&source, &findings)?;
        findings = analyse(&source, fields).0;
        if findings.is_empty() {
            return Some(source.into_iter().collect());
        }
    }
    None
}

//! Checks what the grammar cannot: names, argument counts, units and operators borrowed from other languages.

use std::collections::HashSet;

use crate::functions::{self, FUNCTIONS};
use crate::lexer::Operator;
use crate::nearest::{Nearest, nearest};
use crate::parser::{Call, Expr, Node};
use crate::problem::{Findings, Span, excerpt};

/// A search compares against every known name, so only as many are made as errors can be reported.
const MAX_SEARCHES: usize = 50;

/// DATEDIF's units, each with the words people write for it.
const UNITS: &[(&str, &[&str])] = &[
    ("d", &["day", "days", "dd", "天", "日"]),
    ("m", &["month", "months", "mm", "月"]),
    ("y", &["year", "years", "yy", "yyyy", "年"]),
    ("md", &[]),
    ("ym", &[]),
    ("yd", &[]),
];

/// Returns the fields referred to, and the findings.
pub fn inspect(source: &[char], tree: &Expr, fields: Option<&[String]>) -> (Vec<String>, Findings) {
    let mut inspector = Inspector {
        source,
        fields,
        known: fields.into_iter().flatten().map(String::as_str).collect(),
        referenced: Vec::new(),
        searches: 0,
        findings: Findings::default(),
    };
    inspector.visit(tree);
    let mut seen = HashSet::new();
    inspector.referenced.retain(|name| seen.insert(name.clone()));
    (inspector.referenced, inspector.findings)
}

fn reference(name: &str) -> String {
    format!("{{{}}}", name.replace('\\', "\\\\").replace('{', "\\{").replace('}', "\\}"))
}

struct Inspector<'a> {
    source: &'a [char],
    fields: Option<&'a [String]>,
    known: HashSet<&'a str>,
    referenced: Vec<String>,
    searches: usize,
    findings: Findings,
}

impl<'a> Inspector<'a> {
    fn visit(&mut self, expr: &Expr) {
        match &expr.node {
            Node::Field(name) => self.field(name, expr.span),
            Node::Bare => self.bare(expr.span),
            Node::Call(call) => {
                self.signature(call);
                for (index, argument) in call.arguments.iter().enumerate() {
                    let is_unit = index == 2 && call.name.eq_ignore_ascii_case("DATEDIF");
                    if !(is_unit && self.literal_unit(argument)) {
                        self.visit(argument);
                    }
                }
            }
            Node::Group(items) => items.iter().for_each(|item| self.visit(item)),
            Node::Chain(operands, operators) => {
                self.infix_logic(operands, operators);
                self.added_text(operands, operators);
                operands.iter().for_each(|operand| self.visit(operand));
            }
            Node::Number | Node::Boolean | Node::Text(_) | Node::Error => {}
        }
    }

    fn search(&mut self, typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<Nearest<'a>> {
        self.searches += 1;
        if self.searches > MAX_SEARCHES { None } else { nearest(typed, candidates) }
    }

    fn nearest_field(&mut self, typed: &str) -> Option<Nearest<'a>> {
        self.search(typed, self.fields?.iter().map(String::as_str))
    }

    fn field(&mut self, name: &str, span: Span) {
        self.referenced.push(name.to_owned());
        let Some(fields) = self.fields.filter(|_| !self.known.contains(name)) else { return };
        let message = format!("There is no field {{{}}}.", excerpt(name));
        if let Some(near) = self.nearest_field(name) {
            let right = reference(near.name);
            self.findings.add(span, message, format!("Use {right}, the nearest field.")).offer(right, near.sure);
        } else if fields.is_empty() {
            self.findings.add(span, message, "The list of fields is empty: create the field, or omit the list.");
        } else {
            let some: Vec<_> = fields.iter().take(8).map(|field| reference(&excerpt(field))).collect();
            self.findings.add(span, message, format!("Use a field of the table, such as {}.", some.join(", ")));
        }
    }

    fn bare(&mut self, span: Span) {
        let name = span.text(self.source);
        let shown = excerpt(&name);
        let known = self.known.contains(name.as_str());
        let near = if known { Some(Nearest { name: &name, sure: true }) } else { self.nearest_field(&name) };
        let function = functions::find(&name).filter(|_| !near.as_ref().is_some_and(|near| near.sure));
        if let Some(function) = function {
            let suggestion = format!("Write {}, or {{{shown}}} for a field.", function.signature);
            let finding = self.findings.add(span, format!("`{shown}` needs parentheses."), suggestion);
            if function.most == Some(0) {
                finding.fix(function.signature);
            }
            return;
        }
        let field = reference(near.as_ref().map_or(&name, |near| near.name));
        let message = format!("`{shown}` has neither braces nor quotes.");
        let suggestion = format!("Write {} for a field, or \"{shown}\" for text.", excerpt(&field));
        let finding = self.findings.add(span, message, suggestion);
        match near {
            Some(near) => finding.offer(field, near.sure),
            None if self.fields.is_some() => finding.guess(format!("\"{name}\"")),
            None => finding.guess(field),
        }
    }

    fn signature(&mut self, call: &Call) {
        let Some(function) = call.function else { return self.unknown_function(call) };
        let count = call.arguments.len();
        if call.countable && !function.accepts(count) {
            let message = format!("{} takes {}, but has {count}.", function.name, function.arity());
            self.findings.add(call.name_span, message, format!("Write it as {}.", function.signature));
        }
    }

    fn unknown_function(&mut self, call: &Call) {
        let message = format!("There is no function {}.", excerpt(call.name));
        let near = match functions::known_elsewhere_as(call.name) {
            Some(name) => Some(Nearest { name, sure: true }),
            None => self.search(call.name, FUNCTIONS.iter().map(|function| function.name)),
        };
        match near.and_then(|near| Some((functions::find(near.name)?, near.sure))) {
            Some((function, sure)) => {
                let suggestion = format!("The nearest is {}.", function.signature);
                self.findings.add(call.name_span, message, suggestion).offer(function.name, sure);
            }
            None => {
                let suggestion = "Use a supported function, such as IF, SUM, CONCATENATE or DATEDIF.";
                self.findings.add(call.name_span, message, suggestion);
            }
        }
    }

    /// Checks DATEDIF's unit if it is written out, and tells whether it was.
    fn literal_unit(&mut self, argument: &Expr) -> bool {
        let typed = match argument.node {
            Node::Text(text) => text.to_owned(),
            Node::Bare | Node::Number | Node::Boolean => argument.span.text(self.source),
            _ => return false,
        };
        let folded = typed.trim().to_lowercase();
        let meant = UNITS.iter().find(|(unit, words)| *unit == folded || words.contains(&folded.as_str()));
        let message = match (&argument.node, meant) {
            (Node::Text(_), Some((unit, _))) if typed.eq_ignore_ascii_case(unit) => return true,
            (Node::Bare, None) => return false,
            (Node::Bare, Some(_)) => "The unit of DATEDIF needs quotes.".to_owned(),
            _ => format!("`{}` is not a unit of DATEDIF.", excerpt(&typed)),
        };
        let suggestion = "Use \"d\" (days), \"m\" (months), \"y\" (years), \"md\", \"ym\" or \"yd\". \
                          For weeks, hours or less, use DATETIME_DIFF.";
        let finding = self.findings.add(argument.span, message, suggestion);
        if let Some((unit, _)) = meant {
            finding.fix(format!("\"{unit}\""));
        }
        true
    }

    fn added_text(&mut self, operands: &[Expr], operators: &[(Operator, Span)]) {
        let is_text = |expr: &Expr| matches!(expr.node, Node::Text(_));
        // "5" + 1 is arithmetic.
        let is_prose = |expr: &Expr| matches!(expr.node, Node::Text(text) if text.trim().parse::<f64>().is_err());
        for (pair, (operator, span)) in operands.windows(2).zip(operators) {
            if *operator == Operator::Plus && (pair.iter().all(is_text) || pair.iter().any(is_prose)) {
                // "2024-01-01" + 1 may be after the next day.
                let sure = !pair.iter().any(|expr| matches!(expr.node, Node::Number));
                self.findings.add(*span, "`+` adds numbers; it does not join text.", "Use `&`.").offer("&", sure);
            }
        }
    }

    fn infix_logic(&mut self, operands: &[Expr], operators: &[(Operator, Span)]) {
        let mut rewrite = None;
        for (operator, span) in operators {
            let name = match operator {
                Operator::And => "AND",
                Operator::Or => "OR",
                _ => continue,
            };
            let message = format!("`{}` cannot stand between conditions.", span.text(self.source));
            let finding = self.findings.add(*span, message, format!("Write {name}(condition1, condition2)."));
            finding.wraps = true;
            // The first finding carries the rewrite of the whole chain.
            finding.edits = std::mem::take(rewrite.get_or_insert_with(|| as_calls(operands, operators)));
        }
    }
}

/// The edits that turn `a && b || c` into `OR(AND(a, b), c)`.
fn as_calls(operands: &[Expr], operators: &[(Operator, Span)]) -> Vec<(Span, String)> {
    // `first || "none"` is a default or SQL's way to join text, not a condition.
    let is_logic = |index: usize| matches!(operators[index].0, Operator::And | Operator::Or);
    let alone = |index: usize| (index == 0 || is_logic(index - 1)) && (index == operators.len() || is_logic(index));
    if (0..operands.len()).any(|index| alone(index) && matches!(operands[index].node, Node::Text(_) | Node::Number)) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    let mut wrap = |first: usize, last: usize, operator: Operator, opening: &str| {
        let before = edits.len();
        for index in (first..last).filter(|index| operators[*index].0 == operator) {
            edits.push((Span::new(operands[index].span.end, operands[index + 1].span.start), ", ".to_owned()));
        }
        if edits.len() > before {
            edits.push((Span::at(operands[first].span.start), opening.to_owned()));
            edits.push((Span::at(operands[last].span.end), ")".to_owned()));
        }
    };
    wrap(0, operators.len(), Operator::Or, "OR(");
    let mut first = 0;
    for last in (0..operands.len()).filter(|last| operators.get(*last).is_none_or(|(op, _)| *op == Operator::Or)) {
        wrap(first, last, Operator::And, "AND(");
        first = last + 1;
    }
    edits
}

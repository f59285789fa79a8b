//! Builds the syntax tree, recovering from each mistake as its author most likely meant it.

use crate::functions::{self, Function};
use crate::lexer::{Kind, Operator, Token};
use crate::problem::{Findings, Span, excerpt};

/// Only parentheses recurse, and this many fit the guest's 512 KiB stack.
const MAX_NESTING: usize = 200;

pub struct Expr<'a> {
    pub node: Node<'a>,
    pub span: Span,
}

pub enum Node<'a> {
    Number,
    Boolean,
    Text(&'a str),
    Field(&'a str),
    /// Words with neither braces nor quotes.
    Bare,
    Call(Box<Call<'a>>),
    /// Values under parentheses or a sign.
    Group(Vec<Expr<'a>>),
    /// Operands with an operator between each pair. Precedence has no bearing on validity, and a flat list keeps a
    /// long sum from making a deep tree.
    Chain(Vec<Expr<'a>>, Vec<(Operator, Span)>),
    /// Already reported.
    Error,
}

pub struct Call<'a> {
    pub name: &'a str,
    pub name_span: Span,
    pub function: Option<&'static Function>,
    pub arguments: Vec<Expr<'a>>,
    /// No syntax error casts doubt on the number of arguments.
    pub countable: bool,
}

pub fn parse<'a>(source: &'a [char], tokens: &'a [Token]) -> (Expr<'a>, Findings) {
    let mut findings = Findings::default();
    let mut depth = 0_usize;
    for token in tokens {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            findings.add(
                token.span,
                format!("Parentheses are nested more than {MAX_NESTING} deep, so the formula was not checked."),
                "Replace nested IFs with IFS or SWITCH, or move parts into formula fields of their own.",
            );
            return (Expr { node: Node::Error, span: token.span }, findings);
        }
    }
    let mut parser = Parser { source, tokens, at: 0, unclosed: depth, calls: 0, findings };
    (parser.formula(), parser.findings)
}

/// What stood between a pair of parentheses, or in the whole formula.
#[derive(Default)]
struct List<'a> {
    items: Vec<Expr<'a>>,
    /// Indexes of the items that follow another with nothing between.
    gaps: Vec<usize>,
    /// The first comma between two items.
    comma: Option<Span>,
    doubtful: bool,
}

struct Parser<'a> {
    source: &'a [char],
    tokens: &'a [Token],
    at: usize,
    /// Parentheses that lack a partner and have not been blamed yet.
    unclosed: usize,
    /// Calls open at this point.
    calls: usize,
    findings: Findings,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn take(&mut self) -> &'a Token {
        let token = self.peek(0);
        self.at += 1;
        token
    }

    fn previous(&self) -> &'a Token {
        &self.tokens[self.at.saturating_sub(1)]
    }

    fn starts_value(&self, ahead: usize) -> bool {
        !matches!(self.peek(ahead).kind, Kind::Operator(_) | Kind::Close | Kind::Comma | Kind::End)
    }

    fn ends_item(&self) -> bool {
        matches!(self.peek(0).kind, Kind::Close | Kind::Comma | Kind::End)
    }

    fn infix(&self) -> Option<Operator> {
        match &self.peek(0).kind {
            Kind::Operator(operator) => Some(*operator),
            Kind::Word(word) if word.eq_ignore_ascii_case("and") => Some(Operator::And),
            Kind::Word(word) if word.eq_ignore_ascii_case("or") => Some(Operator::Or),
            _ => None,
        }
    }

    fn formula(&mut self) -> Expr<'a> {
        if self.peek(0).kind == Kind::Operator(Operator::Equal) {
            self.at += 1;
        }
        if self.peek(0).kind == Kind::End {
            self.findings.add(self.peek(0).span, "The formula is empty.", "Write one, such as {Price} * {Quantity}.");
        }
        let mut items = Vec::new();
        let mut blamed = false;
        while self.peek(0).kind != Kind::End {
            let list = self.list(None);
            blamed |= list.comma.is_some() || list.doubtful;
            self.single(&list);
            items.extend(list.items);
            while self.peek(0).kind == Kind::Close {
                let span = self.take().span;
                // A comma outside any call has already pointed at the `)` that came too early.
                if !blamed {
                    let last = matches!(self.peek(0).kind, Kind::Close | Kind::End);
                    let suggestion = "Remove it, or add the `(` it should close.";
                    self.findings.add(span, "This `)` closes nothing.", suggestion).offer("", last);
                }
                if matches!(self.peek(0).kind, Kind::Operator(_)) && self.starts_value(1) {
                    self.at += 1;
                }
            }
        }
        Expr { node: Node::Group(items), span: Span::new(0, self.source.len()) }
    }

    /// Reads items up to a `)` or the end. With a `)` missing, it also stops at a comma after `room` items.
    fn list(&mut self, room: Option<usize>) -> List<'a> {
        let mut list = List::default();
        let mut separator = None;
        loop {
            match self.peek(0).kind {
                Kind::Close | Kind::End => break,
                Kind::Comma if self.unclosed > 0 && room.is_some_and(|room| list.items.len() >= room) => break,
                Kind::Comma => {
                    let span = self.take().span;
                    if separator.is_some() || list.items.is_empty() {
                        self.empty_item(span);
                        list.doubtful = true;
                    } else {
                        separator = Some(span);
                    }
                }
                _ => {
                    let after_broken = self.previous().kind == Kind::Broken || self.peek(0).kind == Kind::Broken;
                    if separator.is_none() && !list.items.is_empty() && !after_broken {
                        list.gaps.push(list.items.len());
                    }
                    list.comma = list.comma.or(separator.take());
                    list.items.push(self.chain());
                    list.doubtful |= self.previous().kind == Kind::Broken;
                }
            }
        }
        if let Some(span) = separator.filter(|span| *span == self.previous().span) {
            self.findings.add(span, "Nothing follows this separator.", "Remove it, or add a value after it.").fix("");
        }
        list
    }

    fn empty_item(&mut self, comma: Span) {
        let suggestion = "Remove the comma, or put a value before it; \"\" and BLANK() stand for nothing.";
        self.findings.add(comma, "There is no value before this comma.", suggestion).guess("");
    }

    /// Reports whatever made more than one value of a list that is not a call's.
    fn single(&mut self, list: &List) {
        if let Some(comma) = list.comma.filter(|_| !list.doubtful) {
            self.findings.add(
                comma,
                "This comma is not between the arguments of a function.",
                "Check for a missing function name or an early `)`. Join text with `&`; write numbers as 1000.5.",
            );
        }
        for &index in &list.gaps {
            self.missing_operator(&list.items[index - 1], &list.items[index]);
        }
    }

    fn missing_operator(&mut self, left: &Expr, right: &Expr) {
        let message = format!("An operator is missing before `{}`.", self.shown(right.span));
        let suggestion = "Add one: `&` joins text, `*` multiplies, `=` compares.";
        let finding = self.findings.add(Span::at(left.span.end), message, suggestion);
        if matches!(left.node, Node::Text(_)) || matches!(right.node, Node::Text(_)) {
            finding.guess(" &");
        }
    }

    fn shown(&self, span: Span) -> String {
        // Cut first: spans nest, so copying each whole would not be linear.
        excerpt(&Span::new(span.start, span.end.min(span.start + 100)).text(self.source))
    }

    fn chain(&mut self) -> Expr<'a> {
        let mut operands = vec![self.operand()];
        let mut operators = Vec::new();
        while let Some(operator) = self.operator() {
            if self.ends_item() {
                self.dangling(operator.1);
                break;
            }
            operators.push(operator);
            operands.push(self.operand());
        }
        if operators.is_empty() {
            return operands.remove(0);
        }
        let span = Span::new(operands[0].span.start, operands[operators.len()].span.end);
        Expr { node: Node::Chain(operands, operators), span }
    }

    fn operator(&mut self) -> Option<(Operator, Span)> {
        while self.peek(0).kind == Kind::Junk {
            let span = self.take().span;
            if self.starts_value(0) {
                return Some((Operator::Other, span));
            }
        }
        self.infix().map(|operator| (operator, self.take().span))
    }

    fn dangling(&mut self, operator: Span) {
        let message = format!("`{}` has no value after it.", self.shown(operator));
        self.findings.add(operator, message, "Add a value after it, or remove it.").guess("");
    }

    fn operand(&mut self) -> Expr<'a> {
        let first = self.peek(0).span;
        if !self.prefixes() {
            return Expr { node: Node::Error, span: Span::new(first.start, self.previous().span.end) };
        }
        let token = self.take();
        let node = match &token.kind {
            Kind::Number => self.number(),
            Kind::Text(text) => Node::Text(text),
            Kind::Field(name) => Node::Field(name),
            Kind::Word(name) if self.peek(0).kind == Kind::Open => self.call(name, token.span),
            Kind::Word(word) => self.words(word),
            Kind::Open => self.group(token.span),
            _ => Node::Error,
        };
        let end = self.previous().span.end;
        let value = Expr { node, span: Span::new(token.span.start, end) };
        if first == token.span {
            value
        } else {
            Expr { node: Node::Group(vec![value]), span: Span::new(first.start, end) }
        }
    }

    /// Passes the signs and stray operators before a value, and tells whether there is one.
    fn prefixes(&mut self) -> bool {
        let mut blamed = false;
        while !self.ends_item() {
            let Token { kind, span } = self.peek(0);
            let not = matches!(kind, Kind::Word(word) if word.eq_ignore_ascii_case("not"))
                && self.starts_value(1)
                && self.peek(1).kind != Kind::Open;
            match kind {
                Kind::Operator(Operator::Plus | Operator::Minus) => {}
                Kind::Junk if self.starts_value(1) => blamed = true,
                Kind::Operator(_) if blamed => {}
                Kind::Operator(_) => {
                    let message = format!("`{}` has no value before it.", self.shown(*span));
                    self.findings.add(*span, message, "Add a value before it, or remove it.").guess("");
                    blamed = true;
                }
                _ if not || *kind == Kind::Bang => {
                    let message = format!("`{}` is not an operator.", self.shown(*span));
                    self.findings.add(*span, message, "Write NOT(condition), or `!=` for not equal.");
                    blamed = true;
                }
                _ => return true,
            }
            self.at += 1;
        }
        if !blamed {
            self.dangling(self.previous().span);
        }
        false
    }

    /// `50%` is a percentage, while `50%3` is a remainder.
    fn number(&mut self) -> Node<'a> {
        let next = self.peek(0);
        let attached = next.span.start == self.previous().span.end;
        if next.kind == Kind::Operator(Operator::Percent) && attached && !self.starts_value(1) {
            self.at += 1;
        }
        Node::Number
    }

    /// Takes `Unit Price` as one name, to report it once.
    fn words(&mut self, first: &str) -> Node<'a> {
        if first.eq_ignore_ascii_case("true") || first.eq_ignore_ascii_case("false") {
            return Node::Boolean;
        }
        while matches!(self.peek(0).kind, Kind::Word(_)) && self.infix().is_none() && self.peek(1).kind != Kind::Open {
            self.at += 1;
        }
        // A word against an unclosed quote is part of that mistake.
        if self.peek(0).kind == Kind::Broken { Node::Error } else { Node::Bare }
    }

    fn group(&mut self, open: Span) -> Node<'a> {
        if self.peek(0).kind == Kind::Close {
            let span = Span::new(open.start, self.peek(0).span.end);
            self.findings.add(span, "These parentheses are empty.", "Put a value between them, or remove them.");
        }
        let list = self.list((self.calls > 0).then_some(1));
        self.single(&list);
        self.close(open);
        Node::Group(list.items)
    }

    fn call(&mut self, name: &'a str, name_span: Span) -> Node<'a> {
        let open = self.take().span;
        let function = functions::find(name);
        let most = function.and_then(|function| function.most);
        let room = most.filter(|_| self.calls > 0);
        self.calls += 1;
        let list = self.list(room);
        self.calls -= 1;
        self.missing_commas(&list, function);
        let countable = self.close(open) && !list.doubtful && list.gaps.is_empty();
        Node::Call(Box::new(Call { name, name_span, function, arguments: list.items, countable }))
    }

    /// The signature decides whether a gap between arguments lacks a comma or an operator.
    fn missing_commas(&mut self, list: &List, function: Option<&Function>) {
        let count = list.items.len();
        for &index in &list.gaps {
            let (left, right) = (&list.items[index - 1], &list.items[index]);
            if function.and_then(|function| function.most).is_some_and(|most| count > most) {
                self.missing_operator(left, right);
                continue;
            }
            // With an operator the call would be too short, or would compare the result of a comparison.
            let sure = function.is_some_and(|function| {
                count == function.least || (function.name == "IF" && index == 1 && matches!(left.node, Node::Chain(..)))
            });
            let message = format!("A comma is missing before `{}`.", self.shown(right.span));
            let suggestion = "Add a comma, or an operator such as `&` if the two form one argument.";
            self.findings.add(Span::at(left.span.end), message, suggestion).offer(",", sure);
        }
    }

    /// Takes the `)` for `open`, and tells whether it was there.
    fn close(&mut self, open: Span) -> bool {
        if self.peek(0).kind == Kind::Close {
            self.at += 1;
            return true;
        }
        self.unclosed = self.unclosed.saturating_sub(1);
        let last = self.previous();
        // An unclosed string may have swallowed it.
        if last.kind != Kind::Broken {
            let at_end = self.peek(0).kind == Kind::End;
            let place = if at_end { "the end".to_owned() } else { format!("position {}", last.span.end) };
            let suggestion = format!("Add `)` where its contents end, at {place} or earlier.");
            let finding = self.findings.add(open, "This `(` is never closed.", suggestion);
            if at_end {
                finding.edits.push((Span::at(last.span.end), ")".to_owned()));
            }
        }
        false
    }
}

//! Splits a formula into tokens. A mistyped token is reported and passed on as the one that was meant.

use crate::problem::{Findings, Span, excerpt};

/// Ending an unclosed string or field early means reading its tail again; a bound on that keeps lexing linear.
const MAX_REREADS: usize = 50;
/// How far to look for the end of a field once the rereads are spent.
const MAX_LOOKAHEAD: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Percent,
    Equal,
    And,
    Or,
    /// One that no rule singles out.
    Other,
}

#[derive(PartialEq)]
pub enum Kind {
    Number,
    Text(String),
    Field(String),
    Word(String),
    Operator(Operator),
    Bang,
    Open,
    Close,
    Comma,
    /// A value already reported, whose extent is a guess.
    Broken,
    /// Characters already reported, which may stand for a value, an operator or nothing.
    Junk,
    End,
}

pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// The last token is always `End`.
pub fn lex(source: &[char]) -> (Vec<Token>, Findings) {
    let mut lexer = Lexer { source, at: 0, depth: 0, rereads: 0, findings: Findings::default() };
    let mut tokens = Vec::new();
    loop {
        lexer.skip(is_space);
        let start = lexer.at;
        let Some(first) = lexer.peek(0) else { break };
        let kind = match first {
            '"' | '\'' => lexer.text(first),
            '{' => lexer.field('}'),
            '[' => lexer.field(']'),
            _ => lexer.plain(first),
        };
        tokens.push(Token { kind, span: Span::new(start, lexer.at) });
    }
    tokens.push(Token { kind: Kind::End, span: Span::at(source.len()) });
    (tokens, lexer.findings)
}

/// The ASCII character that an input method or a word processor replaced with `c`.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '【' => '[',
        '】' => ']',
        '《' => '<',
        '》' => '>',
        '、' => ',',
        '。' => '.',
        '−' | '–' | '—' => '-',
        '×' => '*',
        '÷' => '/',
        _ => c,
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{2060}')
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_junk(c: char) -> bool {
    !is_space(c) && !is_word(c) && !"\"'{[(),;+-*/%^&|=!<>≥≤≠".contains(c)
}

fn unescape(characters: &[char]) -> String {
    let mut text = String::new();
    let mut rest = characters.iter().peekable();
    while let Some(c) = rest.next() {
        text.push(*rest.next_if(|next| *c == '\\' && "{}\\".contains(**next)).unwrap_or(c));
    }
    text
}

/// Symbols as typed and as they should be, longest first.
const SYMBOLS: &[(&str, &str, Operator)] = &[
    ("===", "=", Operator::Other),
    ("!==", "!=", Operator::Other),
    ("=>", ">=", Operator::Other),
    ("=<", "<=", Operator::Other),
    ("><", "<>", Operator::Other),
    ("**", "^", Operator::Other),
    ("==", "==", Operator::Other),
    ("!=", "!=", Operator::Other),
    ("<>", "<>", Operator::Other),
    ("<=", "<=", Operator::Other),
    (">=", ">=", Operator::Other),
    ("&&", "&&", Operator::And),
    ("||", "||", Operator::Or),
    ("|", "|", Operator::Or),
    ("≥", ">=", Operator::Other),
    ("≤", "<=", Operator::Other),
    ("≠", "!=", Operator::Other),
    ("+", "+", Operator::Plus),
    ("-", "-", Operator::Minus),
    ("%", "%", Operator::Percent),
    ("=", "=", Operator::Equal),
    ("*", "*", Operator::Other),
    ("/", "/", Operator::Other),
    ("^", "^", Operator::Other),
    ("&", "&", Operator::Other),
    ("<", "<", Operator::Other),
    (">", ">", Operator::Other),
];

struct Lexer<'a> {
    source: &'a [char],
    at: usize,
    /// Open parentheses.
    depth: usize,
    rereads: usize,
    findings: Findings,
}

impl Lexer<'_> {
    fn peek(&self, ahead: usize) -> Option<char> {
        self.source.get(self.at + ahead).copied().map(narrow)
    }

    fn skip(&mut self, wanted: impl Fn(char) -> bool) {
        while self.peek(0).is_some_and(&wanted) {
            self.at += 1;
        }
    }

    fn narrowed(&self, start: usize) -> String {
        self.source[start..self.at].iter().copied().map(narrow).collect()
    }

    /// Reports the span unless it reads `right`.
    fn expect(&mut self, span: Span, right: &str) {
        let typed = span.text(self.source);
        if typed == right {
            return;
        }
        let (shown, wanted) = (excerpt(&typed), excerpt(right));
        let message = match typed.as_str() {
            ";" => "Arguments are separated by commas, not semicolons.".to_owned(),
            _ if typed.is_ascii() => format!("`{shown}` is not an operator."),
            _ => format!("`{shown}` is full-width or typographic; formula syntax needs ASCII."),
        };
        self.findings.add(span, message, format!("Replace it with `{wanted}`.")).fix(right);
    }

    /// Any token but a string or a field.
    fn plain(&mut self, first: char) -> Kind {
        let start = self.at;
        if is_word(first) || (first == '.' && self.peek(1).is_some_and(|c| c.is_ascii_digit())) {
            return self.number_or_word();
        }
        let symbol = SYMBOLS.iter().find(|(typed, ..)| typed.chars().zip(0..).all(|(c, i)| self.peek(i) == Some(c)));
        let (kind, right) = match (symbol, first) {
            (Some((_, right, operator)), _) => (Kind::Operator(*operator), *right),
            (_, '(') => (Kind::Open, "("),
            (_, ')') => (Kind::Close, ")"),
            (_, ',' | ';') => (Kind::Comma, ","),
            (_, '!') => (Kind::Bang, "!"),
            _ => return self.junk(),
        };
        self.at += symbol.map_or(1, |(typed, ..)| typed.chars().count());
        match kind {
            Kind::Open => self.depth += 1,
            Kind::Close => self.depth = self.depth.saturating_sub(1),
            // Wrong in any width, and reported later with the function to use.
            Kind::Bang | Kind::Operator(Operator::And | Operator::Or) => return kind,
            _ => {}
        }
        self.expect(Span::new(start, self.at), right);
        kind
    }

    fn junk(&mut self) -> Kind {
        let start = self.at;
        self.at += 1;
        self.skip(is_junk);
        let span = Span::new(start, self.at);
        let suggestion = match narrow(self.source[start]) {
            '}' => "Remove it, or add `{` before the field name.",
            ':' => "There are no cell ranges: refer to a field as {name}, or put text in quotes.",
            '?' => "Write a choice as IF(condition, then, otherwise).",
            _ => "Remove it, or put it in quotes if it is text.",
        };
        let shown = excerpt(&span.text(self.source));
        self.findings.add(span, format!("Unexpected `{}`.", shown.escape_debug()), suggestion);
        Kind::Junk
    }

    fn number_or_word(&mut self) -> Kind {
        let start = self.at;
        self.skip(|c| c.is_ascii_digit() || c == '.');
        if self.at > start && matches!(self.peek(0), Some('e' | 'E')) {
            self.at += 1 + usize::from(matches!(self.peek(1), Some('+' | '-')));
        }
        self.skip(is_word);
        let (span, text) = (Span::new(start, self.at), self.narrowed(start));
        // Names may start with a digit, as 2024年 does.
        let numeric = text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && text.chars().all(|c| c.is_ascii_digit() || ".eE+-".contains(c));
        if numeric && text.parse::<f64>().is_err() {
            let message = format!("`{}` is not a number.", excerpt(&text));
            self.findings.add(span, message, "Write a number like 12, 0.5 or 1.5e3, or put text in quotes.");
            return Kind::Number;
        }
        self.expect(span, &text);
        if numeric { Kind::Number } else { Kind::Word(text) }
    }

    fn text(&mut self, quote: char) -> Kind {
        let start = self.at;
        // Between ASCII quotes, curly ones are ordinary text.
        let closes = |c: char| c == quote || (self.source[start] != quote && narrow(c) == quote);
        let mut end = start + 1;
        while let Some(&c) = self.source.get(end) {
            if c == '\\' || (c == quote && self.source.get(end + 1) == Some(&quote)) {
                end += 1;
            } else if closes(c) {
                break;
            }
            end += 1;
        }
        let end = end.min(self.source.len());
        if end < self.source.len() && !self.opens_next_text(start, end) {
            return self.closed_text(start, end, quote);
        }
        if self.rereads < MAX_REREADS {
            let curly = (start + 1..end).find(|&i| self.source[i] != quote && narrow(self.source[i]) == quote);
            if let Some(curly) = curly {
                self.rereads += 1;
                return self.closed_text(start, curly, quote);
            }
        }
        self.unclosed_text(start, end, quote)
    }

    /// In `"yes, "no"` the second quote opens a string: a separator precedes it and a word follows.
    fn opens_next_text(&self, start: usize, end: usize) -> bool {
        let before = self.source[start + 1..end].iter().rfind(|c| !is_space(**c));
        before.is_some_and(|c| ",&=".contains(narrow(*c))) && self.source.get(end + 1).is_some_and(|c| is_word(*c))
    }

    fn closed_text(&mut self, start: usize, close: usize, quote: char) -> Kind {
        for index in [start, close] {
            self.expect(Span::new(index, index + 1), &quote.to_string());
        }
        self.at = close + 1;
        Kind::Text(Span::new(start + 1, close).text(self.source))
    }

    fn unclosed_text(&mut self, start: usize, mut end: usize, quote: char) -> Kind {
        // Trailing punctuation more likely belongs to the formula than to the text.
        let mut open = self.depth;
        while end > start + 1 {
            match narrow(self.source[end - 1]) {
                ')' if open > 0 => open -= 1,
                c if is_space(c) || ",&".contains(c) => {}
                _ => break,
            }
            end -= 1;
        }
        self.at = end;
        let body = Span::new(start + 1, end).text(self.source);
        let sure = !body.is_empty() && !body.contains(|c| ",&(){}\"'\\\n".contains(narrow(c)));
        let suggestion = format!("Add `{quote}` where the text ends. Write a quote inside text as `\\{quote}`.");
        let finding = self.findings.add(Span::new(start, end), "This text has no closing quote.", suggestion);
        if sure {
            finding.fix(format!("{quote}{body}{quote}"));
        }
        Kind::Broken
    }

    fn field(&mut self, closer: char) -> Kind {
        let start = self.at;
        let doubled = closer == '}' && self.peek(1) == Some('{');
        let first = start + 1 + usize::from(doubled);
        let Some(close) = self.field_end(start, first, closer) else { return self.unclosed_field(start, first) };
        self.at = close + 1;
        if doubled && self.peek(0) == Some('}') {
            self.at += 1;
        }
        let (span, name) = (Span::new(start, self.at), unescape(&self.source[first..close]));
        if name.chars().all(is_space) {
            self.findings.add(span, "The field reference is empty.", "Name a field in braces, as in {Price}.");
            return Kind::Broken;
        }
        if doubled || closer == ']' {
            let right = format!("{{{}}}", Span::new(first, close).text(self.source));
            let suggestion = format!("Write {} if it is a field.", excerpt(&right));
            // Square brackets may have been meant as a list.
            self.findings.add(span, "A field name goes in one pair of braces.", suggestion).offer(right, doubled);
            return Kind::Broken;
        }
        self.expect(Span::new(start, first), "{");
        self.expect(Span::new(close, self.at), "}");
        Kind::Field(name)
    }

    fn field_end(&mut self, start: usize, first: usize, closer: char) -> Option<usize> {
        let opener = self.source[start];
        let mut wide = None;
        let limit = if self.rereads < MAX_REREADS { self.source.len() } else { first + MAX_LOOKAHEAD };
        for index in first..limit.min(self.source.len()) {
            let c = self.source[index];
            let escaped = || self.source[first..index].iter().rev().take_while(|c| **c == '\\').count() % 2 == 1;
            if c == closer && !escaped() {
                return Some(index);
            } else if c == '\n' || ((c == opener || c == '{') && !escaped()) {
                break;
            } else if c != closer && narrow(c) == closer {
                // After an ASCII opener it is part of the name, unless no ASCII closer follows.
                wide = wide.or(Some(index));
                if !opener.is_ascii() {
                    return wide;
                }
            }
        }
        self.rereads += 1;
        wide
    }

    fn unclosed_field(&mut self, start: usize, first: usize) -> Kind {
        self.at = first;
        let (mut open, mut end) = (0_usize, first);
        while let Some(c) = self.peek(0) {
            match c {
                '(' => open += 1,
                ')' if open > 0 => open -= 1,
                '\\' if self.peek(1).is_some() => self.at += 1,
                _ if "),;&|+*/^=!<>{\"\n".contains(c) => break,
                '-' if is_space(self.source[self.at - 1]) => break,
                _ => {}
            }
            self.at += 1;
            if !is_space(c) {
                end = self.at;
            }
        }
        self.at = end;
        let name = Span::new(first, end).text(self.source);
        let message = "This field reference is not closed.";
        let finding = self.findings.add(Span::new(start, end), message, "Enclose the field name in `{` and `}`.");
        if !name.is_empty() {
            finding.offer(format!("{{{name}}}"), narrow(self.source[start]) == '{');
        }
        Kind::Broken
    }
}

//! What is wrong with a formula: findings as the stages raise them, problems as the caller reads them.

const MAX_REPORTED: usize = 50;
/// Bounds memory. It exceeds `MAX_REPORTED` because unreported findings are still repaired.
const MAX_PER_STAGE: usize = 1_000;
const MAX_EXCERPT: usize = 40;

/// One mistake in a formula.
#[mortise_sdk::data]
#[derive(Debug)]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// Where the mistake starts: a 0-based offset in Unicode characters.
    pub position: usize,
    /// How many characters it covers; 0 when something is missing at that position.
    pub length: usize,
    /// The line of the position, from 1.
    pub line: usize,
    /// The column of the position, from 1, in Unicode characters.
    pub column: usize,
    /// How to fix it.
    pub suggestion: String,
    /// Text to put in place of those characters, when there is a clear choice. Empty means delete them.
    pub replacement: Option<String>,
}

/// A half-open range of characters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(position: usize) -> Self {
        Self::new(position, position)
    }

    pub fn text(self, source: &[char]) -> String {
        source[self.start..self.end].iter().collect()
    }
}

pub struct Finding {
    pub span: Span,
    message: String,
    suggestion: String,
    replacement: Option<String>,
    /// Changes safe to make unasked. They may lie outside `span`.
    pub edits: Vec<(Span, String)>,
    /// The edits enclose whole operands, so they are right only once the rest parses as meant.
    pub wraps: bool,
}

impl Finding {
    /// Offers a replacement, which goes into the corrected formula only if it is `sure`.
    pub fn offer(&mut self, text: impl Into<String>, sure: bool) {
        let text = text.into();
        if sure {
            self.edits.push((self.span, text.clone()));
        }
        self.replacement = Some(text);
    }

    pub fn fix(&mut self, text: impl Into<String>) {
        self.offer(text, true);
    }

    pub fn guess(&mut self, text: impl Into<String>) {
        self.offer(text, false);
    }
}

/// The findings of one stage.
#[derive(Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub fn add(&mut self, span: Span, message: impl Into<String>, suggestion: impl Into<String>) -> &mut Finding {
        // Once full, the last slot is reused, so callers need not care.
        self.0.truncate(MAX_PER_STAGE);
        let (message, suggestion) = (message.into(), suggestion.into());
        self.0.push_mut(Finding { span, message, suggestion, replacement: None, edits: Vec::new(), wraps: false })
    }

    /// Orders by position. Of two replacements for one span the later stage's wins: a stray `；` is deleted, not
    /// turned into a comma.
    pub fn merge(stages: impl IntoIterator<Item = Self>) -> Vec<Finding> {
        let mut all: Vec<Finding> = stages.into_iter().flat_map(|stage| stage.0).collect();
        all.sort_by_key(|finding| finding.span);
        all.dedup_by(|later, earlier| {
            let supersedes = later.span == earlier.span && later.replacement.is_some();
            if supersedes {
                std::mem::swap(later, earlier);
            }
            supersedes
        });
        all
    }
}

/// Gives the first of the ordered findings their lines and columns, in one walk over the source.
pub fn locate(findings: &[Finding], source: &[char]) -> Vec<Problem> {
    let (mut walked, mut line, mut column) = (0, 1, 1);
    let mut problems = Vec::new();
    for finding in findings.iter().take(MAX_REPORTED) {
        let Span { start, end } = finding.span;
        for index in walked..start {
            (line, column) = match source[index] {
                '\r' if source.get(index + 1) == Some(&'\n') => (line, column + 1),
                '\r' | '\n' => (line + 1, 1),
                _ => (line, column + 1),
            };
        }
        walked = start;
        let mut suggestion = finding.suggestion.clone();
        if problems.len() + 1 == MAX_REPORTED && findings.len() > MAX_REPORTED {
            suggestion += &format!(" Only the first {MAX_REPORTED} errors are listed: fix them and check again.");
        }
        let (message, replacement) = (finding.message.clone(), finding.replacement.clone());
        problems.push(Problem { message, position: start, length: end - start, line, column, suggestion, replacement });
    }
    problems
}

/// Shortens the user's text for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_EXCERPT) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

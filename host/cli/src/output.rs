//! What commands print. With `--json`, standard output holds nothing but JSON values, one to a line.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use serde::Serialize;
use serde_json::json;

static JSON: AtomicBool = AtomicBool::new(false);
static ASIDE: AtomicBool = AtomicBool::new(false);

pub fn set_json(json: bool) {
    JSON.store(json, Ordering::Relaxed);
}

pub fn is_json() -> bool {
    JSON.load(Ordering::Relaxed)
}

/// Prints a command's outcome: `value` with `--json`, and otherwise `text`.
pub fn report(value: &impl Serialize, text: impl Display) -> io::Result<()> {
    match () {
        () if ASIDE.load(Ordering::Relaxed) => writeln!(io::stderr(), "{text}"),
        () if is_json() => write_line(serde_json::to_string(value)?),
        () => write_line(text),
    }
}

/// Runs one command as a step of another, so that its outcome is only progress, on standard error.
pub async fn aside<T>(step: impl Future<Output = T>) -> T {
    ASIDE.store(true, Ordering::Relaxed);
    let outcome = step.await;
    ASIDE.store(false, Ordering::Relaxed);
    outcome
}

/// Prints a line that has no more structure than its text.
pub fn print(line: impl Display) -> io::Result<()> {
    report(&json!({ "message": line.to_string() }), line)
}

/// Says why a command failed. People get it on standard error, and programs on standard output too.
pub fn report_error(message: impl Display) {
    eprintln!("error: {message}");
    if is_json() {
        let _ = write_line(json!({ "error": { "message": message.to_string() } }));
    }
}

/// Such as "1 plugin" or "2 plugins".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Spells out the characters with which a stranger's text could rewrite the screen, and so disguise an approval.
pub fn printable(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c as u32, 0x202A..=0x202E | 0x2066..=0x2069);
    text.replace("\r\n", "\n")
        .chars()
        .map(|c| if is_unsafe(c) { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}

/// Like `println!`, except that a reader who has left, such as `head`, is no failure.
fn write_line(line: impl Display) -> io::Result<()> {
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

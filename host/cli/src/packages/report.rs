//! What a command has to say, for people and for programs.

use anyhow::Result;
use serde_json::{Value, json};

use crate::output::{is_json, printable, report};

pub struct Report {
    text: String,
    json: Value,
    succeeded: bool,
}

impl Report {
    pub fn done(text: impl Into<String>, json: Value) -> Self {
        Self { text: text.into(), json, succeeded: true }
    }

    /// The command ran, and its subject did not get through.
    pub fn failed(text: impl Into<String>, json: Value) -> Self {
        Self { succeeded: false, ..Self::done(text, json) }
    }

    /// Returns whether the command's subject succeeded.
    pub fn print(mut self) -> Result<bool> {
        if self.succeeded {
            report(&self.json, printable(&self.text))?;
        } else {
            tell(&format!("error: {}", self.text));
            self.json["error"] = json!({ "message": self.text });
            is_json().then(|| report(&self.json, "")).transpose()?;
        }
        Ok(self.succeeded)
    }
}

/// Says something on the way, apart from the result.
pub fn tell(lines: &str) {
    eprintln!("{}", printable(lines));
}

/// A string of a reply. It may be a stranger's, and must not pass for several lines of ours.
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace('\n', "\\n")
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).fold(0, usize::max));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

//! A backup is a title line, and then lines of a checksum, a space and one record as JSON.
//!
//! Each checksum takes in the one before, so a line that is changed, lost or moved is found before it is used.

use std::io::{self, BufRead, Read, Write};

use mortise_model::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::BackupError;

const TITLE: &str = "Mortise backup";
/// Neither database holds a row that needs more.
const LINE_BYTES: u64 = 3 << 29;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Record {
    /// The number of migrations.
    Format(usize),
    /// Its name and columns. Its rows follow.
    Table(String, Vec<String>),
    Row(Vec<Value>),
    End,
}

fn next_checksum(last: &str, json: &[u8]) -> String {
    Digest::of(&[last.as_bytes(), &Digest::of(json).0].concat()).to_string()[..16].into()
}

pub(super) struct RecordWriter<W> {
    output: W,
    checksum: String,
}

impl<W: Write> RecordWriter<W> {
    pub fn new(mut output: W) -> io::Result<Self> {
        writeln!(output, "{TITLE}")?;
        Ok(Self { output, checksum: String::new() })
    }

    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        let json = serde_json::to_string(record)?;
        self.checksum = next_checksum(&self.checksum, json.as_bytes());
        writeln!(self.output, "{} {json}", self.checksum)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write(&Record::End)?;
        self.output.flush()
    }
}

pub(super) struct RecordReader<R> {
    input: R,
    checksum: String,
    line: u64,
}

impl<R: BufRead> RecordReader<R> {
    pub fn new(mut input: R) -> Result<Self, BackupError> {
        let mut title = Vec::new();
        (&mut input).take(64).read_until(b'\n', &mut title)?;
        if !title.trim_ascii_end().ends_with(TITLE.as_bytes()) {
            return Err(BackupError::Foreign);
        }
        Ok(Self { input, checksum: String::new(), line: 1 })
    }

    /// The next record, and its size.
    pub fn read(&mut self) -> Result<(Record, usize), BackupError> {
        let mut line = Vec::new();
        (&mut self.input).take(LINE_BYTES).read_until(b'\n', &mut line)?;
        self.line += 1;
        let Some(record) = self.verify(line.trim_ascii_end()) else {
            return Err(if line.ends_with(b"\n") { self.damaged() } else { BackupError::Truncated(self.line) });
        };
        if record == Record::End && !self.input.fill_buf()?.trim_ascii().is_empty() {
            return Err(BackupError::Damaged(self.line + 1));
        }
        Ok((record, line.len()))
    }

    fn verify(&mut self, line: &[u8]) -> Option<Record> {
        let (checksum, json) = line.split_at(line.iter().position(|byte| *byte == b' ')?);
        self.checksum = next_checksum(&self.checksum, &json[1..]);
        (checksum == self.checksum.as_bytes()).then(|| serde_json::from_slice(json).ok())?
    }

    pub fn damaged(&self) -> BackupError {
        BackupError::Damaged(self.line)
    }
}

//! Private parsers, compiled from their own files. Their crates would bring in Wasmtime, TLS and SQL, and stand-ins for
//! a few error types are all that they need.

#![allow(dead_code)]

use serde_json::Value;

#[path = "../../../host/cli/src/address.rs"]
pub mod address;
#[path = "../../../host/store/src/audit/batch.rs"]
pub mod audit_batch;
#[path = "../../../host/store/src/audit/record.rs"]
mod audit_record;
#[path = "../../../host/store/src/backup/file.rs"]
mod backup_file;
#[path = "../../../plugins/agent/src/model/sse.rs"]
pub mod event_stream;
#[path = "../../../host/cli/src/packages/repository.rs"]
pub mod repository;
#[path = "../../../host/upstream/src/message.rs"]
pub mod server_message;

pub use audit_record::{Entry, Kind, Outcome, Shelf};

#[derive(Debug)]
pub enum BackupError {
    Foreign,
    Damaged(u64),
    Truncated(u64),
}

impl From<std::io::Error> for BackupError {
    fn from(error: std::io::Error) -> Self {
        unreachable!("memory is always readable: {error}")
    }
}

#[derive(Debug, PartialEq)]
pub enum UpstreamError {
    Rpc(Value),
    Interrupted(String),
}

impl UpstreamError {
    pub fn from_member(error: Value) -> Self {
        Self::Rpc(error)
    }
}

/// The time and the user's line of each record in a batch.
pub fn read_audit(records: &[u8]) -> Option<Vec<(i64, usize)>> {
    Some(audit_batch::unpack(records).ok()?.into_iter().map(|(time_us, packed)| (time_us, packed.user)).collect())
}

/// The names and the records of a batch.
pub fn write_audit(first: &Entry<'_>, rest: &[Entry<'_>]) -> (String, Vec<u8>) {
    let mut batch = audit_batch::Batch::new(0, first);
    rest.iter().for_each(|entry| batch.push(entry));
    (batch.row.names, batch.row.records)
}

/// The records of a backup as JSON, without its end.
pub fn read_backup(file: &[u8]) -> Result<Vec<Value>, BackupError> {
    let (mut reader, mut records) = (backup_file::RecordReader::new(file)?, Vec::new());
    loop {
        match reader.read()?.0 {
            backup_file::Record::End => return Ok(records),
            record => records.push(serde_json::json!(record)),
        }
    }
}

/// A backup of those `lines` that are records.
pub fn write_backup<'a>(lines: impl Iterator<Item = &'a [u8]>) -> (Vec<Value>, Vec<u8>) {
    let records = lines.filter_map(|line| serde_json::from_slice(line).ok());
    let records: Vec<_> = records.filter(|record| *record != backup_file::Record::End).collect();
    let mut file = Vec::new();
    let mut writer = backup_file::RecordWriter::new(&mut file).unwrap();
    records.iter().for_each(|record| writer.write(record).unwrap());
    writer.finish().unwrap();
    (records.iter().map(|record| serde_json::json!(record)).collect(), file)
}

//! The formats that the host writes, and may get back damaged or forged.

use mortise_model::Digest;
use mortise_package::Archive;

use crate::borrowed::{Entry, read_audit, read_backup, write_audit, write_backup};

/// A zip archive, tried as it is and with a true seal. Nothing is unpacked outside its folder.
pub fn package(input: &[u8]) {
    drop(Archive::open(input.to_vec()));
    let seal = format!("mortise-package 1 p {} {}\n", input.len(), Digest::of(input));
    let Ok(archive) = Archive::open([input, &(seal.len() as u16).to_le_bytes(), seal.as_bytes()].concat()) else {
        return;
    };
    let around = tempfile::tempdir().unwrap();
    drop(archive.unpack(&around.path().join("p")));
    assert_eq!(around.path().read_dir().unwrap().count(), 1);
}

/// Packed records, and also one user's name on each line. No name can pass for another's line.
pub fn audit_batch(input: &[u8]) {
    drop(read_audit(input));
    let text = String::from_utf8_lossy(input);
    let entry = |user| Entry { user, time_us: str::len(user) as i64, reason: &text, ..Entry::default() };
    let entries: Vec<_> = text.split('\n').map(entry).collect();
    let (names, records) = write_audit(&entries[0], &entries[1..]);
    let (names, read): (Vec<_>, _) = (names.split('\n').collect(), read_audit(&records).unwrap());
    assert_eq!(read.len(), entries.len());
    for (entry, (time_us, line)) in entries.iter().zip(read) {
        assert_eq!(time_us, entry.time_us);
        assert!(entry.user.contains(char::is_control) || entry.user.starts_with(names[line]));
    }
}

/// A backup, and also one record on each line. What is written is read back, and a changed bit never changes it.
pub fn backup(input: &[u8]) {
    drop(read_backup(input));
    let (records, mut file) = write_backup(input.split(|byte| *byte == b'\n'));
    assert_eq!(read_backup(&file).unwrap(), records);
    let at = input.iter().map(|byte| usize::from(*byte)).sum::<usize>() % file.len();
    file[at] ^= 1 << (input.len() % 8);
    assert!(read_backup(&file).ok().is_none_or(|read| read == records));
}

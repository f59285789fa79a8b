//! Random keys, and the files that keep them.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// 256 random bits as hexadecimal.
pub fn random_key() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system has randomness");
    hex::encode(bytes)
}

/// The key in the file `name` of the data folder. The first call generates it, readable by its owner alone.
pub fn stored_key(data: &Path, name: &str) -> io::Result<String> {
    let path = data.join(name);
    if !path.exists() {
        fs::create_dir_all(data)?;
        let mut file = tempfile::NamedTempFile::new_in(data)?;
        writeln!(file, "{}", random_key())?;
        file.as_file().sync_all()?;
        // If another process got there first, its key is the one.
        let _ = file.persist_noclobber(&path);
    }
    match crate::decode_text(&fs::read(&path)?).unwrap_or_default().trim() {
        "" => Err(io::Error::other(format!("{} holds no key; delete it to get a new one", path.display()))),
        key => Ok(key.into()),
    }
}

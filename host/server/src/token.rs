use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// 256 random bits as hexadecimal.
pub(crate) fn random_token() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system has randomness");
    hex::encode(bytes)
}

/// The administrator's token in the data folder. The first call generates it, readable by its owner alone.
pub fn stored_token(data: &Path) -> io::Result<String> {
    let path = data.join("admin-token");
    if !path.exists() {
        fs::create_dir_all(data)?;
        let mut file = tempfile::NamedTempFile::new_in(data)?;
        writeln!(file, "{}", random_token())?;
        file.as_file().sync_all()?;
        // If another process got there first, its token is the one.
        let _ = file.persist_noclobber(&path);
    }
    match fs::read_to_string(&path)?.trim() {
        "" => Err(io::Error::other(format!("{} is empty; delete it to get a new token", path.display()))),
        token => Ok(token.into()),
    }
}

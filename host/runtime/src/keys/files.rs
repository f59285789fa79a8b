//! Random keys, and the files that keep them.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use mortise_store::{DataKey, KEY_ID_BYTES};
use tempfile::NamedTempFile;

use super::cipher::Cipher;
use crate::{Config, Error};

const SECRET_KEY: &str = "secret-key";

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
        // If another process got there first, its key is the one.
        let _ = private_file(data, &random_key())?.persist_noclobber(&path);
        flush_folder(data);
    }
    match crate::decode_text(&fs::read(&path)?).unwrap_or_default().trim() {
        "" => Err(io::Error::other(format!("{} holds no key; delete it to get a new one", path.display()))),
        key => Ok(key.into()),
    }
}

fn private_file(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    writeln!(file, "{text}")?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Makes a new name survive a power cut, on the systems that let a folder be flushed.
fn flush_folder(folder: &Path) {
    let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
}

/// The keys that wrap data keys, one to a line. The first wraps new ones, and the rest only unwrap.
#[derive(Clone)]
pub(crate) struct SecretKeys {
    given: Option<String>,
    old: String,
    data: PathBuf,
}

impl SecretKeys {
    pub fn of(config: &Config) -> Self {
        let old = config.old_secret_key.clone().unwrap_or_default();
        Self { given: config.secret_key.clone(), old, data: config.data.clone() }
    }

    /// The file is read each time, since a rotation in another process may have added to it.
    fn current(&self) -> Result<String, Error> {
        let given = self.given.clone().filter(|key| !key.trim().is_empty());
        given
            .map_or_else(|| stored_key(&self.data, SECRET_KEY), Ok)
            .map_err(|e| Error::DataFolder(self.data.clone(), e))
    }

    pub(super) fn ciphers(&self) -> Result<Vec<Cipher>, Error> {
        let all = format!("{}\n{}", self.current()?, self.old);
        Ok(all.lines().map(str::trim).filter(|key| !key.is_empty()).map(Cipher::new).collect())
    }

    pub fn new_data_key(&self, active: bool) -> Result<DataKey, Error> {
        let wrapped = self.ciphers()?[0].encrypt(random_key().into_bytes());
        Ok(DataKey { id: random_key()[..KEY_ID_BYTES].into(), wrapped, active })
    }

    /// `key` wrapped by the first secret key, if only a later one unwraps it.
    pub fn rewrap(&self, key: DataKey) -> Result<Option<DataKey>, Error> {
        let ciphers = self.ciphers()?;
        let is_current = ciphers[0].decrypt(&key.wrapped).is_some();
        let plain = ciphers.iter().filter(|_| !is_current).find_map(|cipher| cipher.decrypt(&key.wrapped));
        Ok(plain.map(|plain| DataKey { wrapped: ciphers[0].encrypt(plain), ..key }))
    }

    /// Puts a new key first in the generated file, if that is in use. The others stay, for earlier backups.
    pub(super) fn renew_file(&self) -> Result<Option<PathBuf>, Error> {
        if self.given.is_some() {
            return Ok(None);
        }
        let (path, unusable) = (self.data.join(SECRET_KEY), |error| Error::DataFolder(self.data.clone(), error));
        let _lock = crate::host::lock(&self.data).map_err(unusable)?;
        let file = private_file(&self.data, &format!("{}\n{}", random_key(), self.current()?)).map_err(unusable)?;
        file.persist(&path).map_err(|failure| unusable(failure.error))?;
        flush_folder(&self.data);
        Ok(Some(path))
    }

    /// The error for data keys that none of these unwraps.
    pub fn mismatch(&self) -> Error {
        let own = self.given.as_ref().map(|_| "MORTISE_SECRET_KEY".into());
        Error::WrongSecretKey(own.unwrap_or_else(|| self.data.join(SECRET_KEY).display().to_string()))
    }
}

//! `mortise keygen` and `mortise sign`. Neither uses the network.

use std::{
    fs::{self, File},
    io::{IsTerminal, Read, Write, stdin},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use mortise_package::SigningKey;
use mortise_runtime::decode_text;
use serde_json::json;

use super::{
    pack,
    report::{Report, tell},
};

const PASSWORD: &str = "MORTISE_KEY_PASSWORD";
const KEY_FILE_BYTES: u64 = 16 << 10;

pub fn generate(file: &Path) -> Result<Report> {
    let public_file = file.with_added_extension("pub");
    for path in [file, &public_file] {
        ensure!(!path.exists(), "{} exists, and a key is never overwritten", path.display());
    }
    let chosen = password("Password for the new key (empty for none): ")?.filter(|chosen| !chosen.is_empty());
    if chosen.is_some() {
        ensure!(password("Once more: ")? == chosen, "the passwords differ");
    } else {
        tell("note: the secret key has no password, so whoever can read its file can sign");
    }
    let (secret, public) = SigningKey::generate(chosen)?;
    let mut private = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
    let written = private.write(true).create_new(true).open(file).and_then(|mut to| to.write_all(secret.as_bytes()));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    fs::write(&public_file, public.to_file()?).with_context(|| format!("cannot write {}", public_file.display()))?;
    let (file, public_file) = (file.to_string_lossy(), public_file.to_string_lossy());
    Ok(Report::done(
        format!("Keep {file} secret. Operators trust you with {public_file}:\n  mortise trust {public} --name NAME"),
        json!({ "key": public.to_string(), "secretFile": file, "publicFile": public_file }),
    ))
}

pub fn sign(package: &Path, key: &Path, output: &Path) -> Result<Report> {
    let archive = pack::read(package)?;
    let ask = || password("Password of the key: ")?.with_context(|| format!("the key has a password; set {PASSWORD}"));
    let signed = archive.signed(&SigningKey::read(&read_key(key)?, ask)?)?;
    pack::write(&signed, output)?;
    let (file, key) = (output.to_string_lossy(), signed.publisher().expect("it was just signed").to_string());
    Ok(Report::done(
        format!("Signed {file} with the key {key}"),
        json!({ "file": file, "key": key, "digest": signed.digest().to_string() }),
    ))
}

pub fn read_key(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(KEY_FILE_BYTES).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read the key {}", path.display()))?;
    Ok(decode_text(&bytes).map_err(|_| anyhow!("{} is not a minisign key", path.display()))?.into())
}

/// `None` if there is nobody to ask.
fn password(prompt: &str) -> Result<Option<String>> {
    Ok(match std::env::var(PASSWORD) {
        Ok(password) => Some(password),
        Err(_) => stdin().is_terminal().then(|| rpassword::prompt_password(prompt)).transpose()?,
    })
}

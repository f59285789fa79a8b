//! The archive's comment. Its first line states the length and SHA-256 of all that comes before the comment:
//!
//! ```text
//! mortise-package 1 NAME LENGTH SHA256
//! ```
//!
//! In a signed package, the publisher's key and a minisign signature of that line follow.

use mortise_model::{Digest, PluginId};

use crate::{PackageError, PublisherKey, SigningKey};

pub(crate) const MARK: &str = "mortise-package ";
const FORMAT: &str = "1";
/// A zip archive ends with the length of its comment, and then the comment.
pub(crate) const LENGTH_FIELD: usize = size_of::<u16>();

pub(crate) struct Seal {
    /// What the folder is called once unpacked. Some formats take a plugin's id from that.
    pub name: PluginId,
    pub publisher: Option<PublisherKey>,
    /// How many bytes it covers.
    pub length: usize,
}

fn statement(name: &PluginId, content: &[u8]) -> String {
    format!("{MARK}{FORMAT} {name} {} {}\n", content.len(), Digest::of(content))
}

/// Ends an archive that lacks its comment and the comment's length.
pub(crate) fn append(mut content: Vec<u8>, name: &PluginId, key: Option<&SigningKey>) -> Result<Vec<u8>, PackageError> {
    let mut comment = statement(name, &content);
    if let Some(key) = key {
        comment = format!("{comment}{}\n{}", key.publisher()?, key.sign(&comment)?);
    }
    content.extend(u16::try_from(comment.len()).expect("a signature is short").to_le_bytes());
    content.extend(comment.as_bytes());
    Ok(content)
}

/// Checks the whole of `file` against its comment.
pub(crate) fn verify(file: &[u8], comment: &[u8]) -> Result<Seal, PackageError> {
    let text = str::from_utf8(comment).ok().filter(|text| text.starts_with(MARK)).ok_or(PackageError::Unsealed)?;
    let mut words = text.split(' ').skip(1);
    if let Some(format) = words.next().filter(|format| *format != FORMAT && format.parse::<u8>().is_ok()) {
        return Err(PackageError::NewerFormat(format.into()));
    }
    let name = words.next().and_then(|name| name.parse().ok()).ok_or(PackageError::Changed)?;
    let length_field = (comment.len() as u16).to_le_bytes();
    let content = file.strip_suffix(comment).and_then(|rest| rest.strip_suffix(&length_field));
    let content = content.ok_or(PackageError::Changed)?;
    let statement = statement(&name, content);
    let publisher = match text.strip_prefix(&statement).ok_or(PackageError::Changed)? {
        "" => None,
        signed => {
            let (key, signature) = signed.split_once('\n').ok_or(PackageError::BadSignature)?;
            let key: PublisherKey = key.parse().map_err(|_| PackageError::BadSignature)?;
            key.verify(&statement, signature)?;
            Some(key)
        }
    };
    Ok(Seal { name, publisher, length: content.len() })
}

use std::sync::Arc;

use mortise_model::{Digest, organisation};
use serde::{Serialize, de::DeserializeOwned};

use crate::keys::Keyring;

/// Encrypts and authenticates values under the host's data key.
///
/// A value opens only in the organisation and for the `purpose` that it was sealed for, so one cannot be passed off as
/// another. A rotation of the key seals the values in the database anew, and any other stops opening.
#[derive(Clone)]
pub struct Vault {
    pub(crate) keyring: Arc<Keyring>,
    organisation: String,
}

impl Vault {
    pub(crate) fn new(keyring: Arc<Keyring>) -> Self {
        Self { keyring, organisation: organisation::DEFAULT.into() }
    }

    pub(crate) fn of(&self, organisation: &str) -> Self {
        Self { keyring: self.keyring.clone(), organisation: organisation.into() }
    }

    /// It is sealed with the value, so that a rotation need not know what each value is for.
    fn context(&self, purpose: &str) -> Digest {
        Digest::of(format!("{}/{purpose}", self.organisation).as_bytes())
    }

    /// The result is safe in a URL or a header.
    pub fn seal(&self, purpose: &str, value: &impl Serialize) -> String {
        let mut content = self.context(purpose).0.to_vec();
        serde_json::to_writer(&mut content, value).expect("sealed values are plain data");
        self.keyring.current().seal(content)
    }

    /// `None` if it was changed, or sealed for another purpose or under a key that the host does not have.
    pub fn open<T: DeserializeOwned>(&self, purpose: &str, sealed: impl AsRef<[u8]>) -> Option<T> {
        let content = self.keyring.current().open(sealed.as_ref())?;
        serde_json::from_slice(content.strip_prefix(&self.context(purpose).0)?).ok()
    }
}

use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use mortise_model::{Digest, organisation};
use serde::{Serialize, de::DeserializeOwned};

/// Encrypts and authenticates values under the host's secret key.
///
/// A value opens only in the organisation and for the `purpose` that it was sealed for, so one cannot be passed off as another.
pub struct Vault {
    key: Arc<RandomizedNonceKey>,
    organisation: String,
}

impl Vault {
    pub(crate) fn new(key: &str) -> Self {
        let key = RandomizedNonceKey::new(&AES_256_GCM, &Digest::of(key.as_bytes()).0);
        Self { key: Arc::new(key.expect("a digest has a key's size")), organisation: organisation::DEFAULT.into() }
    }

    pub(crate) fn of(&self, organisation: &str) -> Self {
        Self { key: self.key.clone(), organisation: organisation.into() }
    }

    fn context(&self, purpose: &str) -> Aad<String> {
        Aad::from(format!("{}/{purpose}", self.organisation))
    }

    /// The result is safe in a URL or a header.
    pub fn seal(&self, purpose: &str, value: &impl Serialize) -> String {
        let mut sealed = serde_json::to_vec(value).expect("sealed values are plain data");
        let nonce =
            self.key.seal_in_place_append_tag(self.context(purpose), &mut sealed).expect("the value is not huge");
        sealed.extend(nonce.as_ref());
        BASE64_URL_SAFE_NO_PAD.encode(sealed)
    }

    /// `None` if it was changed, or sealed for another purpose or under another key.
    pub fn open<T: DeserializeOwned>(&self, purpose: &str, sealed: impl AsRef<[u8]>) -> Option<T> {
        let mut sealed = BASE64_URL_SAFE_NO_PAD.decode(sealed).ok()?;
        let (content, nonce) = sealed.split_last_chunk_mut::<NONCE_LEN>()?;
        let opened =
            self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), self.context(purpose), content).ok()?;
        serde_json::from_slice(opened).ok()
    }
}

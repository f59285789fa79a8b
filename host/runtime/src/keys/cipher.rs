use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use mortise_model::Digest;

/// AES-256-GCM, to and from text that is safe in a URL.
pub(super) struct Cipher(RandomizedNonceKey);

impl Cipher {
    pub fn new(key: impl AsRef<[u8]>) -> Self {
        Self(RandomizedNonceKey::new(&AES_256_GCM, &Digest::of(key.as_ref()).0).expect("a digest has a key's size"))
    }

    pub fn encrypt(&self, mut content: Vec<u8>) -> String {
        let nonce = self.0.seal_in_place_append_tag(Aad::empty(), &mut content).expect("the value is not huge");
        content.extend(nonce.as_ref());
        BASE64_URL_SAFE_NO_PAD.encode(content)
    }

    pub fn decrypt(&self, text: impl AsRef<[u8]>) -> Option<Vec<u8>> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (content, nonce) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
        let length = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), content).ok()?.len();
        bytes.truncate(length);
        Some(bytes)
    }
}

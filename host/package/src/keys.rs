//! Publishers' keys, in minisign's formats.

use std::{fmt, io::Cursor, str::FromStr};

use minisign::{KeyAlgorithm, KeyPair, PError, PublicKey, SecretKey, SecretKeyBox, SignatureBox};

use crate::PackageError;

const COMMENT: &str = "signature of a Mortise package";

impl From<PError> for PackageError {
    fn from(error: PError) -> Self {
        Self::Key(format!("cannot use the key: {error}"))
    }
}

/// A public key. It prints as the line of base64 that `minisign -P` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublisherKey(PublicKey);

impl PublisherKey {
    pub(crate) fn verify(&self, message: &str, signature: &str) -> Result<(), PackageError> {
        // Comparing the text as well leaves no byte that could change unnoticed.
        let is_exact = |parsed: &SignatureBox| {
            parsed.to_string() == signature && parsed.untrusted_comment().is_ok_and(|comment| comment == COMMENT)
        };
        let parsed = SignatureBox::from_string(signature).ok().filter(is_exact).ok_or(PackageError::BadSignature)?;
        minisign::verify(&self.0, &parsed, Cursor::new(message), true, false, false)
            .map_err(|_| PackageError::BadSignature)
    }

    /// The text of a `.pub` file.
    pub fn to_file(&self) -> Result<String, PackageError> {
        Ok(self.0.to_box()?.into_string())
    }
}

impl FromStr for PublisherKey {
    type Err = PackageError;

    /// Takes the key alone, or the text of a `.pub` file.
    fn from_str(text: &str) -> Result<Self, PackageError> {
        let invalid = |_| PackageError::Key("this is not a minisign public key, such as a .pub file holds".into());
        PublicKey::from_base64(text.trim().lines().last().unwrap_or_default()).map(Self).map_err(invalid)
    }
}

impl fmt::Display for PublisherKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_base64())
    }
}

/// A secret key, ready to sign.
pub struct SigningKey(SecretKey);

impl SigningKey {
    /// The text of a new secret key's file, and its public key.
    pub fn generate(password: Option<String>) -> Result<(String, PublisherKey), PackageError> {
        let KeyPair { pk, sk } = match password {
            Some(_) => KeyPair::generate_encrypted_keypair(KeyAlgorithm::Ed25519, password)?,
            None => KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519)?,
        };
        Ok((sk.to_box(None)?.into_string(), PublisherKey(pk)))
    }

    /// Reads the text of a secret key's file. `password` is asked only if the key has one.
    pub fn read<E: From<PackageError>>(text: &str, password: impl FnOnce() -> Result<String, E>) -> Result<Self, E> {
        if text.parse::<PublisherKey>().is_ok() {
            return Err(PackageError::Key("this is a public key; signing needs the secret one".into()).into());
        }
        let file = SecretKeyBox::from(text.trim().to_owned());
        let key = match file.clone().into_unencrypted_secret_key() {
            // The library tells a key with a password from a broken one only in words.
            Err(error) if error.to_string().contains("encrypted") => file.into_secret_key(Some(password()?)),
            outcome => outcome,
        };
        Ok(Self(key.map_err(PackageError::from)?))
    }

    pub(crate) fn publisher(&self) -> Result<PublisherKey, PackageError> {
        Ok(PublisherKey(PublicKey::from_secret_key(&self.0)?))
    }

    pub(crate) fn sign(&self, message: &str) -> Result<String, PackageError> {
        Ok(minisign::sign(None, &self.0, message.as_bytes(), None, Some(COMMENT))?.into_string())
    }
}

//! A provider's signing keys, and the checks that every token passes.

use jsonwebtoken::{
    Algorithm::{self, *},
    DecodingKey, Header, Validation,
    errors::ErrorKind,
    jwk::{Jwk, PublicKeyUse},
};
use serde_json::Value;

/// None has a shared secret, so a public key cannot be used to sign.
const ALGORITHMS: [Algorithm; 9] = [RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA];
const MAX_KEYS: usize = 64;
const MAX_TOKEN_BYTES: usize = 16 << 10;
/// For clocks that disagree.
pub(super) const LEEWAY_SECONDS: u64 = 30;

pub(super) struct Keys(Vec<Key>);

struct Key {
    id: Option<String>,
    algorithm: Option<Value>,
    material: DecodingKey,
}

pub(super) enum Rejection {
    /// The provider may have a new key.
    UnknownKey,
    Invalid(String),
}

impl Keys {
    /// Skips the keys that are for encryption, or of an unknown kind.
    pub fn from_set(set: &Value) -> Self {
        let usable = |json: &Value| {
            let jwk: Jwk = serde_json::from_value(json.clone()).ok()?;
            let signs = jwk.common.public_key_use.as_ref().is_none_or(|usage| *usage == PublicKeyUse::Signature);
            let material = DecodingKey::from_jwk(&jwk).ok().filter(|_| signs)?;
            Some(Key { id: jwk.common.key_id, algorithm: json.get("alg").cloned(), material })
        };
        Self(set["keys"].as_array().into_iter().flatten().filter_map(usable).take(MAX_KEYS).collect())
    }

    /// Checks the signature, the issuer and the times, but not whom the token is for.
    pub fn verify(&self, token: &str, issuer: &str) -> Result<(Header, Value), Rejection> {
        let invalid = |cause: &str| Err(Rejection::Invalid(cause.into()));
        if token.len() > MAX_TOKEN_BYTES {
            return invalid(&format!("it is longer than {MAX_TOKEN_BYTES} bytes"));
        }
        let header = jsonwebtoken::decode_header(token).ok();
        let Some(header) = header.filter(|header| ALGORITHMS.contains(&header.alg) && header.crit.is_none()) else {
            return invalid("it is not a JWT that is signed with RSA, ECDSA or EdDSA");
        };
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[issuer]);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        (validation.leeway, validation.validate_nbf, validation.validate_aud) = (LEEWAY_SECONDS, true, false);
        let fits = |key: &&Key| {
            (header.kid.is_none() || key.id == header.kid)
                && key.material.family().algorithms().contains(&header.alg)
                && key.algorithm.as_ref().is_none_or(|own| *own == serde_json::json!(header.alg))
        };
        for key in self.0.iter().filter(fits) {
            match jsonwebtoken::decode(token, &key.material, &validation).map_err(|error| error.into_kind()) {
                Ok(decoded) => return Ok((decoded.header, decoded.claims)),
                Err(ErrorKind::ExpiredSignature) => return invalid("it has expired"),
                Err(ErrorKind::ImmatureSignature) => return invalid("it is not valid yet"),
                Err(ErrorKind::InvalidIssuer) => return invalid("it has another issuer"),
                Err(ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name)) => {
                    return invalid(&format!("it has no usable {name:?} claim"));
                }
                Err(_) => {}
            }
        }
        Err(Rejection::UnknownKey)
    }
}

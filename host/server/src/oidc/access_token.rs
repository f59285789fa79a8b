//! Who holds a JWT access token. Its signature is checked once, and the answer kept until it expires.

use jsonwebtoken::{Header, get_current_timestamp};
use mortise_runtime::model::Digest;
use serde_json::Value;

use super::{Oidc, claims::texts, keys::LEEWAY_SECONDS};
use crate::{Member, prefix, problem::Problem};

const MAX_REMEMBERED: usize = 10_000;

pub(super) struct Verified {
    member: Member,
    /// The paths that it is for, each with all below it.
    paths: Vec<String>,
    expires_at: u64,
}

impl Verified {
    fn at(&self, path: &str) -> Result<Member, Problem> {
        let covers = |own: &String| path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        if self.paths.iter().any(covers) { Ok(self.member.clone()) } else { Err(invalid(OTHER_AUDIENCE)) }
    }
}

const OTHER_AUDIENCE: &str = "its audience is another resource";

fn invalid(cause: &str) -> Problem {
    Problem::unauthorized(format!("the token is not valid: {cause}"))
}

impl Oidc {
    /// `path` is the request's, without an organisation's prefix.
    pub(crate) async fn identify(&self, token: &str, path: &str) -> Result<Member, Problem> {
        let (digest, now) = (Digest::of(token.as_bytes()), get_current_timestamp());
        let published = self.provider.published().await?;
        if let Some(known) = published.verified.read().get(&digest).filter(|known| now <= known.expires_at) {
            return known.at(path);
        }
        let (published, header, claims) = self.provider.verify(token).await?;
        let verified = self.admit(&header, &claims)?;
        let answer = verified.at(path);
        let mut remembered = published.verified.write();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(digest, verified);
        answer
    }

    fn admit(&self, header: &Header, claims: &Value) -> Result<Verified, Problem> {
        if !is_access_token(header, claims) {
            return Err(invalid("it is not a bearer access token; an ID token is not one"));
        }
        let paths: Vec<_> = texts(claims, "aud").into_iter().filter_map(|audience| self.path_of(audience)).collect();
        if paths.is_empty() {
            return Err(invalid(&format!(
                "{OTHER_AUDIENCE}, not this host's --public-url {}",
                self.settings.public_url
            )));
        }
        let expires_at = expiry(claims).unwrap_or_default();
        Ok(Verified { member: self.settings.claims.person(claims)?.member(), paths, expires_at })
    }

    /// The part of this host that an audience stands for. The whole is the empty path.
    fn path_of(&self, audience: &str) -> Option<String> {
        if self.settings.audiences.iter().any(|own| own == audience) {
            return Some(String::new());
        }
        let path = audience.strip_prefix(&self.settings.public_url.to_string())?.trim_end_matches('/');
        (path.is_empty() || path.starts_with('/')).then(|| prefix::without(path).into())
    }
}

fn expiry(claims: &Value) -> Option<u64> {
    Some((claims["exp"].as_f64()? as u64).saturating_add(LEEWAY_SECONDS))
}

/// When a JWT says that it expires. Nothing is verified, so this may only cut short what was already allowed.
pub(crate) fn expiry_of(token: &str) -> Option<u64> {
    expiry(&jsonwebtoken::dangerous::insecure_decode_claims(token).ok()?)
}

/// RFC 9068 marks one in its header. Many providers do not, and then it must bear no mark of an ID token.
fn is_access_token(header: &Header, claims: &Value) -> bool {
    let kind = header.typ.as_deref().unwrap_or("jwt").to_ascii_lowercase();
    let stated = claims.get("token_use").or(claims.get("typ")).and_then(Value::as_str);
    // One that is bound to a key needs a proof, which this host does not check.
    claims.get("cnf").is_none()
        && match (kind.trim_start_matches("application/"), stated) {
            ("at+jwt", _) => true,
            ("jwt", Some(stated)) => ["access", "bearer"].iter().any(|word| stated.eq_ignore_ascii_case(word)),
            ("jwt", None) => ["nonce", "at_hash", "c_hash", "events"].iter().all(|mark| claims.get(mark).is_none()),
            _ => false,
        }
}

//! A key or token that the host adds to a request, beyond the plugin's own secrets.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use mortise_model::{Origin, Secret, manifest::CredentialDeclaration};
use url::Url;

use crate::{Body, EgressError, Policy};

/// It goes to one origin only, and is masked in the reply.
#[derive(Clone, PartialEq, Eq)]
pub struct Credential {
    origin: Origin,
    place: Place,
    secret: String,
}

#[derive(Clone, PartialEq, Eq)]
enum Place {
    Header(HeaderName, HeaderValue),
    Query(String),
}

impl Credential {
    /// `None` if the token does not fit in a header.
    pub fn bearer(origin: Origin, token: &str) -> Option<Self> {
        Self::in_header(origin, "authorization", "Bearer ", token)
    }

    /// `None` if the key does not fit where the manifest puts it.
    pub fn key(origin: Origin, declared: &CredentialDeclaration, key: &str) -> Option<Self> {
        match &declared.query {
            Some(name) => Some(Self { origin, place: Place::Query(name.clone()), secret: key.into() }),
            None => Self::in_header(origin, declared.header(), declared.prefix(), key),
        }
    }

    fn in_header(origin: Origin, name: &str, prefix: &str, secret: &str) -> Option<Self> {
        let mut value = HeaderValue::try_from(format!("{prefix}{secret}")).ok()?;
        value.set_sensitive(true);
        Some(Self { origin, place: Place::Header(name.parse().ok()?, value), secret: secret.into() })
    }

    /// The values to keep out of a reply.
    pub fn confidential(&self) -> impl Iterator<Item = &str> {
        Secret::parts(&self.secret)
    }

    /// Takes the place of whatever the request has there, if it goes to the credential's origin.
    pub(crate) fn attach(&self, origin: &Origin, url: &mut Url, headers: &mut HeaderMap) {
        match &self.place {
            _ if *origin != self.origin => {}
            Place::Header(name, value) => drop(headers.insert(name, value.clone())),
            Place::Query(name) => {
                // The other pairs keep their spelling.
                let is_other = |pair: &&str| url::form_urlencoded::parse(pair.as_bytes()).any(|(key, _)| key != *name);
                let others = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
                url.set_query(Some(&others));
                url.query_pairs_mut().append_pair(name, &self.secret);
            }
        }
    }
}

/// Sends a guest's requests in its caller's name.
pub trait Courier: Send + Sync {
    fn send<'a>(
        &'a self,
        policy: &'a Policy,
        request: Request<Bytes>,
    ) -> BoxFuture<'a, Result<Response<Body>, EgressError>>;
}

use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode, header};
use url::Url;

pub(crate) const MAX_REDIRECTS: usize = 5;

/// One request in a chain of redirects.
pub(crate) struct Hop {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Hop {
    /// The request that a reply redirects to, if it does.
    pub fn redirected(mut self, status: StatusCode, reply: &HeaderMap) -> Option<Self> {
        let becomes_get = match status.as_u16() {
            301 | 302 => self.method == Method::POST,
            303 => self.method != Method::HEAD,
            307 | 308 => false,
            _ => return None,
        };
        let url = self.url.join(std::str::from_utf8(reply.get(header::LOCATION)?.as_bytes()).ok()?).ok()?;
        if url.origin() != self.url.origin() {
            // Any header may be a credential, so only those known to be harmless go on to another origin.
            let harmless =
                [header::ACCEPT, header::ACCEPT_LANGUAGE, header::CONTENT_TYPE, header::RANGE, header::USER_AGENT];
            self.headers =
                harmless.into_iter().filter_map(|name| Some((name.clone(), self.headers.remove(name)?))).collect();
        }
        if becomes_get {
            (self.method, self.body) = (Method::GET, Bytes::new());
            self.headers.remove(header::CONTENT_TYPE);
        }
        Some(Self { url, ..self })
    }
}

//! What the commands need to know of a URL before they use or remember it.

use url::Url;

pub fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// Whether nobody on the network could read or change the exchange.
pub fn is_protected(url: &Url) -> bool {
    !matches!(url.scheme(), "http" | "git") || is_loopback(url)
}

/// `url` without the parts that may be secret.
pub fn anonymous(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that cannot have such parts.
    let _ = url.set_password(None);
    if url.scheme() != "ssh" {
        let _ = url.set_username("");
    }
    url.set_query(None);
    url
}

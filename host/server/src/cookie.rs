//! The short-lived cookies that tie a sign-in to the browser that began it. No request is authenticated by one.

use axum::http::{HeaderMap, HeaderName, header};

/// As long as a sign-in may take.
pub(crate) const LIFETIME_SECONDS: u64 = 600;

/// Under HTTPS it gets the prefix that keeps a sibling site from planting it.
fn full_name(name: &str, secure: bool) -> String {
    format!("{}mortise-{name}", if secure { "__Host-" } else { "" })
}

/// An empty value removes it.
pub(crate) fn set(name: &str, value: &str, secure: bool) -> [(HeaderName, String); 1] {
    let (name, age) = (full_name(name, secure), if value.is_empty() { 0 } else { LIFETIME_SECONDS });
    let secure = if secure { "; Secure" } else { "" };
    [(header::SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={age}; HttpOnly; SameSite=Lax{secure}"))]
}

pub(crate) fn get(headers: &HeaderMap, name: &str, secure: bool) -> Option<String> {
    let start = full_name(name, secure) + "=";
    // Other sites on this host may have set cookies in any encoding.
    let mut all = headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    all.find_map(|cookie| String::from_utf8(cookie.trim_ascii().strip_prefix(start.as_bytes())?.into()).ok())
}

//! The content security policy of a view: nothing is allowed but what its resource declares.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde_json::Value;
use url::Url;

/// Keeps the policy within what browsers and proxies take as a header.
const DOMAINS_PER_LIST: usize = 32;
const DOMAIN_BYTES: usize = 200;
const LISTS: [&str; 4] = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"];

/// A wildcard needs two labels after it, and no character can end a source or a directive.
static DOMAIN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^(?:https?|wss?)://(?:\*\.[a-z0-9-]+\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*(?::[0-9]{1,5})?(?:/[A-Za-z0-9._~@/-]*)?$";
    Regex::new(pattern).expect("a valid pattern")
});

/// The usable domains of a resource's `_meta.ui.csp`.
#[derive(Debug, Default)]
pub struct Csp {
    /// Parallel to [`LISTS`].
    lists: [Vec<String>; 4],
    /// The pointers, below `csp`, of what was left out.
    pub(crate) refused: Vec<String>,
}

impl Csp {
    pub fn read(declared: &Value) -> Self {
        let mut csp = Self::default();
        for (key, kept) in LISTS.iter().zip(&mut csp.lists) {
            if !declared[key].is_array() && !declared[key].is_null() {
                csp.refused.push(format!("/{key}"));
            }
            for (index, item) in declared[key].as_array().into_iter().flatten().enumerate() {
                let usable =
                    |text: &&str| index < DOMAINS_PER_LIST && text.len() <= DOMAIN_BYTES && DOMAIN.is_match(text);
                match item.as_str().filter(usable) {
                    Some(domain) => kept.push(domain.into()),
                    None => csp.refused.push(format!("/{key}/{index}")),
                }
            }
        }
        csp
    }

    /// In the form that [`Self::read`] takes.
    pub fn to_json(&self) -> Value {
        LISTS.iter().copied().zip(self.lists.clone()).collect()
    }

    /// The value of a `Content-Security-Policy` header.
    pub fn header(&self) -> String {
        let [connect, resources, frames, bases] = self.lists.each_ref().map(|list| list.join(" "));
        let [connect, frames, bases] =
            [connect, frames, bases].map(|list| if list.is_empty() { "'none'".into() } else { list });
        format!(
            "default-src 'none'; script-src 'unsafe-inline' {resources}; style-src 'unsafe-inline' {resources}; \
             img-src data: blob: {resources}; media-src data: blob: {resources}; font-src data: {resources}; \
             connect-src {connect}; frame-src {frames}; base-uri {bases}; object-src 'none'; form-action 'none'"
        )
    }

    /// The value of a `Connection-Allowlist` header, which stops what CSP does not: WebRTC, and hints such as
    /// `preconnect`. It names only hosts, since the CSP decides on schemes, ports, paths and redirects.
    pub fn connection_allowlist(&self) -> String {
        let [connect, resources, frames, _] = &self.lists;
        let hosts =
            [connect, resources, frames].into_iter().flatten().filter_map(|domain| domain.split([':', '/']).nth(3));
        let patterns: BTreeSet<_> = hosts.map(|host| format!(r#""*://{host}:*""#)).collect();
        format!("({});redirects=allow;webrtc=block", Vec::from_iter(patterns).join(" "))
    }

    /// Whether a script or a style sheet at this address would load.
    pub(crate) fn loads(&self, address: &Url) -> bool {
        let [_, resources, ..] = &self.lists;
        resources.iter().any(|domain| {
            let Ok(allowed) = Url::parse(&domain.replacen("*.", "", 1)) else { return false };
            let (host, allowed_host) = (address.host_str().unwrap_or_default(), allowed.host_str().unwrap_or_default());
            let (path, allowed_path) = (address.path(), allowed.path());
            (address.scheme() == allowed.scheme() || (allowed.scheme(), address.scheme()) == ("http", "https"))
                && if domain.contains('*') { host.ends_with(&format!(".{allowed_host}")) } else { host == allowed_host }
                && address.port() == allowed.port()
                && (path == allowed_path || (allowed_path.ends_with('/') && path.starts_with(allowed_path)))
        })
    }
}

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use url::Url;

use crate::id::{InvalidValue, serde_as_string};

/// An origin such as "https://api.acme.example" or "http://127.0.0.1:8080": http or https, a host and perhaps a port,
/// with no path, wildcard or password.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String", extend("format" = "origin"))]
pub struct Origin(String);

impl Origin {
    /// The origin of an `http` or `https` URL.
    pub fn of(url: &Url) -> Option<Self> {
        let origin = matches!(url.scheme(), "http" | "https").then(|| url.origin().ascii_serialization());
        origin.filter(|origin| !origin.contains('*')).map(Self)
    }

    /// Like [`Self::of`], but refuses a URL with a user name or password, which would end up in messages.
    pub fn of_anonymous(url: &Url) -> Option<Self> {
        Self::of(url).filter(|_| url.username().is_empty() && url.password().is_none())
    }
}

impl FromStr for Origin {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        // A path is refused rather than dropped: the author would believe that it narrows the grant.
        let origin = Url::parse(text)
            .ok()
            .and_then(|url| Self::of(&url).filter(|origin| url.as_str().strip_suffix('/') == Some(&origin.0)));
        origin.ok_or_else(|| InvalidValue(format!("{text:?} is not an origin")))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_string!(Origin);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_origin_are_equal() {
        for spelling in ["https://api.acme.example", "HTTPS://API.acme.example:443/"] {
            assert_eq!(spelling.parse::<Origin>().unwrap().to_string(), "https://api.acme.example");
        }
    }

    #[test]
    fn anything_beyond_an_origin_is_refused() {
        let refused = [
            "acme.example",
            "ftp://acme.example",
            "https://acme.example/v1",
            "https://acme.example?q",
            "https://*.acme.example",
            "https://%2a.acme.example",
            "https://user@acme.example",
        ];
        for text in refused {
            assert!(text.parse::<Origin>().is_err(), "{text}");
        }
    }
}

//! Organisations share a host and nothing else.

use std::{collections::BTreeSet, net::IpAddr};

use crate::{InvalidValue, Origin, Right};

/// The operator's own organisation, which every host has.
pub const DEFAULT: &str = "default";

/// A name goes into paths and tokens as it is.
pub fn check_name(name: &str) -> Result<(), InvalidValue> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=63).contains(&name.len()) && name.bytes().all(is_plain) && !name.starts_with('-') {
        return Ok(());
    }
    Err(InvalidValue("an organisation's name is 1 to 63 lower-case letters, digits and inner hyphens".into()))
}

/// Mortise's own tokens read `m<kind>_<organisation>.<secret>`, which says whom to ask about one.
pub fn token_prefix(name: &str, kind: char) -> String {
    format!("m{kind}_{name}.")
}

/// The name in a token's prefix.
pub fn of_token(token: &str) -> Option<&str> {
    let (kind, rest) = token.strip_prefix('m')?.split_once('_')?;
    rest.split_once('.').map(|(name, _)| name).filter(|_| kind.len() == 1)
}

/// What an organisation's administrators may approve of the rights that reach the machine or its network.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Allowance {
    /// The operator's own.
    #[default]
    All,
    Only(BTreeSet<Right>),
}

impl Allowance {
    pub fn covers(&self, right: &Right) -> bool {
        let Self::Only(allowed) = self else { return true };
        match right {
            Right::Command(_) | Right::WriteFolder(_) | Right::PrivateHttp(_) => allowed.contains(right),
            Right::ReadFolder(path) => allowed.contains(right) || allowed.contains(&Right::WriteFolder(path.clone())),
            Right::Http(origin) if is_dialled_as_written(origin) => {
                allowed.contains(right) || allowed.contains(&Right::PrivateHttp(origin.clone()))
            }
            _ => true,
        }
    }
}

/// Any other host is looked up, and refused if it leads to a private address.
fn is_dialled_as_written(origin: &Origin) -> bool {
    let url = url::Url::parse(&origin.to_string()).ok();
    let host = url.as_ref().and_then(url::Url::host_str);
    host.is_none_or(|host| host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_reaches_the_machine_needs_an_allowance() {
        let allowance = Allowance::Only(["privateHttp:http://10.0.0.5:81".parse().unwrap()].into());
        let covers = |right: &str| allowance.covers(&right.parse().unwrap());
        for right in ["storage", "tools:*", "http:https://example.com", "http:http://10.0.0.5:81"] {
            assert!(covers(right), "{right}");
        }
        let hosts = ["localhost", "LOCALHOST:1", "127.1", "0x7f000001", "[::1]", "[::ffff:10.0.0.5]:81", "10.0.0.5"];
        let others = ["privateHttp:https://example.com", "command:sh", "folders.read:/", "folders.write:/"];
        for right in hosts.map(|host| format!("http:http://{host}")).iter().map(String::as_str).chain(others) {
            assert!(!covers(right), "{right}");
        }
    }
}

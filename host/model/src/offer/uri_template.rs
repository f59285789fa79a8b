//! The part of RFC 6570 that can be matched backwards without doubt: `{name}`, `{+path}` and a final `{?a,b}`.

use std::{collections::BTreeMap, str::FromStr};

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::InvalidValue;

#[derive(Debug)]
pub struct UriTemplate {
    pattern: Regex,
    /// The name of each group in `pattern`.
    in_path: Vec<String>,
    in_query: Vec<String>,
}

impl FromStr for UriTemplate {
    type Err = InvalidValue;

    fn from_str(template: &str) -> Result<Self, InvalidValue> {
        let (path, in_query) = match template.strip_suffix('}').and_then(|rest| rest.rsplit_once("{?")) {
            Some((path, names)) => (path, names.split(',').map(variable).collect::<Result<_, _>>()?),
            None => (template, Vec::new()),
        };
        let unpaired = || InvalidValue("its braces are not paired".into());
        let literal = |text: &str| if text.contains('}') { Err(unpaired()) } else { Ok(regex::escape(text)) };
        let mut pieces = path.split('{');
        let (mut pattern, mut in_path) = (literal(pieces.next().unwrap_or_default())?, Vec::new());
        for piece in pieces {
            let (expression, after) = piece.split_once('}').ok_or_else(unpaired)?;
            let (name, group) = expression.strip_prefix('+').map_or((expression, "([^/?#]+)"), |name| (name, "(.+)"));
            in_path.push(variable(name)?);
            pattern = format!("{pattern}{group}{}", literal(after)?);
        }
        let pattern = Regex::new(&format!("^{pattern}$")).map_err(|error| InvalidValue(error.to_string()))?;
        Ok(Self { pattern, in_path, in_query })
    }
}

fn variable(name: &str) -> Result<String, InvalidValue> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(InvalidValue(format!("{name:?} is not a variable's name of letters, digits and \"_\"")));
    }
    Ok(name.into())
}

impl UriTemplate {
    /// The decoded value of each variable, if `uri` is one that the template stands for.
    pub fn variables(&self, uri: &str) -> Option<BTreeMap<String, String>> {
        let (path, query) = uri.split_once('?').filter(|_| !self.in_query.is_empty()).unwrap_or((uri, ""));
        let groups = self.pattern.captures(path)?;
        let in_path = self.in_path.iter().zip(groups.iter().skip(1));
        let in_query = query.split('&').filter_map(|pair| {
            let (key, value) = pair.split_once('=')?;
            Some((self.in_query.iter().find(|name| *name == key)?, value))
        });
        (in_path.filter_map(|(name, group)| Some((name, group?.as_str()))).chain(in_query))
            .map(|(name, value)| Some((name.clone(), percent_decode_str(value).decode_utf8().ok()?.into_owned())))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn variables_are_found_and_decoded() {
        for (template, uri, expected) in [
            ("n://{id}/data", "n://a%2F%E4%B8%96/data", json!({"id": "a/世"})),
            ("n://{id}/data", "n://a/b/data", json!(null)),
            ("n://{id}/data", "n:///data", json!(null)),
            ("n://{id}.md", "n://aXmd", json!(null)),
            ("n://{id}", "n://%FF", json!(null)),
            ("n://{+path}/raw", "n://a/b/raw", json!({"path": "a/b"})),
            ("n://{+path}{?q,page}", "n://a/b?q=x+%26&other=1", json!({"path": "a/b", "q": "x+&"})),
            ("n://find{?q}", "n://find", json!({})),
        ] {
            assert_eq!(json!(template.parse::<UriTemplate>().unwrap().variables(uri)), expected, "{template} {uri}");
        }
    }

    #[test]
    fn other_expressions_are_refused() {
        for template in ["n://{", "n://}", "n://{}", "n://{a*}", "n://{/a}", "n://{?a}/b", "n://{?a}{b}", "n://{a{b}}"]
        {
            assert!(template.parse::<UriTemplate>().is_err(), "{template}");
        }
    }
}

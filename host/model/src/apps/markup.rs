//! Finds the scripts and style sheets that a view's HTML loads. It only advises authors; the browser enforces.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Csp;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Comments and the bodies of scripts are matched too, so that markup inside them is passed over.
static ELEMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?is)<!--.*?-->|<script(\s[^>]*)?>(.*?)(?:</script|\z)|<link(\s[^>]*)>"));
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([^\s=]+)\s*=\s*("[^"]*"|'[^']*'|\S+)"#));
static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\s*import\b[^"'`;()]*["'](https?://[^"']+)["']"#));

fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    let found = ATTRIBUTE.captures_iter(attributes).find(|found| found[1].eq_ignore_ascii_case(name))?;
    Some(found.get(2)?.as_str().trim_matches(['"', '\'']).trim())
}

/// Each address that `csp` would block, after its line.
pub(crate) fn blocked<'a>(html: &'a str, csp: &Csp) -> Vec<(usize, &'a str)> {
    let (mut found, mut line, mut counted) = (Vec::new(), 1, 0);
    for element in ELEMENT.captures_iter(html) {
        let start = element.get_match().start();
        line += html[counted..start].matches('\n').count();
        counted = start;
        let [script, body, link] = [1, 2, 3].map(|group| element.get(group).map_or("", |part| part.as_str()));
        let is_loaded = |rel: &&str| ["stylesheet", "modulepreload"].iter().any(|kind| rel.eq_ignore_ascii_case(kind));
        let linked = attribute(link, "rel").filter(is_loaded).and(attribute(link, "href"));
        let imported = IMPORT.captures_iter(body).filter_map(|import| Some(import.get(1)?.as_str()));
        for address in attribute(script, "src").into_iter().chain(linked).chain(imported) {
            let absolute = if address.starts_with("//") { format!("https:{address}") } else { address.into() };
            if !Url::parse(&absolute).is_ok_and(|url| csp.loads(&url)) {
                found.push((line, address));
            }
        }
    }
    found
}

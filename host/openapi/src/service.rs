//! Where the service is, and what it wants as proof of identity.

use serde_json::Value;
use url::Url;

use crate::{
    ImportError, Options,
    document::{Document, entries, items, text},
    operation::Operation,
};

const MAX_URL_BYTES: usize = 2048;

/// The plugin's base URL.
pub(crate) struct Base {
    pub url: Url,
    /// The server in the description that it stands for.
    described: String,
    is_overridden: bool,
}

impl Base {
    pub fn choose(document: &Document, operations: &[Operation], options: &Options) -> Result<Self, ImportError> {
        let main = main_server(document, options.source_url.as_ref());
        let is_used = operations.iter().any(|operation| own_server(operation).is_none_or(|own| own == main));
        let described = operations.first().filter(|_| !is_used).and_then(own_server).unwrap_or(main);
        let url = options
            .base_url
            .clone()
            .or_else(|| Url::options().base_url(options.source_url.as_ref()).parse(&format!("{described}/")).ok());
        let is_usable = |url: &Url| matches!(url.scheme(), "http" | "https") && !url.as_str().contains("%7B");
        let url = url.filter(is_usable).ok_or_else(|| match &options.base_url {
            Some(_) => ImportError("the base URL must be an http or https URL without placeholders".into()),
            None => ImportError(format!(
                "the description's server, {described:?}, is not a whole http or https URL; give one (--base-url)"
            )),
        })?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(ImportError(
                "the base URL has a user name or password; put those in the plugin's headers".into(),
            ));
        }
        Ok(Self { url, described, is_overridden: options.base_url.is_some() })
    }

    pub fn text(&self) -> &str {
        if self.url.query().is_some() { self.url.as_str() } else { self.url.as_str().trim_end_matches('/') }
    }

    /// Refuses an operation that another server answers, unless the operator has said where everything goes.
    pub fn admit(&self, operation: &Operation, notes: &mut Vec<String>) -> Result<(), String> {
        match own_server(operation).filter(|own| *own != self.described) {
            None => {}
            Some(own) if self.is_overridden => {
                notes.push(format!("{} names a server of its own, {own}, but goes to the base URL", operation.label()));
            }
            Some(own) => return Err(format!("it has a server of its own, {own}; import it alone, as another plugin")),
        }
        Ok(())
    }
}

/// Perhaps relative, and never with a slash at its end.
fn main_server(document: &Document, source: Option<&Url>) -> String {
    let root = &document.root;
    if !document.is_swagger {
        return first_server(root).unwrap_or_default();
    }
    let offers = |scheme: &&str| items(&root["schemes"]).any(|offered| offered == *scheme);
    let scheme = ["https", "http"].into_iter().find(offers).or(source.map(Url::scheme)).unwrap_or("https");
    let origin = text(&root["host"]).map(|host| format!("{scheme}://{host}")).unwrap_or_default();
    format!("{origin}/{}", text(&root["basePath"]).unwrap_or_default().trim_matches('/')).trim_end_matches('/').into()
}

fn own_server(operation: &Operation) -> Option<String> {
    first_server(operation.own).or_else(|| first_server(operation.shared))
}

fn first_server(holder: &Value) -> Option<String> {
    let server = &holder["servers"][0];
    let fill = |url: String, (name, variable): (&String, &Value)| match &variable["default"] {
        Value::String(default) => url.replace(&format!("{{{name}}}"), default),
        Value::Number(default) => url.replace(&format!("{{{name}}}"), &default.to_string()),
        _ => url,
    };
    // A default may name further variables, so unchecked they could multiply the text without end.
    let fill = |url, variable| Some(fill(url, variable)).filter(|url| url.len() <= MAX_URL_BYTES);
    let url = entries(&server["variables"]).try_fold(text(&server["url"])?.to_owned(), fill)?;
    Some(url.trim_end_matches('/').into())
}

/// A header or query key that a security scheme fills.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Credential<'a> {
    pub place: &'a str,
    pub name: &'a str,
}

impl Credential<'_> {
    pub fn advice(&self) -> String {
        let (name, key) = (self.name, if self.place == "query" { "query" } else { "headers" });
        format!("the service takes credentials in {name:?}; add that to the plugin's \"{key}\"")
    }
}

pub(crate) fn credentials(document: &Document) -> impl Iterator<Item = Credential<'_>> {
    let root = &document.root;
    let schemes = entries(&root["components"]["securitySchemes"]).chain(entries(&root["securityDefinitions"]));
    let credentials = schemes.filter_map(|(_, scheme)| document.resolve(scheme).ok()).map(|scheme| {
        match (text(&scheme["in"]), text(&scheme["name"])) {
            (Some("cookie"), _) => Credential { place: "header", name: "Cookie" },
            (Some(place), Some(name)) => Credential { place, name },
            _ => Credential { place: "header", name: "Authorization" },
        }
    });
    credentials.collect::<std::collections::BTreeSet<_>>().into_iter()
}

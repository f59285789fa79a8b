use std::collections::HashSet;

use super::{
    BodyEncoding, HttpConfig, InjectMethod, Parameter, PathPiece, ResponseField, Style, ValueType, path_pieces,
    schemas::argument_schema,
};
use crate::Schema;

/// How many levels of rows a declaration may have. Each takes two of the 127 levels of a JSON text.
pub const MAX_DEPTH: usize = 32;

const PATH: &str = "/httpConfig/path";
const PARAMETERS: &str = "/paramsSchema";
/// These carry credentials, choose the destination or the method, or frame the message.
const RESERVED_HEADERS: [&str; 18] = [
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "cookie",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
];

/// A fault in a declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A JSON pointer below the tool, such as `/paramsSchema/0/name`.
    pub pointer: String,
    pub message: String,
    pub help: String,
}

/// Whether no argument may set this header.
pub fn is_reserved_header(name: &str) -> bool {
    RESERVED_HEADERS.iter().any(|reserved| same_header(reserved, name))
}

/// CGI and its heirs read `X_Key` and `X-Key` as one header.
fn same_header(a: &str, b: &str) -> bool {
    a.replace('_', "-").eq_ignore_ascii_case(&b.replace('_', "-"))
}

/// Everything that keeps a declaration from working.
pub fn problems(config: &HttpConfig, parameters: &[Parameter], response: &[ResponseField]) -> Vec<Problem> {
    let mut found = Findings::default();
    found.check_path(config, parameters);
    found.check_places(config, parameters);
    found.check_body(config, parameters);
    found.check_parameters(parameters, PARAMETERS, 1);
    found.check_fields(response, "/responseSchema", 1);
    found.0
}

/// The parameters that would replace one of the plugin's own headers.
pub fn shadowed_headers(parameters: &[Parameter], names: impl IntoIterator<Item: AsRef<str>>) -> Vec<Problem> {
    let names: Vec<_> = names.into_iter().collect();
    shadowing(parameters, "header", |row| {
        row.inject_method == Some(InjectMethod::Header)
            && names.iter().any(|n| same_header(n.as_ref(), row.wire_name()))
    })
}

/// The parameters that would replace one of the plugin's own query keys.
pub fn shadowed_query(
    config: &HttpConfig,
    parameters: &[Parameter],
    keys: impl IntoIterator<Item: AsRef<str>>,
) -> Vec<Problem> {
    let keys: Vec<_> = keys.into_iter().collect();
    shadowing(parameters, "query key", |row| {
        config.place_of(row) == InjectMethod::Query && keys.iter().any(|key| key.as_ref() == row.wire_name())
    })
}

fn shadowing(parameters: &[Parameter], what: &str, shadows: impl Fn(&Parameter) -> bool) -> Vec<Problem> {
    let problem = |(at, row): (String, &Parameter)| Problem {
        pointer: format!("{at}/name"),
        message: format!("the parameter {:?} would replace the plugin's own {what} {:?}", row.name, row.wire_name()),
        help: format!("remove the parameter, or the plugin's {what}"),
    };
    enabled_rows(parameters).filter(|(_, row)| shadows(row)).map(problem).collect()
}

fn enabled_rows(parameters: &[Parameter]) -> impl Iterator<Item = (String, &Parameter)> {
    parameters.iter().enumerate().filter(|(_, row)| row.enabled).map(|(i, row)| (format!("{PARAMETERS}/{i}"), row))
}

#[derive(Default)]
struct Findings(Vec<Problem>);

impl Findings {
    fn add(&mut self, pointer: impl Into<String>, message: impl Into<String>, help: impl Into<String>) {
        self.0.push(Problem { pointer: pointer.into(), message: message.into(), help: help.into() });
    }

    fn check_path(&mut self, config: &HttpConfig, parameters: &[Parameter]) {
        let path = config.path.split('?').next().unwrap_or_default();
        let stray_brace = |piece| matches!(piece, PathPiece::Text(text) if text.contains(['{', '}']));
        if path.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/')) {
            self.add(PATH, "the path is a whole URL", "put the scheme and host in the plugin's baseUrl");
        } else if config.path.contains(|c: char| c.is_control() || c == '#' || c == '\\') {
            self.add(PATH, "the path has a \"#\", a backslash or a control character", "remove or percent-encode it");
        } else if path.split('/').any(|part| matches!(&*part.to_lowercase().replace("%2e", "."), "." | "..")) {
            self.add(PATH, "the path has a \".\" or \"..\" segment", "write the path as it follows the base URL");
        } else if path_pieces(&config.path).any(stray_brace) {
            self.add(PATH, "the path has a brace without a partner", "write a placeholder as {name}");
        }
        for name in config.placeholders() {
            if !config.sent_in(InjectMethod::Path, parameters).any(|row| row.wire_name() == name) {
                let help = format!("declare and enable a parameter {name:?} with \"injectMethod\": \"Path\"");
                self.add(PATH, format!("no parameter fills {{{name}}} in the path"), help);
            }
        }
    }

    fn check_places(&mut self, config: &HttpConfig, parameters: &[Parameter]) {
        let mut taken = HashSet::new();
        let mut names = HashSet::new();
        for (at, row) in enabled_rows(parameters) {
            let (place, name, wire_name) = (config.place_of(row), &row.name, row.wire_name());
            let key = if place == InjectMethod::Header { wire_name.to_lowercase() } else { wire_name.into() };
            // A repeated argument name has a message of its own.
            if !taken.insert((place, key)) & names.insert(name) {
                let message = format!("two parameters are sent as {wire_name:?} in the {place:?}");
                self.add(format!("{at}/name"), message, "remove one of them, or change its wireName");
            }
            let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
            let (message, help) = match place {
                InjectMethod::Path if !config.placeholders().any(|placeholder| placeholder == wire_name) => {
                    (format!("the path has no {{{wire_name}}}"), "add it to the path, or choose another injectMethod")
                }
                InjectMethod::Header if is_reserved_header(wire_name) => (
                    format!("an argument cannot set the header {wire_name:?}"),
                    "put credentials in the plugin's headers; the host sets Host and the framing headers",
                ),
                InjectMethod::Header if wire_name.is_empty() || !wire_name.bytes().all(is_token) => (
                    format!("{wire_name:?} is not a header name"),
                    "give a wireName of ASCII letters, digits and \"-\"",
                ),
                _ if place != InjectMethod::Body && (row.whole_body || row.holds_file()) => {
                    (format!("{name:?} can travel only in the body"), "set \"injectMethod\": \"Body\"")
                }
                _ if place != InjectMethod::Path && row.style == Some(Style::Segments) => {
                    (format!("{name:?} has the style \"segments\" outside the path"), "choose another style")
                }
                _ => continue,
            };
            self.add(format!("{at}/name"), message, help);
        }
    }

    fn check_body(&mut self, config: &HttpConfig, parameters: &[Parameter]) {
        let is_media_type = |text: &str| text.contains('/') && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if let Some(text) = config.content_type.as_deref().filter(|text| !is_media_type(text)) {
            self.add("/httpConfig/contentType", format!("{text:?} is not a media type"), "write it like \"text/csv\"");
        }
        let encoding = config.encoding(parameters);
        let count = config.sent_in(InjectMethod::Body, parameters).count();
        for (at, row) in enabled_rows(parameters).filter(|(_, row)| config.place_of(row) == InjectMethod::Body) {
            let is_bytes = row.value_type.is_file() || row.value_type == ValueType::String;
            let (fault, help) = match encoding {
                _ if row.whole_body && count > 1 => {
                    ("is the whole body, but there are other Body parameters", "make them its children")
                }
                BodyEncoding::Raw if !(is_bytes && count == 1) => {
                    ("cannot be sent in a raw body", "a raw body is one parameter, a file or a String")
                }
                BodyEncoding::Form | BodyEncoding::Multipart
                    if row.whole_body && row.value_type != ValueType::Object =>
                {
                    ("is the whole body of a form, but no Object", "remove wholeBody, so that it is one field")
                }
                BodyEncoding::Form if row.holds_file() => {
                    ("holds a file, which a URL-encoded form cannot carry", "set \"bodyEncoding\": \"multipart\"")
                }
                _ => continue,
            };
            self.add(format!("{at}/name"), format!("{:?} {fault}", row.name), help);
        }
    }

    fn check_parameters(&mut self, rows: &[Parameter], list: &str, depth: usize) {
        let mut names = HashSet::new();
        let mut wire_names = HashSet::new();
        for (index, row) in rows.iter().enumerate() {
            let at = format!("{list}/{index}");
            if depth > 1 && row.enabled && !wire_names.insert(row.wire_name()) && !names.contains(&*row.name) {
                let message = format!("two fields are sent as {:?}", row.wire_name());
                self.add(format!("{at}/name"), message, "remove one of them, or change its wireName");
            }
            self.check_name(&at, &row.name, &mut names);
            if self.check_children(&at, row.value_type, row.children.len(), depth) {
                self.check_parameters(&row.children, &format!("{at}/children"), depth + 1);
            }
            if row.enabled {
                self.check_values(&at, row);
            }
        }
    }

    fn check_values(&mut self, at: &str, row: &Parameter) {
        if let Some(choice) = row.choices.iter().find(|choice| !choice.is_null() && !row.value_type.admits(choice)) {
            let message = format!("the choice {choice} is not of the type of {:?}", row.name);
            self.add(format!("{at}/enum"), message, "change the choice or the type");
        }
        let verdict = row.default().and_then(|value| Some(Schema::compile(argument_schema(row)).ok()?.check(&value)));
        if let Some(Err(fault)) = verdict {
            let message = format!("the default of {:?} does not fit it: {fault}", row.name);
            self.add(format!("{at}/defaultValue"), message, "change the default or the type");
        }
    }

    fn check_fields(&mut self, rows: &[ResponseField], list: &str, depth: usize) {
        let mut names = HashSet::new();
        for (index, row) in rows.iter().enumerate() {
            let at = format!("{list}/{index}");
            self.check_name(&at, &row.name, &mut names);
            if self.check_children(&at, row.value_type, row.children.len(), depth) {
                self.check_fields(&row.children, &format!("{at}/children"), depth + 1);
            }
        }
    }

    fn check_name<'a>(&mut self, at: &str, name: &'a str, names: &mut HashSet<&'a str>) {
        if name.is_empty() {
            self.add(format!("{at}/name"), "the name is empty", "give the row a name");
        } else if !names.insert(name) {
            let help = "rename one of them; a parameter's wireName keeps the name that the service expects";
            self.add(format!("{at}/name"), format!("{name:?} is declared twice"), help);
        }
    }

    /// Returns whether the children are worth a look of their own.
    fn check_children(&mut self, at: &str, value_type: ValueType, count: usize, depth: usize) -> bool {
        let (message, help) = match value_type {
            _ if count == 0 => return false,
            _ if depth >= MAX_DEPTH => {
                (format!("the rows nest deeper than {MAX_DEPTH} levels"), "an Object without children takes any object")
            }
            ValueType::Object => return true,
            ValueType::Array if count == 1 => return true,
            ValueType::Array => (
                format!("an Array has one child, which describes its elements, not {count}"),
                "put the fields in one child of the type Object",
            ),
            _ => ("only an Object or an Array has children".into(), "change the type, or remove the children"),
        };
        self.add(format!("{at}/children"), message, help);
        false
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn messages(path: &str, rows: Value) -> Vec<String> {
        let config = from_value(json!({"method": "POST", "path": path})).unwrap();
        problems(&config, &from_value::<Vec<_>>(rows).unwrap(), &[]).into_iter().map(|p| p.message).collect()
    }

    #[test]
    fn one_wire_name_may_serve_in_two_places() {
        let rows = json!([
            {"name": "name", "type": "String"},
            {"name": "new_name", "wireName": "name", "type": "String", "injectMethod": "Body"},
        ]);
        assert_eq!(messages("/rooms/{name}", rows), [""; 0]);
    }

    #[test]
    fn each_faulty_path_has_its_message() {
        for (path, message) in [
            ("https://a.example/x", "the path is a whole URL"),
            ("/a/%2E./b", "the path has a \".\" or \"..\" segment"),
            ("/a/{id", "the path has a brace without a partner"),
            ("/a/{id}", "no parameter fills {id} in the path"),
        ] {
            assert_eq!(messages(path, json!([])), [message]);
        }
    }

    #[test]
    fn each_faulty_row_has_its_message() {
        let a = json!({"name": "a", "type": "String"});
        let deep =
            (0..MAX_DEPTH).fold(a.clone(), |child, _| json!({"name": "a", "type": "Object", "children": [child]}));
        for (rows, message) in [
            (json!([a, a]), "\"a\" is declared twice"),
            (json!([a, {"name": "b", "wireName": "a", "type": "Any"}]), "two parameters are sent as \"a\" in the Body"),
            (json!([{"name": "a", "type": "Any", "injectMethod": "Path"}]), "the path has no {a}"),
            (json!([{"name": "HOST", "type": "Any", "injectMethod": "Header"}]), "cannot set the header \"HOST\""),
            (json!([{"name": "a b", "type": "Any", "injectMethod": "Header"}]), "is not a header name"),
            (json!([{"name": "a", "type": "Zip", "injectMethod": "Query"}]), "can travel only in the body"),
            (json!([a, {"name": "b", "type": "Any", "wholeBody": true}]), "there are other Body parameters"),
            (json!([{"name": "a", "type": "Integer", "defaultValue": "ten"}]), "the default of \"a\" does not fit"),
            (json!([{"name": "a", "type": "Array", "children": [a, a]}]), "an Array has one child"),
            (json!([deep]), "deeper than 32 levels"),
        ] {
            let found = messages("/", rows);
            assert!(found.len() == 1 && found[0].contains(message), "{message}: {found:?}");
        }
    }

    #[test]
    fn a_plugins_header_is_shadowed_in_any_spelling() {
        let rows = json!([{"name": "x_api_key", "type": "String", "injectMethod": "Header"}]);
        let rows: Vec<Parameter> = from_value(rows).unwrap();
        assert_eq!(shadowed_headers(&rows, ["X-Api-Key"])[0].pointer, "/paramsSchema/0/name");
        assert_eq!(shadowed_headers(&rows, ["X-Other"]), []);
    }
}

use mortise_model::http::{HttpConfig, PathPiece, Style, path_pieces};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Position, form_urlencoded};

use super::{
    Service, Unsendable,
    arguments::Given,
    spelling::{self, escape},
};

/// What cannot stand in a URL. The rest of a declared path, its own escapes included, is sent as written.
const ILLEGAL: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'^').add(b'|');

/// The base URL's path, the tool's path, and then the queries of both, the arguments and the plugin's own keys.
pub(super) fn uri(
    service: &Service,
    config: &HttpConfig,
    in_path: &[Given],
    in_query: &[Given],
) -> Result<String, Unsendable> {
    let filled = fill(&config.path, in_path)?;
    let (path, own_query) = filled.split_once('?').unwrap_or((&filled, ""));
    // URL parsers resolve these however they are escaped, so the request would reach another resource.
    if path.split('/').any(|segment| matches!(&*segment.to_lowercase().replace("%2e", "."), "." | "..")) {
        return Err(Unsendable("a path argument cannot be \".\" or \"..\"".into()));
    }
    let base = &service.base_url[..Position::AfterPath];
    let mut uri = match path {
        "" => base.to_owned(),
        _ => format!("{}/{}", base.trim_end_matches('/'), path.strip_prefix('/').unwrap_or(path)),
    };

    let mut query = vec![service.base_url.query().unwrap_or_default().to_owned(), own_query.to_owned()];
    query.extend(service.query.iter().map(|(key, value)| format!("{}={}", escape(key), escape(value))));
    let fixed: Vec<_> =
        query.iter().flat_map(|q| form_urlencoded::parse(q.as_bytes())).map(|(key, _)| key.into_owned()).collect();
    for Given { row, value } in in_query {
        for pair in spelling::pairs(row, row.wire_name(), value)? {
            if fixed.contains(&pair.0) {
                return Err(Unsendable::argument(&row.name, &format!("the plugin sets the query key {:?}", pair.0)));
            }
            query.push(spelling::url_pair(row, pair)?);
        }
    }
    query.retain(|part| !part.is_empty());
    if !query.is_empty() {
        uri = format!("{uri}?{}", query.join("&"));
    }
    Ok(uri)
}

fn fill(template: &str, arguments: &[Given]) -> Result<String, Unsendable> {
    let piece = |piece| match piece {
        PathPiece::Text(text) => Ok(utf8_percent_encode(text, ILLEGAL).to_string()),
        PathPiece::Placeholder(name) => match arguments.iter().find(|given| given.row.wire_name() == name) {
            Some(given) => path_value(given),
            None => Err(Unsendable(format!("no argument fills {{{name}}} in the path"))),
        },
    };
    path_pieces(template).map(piece).collect()
}

fn path_value(Given { row, value }: &Given) -> Result<String, Unsendable> {
    let mut text = spelling::single(row, value)?.for_url(row)?;
    if row.style == Some(Style::Segments) {
        text = text.replace("%2F", "/");
    }
    // With an empty id, DELETE /rooms/{id} would go to the whole collection.
    if text.split('/').any(str::is_empty) {
        return Err(Unsendable::argument(&row.name, "a path segment cannot be empty"));
    }
    Ok(text)
}

//! Arguments to a request. A value that cannot arrive exactly as it was given is refused, never altered.

mod arguments;
mod body;
mod spelling;
mod target;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Request, header};
use mortise_model::http::{HttpConfig, InjectMethod, Parameter, is_reserved_header};
use serde_json::Value;
use url::Url;

use arguments::Given;

/// What a plugin adds to each of its requests.
pub struct Service {
    pub base_url: Url,
    pub headers: HeaderMap,
    pub query: Vec<(String, String)>,
}

/// Why no request was made. It never quotes the service's headers or query.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unsendable(String);

impl Unsendable {
    pub(crate) fn argument(name: &str, reason: &str) -> Self {
        Self(format!("the argument {name:?} cannot be sent: {reason}"))
    }
}

/// The request for `arguments`, which have passed the tool's input schema.
pub fn request(
    service: &Service,
    config: &HttpConfig,
    parameters: &[Parameter],
    arguments: &Value,
) -> Result<Request<Bytes>, Unsendable> {
    arguments::refuse_unknown(parameters, arguments)?;
    let given = |place| arguments::given(config.sent_in(place, parameters), arguments);
    let uri = target::uri(service, config, &given(InjectMethod::Path)?, &given(InjectMethod::Query)?)?;
    let mut headers = service.headers.clone();
    for argument in given(InjectMethod::Header)? {
        add_header(&mut headers, &argument)?;
    }
    // Preferring JSON keeps services that negotiate from answering with a web page.
    headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("application/json, */*;q=0.8"));
    headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    let body = body::encode(config, parameters, given(InjectMethod::Body)?, &mut headers)?;

    let request = Request::builder().method(config.method.as_str()).uri(uri).body(body);
    let mut request = request.map_err(|error| Unsendable(format!("the arguments make no usable URL: {error}")))?;
    *request.headers_mut() = headers;
    Ok(request)
}

fn add_header(headers: &mut HeaderMap, Given { row, value }: &Given) -> Result<(), Unsendable> {
    if value.is_null() {
        return Ok(());
    }
    let refuse = |reason| Unsendable::argument(&row.name, reason);
    let text = spelling::single(row, value)?.plain(row)?;
    if text.contains(char::is_control) {
        return Err(refuse("a header cannot hold a line break or another control character"));
    }
    if text.trim_matches(' ') != text {
        return Err(refuse("a header cannot begin or end with a space"));
    }
    let name = HeaderName::try_from(row.wire_name()).map_err(|_| refuse("its header's name is not valid"))?;
    if is_reserved_header(name.as_str()) || headers.contains_key(&name) {
        return Err(refuse("it would replace a header that the plugin or the host sets"));
    }
    headers.insert(name, HeaderValue::try_from(text).map_err(|_| refuse("it is not a valid header value"))?);
    Ok(())
}

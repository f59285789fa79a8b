//! What the server reads of a request before any handler does. Its files are borrowed, as in `borrowed`.

#![allow(dead_code)]

#[path = "../../../host/server/src/cookie.rs"]
mod cookie;
#[path = "../../../host/server/src/mcp/headers.rs"]
mod headers;
#[path = "../../../host/server/src/identity.rs"]
mod identity;
#[path = "../../../host/server/src/mcp/message.rs"]
mod message;
#[path = "../../../host/upstream/src/mirror.rs"]
mod mirror;
#[path = "../../../host/server/src/mcp/names.rs"]
mod names;
#[path = "../../../host/server/src/prefix.rs"]
mod prefix;
#[path = "../../../host/server/src/mcp/request.rs"]
mod request;

use http::{HeaderMap, HeaderName, HeaderValue, Uri, header::COOKIE};
use message::Message;
use mortise_model::organisation;
use request::Request;
use serde_json::{Map, Value, json};

use crate::{declarations::tool_with_input, halves};

type Object = Map<String, Value>;

/// The reply to a client's message, if it is refused.
pub fn refusal_of(message: &[u8]) -> Option<String> {
    Message::parse(message).err().map(|refusal| refusal.to_json())
}

/// One `Cookie` header on each line. Only a whole cookie of the exact name is found, whatever others hold.
pub fn cookies(input: &[u8]) {
    let lines = input.split(|byte| *byte == b'\n').filter_map(|line| HeaderValue::from_bytes(line).ok());
    let mut headers: HeaderMap = lines.map(|line| (COOKIE, line)).collect();
    for (secure, name) in [(false, "mortise-flow"), (true, "__Host-mortise-flow")] {
        let Some(value) = cookie::get(&headers, "flow", secure) else {
            let [(_, set)] = cookie::set("flow", "kept", secure);
            headers.append(COOKIE, set.split(';').next().unwrap().parse().unwrap());
            assert_eq!(cookie::get(&headers, "flow", secure).as_deref(), Some("kept"));
            continue;
        };
        let mut sent = input.split(|byte| b";\n".contains(byte));
        assert!(sent.any(|cookie| cookie.trim_ascii() == format!("{name}={value}").as_bytes()), "{value}");
    }
}

/// An `Authorization` header, and then a URI. Each names the organisation that it was made for, and loses nothing else.
pub fn prefixes(input: &[u8]) {
    let (authorization, target) = halves(input);
    let header = HeaderValue::from_bytes(authorization).ok();
    if let Some(token) = header.as_ref().and_then(identity::token_in) {
        if let Some(name) = organisation::of_token(token) {
            assert!(token.starts_with(&organisation::token_prefix(name, token.as_bytes()[1].into())));
        }
        let issued = organisation::token_prefix("a-1", 't') + token;
        assert_eq!(organisation::of_token(&issued), Some("a-1"));
    }

    let Ok(asked) = Uri::try_from(target) else { return };
    let mut uri = asked.clone();
    let Some(name) = prefix::take(&mut uri).expect("a part of a URI is a URI") else { return assert_eq!(uri, asked) };
    let rest = prefix::without(asked.path());
    assert_eq!(format!("{}{name}{rest}", prefix::START), asked.path());
    assert!(!name.contains('/') && uri.path() == if rest.is_empty() { "/" } else { rest });
    assert_eq!((uri.query(), uri.authority()), (asked.query(), asked.authority()));
}

/// A tool's input schema, a message, and then one header on each line.
///
/// What passes agrees with its body, and the headers that Mortise sends as a client always pass.
pub fn mcp_headers(input: &[u8]) {
    let (schema, rest) = halves(input);
    let (message, lines) = halves(rest);
    let parse = |line: &[u8]| {
        let (name, value) = line.split_at(line.iter().position(|byte| *byte == b':')?);
        Some((HeaderName::from_bytes(name).ok()?, HeaderValue::from_bytes(&value[1..]).ok()?))
    };
    let given: HeaderMap = lines.split(|byte| *byte == b'\n').filter_map(parse).collect();
    let Ok(Message::Request { id, method, params }) = Message::parse(message) else { return };
    let Ok(revision) = headers::revision(&given, &params) else { return };
    let Ok(request) = Request::read(id, method, params, revision) else { return };
    let tool = serde_json::from_slice(schema).ok().and_then(tool_with_input);
    if headers::check(&given, &request, |_| tool.clone()).is_ok() {
        let named = given["mcp-method"].as_bytes();
        assert!(named == request.method.as_bytes() || named.starts_with(b"=?base64?"));
    }

    let mut own = HeaderMap::new();
    own.insert("mcp-method", mirror::header_value(&request.method));
    let name = request.text(if request.method == "resources/read" { "uri" } else { "name" });
    own.extend(name.map(|name| (HeaderName::from_static("mcp-name"), mirror::header_value(name))));
    if let Some(tool) = &tool {
        let Ok(mirrors) = mirror::Mirrors::of(&json!(tool.spec.published_input)) else { return };
        mirrors.apply(request.params.get("arguments").unwrap_or_default(), &mut own);
    }
    assert_eq!(headers::check(&own, &request, |_| tool), Ok(()));
}

/// Any URI of a plugin's leads back to that plugin and to itself.
pub fn resource_uri(input: &[u8]) {
    let (uri, plugin) = (String::from_utf8_lossy(input), "acme.lab".parse().unwrap());
    drop(names::own_uri(&uri));
    assert_eq!(names::own_uri(&names::shown_uri(&plugin, &uri)), Some(("acme.lab", uri.into())));
}

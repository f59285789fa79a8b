//! What goes over the wire.

use std::io::BufReader;

use bytes::Bytes;
use http::Response;
use mortise_http_tools::{Service, decompress, outcome, request};
use mortise_model::{
    Schema,
    http::{HttpConfig, Parameter, ResponseField, input_schema, output_schema, problems},
};
use serde_json::{Value, json};

use crate::{
    borrowed::{event_stream::next_data, server_message::Incoming},
    halves,
    requests::refusal_of,
};

/// A message from a client or from a server. Every reply to one is JSON-RPC.
pub fn mcp(input: &[u8]) {
    let turned_down = match Incoming::parse(input) {
        Some(Incoming::Request(question)) => Some(question.turn_down("no client").to_vec()),
        _ => None,
    };
    for reply in refusal_of(input).map(String::into_bytes).into_iter().chain(turned_down) {
        assert!(!reply.contains(&b'\n') && matches!(Incoming::parse(&reply), Some(Incoming::Response { .. })));
    }
}

/// The events do not depend on how the bytes arrive.
pub fn event_stream(input: &[u8]) {
    let events = |chunk| {
        let mut stream = BufReader::with_capacity(chunk, input);
        Vec::from_iter(std::iter::from_fn(|| next_data(&mut stream).unwrap()))
    };
    assert_eq!(events(1), events(4096));
}

/// `[httpConfig, paramsSchema]`, and then arguments. The request stays below the base URL. It is never sent.
pub fn http_request(input: &[u8]) {
    let (tool, arguments) = halves(input);
    let Ok((config, parameters)) = serde_json::from_slice::<(HttpConfig, Vec<Parameter>)>(tool) else { return };
    let Ok(arguments) = serde_json::from_slice::<Value>(arguments) else { return };
    if !problems(&config, &parameters, &[]).is_empty() {
        return;
    }
    if Schema::compile(input_schema(&config, &parameters)).expect("it is generated").check(&arguments).is_err() {
        return;
    }
    let base = "https://service.invalid/v1";
    let service = Service { base_url: base.parse().unwrap(), headers: Default::default(), query: Vec::new() };
    let Ok(request) = request(&service, &config, &parameters, &arguments) else { return };
    let url: url::Url = request.uri().to_string().parse().unwrap();
    assert!(url.as_str().starts_with(base), "{url}");
}

/// `[status, headers, responseSchema]`, and then a body. A success fits the tool's output schema.
pub fn http_reply(input: &[u8]) {
    type Head = (u16, Vec<(String, String)>, Vec<ResponseField>);
    let (head, body) = halves(input);
    let Ok((status, headers, fields)) = serde_json::from_slice::<Head>(head) else { return };
    let config = serde_json::from_value(json!({"method": "GET", "path": "/"})).unwrap();
    let reply =
        headers.iter().fold(Response::builder().status(status), |reply, (name, value)| reply.header(name, value));
    let Ok(reply) = reply.body(Bytes::copy_from_slice(body)) else { return };
    let Ok(reply) = decompress(reply, 1 << 16) else { return };
    if !problems(&config, &[], &fields).is_empty() {
        return;
    }
    let outcome = outcome(&reply, &fields, |body| body);
    if let Some(schema) = output_schema(&fields).filter(|_| !outcome.is_error) {
        Schema::compile(schema).expect("it is generated").check(&outcome.structured.unwrap()).unwrap();
    }
}

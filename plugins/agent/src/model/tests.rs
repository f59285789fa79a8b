//! How servers depart from the formats. The integration tests cover the formats themselves.

use std::{cell::RefCell, rc::Rc};

use mortise_sdk::{http::Response, json, testing};

use super::*;

fn endpoint(provider: Provider) -> Endpoint {
    Endpoint {
        provider,
        base_url: "http://model.test".into(),
        model: "m".into(),
        api_key: None,
        extra_body: json!({ "max_completion_tokens": null, "max_tokens": 7 }).as_object().unwrap().clone(),
        max_output_tokens: 100,
        retries: 0,
    }
}

fn answer_to(provider: Provider, events: &[Value]) -> Result<Completion, Fault> {
    let stream: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    testing::serve_http(move |_| Response::new(200, stream.clone()));
    ask(&endpoint(provider), &Question { prefix: &Prefix::default(), turns: &[], must_answer: false }, |_| Ok(()))
}

fn calls_from(pieces: Value) -> Vec<(String, String)> {
    let chunk = |piece| json!({ "choices": [{ "delta": { "tool_calls": [piece] } }] });
    let mut chunks: Vec<_> = pieces.as_array().unwrap().iter().map(chunk).collect();
    chunks.push(json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] }));
    let calls = answer_to(Provider::OpenaiCompatible, &chunks).unwrap().step.calls;
    let ids: HashSet<_> = calls.iter().map(|call| &call.id).filter(|id| !id.is_empty()).collect();
    assert_eq!(ids.len(), calls.len());
    calls.into_iter().map(|call| (call.name, call.arguments)).collect()
}

#[test]
fn calls_are_told_apart_whatever_a_server_omits() {
    let (a, b) = (json!({ "name": "a", "arguments": "{\"x\"" }), json!({ "name": "b", "arguments": {} }));
    let rest = json!({ "arguments": ":1}" });
    for pieces in [
        json!([{ "index": 0, "function": a }, { "index": 1, "function": b }, { "index": 0, "function": rest }]),
        json!([{ "id": "1", "function": a }, { "function": rest }, { "id": "2", "function": b }]),
        json!([{ "function": a }, { "function": rest }, { "function": b }]),
        json!([{ "index": 0, "id": "1", "function": a }, { "index": 0, "function": rest }, { "index": 0, "id": "2", "function": b }]),
        json!([{ "index": 0, "id": "1", "function": a }, { "index": 0, "id": "1", "function": rest }, { "index": 1, "id": "1", "function": b }]),
    ] {
        assert_eq!(calls_from(pieces), [("a".into(), r#"{"x":1}"#.into()), ("b".into(), "{}".into())]);
    }
}

#[test]
fn a_stream_that_stops_short_is_a_fault() {
    for provider in [Provider::Anthropic, Provider::Openai, Provider::OpenaiCompatible] {
        let fault = answer_to(provider, &[json!({ "type": "ping" }), json!([1])]).err().unwrap();
        assert!(fault.failure.message.contains("ended before the answer did"), "{fault:?}");
    }
}

#[test]
fn extra_body_adds_and_removes_fields() {
    let sent = Rc::new(RefCell::new(Value::Null));
    let record = sent.clone();
    testing::serve_http(move |request| {
        record.replace(serde_json::from_slice(&request.body).unwrap());
        Response::new(200, "data: [DONE]\n\n")
    });
    let question = Question { prefix: &Prefix::default(), turns: &[], must_answer: false };
    ask(&endpoint(Provider::OpenaiCompatible), &question, |_| Ok(())).unwrap();
    assert_eq!((&sent.borrow()["max_tokens"], sent.borrow().get("max_completion_tokens")), (&json!(7), None));
}

#[test]
fn addresses_work_as_people_write_them() {
    for (base, expected) in [
        ("http://v1.test", "http://v1.test/v1/chat/completions"),
        ("http://a.test/", "http://a.test/v1/chat/completions"),
        ("http://a.test/v1/", "http://a.test/v1/chat/completions"),
        ("http://a.test/vendor", "http://a.test/vendor/v1/chat/completions"),
        ("http://a.test/v1beta/openai", "http://a.test/v1beta/openai/chat/completions"),
        ("http://a.test/x/chat/completions?version=2", "http://a.test/x/chat/completions?version=2"),
    ] {
        assert_eq!(url(base, "/chat/completions"), expected);
    }
}

#[test]
fn the_provider_decides_whether_and_when_to_retry() {
    let wait = |ms| Remedy::Retry(Some(Duration::from_millis(ms)));
    type Headers = &'static [(&'static str, &'static str)];
    let cases: [(u16, Headers, &str, Remedy); 9] = [
        (429, &[("retry-after", "2"), ("retry-after-ms", "250")], "", wait(250)),
        (529, &[("retry-after", "2")], "", wait(2000)),
        (503, &[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")], "", wait(0)),
        (408, &[("retry-after", "-1")], "", Remedy::Retry(None)),
        (500, &[("x-should-retry", "false")], "", Remedy::None),
        (400, &[("x-should-retry", "true")], "", Remedy::Retry(None)),
        (429, &[], r#"{"error": {"code": "insufficient_quota"}}"#, Remedy::None),
        (400, &[], r#"{"error": {"code": "context_length_exceeded"}}"#, Remedy::Shorten),
        (404, &[], "", Remedy::None),
    ];
    for (status, headers, body, remedy) in cases {
        let mut response = Response::new(status, body);
        response.headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        assert_eq!(Fault::refused(response).remedy, remedy, "{status} {headers:?}");
    }
}

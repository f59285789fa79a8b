//! Stands in for the network. Requests arrive after the checks of rights, and with their secrets filled in.

use std::collections::BTreeMap;

use axum::body::Bytes;
use http::{HeaderMap, Response, StatusCode, header};
use mortise_egress::{Network, Outgoing};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::diff::{OtherKeys, differences};

/// A request that a case expects once, and its reply.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    request: Expected,
    #[serde(default)]
    response: Reply,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    method: Option<String>,
    url: String,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Reply {
    status: Option<u16>,
    headers: BTreeMap<String, String>,
    body: Option<Value>,
}

#[derive(Default)]
pub struct MockNetwork(Mutex<State>);

#[derive(Default)]
struct State {
    waiting: Vec<Exchange>,
    faults: Vec<String>,
}

impl MockNetwork {
    pub fn expect(&self, exchanges: &[Exchange]) {
        *self.0.lock() = State { waiting: exchanges.into(), faults: Vec::new() };
    }

    /// How the requests since [`Self::expect`] differ from those that were expected.
    pub fn faults(&self) -> Vec<String> {
        let State { waiting, mut faults } = std::mem::take(&mut *self.0.lock());
        let unsent = waiting.iter().map(|exchange| &exchange.request);
        faults.extend(unsent.map(|request| format!("{} {} was not requested", request.method(), request.url)));
        faults
    }
}

impl Network for MockNetwork {
    fn answer(&self, sent: Outgoing) -> Result<Response<Bytes>, String> {
        let State { waiting, faults } = &mut *self.0.lock();
        let described = format!("{} {}", sent.method, sent.url);
        // The closest one says best what is wrong.
        let candidates = waiting.iter().enumerate().filter(|(_, exchange)| exchange.request.has_target(&sent));
        let closest = candidates.map(|(index, exchange)| (index, exchange.request.differences(&sent)));
        let Some((index, differences)) = closest.min_by_key(|(_, differences)| differences.len()) else {
            faults.push(format!(r#"{described} was requested, but is not in the case's "http""#));
            return Err("the test has no reply for it".into());
        };
        faults.extend(differences.iter().map(|difference| format!("{described}: {difference}")));
        waiting.remove(index).response.build().map_err(|error| {
            faults.push(format!("the response to {described} is not valid: {error}"));
            error.to_string()
        })
    }
}

impl Expected {
    fn method(&self) -> String {
        self.method.as_deref().unwrap_or("GET").to_uppercase()
    }

    /// Neither the order of a query nor the way that it is escaped matters.
    fn has_target(&self, sent: &Outgoing) -> bool {
        let parts = |url: &Url| {
            let mut query: Vec<_> = url.query_pairs().into_owned().collect();
            query.sort_by(|a, b| a.0.cmp(&b.0));
            (url.origin(), url.path().to_owned(), query)
        };
        sent.method == *self.method() && sent.url.join(&self.url).is_ok_and(|url| parts(&url) == parts(&sent.url))
    }

    fn differences(&self, sent: &Outgoing) -> Vec<String> {
        let named = self.headers.keys().filter_map(|name| Some((name, header_text(&sent.headers, name)?)));
        let headers: BTreeMap<_, _> = named.collect();
        let mut found = differences("headers", &json!(self.headers), &json!(headers), OtherKeys::Differ);
        if let Some(expected) = &self.body {
            let parsed = serde_json::from_slice(&sent.body).ok().filter(|_| !expected.is_string());
            let body = parsed.unwrap_or_else(|| String::from_utf8_lossy(&sent.body).into());
            found.extend(differences("body", expected, &body, OtherKeys::Differ));
        }
        found
    }
}

fn header_text(headers: &HeaderMap, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(name)?.as_bytes()).into())
}

impl Reply {
    fn build(self) -> http::Result<Response<Bytes>> {
        let (media_type, body) = match self.body {
            None => (None, String::new()),
            Some(Value::String(text)) => (Some("text/plain; charset=utf-8"), text),
            Some(value) => (Some("application/json"), value.to_string()),
        };
        let mut response = Response::builder().status(self.status.unwrap_or(StatusCode::OK.as_u16()));
        if let Some(media_type) = media_type
            && !self.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type"))
        {
            response = response.header(header::CONTENT_TYPE, media_type);
        }
        self.headers.iter().fold(response, |response, (name, value)| response.header(name, value)).body(body.into())
    }
}

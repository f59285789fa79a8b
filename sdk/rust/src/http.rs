//! Requests to the origins in `permissions.http`. A readonly tool can send only GET and HEAD.
//!
//! ```no_run
//! # use mortise_sdk::{Value, http};
//! let forecast: Value = http::get("https://api.acme.example/forecast").query("city", "北京").send()?.ok()?.json()?;
//! # Ok::<(), mortise_sdk::Error>(())
//! ```

use std::io::Read;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result, host};

/// Starts a GET request.
pub fn get(url: &str) -> Request {
    Request::new("GET", url)
}

/// Starts a POST request.
pub fn post(url: &str) -> Request {
    Request::new("POST", url)
}

/// A request that has not been sent yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// An absolute URL.
    pub url: String,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// Empty for none.
    pub body: Vec<u8>,
}

impl Request {
    /// Starts a request with any method.
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.to_uppercase(), url: url.into(), headers: Vec::new(), body: Vec::new() }
    }

    /// Adds a query parameter, escaping both parts.
    pub fn query(mut self, name: &str, value: &str) -> Self {
        let separator = if self.url.contains('?') { '&' } else { '?' };
        const RESERVED: &percent_encoding::AsciiSet =
            &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        let [name, value] = [name, value].map(|text| utf8_percent_encode(text, RESERVED));
        self.url = format!("{}{separator}{name}={value}", self.url);
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    /// Sets a JSON body and its content type.
    pub fn json(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.header("content-type", "application/json").body(serde_json::to_vec(value)?))
    }

    /// Sends it and waits for the response's headers. An error status is not a failure; see [`Response::ok`].
    pub fn send(&self) -> Result<Response> {
        host::http::send(self)
    }
}

/// A response whose body is read as it arrives, through [`Read`] or all at once.
pub struct Response {
    /// Such as 200.
    pub status: u16,
    /// Lower-case names, and values.
    pub headers: Vec<(String, String)>,
    pub(crate) body: Box<dyn Read>,
}

impl Response {
    /// A response for [`testing::serve_http`](crate::testing::serve_http) to return.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::streaming(status, std::io::Cursor::new(body.into()))
    }

    /// Like [`Self::new`], with a body that arrives in pieces or fails.
    pub fn streaming(status: u16, body: impl Read + 'static) -> Self {
        Self { status, headers: Vec::new(), body: Box::new(body) }
    }

    /// The first header of this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// Fails, with the start of the body, unless the status is 2xx.
    pub fn ok(self) -> Result<Self> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let (status, mut start) = (self.status, Vec::new());
        self.take(1_000).read_to_end(&mut start)?;
        Err(Error::new(format_args!("HTTP {status}: {}", String::from_utf8_lossy(&start))))
    }

    /// The whole body.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The whole body, which must be UTF-8.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8(self.bytes()?)?)
    }

    /// The whole body, parsed.
    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        Ok(serde_json::from_slice(&self.bytes()?)?)
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.body.read(buffer)
    }
}

pub(crate) fn find_header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

//! The plugin's own HTTP endpoints, under `/plugins/<id>/`.
//!
//! The host has verified the caller, whom [`context`](crate::context) names, and has removed their token. It stops
//! the guest if the client leaves.
//!
//! ```
//! use mortise_sdk::{Result, context, json, serve::{Reply, Request}};
//!
//! fn route(request: Request, reply: Reply) -> Result<()> {
//!     match (request.method.as_str(), request.path.as_str()) {
//!         ("GET", "/api/hello") => reply.json(200, &json!({ "hello": context::user() })),
//!         _ => reply.error(404, "there is no such route"),
//!     }
//! }
//!
//! mortise_sdk::export!(; handler = route);
//!
//! assert_eq!(mortise_sdk::testing::handle(route, "GET", "/api/hello", "").text()?, r#"{"hello":"test"}"#);
//! # Ok::<(), mortise_sdk::Error>(())
//! ```

use std::{cell::RefCell, fmt::Display, io::Write, rc::Rc};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result, http::find_header, json, log};

/// If it fails before it has replied, the client gets its error with the status 500.
pub type Handler = fn(Request, Reply) -> Result<()>;

/// A request to the plugin.
#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// What follows `/plugins/<id>`, still percent-encoded.
    pub path: String,
    /// Decoded names and values.
    pub query: Vec<(String, String)>,
    /// Lower-case names, and values.
    pub headers: Vec<(String, String)>,
    /// The whole body.
    pub body: Vec<u8>,
}

impl Request {
    pub(crate) fn new(method: String, target: &str, headers: Vec<(String, String)>, body: Vec<u8>) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Self {
            method,
            path: path.into(),
            query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers,
            body,
        }
    }

    /// The first query parameter of this name.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }

    /// The first header of this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// The body, parsed.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let body = self.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.body);
        serde_json::from_slice(body).map_err(|error| Error::new(format_args!("invalid JSON body: {error}")))
    }
}

type Start = Box<dyn FnMut(u16, &[(String, String)]) -> Result<Box<dyn Write>>>;

/// The one reply to a request.
pub struct Reply {
    start: Rc<RefCell<Option<Start>>>,
    headers: Vec<(String, String)>,
}

impl Reply {
    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sends the status and headers. Each write to the body goes out at once, and dropping it ends the reply.
    pub fn stream(self, status: u16) -> Result<Box<dyn Write>> {
        let body = self.start.borrow_mut().as_mut().expect("a reply starts once")(status, &self.headers)?;
        self.start.take();
        Ok(body)
    }

    /// Sends a whole body.
    pub fn send(self, status: u16, body: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.stream(status)?.write_all(body.as_ref())?)
    }

    /// Sends a JSON body.
    pub fn json(self, status: u16, value: &impl Serialize) -> Result<()> {
        self.header("content-type", "application/json").send(status, serde_json::to_vec(value)?)
    }

    /// Sends an error in the host's own format, `{"error": {"message": …}}`.
    pub fn error(self, status: u16, message: impl Display) -> Result<()> {
        self.json(status, &json!({ "error": { "message": message.to_string() } }))
    }

    /// Starts a stream of server-sent events.
    pub fn events(self) -> Result<Events> {
        let reply = self.header("content-type", "text/event-stream").header("cache-control", "no-store");
        // Tells nginx not to hold the events back.
        Ok(Events(reply.header("x-accel-buffering", "no").stream(200)?))
    }
}

/// A stream of server-sent events. Dropping it ends the reply.
pub struct Events(Box<dyn Write>);

impl Events {
    /// Sends one event whose data is `value` as JSON.
    pub fn send(&mut self, value: &impl Serialize) -> Result<()> {
        Ok(self.0.write_all(format!("data: {}\n\n", serde_json::to_string(value)?).as_bytes())?)
    }
}

pub(crate) fn dispatch(handler: Handler, request: Request, start: Start) {
    let start = Rc::new(RefCell::new(Some(start)));
    let reply = || Reply { start: start.clone(), headers: Vec::new() };
    let failure = handler(request, reply()).err();
    failure.iter().for_each(log::error);
    if start.borrow().is_some() {
        let failure = failure.unwrap_or_else(|| Error::new("the handler did not reply"));
        // If even this fails, the client has gone.
        let _ = reply().error(500, failure);
    }
}

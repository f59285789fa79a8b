use std::io::{self, Read, Write};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use wasip2::{
    http::{
        outgoing_handler,
        types::{
            ErrorCode, Fields, IncomingBody, IncomingRequest, Method, OutgoingBody, OutgoingRequest, OutgoingResponse,
            ResponseOutparam, Scheme,
        },
    },
    io::streams::{InputStream, OutputStream},
};

use super::streams;
use crate::{
    Error, Result,
    http::{Request, Response},
    serve,
};

const NOT_IN_A_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

pub fn send(request: &Request) -> Result<Response> {
    let invalid_url = || Error::new("the URL must be absolute, such as https://api.acme.example/path");
    let url = request.url.split('#').next().unwrap_or_default();
    let (scheme, rest) = url.split_once("://").ok_or_else(invalid_url)?;
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));

    let outgoing = OutgoingRequest::new(fields(&request.headers)?);
    let method = Method::Other(request.method.clone());
    outgoing.set_method(&method).map_err(|()| Error::new(format_args!("{:?} is not a method", request.method)))?;
    (outgoing.set_scheme(Some(&Scheme::Other(scheme.to_lowercase()))))
        .and_then(|()| outgoing.set_authority(Some(authority)))
        .and_then(|()| outgoing.set_path_with_query(Some(&utf8_percent_encode(path, NOT_IN_A_URL).to_string())))
        .map_err(|()| invalid_url())?;

    let body = outgoing.body().expect("the body is taken once");
    let pending = outgoing_handler::handle(outgoing, None).map_err(explain)?;
    // If the host refuses the request it stops reading the body, and the response says why.
    let _ = streams::write_all(&body.write().expect("the stream is taken once"), &request.body);
    let _ = OutgoingBody::finish(body, None);

    pending.subscribe().block();
    let response = pending.get().expect("it is ready").expect("it is taken once").map_err(explain)?;
    let (status, headers) = (response.status(), pairs(&response.headers()));
    Ok(Response { status, headers, body: Box::new(Incoming::new(response.consume().expect("the body is taken once"))) })
}

/// Runs the plugin's handler on a request from the host.
pub fn handle(request: IncomingRequest, reply: ResponseOutparam, handler: serve::Handler) {
    super::report_panics();
    let method = match request.method() {
        Method::Other(method) => method,
        standard => format!("{standard:?}").trim_start_matches("Method::").to_uppercase(),
    };
    let mut body = Vec::new();
    let mut incoming = Incoming::new(request.consume().expect("the body is taken once"));
    incoming.read_to_end(&mut body).expect("the host has received the whole body");
    let target = request.path_with_query().unwrap_or_default();

    let mut reply = Some(reply);
    let start = move |status, headers: &[(String, String)]| {
        let response = OutgoingResponse::new(fields(headers)?);
        response.set_status_code(status).map_err(|()| Error::new(format_args!("{status} is not an HTTP status")))?;
        let body = response.body().expect("the body is taken once");
        ResponseOutparam::set(reply.take().expect("a reply starts once"), Ok(response));
        Ok(Box::new(Outgoing(Some((body.write().expect("the stream is taken once"), body)))) as Box<dyn Write>)
    };
    serve::dispatch(handler, serve::Request::new(method, &target, pairs(&request.headers()), body), Box::new(start));
}

fn fields(headers: &[(String, String)]) -> Result<Fields> {
    let fields = Fields::new();
    for (name, value) in headers {
        let refused = |cause| Error::new(format_args!("the header {name:?} cannot be sent: {cause:?}"));
        fields.append(name, value.as_bytes()).map_err(refused)?;
    }
    Ok(fields)
}

fn pairs(fields: &Fields) -> Vec<(String, String)> {
    fields.entries().into_iter().map(|(name, value)| (name, String::from_utf8_lossy(&value).into())).collect()
}

/// WASI has one error code with text, which the host uses for everything that it wants to explain.
pub fn explain(code: ErrorCode) -> Error {
    match code {
        ErrorCode::InternalError(Some(message)) if message.starts_with("denied:") => Error::Denied(message),
        ErrorCode::InternalError(Some(message)) if message.contains("the limit http-") => Error::Limit(message),
        ErrorCode::InternalError(Some(message)) => Error::Failed(message),
        other => Error::new(format_args!("the request failed: {other:?}")),
    }
}

/// A body being read. The stream must be dropped before the body, so it comes first.
struct Incoming {
    stream: InputStream,
    _body: IncomingBody,
}

impl Incoming {
    fn new(body: IncomingBody) -> Self {
        Self { stream: body.stream().expect("the stream is taken once"), _body: body }
    }
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        streams::read(&self.stream, buffer)
    }
}

/// A reply's body. Dropping it ends the reply.
struct Outgoing(Option<(OutputStream, OutgoingBody)>);

impl Write for Outgoing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        streams::write_all(&self.0.as_ref().expect("it is taken only on drop").0, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Outgoing {
    fn drop(&mut self) {
        if let Some((stream, body)) = self.0.take() {
            drop(stream);
            // It fails only if the client has gone.
            let _ = OutgoingBody::finish(body, None);
        }
    }
}

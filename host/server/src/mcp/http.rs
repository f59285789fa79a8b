//! Streamable HTTP. A reply is plain JSON, unless something has to be sent ahead of it.

use std::convert::Infallible;

use axum::{
    Router,
    extract::{Path, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
    routing::any,
};
use futures_util::{FutureExt, StreamExt, stream};
use mortise_runtime::model::{Caller, ProtocolError};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{
    catalogue::{Catalogue, Scope},
    direct::Form,
    handler::Handler,
    headers,
    message::{
        CANCELLED, HEADER_MISMATCH, INVALID_REQUEST, METHOD_NOT_FOUND, Message, Outbox, Refusal, UNSUPPORTED_VERSION,
        error,
    },
    request::{self, STATELESS},
    session::Session,
    wishes::Wish,
};
use crate::{body, problem::Problem, roles::caller_of, router::App};

const SESSION_ID: &str = "mcp-session-id";
const SESSION_ID_BYTES: usize = 4 << 10;
const QUEUED_MESSAGES: usize = 16;

pub(crate) const WHOLE_HOST: &str = "/mcp";

pub(crate) fn routes() -> Router<App> {
    let whole = async |State(app): State<App>, request: Request| {
        whole_host(&app, caller_of(request.extensions()), request).await
    };
    Router::new()
        .route(WHOLE_HOST, any(whole))
        .route("/mcp/compact", any(compact))
        .route("/mcp/plugins/{id}", any(one_plugin))
}

fn admitted(app: &App, sender: Result<Caller, Problem>, request: &Request) -> Result<Caller, Problem> {
    sender.or_else(|refusal| {
        let is_open = app.access.open_mcp && !request.headers().contains_key(header::AUTHORIZATION);
        if is_open { Ok(Caller::user("anonymous")) } else { Err(refusal) }
    })
}

pub(crate) async fn whole_host(
    app: &App,
    sender: Result<Caller, Problem>,
    request: Request,
) -> Result<Response, Problem> {
    serve(app, admitted(app, sender, &request)?, Scope::All, request).await
}

async fn compact(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    serve(&app, admitted(&app, caller_of(request.extensions()), &request)?, Scope::Compact, request).await
}

async fn one_plugin(State(app): State<App>, Path(id): Path<String>, request: Request) -> Result<Response, Problem> {
    let caller = admitted(&app, caller_of(request.extensions()), &request)?;
    serve(&app, caller, Scope::Plugin(app.runtime.plugin(&id)?.id().clone()), request).await
}

async fn serve(app: &App, caller: Caller, scope: Scope, request: Request) -> Result<Response, Problem> {
    let (head, body) = request.into_parts();
    let session = head.headers.get(SESSION_ID).filter(|id| id.len() <= SESSION_ID_BYTES);
    let session = session.and_then(|id| Some(id.to_str().ok()?.into()));
    let handler = Handler {
        session: session.map(|id| Session { all: app.sessions.clone(), key: (caller.user.clone(), id) }),
        catalogue: Catalogue::new(app.runtime.clone(), caller, scope),
        shutdown: app.shutdown.clone(),
    };
    let version = head.headers.get("mcp-protocol-version").map(HeaderValue::as_bytes);
    let handshakes = version.is_none_or(|version| version < STATELESS.as_bytes());
    Ok(match head.method {
        Method::POST => {
            let bytes = body::read(body, app).await?;
            let outcome = post(handler, &head.headers, &body::text(&bytes)?).await;
            outcome.unwrap_or_else(|refusal| json(StatusCode::BAD_REQUEST, refusal.to_json()))
        }
        Method::GET if handshakes => {
            let ((sender, messages), news) = (mpsc::channel(QUEUED_MESSAGES), handler.all_news());
            // Some clients do not see the headers until a first byte follows them.
            events(Event::default().comment(""), messages, async move { news.send(&Outbox::new(sender)).await })
        }
        Method::DELETE if handshakes => {
            if let Some(session) = handler.session {
                let _ = Box::pin(session.wish(Wish::End)).await;
            }
            StatusCode::NO_CONTENT.into_response()
        }
        _ => (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response(),
    })
}

// Accept and Content-Type are not checked: a bare curl sends neither, and the Origin check has turned pages away.
async fn post(handler: Handler, headers: &HeaderMap, text: &str) -> Result<Response, Refusal> {
    match Message::parse(text.as_bytes())? {
        Message::Notification { method, params } => handler.notified(&method, &params),
        Message::Response { id, outcome } => {
            let unasked = || Refusal::new(&id, error(INVALID_REQUEST, "this session has no open question of that id"));
            match Box::pin(handler.session.ok_or_else(unasked)?.answer(&id, outcome)).await {
                Ok(true) => {}
                Ok(false) => return Err(unasked()),
                Err(failure) => return Ok(Problem::from(failure).into_response()),
            }
        }
        Message::Request { id, method, params } => {
            let mismatch = |id: &_, cause| Refusal::new(id, error(HEADER_MISMATCH, cause));
            let revision = headers::revision(headers, &params).map_err(|cause| mismatch(&id, cause))?;
            let request = request::Request::read(id, method, params, revision)?;
            if request.stateless {
                let checked = headers::check(headers, &request, |name| handler.catalogue.mirroring_tool(name));
                checked.map_err(|cause| mismatch(&request.id, cause))?;
            }
            let opens = request.method == "initialize" && !request.stateless;
            let session = opens.then(|| Session::new_id(&request.params));
            let mut response = respond(handler, request).await;
            if let Some(id) = session {
                response.headers_mut().insert(SESSION_ID, id.parse().expect("an id is ASCII"));
            }
            return Ok(response);
        }
    }
    Ok(StatusCode::ACCEPTED.into_response())
}

/// Runs the request in this task. Only one that sends something ahead of its reply gets a stream and a task of its own.
async fn respond(handler: Handler, request: Box<request::Request>) -> Response {
    let (sender, mut messages) = mpsc::channel(QUEUED_MESSAGES);
    let work = async move {
        let (form, outbox) = (Form::of(&request), Outbox::new(sender));
        let answer = std::pin::pin!(handler.answer(request, &outbox));
        let outcome = match &handler.session {
            None => answer.await,
            Some(session) => {
                session.cancellable(&form.id, answer).await.unwrap_or_else(|| Err(error(CANCELLED, "cancelled")))
            }
        };
        let status = match outcome.as_ref().err().filter(|_| form.stateless).map(|error| error.code) {
            Some(METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
            Some(ProtocolError::MISSING_CAPABILITY | HEADER_MISMATCH | UNSUPPORTED_VERSION) => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        };
        let reply = form.reply(outcome);
        if !outbox.is_used() {
            return Some(json(status, reply));
        }
        outbox.send(reply).await;
        None
    };
    // Fused, because it may have ended by the time that it is handed to the stream.
    let mut work = Box::pin(work).fuse();
    let first = tokio::select! {
        biased;
        Some(response) = &mut work => return response,
        first = messages.recv() => first.expect("the work either replies or sends"),
    };
    events(Event::default().data(first), messages, work.map(drop))
}

/// The stream ends when `work` drops its sender, and `work` ends when the client drops the stream.
fn events(first: Event, mut rest: mpsc::Receiver<String>, work: impl Future<Output = ()> + Send + 'static) -> Response {
    // In a task, so that its deadlines hold even while the client reads nothing.
    let work = AbortOnDropHandle::new(tokio::spawn(work));
    let rest = stream::poll_fn(move |context| {
        let _keeps = &work;
        rest.poll_recv(context)
    });
    let events = stream::iter([first]).chain(rest.map(|message| Event::default().data(message)));
    Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response()
}

fn json(status: StatusCode, body: String) -> Response {
    (status, [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], body).into_response()
}

//! Sets up the in-memory host that stands in for the real one under `cargo test`.
//!
//! Each test thread has its own. It starts with empty storage and every right; files are the real ones.

use std::{cell::RefCell, io, rc::Rc};

use serde_json::Value;

use crate::{
    host::{STATE, contributions::Contribution},
    http::{Request, Response},
    serve,
};

/// Makes writes fail as they do in a readonly call.
pub fn set_readonly(readonly: bool) {
    STATE.with_borrow_mut(|state| state.readonly = readonly);
}

/// Sets what [`context::user`](crate::context::user) returns.
pub fn set_user(user: &str) {
    STATE.with_borrow_mut(|state| state.user = Some(user.into()));
}

/// Adds a contribution to `point`, named as the code under test names it.
pub fn contribute(point: &str, contributor: &str, data: Value) {
    let contribution = Contribution { contributor: contributor.into(), data: data.to_string(), approved: true };
    STATE.with_borrow_mut(|state| state.contributions.push((point.into(), contribution)));
}

/// Answers outgoing requests. Without this they fail.
pub fn serve_http(server: impl Fn(&Request) -> Response + 'static) {
    STATE.with_borrow_mut(|state| state.server = Some(Rc::new(server)));
}

/// Sets what [`settings::read`](crate::settings::read) returns.
pub fn set_settings(settings: Value) {
    STATE.with_borrow_mut(|state| state.settings = Some(settings.to_string()));
}

/// Runs an HTTP handler on one request, and returns all that it replied.
pub fn handle(handler: serve::Handler, method: &str, target: &str, body: impl Into<Vec<u8>>) -> Response {
    #[derive(Clone, Default)]
    struct Recording(Rc<RefCell<Vec<u8>>>);

    impl io::Write for Recording {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.borrow_mut().write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let (head, recording) = (Rc::new(RefCell::new(None)), Recording::default());
    let (recorded_head, writer) = (head.clone(), recording.clone());
    let start = move |status, headers: &[(String, String)]| {
        recorded_head.replace(Some((status, headers.to_vec())));
        Ok(Box::new(writer.clone()) as Box<dyn io::Write>)
    };
    serve::dispatch(handler, serve::Request::new(method.into(), target, Vec::new(), body.into()), Box::new(start));
    let (status, headers) = head.take().expect("a handler is always made to reply");
    Response { headers, ..Response::new(status, recording.0.take()) }
}

/// Gives the client's answer to the question under `key`, such as `json!({"action": "accept", "content": {…}})`.
pub fn answer(key: &str, answer: Value) {
    crate::host::CLIENT.with_borrow_mut(|client| client.answers.insert(key.into(), answer));
}

/// Takes the questions that found no answer, as an object of `{method, params}` by key.
pub fn questions() -> Value {
    crate::host::CLIENT.with_borrow_mut(|client| std::mem::take(&mut client.questions)).into()
}

/// Sets the client's capabilities. At first it has elicitation, sampling and roots.
pub fn set_capabilities(capabilities: Value) {
    crate::host::CLIENT.with_borrow_mut(|client| client.capabilities = Some(capabilities));
}

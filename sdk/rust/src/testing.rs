//! Sets up the in-memory host that stands in for the real one under `cargo test`.
//!
//! Each test thread has its own. It starts with empty storage and every right; files are the real ones.

use serde_json::Value;

use crate::{
    host::{STATE, contributions::Contribution},
    http::{Request, Response},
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
    let contribution = Contribution { contributor: contributor.into(), data: data.to_string() };
    STATE.with_borrow_mut(|state| state.contributions.push((point.into(), contribution)));
}

/// Answers outgoing requests. Without this they fail.
pub fn serve_http(server: impl Fn(&Request) -> Response + 'static) {
    STATE.with_borrow_mut(|state| state.server = Some(std::rc::Rc::new(server)));
}

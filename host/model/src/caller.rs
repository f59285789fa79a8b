use std::sync::Arc;

use crate::Effect;

/// The verified identity behind a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub user: Arc<str>,
    /// Whether they may manage the host. It gives their tool calls no further rights.
    pub administrator: bool,
    /// The strongest effect that their calls may have.
    pub ceiling: Effect,
}

impl Caller {
    /// The operator of this host.
    pub fn administrator() -> Self {
        Self { administrator: true, ..Self::user("admin") }
    }

    /// Someone who may call tools but not manage the host.
    pub fn user(name: &str) -> Self {
        Self { user: name.into(), administrator: false, ceiling: Effect::Write }
    }
}

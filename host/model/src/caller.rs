use std::sync::Arc;

use crate::{
    Digest, Effect, InvalidValue, PluginId,
    apps::{Audience, OpenFile},
};

/// The verified identity behind a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub user: Arc<str>,
    /// Whether they may manage the host. It gives their tool calls no further rights.
    pub administrator: bool,
    /// The strongest effect that their calls may have.
    pub ceiling: Effect,
    /// The one plugin that they are limited to.
    pub plugin: Option<PluginId>,
    /// The stored token that they presented.
    pub token: Option<Digest>,
    pub audience: Audience,
    /// The file of the view that is calling.
    pub file: Option<Arc<OpenFile>>,
}

impl Caller {
    /// The operator of this host.
    pub fn administrator() -> Self {
        Self { administrator: true, ..Self::user("admin") }
    }

    /// Someone who may call tools but not manage the host.
    pub fn user(name: &str) -> Self {
        Self {
            user: name.into(),
            administrator: false,
            ceiling: Effect::Write,
            plugin: None,
            token: None,
            audience: Audience::Model,
            file: None,
        }
    }

    /// Plugins put a user's name in storage keys, before a slash.
    pub fn check_name(name: &str) -> Result<(), InvalidValue> {
        if (1..=200).contains(&name.len())
            && name == name.trim()
            && !name.contains(|c: char| c == '/' || c.is_control())
        {
            return Ok(());
        }
        Err(InvalidValue("a user's name is 1 to 200 bytes, with no slash, control character or space at an end".into()))
    }
}

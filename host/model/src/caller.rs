use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Denial, Digest, Effect, InvalidValue, PluginId,
    apps::{Audience, OpenFile},
};

/// The verified identity behind a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub user: Arc<str>,
    /// Whether they may manage their organisation. It gives their tool calls no further rights.
    pub administrator: bool,
    /// Whether they may manage the host itself, and act in any organisation.
    pub operator: bool,
    /// The strongest effect that their calls may have.
    pub ceiling: Effect,
    /// The plugin that holds their token, and that they are therefore limited to.
    pub plugin: Option<PluginId>,
    /// The only plugins and tools that they may use, by id and by canonical name.
    pub scope: Option<Arc<[String]>>,
    /// The stored token that they presented.
    pub token: Option<Digest>,
    pub audience: Audience,
    /// The file of the view that is calling.
    pub file: Option<Arc<OpenFile>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Calls readonly tools, and chats.
    #[serde(alias = "read-only")]
    ReadOnly,
    /// Calls any tool.
    #[default]
    User,
    /// Also manages the organisation.
    Administrator,
}

impl Caller {
    /// The operator of this host.
    pub fn administrator() -> Self {
        Self { operator: true, ..Self::with_role("admin", Role::Administrator) }
    }

    /// Someone who may call tools but not manage them.
    pub fn user(name: &str) -> Self {
        Self::with_role(name, Role::User)
    }

    pub fn with_role(name: &str, role: Role) -> Self {
        Self {
            user: name.into(),
            administrator: role == Role::Administrator,
            operator: false,
            ceiling: if role == Role::ReadOnly { Effect::Readonly } else { Effect::Write },
            plugin: None,
            scope: None,
            token: None,
            audience: Audience::Model,
            file: None,
        }
    }

    pub fn role(&self) -> Role {
        match (self.administrator, self.ceiling) {
            (true, _) => Role::Administrator,
            (false, Effect::Write) => Role::User,
            (false, Effect::Readonly) => Role::ReadOnly,
        }
    }

    /// Whether some plugins or tools are out of their reach.
    pub fn is_limited(&self) -> bool {
        self.plugin.is_some() || self.scope.is_some()
    }

    /// `name` is a plugin's id or a tool's canonical name.
    pub fn has_in_scope(&self, name: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.iter().any(|named| named == name))
    }

    /// Whether they may use all that `plugin` offers, rather than some of its tools at most.
    pub fn reaches(&self, plugin: &PluginId) -> bool {
        self.plugin.as_ref().is_none_or(|own| own == plugin) && self.has_in_scope(plugin.as_str())
    }

    /// Like [`Self::reaches`], with the reason.
    pub fn require_reach(&self, plugin: &PluginId) -> Result<(), Denial> {
        let allowed = match (&self.plugin, &self.scope) {
            (Some(own), _) if own != plugin => own.to_string(),
            (_, Some(scope)) if !self.reaches(plugin) => scope.join(", "),
            _ => return Ok(()),
        };
        Err(Denial { right: format!("plugin:{plugin}"), reason: format!("the token is limited to {allowed}") })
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

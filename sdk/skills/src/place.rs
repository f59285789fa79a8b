//! Where a request comes from, which decides the skills that apply to it.

use serde::{Deserialize, Serialize};

/// The kind of interface that a model is serving.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Surface {
    #[default]
    MainChat,
    MicroPanel,
    AutomationNode,
}

impl Surface {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MainChat => "main-chat",
            Self::MicroPanel => "micro-panel",
            Self::AutomationNode => "automation-node",
        }
    }

    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// On a request, what the user is looking at. On a skill, what a request must be looking at.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Scope {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_id: Option<String>,
}

impl Scope {
    /// Whether no key is given.
    pub fn is_global(&self) -> bool {
        self.specificity() == 0
    }

    /// From the least specific to the most; an absent key is empty.
    pub(crate) fn keys(&self) -> [&str; 3] {
        [&self.field_type, &self.node_type, &self.node_id].map(|key| key.as_deref().unwrap_or_default())
    }

    /// One bit for each key given, so that a key outranks all less specific ones together.
    pub(crate) fn specificity(&self) -> u32 {
        self.keys().iter().enumerate().map(|(rank, key)| u32::from(!key.is_empty()) << rank).sum()
    }
}

/// A request's surface and scope.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Place(pub(crate) Option<(Surface, Scope)>);

impl Place {
    /// Where every skill applies: for clients that have no surface or scope to name.
    pub const ANYWHERE: Self = Self(None);

    pub fn new(surface: Surface, scope: Scope) -> Self {
        Self(Some((surface, scope)))
    }
}

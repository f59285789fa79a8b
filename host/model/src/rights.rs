//! Rights = what the manifest asks ∩ what the operator approved ∩ the call's effect.

use std::{fmt, path::PathBuf, str::FromStr, sync::Arc};

use crate::{Effect, InvalidValue, Origin, Plugin, PluginId, PointId, Tool, id::serde_as_string, manifest::Folder};

/// One thing that a plugin asks for and an operator approves.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
#[schemars(with = "String")]
pub enum Right {
    Storage,
    Http(Origin),
    PrivateHttp(Origin),
    ReadFolder(PathBuf),
    WriteFolder(PathBuf),
    Provide(PluginId),
    /// The calling user's rows.
    Satellite(String),
    /// Everyone's rows. No manifest asks for it; an administrator can add it to [`Self::Satellite`].
    WholeSatellite(String),
    /// A canonical tool name, a plugin id or `*`.
    Tools(String),
    /// Contributions that match the point's `approvalIf`.
    Contribute(PointId),
    /// Running an MCP plugin's program, outside the sandbox.
    Command(String),
    /// Believing an MCP server's `readOnlyHint` for one tool, or for `*`. No manifest asks for it.
    ReadOnlyHint(String),
    /// The HTTP handler keeps its other rights when its caller is readonly.
    WriteForReaders,
}

impl Right {
    pub fn is_address(&self) -> bool {
        matches!(self, Self::Http(_) | Self::PrivateHttp(_))
    }
}

impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Storage => write!(f, "storage"),
            Self::WriteForReaders => write!(f, "writeForReaders"),
            Self::Http(origin) => write!(f, "http:{origin}"),
            Self::PrivateHttp(origin) => write!(f, "privateHttp:{origin}"),
            Self::ReadFolder(path) => write!(f, "folders.read:{}", path.display()),
            Self::WriteFolder(path) => write!(f, "folders.write:{}", path.display()),
            Self::Provide(id) => write!(f, "provides:{id}"),
            Self::Satellite(name) => write!(f, "satellites:{name}"),
            Self::WholeSatellite(name) => write!(f, "satellites.all:{name}"),
            Self::Tools(pattern) => write!(f, "tools:{pattern}"),
            Self::Command(command) => write!(f, "command:{command}"),
            Self::ReadOnlyHint(tool) => write!(f, "readOnlyHint:{tool}"),
            Self::Contribute(point) => write!(f, "contribute:{point}"),
        }
    }
}

impl FromStr for Right {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Ok(match text.split_once(':').unwrap_or((text, "")) {
            ("storage", "") => Self::Storage,
            ("writeForReaders", "") => Self::WriteForReaders,
            ("http", origin) => Self::Http(origin.parse()?),
            ("privateHttp", origin) => Self::PrivateHttp(origin.parse()?),
            ("folders.read", path) => Self::ReadFolder(path.into()),
            ("folders.write", path) => Self::WriteFolder(path.into()),
            ("provides", id) => Self::Provide(id.parse()?),
            ("satellites", name) => Self::Satellite(name.into()),
            ("satellites.all", name) => Self::WholeSatellite(name.into()),
            ("tools", pattern) => Self::Tools(pattern.into()),
            ("command", command) => Self::Command(command.into()),
            ("readOnlyHint", tool) => Self::ReadOnlyHint(tool.into()),
            ("contribute", point) => Self::Contribute(point.parse()?),
            _ => return Err(InvalidValue(format!("{text:?} is not a right; a plugin lists its own under \"rights\""))),
        })
    }
}

serde_as_string!(Right);

/// A refusal that names the missing right and how to get it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("denied: missing right `{right}`: {reason}")]
pub struct Denial {
    pub right: String,
    pub reason: String,
}

/// What one call may do.
#[derive(Clone, Debug)]
pub struct Rights {
    pub plugin: Arc<Plugin>,
    pub effect: Effect,
}

impl Rights {
    pub fn require(&self, right: &Right) -> Result<(), Denial> {
        let id = self.plugin.id();
        let reason = if self.plugin.holds(right) {
            return Ok(());
        } else if self.plugin.withheld.contains(right) {
            "it reaches the host's own machine or network, and is not in this organisation's allowance, which the operator sets"
                .into()
        } else if self.plugin.asked.contains(right) {
            format!("no administrator has approved it (PUT /api/v1/plugins/{id}/grant, or start with `--grant {id}`)")
        } else {
            format!("{id} does not ask for it in its manifest's \"permissions\"")
        };
        Err(Denial { right: right.to_string(), reason })
    }

    /// Refuses `right` to a readonly call.
    pub fn require_write_effect(&self, right: &str) -> Result<(), Denial> {
        match self.effect {
            Effect::Write => Ok(()),
            Effect::Readonly => Err(Denial {
                right: right.into(),
                reason: "this call is readonly; only a tool that declares the write effect can change anything".into(),
            }),
        }
    }

    pub fn read_storage(&self) -> Result<(), Denial> {
        self.require(&Right::Storage)
    }

    pub fn write_storage(&self) -> Result<(), Denial> {
        self.require_write_effect("storage.write")?;
        self.read_storage()
    }

    /// Whether a request may go to `origin`.
    pub fn reach(&self, origin: &Origin) -> Result<(), Denial> {
        let private = Right::PrivateHttp(origin.clone());
        if self.plugin.holds(&private) {
            return Ok(());
        }
        let public = Right::Http(origin.clone());
        let asked = &self.plugin.asked;
        self.require(if asked.contains(&private) && !asked.contains(&public) { &private } else { &public })
    }

    /// Whether the plugin may call `tool`. A point's owner may call the tools that were contributed to it.
    pub fn call(&self, tool: &Tool) -> Result<(), Denial> {
        let covering =
            [&tool.canonical_name, tool.plugin.id().as_str(), "*"].map(|pattern| Right::Tools(pattern.into()));
        let is_owner = tool.point.as_ref().is_some_and(|point| point.owner == *self.plugin.id());
        if is_owner || covering.iter().any(|right| self.plugin.holds(right)) {
            return Ok(());
        }
        self.require(covering.iter().find(|right| self.plugin.asked.contains(right)).unwrap_or(&covering[0]))
    }

    pub fn read_folder(&self, folder: &Folder) -> Result<(), Denial> {
        self.require(&Right::ReadFolder(folder.path.clone()))
    }

    pub fn write_folder(&self, folder: &Folder) -> Result<(), Denial> {
        let right = Right::WriteFolder(folder.path.clone());
        self.require_write_effect(&right.to_string())?;
        self.require(&right)
    }

    /// Why a write to a folder that was mounted read-only is refused.
    pub fn refused_folder_write(&self) -> Denial {
        let right = "folders.write";
        self.require_write_effect(right).err().unwrap_or_else(|| Denial {
            right: right.into(),
            reason: r#"the folder is read-only; it needs "write": true in the manifest, and approval"#.into(),
        })
    }
}

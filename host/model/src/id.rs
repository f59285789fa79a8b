use std::{borrow::Borrow, str::FromStr, sync::Arc};

use schemars::JsonSchema;

/// Why a piece of text is not the id, origin or right that it should be.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidValue(pub(crate) String);

/// Makes a type with `FromStr` and `Display` travel as a JSON string.
macro_rules! serde_as_string {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_string;

const MAX_ID_LENGTH: usize = 128;

/// A plugin id such as "acme.formula": up to 128 lower-case letters, digits, "." and "-", with a letter or digit at
/// each end and no "..".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String", extend("format" = "plugin-id"))]
pub struct PluginId(Arc<str>);

impl PluginId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for PluginId {
    type Err = InvalidValue;

    // With no `_`, no `..` and no dot at an end, the first `__` of a wire name always closes the id.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let valid = text.len() <= MAX_ID_LENGTH
            && text.chars().all(|c| plain(c) || c == '.' || c == '-')
            && text.starts_with(plain)
            && text.ends_with(plain)
            && !text.contains("..");
        if valid { Ok(Self(text.into())) } else { Err(InvalidValue(format!("{text:?} is not a valid plugin id"))) }
    }
}

impl Borrow<str> for PluginId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for PluginId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_string!(PluginId);

/// A point's id is "<owner's plugin id>/<name>", such as "acme.formula/functions". The name is up to 128 letters,
/// digits, ".", "_" and "-".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String", extend("format" = "point-id"))]
pub struct PointId {
    pub owner: PluginId,
    name: Arc<str>,
}

impl PointId {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The point of the same name under another id.
    pub fn under(&self, owner: &PluginId) -> Self {
        Self { owner: owner.clone(), name: self.name.clone() }
    }
}

impl FromStr for PointId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let legal = |name: &str| {
            (1..=MAX_ID_LENGTH).contains(&name.len())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        text.split_once('/')
            .filter(|(_, name)| legal(name))
            .and_then(|(owner, name)| Some(Self { owner: owner.parse().ok()?, name: name.into() }))
            .ok_or_else(|| InvalidValue(format!("{text:?} is not a point id of the form <plugin id>/<name>")))
    }
}

impl std::fmt::Display for PointId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

serde_as_string!(PointId);

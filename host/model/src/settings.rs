//! What an operator sets for a plugin, under the schema in its manifest.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::{InvalidValue, Origin, Package, manifest::SettingsDeclaration};

type Object = Map<String, Value>;

const MAX_BYTES: usize = 65_536;

/// A value that only the egress client uses, and only towards one origin.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret {
    pub name: String,
    pub origin: Origin,
    pub value: String,
}

impl Secret {
    pub const PLACEHOLDER_START: &str = "{{secret:";

    /// What a guest reads instead of the value.
    pub fn placeholder(&self) -> String {
        Self::placeholder_for(&self.name)
    }

    pub fn placeholder_for(name: &str) -> String {
        format!("{}{name}}}}}", Self::PLACEHOLDER_START)
    }

    /// A value, and what follows a scheme such as `Bearer` in it, since a service may echo either.
    pub fn parts(value: &str) -> impl Iterator<Item = &str> {
        [value].into_iter().chain(value.split_once(' ').map(|(_, credential)| credential))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({:?} for {})", self.name, self.origin)
    }
}

/// A plugin's settings.
///
/// Origins are recorded when the operator saves, so that a later manifest cannot redirect a secret or turn an old
/// value into a grant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// Without the secret ones.
    pub values: Object,
    /// The addresses that the operator gave, and thereby granted.
    pub origins: BTreeSet<Origin>,
    pub secrets: Vec<Secret>,
}

impl Settings {
    /// What to store when an operator submits `input`. A secret left out is kept, and a null or empty one is cleared.
    pub fn replaced_by(&self, mut input: Object, package: &Package) -> Result<Self, InvalidValue> {
        let (Some(declared), Some(schema)) = (&package.manifest.settings, &package.settings_schema) else {
            return Err(InvalidValue(format!("{} declares no settings", package.id())));
        };
        if Value::from(input.clone()).to_string().len() > MAX_BYTES {
            return Err(InvalidValue(format!("settings are at most {MAX_BYTES} bytes")));
        }
        // A misspelt secret would otherwise be kept, and shown, as an ordinary setting.
        let is_open =
            ["additionalProperties", "patternProperties"].iter().any(|key| declared.schema.contains_key(*key));
        let properties = declared.schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
        let known: BTreeSet<_> = properties.chain(&declared.addresses).chain(declared.secrets.keys()).collect();
        if let Some(unknown) = input.keys().find(|name| !is_open && !known.contains(name)) {
            return Err(InvalidValue(format!("there is no setting {unknown:?}; the settings are {known:?}")));
        }
        let given: BTreeMap<_, _> = declared.secrets.keys().map(|name| (name, input.shift_remove(name))).collect();
        input.retain(|_, value| !value.is_null());

        let mut next = Self { values: input, ..Self::default() };
        for name in declared.addresses.iter().filter(|name| next.values.contains_key(*name)) {
            let invalid = || InvalidValue(format!("{name} must be an http or https URL with no password in it"));
            next.origins.insert(origin_in(&next.values, name).ok_or_else(invalid)?);
        }
        let mut complete = with_defaults(&next.values, declared);
        for (name, value) in given {
            let origin = secret_origin(declared, name, &complete);
            let secret = match value {
                None => {
                    self.secrets.iter().find(|old| old.name == *name && Some(&old.origin) == origin.as_ref()).cloned()
                }
                Some(Value::Null) => None,
                Some(Value::String(text)) if text.trim().is_empty() => None,
                // A pasted key often ends in a newline.
                Some(Value::String(text)) if !text.trim().contains(char::is_control) => {
                    let unbound = || InvalidValue(format!("{name} needs {} to be set", declared.secrets[name].origin));
                    Some(Secret { name: name.clone(), origin: origin.ok_or_else(unbound)?, value: text.trim().into() })
                }
                Some(_) => return Err(InvalidValue(format!("{name} must be one line of text"))),
            };
            complete.extend(secret.iter().map(|secret| (name.clone(), secret.value.as_str().into())));
            next.secrets.extend(secret);
        }
        schema.check_masked(&complete.into()).map_err(|cause| InvalidValue(format!("invalid settings: {cause}")))?;
        Ok(next)
    }

    /// The stored settings as they apply to this version of the plugin, with its defaults.
    pub(crate) fn in_effect(&self, package: &Package) -> Self {
        let Some(declared) = &package.manifest.settings else { return Self::default() };
        let values = with_defaults(&self.values, declared);
        let bound = |secret: &&Secret| secret_origin(declared, &secret.name, &values).as_ref() == Some(&secret.origin);
        Self { secrets: self.secrets.iter().filter(bound).cloned().collect(), origins: self.origins.clone(), values }
    }

    /// The JSON that the plugin's own code reads.
    pub fn for_guest(&self) -> String {
        let placeholders = self.secrets.iter().map(|secret| (secret.name.clone(), secret.placeholder().into()));
        Value::Object(self.values.clone().into_iter().chain(placeholders).collect()).to_string()
    }
}

fn with_defaults(values: &Object, declared: &SettingsDeclaration) -> Object {
    let mut complete = values.clone();
    let properties = declared.schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    for (name, default) in properties.filter_map(|(name, property)| Some((name, property.get("default")?))) {
        complete.entry(name).or_insert_with(|| default.clone());
    }
    for preset in &declared.presets {
        if preset.when.iter().all(|(name, value)| complete.get(name) == Some(value)) {
            complete.extend(
                preset.set.iter().filter(|(name, _)| !values.contains_key(*name)).map(|(n, v)| (n.clone(), v.clone())),
            );
        }
    }
    complete
}

fn origin_in(values: &Object, name: &str) -> Option<Origin> {
    Origin::of_anonymous(&Url::parse(values.get(name)?.as_str()?).ok()?)
}

fn secret_origin(declared: &SettingsDeclaration, name: &str, values: &Object) -> Option<Origin> {
    origin_named(&declared.secrets.get(name)?.origin, values)
}

/// `name` is an origin itself, or a setting that holds a URL.
pub(crate) fn origin_named(name: &str, values: &Object) -> Option<Origin> {
    name.parse().ok().or_else(|| origin_in(values, name))
}

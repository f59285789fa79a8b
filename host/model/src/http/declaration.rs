//! `httpConfig`, `paramsSchema` and `responseSchema`, as written. The doc comments are also the checker's advice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{PathPiece, path_pieces};

/// The request that the tool makes, such as {"method": "GET", "path": "/rooms/{id}"}.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HttpConfig {
    pub method: Method,
    /// What follows the base URL, such as "/rooms/{id}". A Path parameter fills each {name}.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body_encoding: Option<BodyEncoding>,
    /// The body's media type where it is not the encoding's own, such as "application/merge-patch+json".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
}

/// "GET", "POST", "PUT", "DELETE" or "PATCH".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    #[default]
    Get,
    Post,
    Put,
    Delete,
    Patch,
}

/// "json", "form", "multipart", or "raw" for one file or string sent as it is. By default a file that is the whole
/// body is raw, a body with files in it is multipart, and any other is JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BodyEncoding {
    Json,
    Form,
    Multipart,
    Raw,
}

/// A parameter is an object with at least "name" and "type".
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Parameter {
    /// The argument's name, as a string.
    pub name: String,
    /// What the value means, as a string. Models fill in arguments by it.
    #[serde(default)]
    pub description: String,
    #[serde(rename = "type")]
    pub value_type: ValueType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inject_method: Option<InjectMethod>,
    /// true if a call must give the argument, unless it has a default.
    #[serde(default)]
    pub required: bool,
    /// The value that is sent when a call gives none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_value: Option<Value>,
    /// false for a parameter that is neither sent nor validated.
    #[serde(default = "enabled")]
    pub enabled: bool,
    /// A list of an Object's fields, or of the one row that describes an Array's elements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Parameter>,
    /// The name that the service knows the value by, as a string, where it is not "name".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wire_name: Option<String>,
    /// true if the value is the whole body, not a field of it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub whole_body: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<Style>,
    /// true if the argument may be null.
    #[serde(default, skip_serializing_if = "is_false")]
    pub nullable: bool,
    /// A list of the only values allowed, such as ["open", "closed"].
    #[serde(default, rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Value>,
    /// A hint at the value's form, such as "date-time". It is not checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// The least number allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum: Option<Number>,
    /// The greatest number allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximum: Option<Number>,
}

/// String, Integer, Number, Boolean, Object, Array, Any, or a file type: File, Image, Doc, Code, PPT, TXT, Excel,
/// Audio, Zip or Video.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum ValueType {
    String,
    Integer,
    Number,
    Boolean,
    Object,
    Array,
    Any,
    File,
    Image,
    Doc,
    Code,
    #[serde(rename = "PPT")]
    Ppt,
    #[serde(rename = "TXT")]
    Txt,
    Excel,
    Audio,
    Zip,
    Video,
}

/// "Body", "Path", "Query" or "Header". By default it is Path if the path names the parameter, else Query for GET and
/// DELETE, else Body. Children go where their parent goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
pub enum InjectMethod {
    Body,
    Path,
    Query,
    Header,
}

/// How a list or object is spelled outside JSON: "repeat" (a=1&a=2), "comma", "space", "pipe" or "tab" (a=1,2),
/// "brackets" (a[]=1, a[key]=1) or "json". In a path, "segments" lets a value keep its slashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Repeat,
    Comma,
    Space,
    Pipe,
    Tab,
    Brackets,
    Json,
    Segments,
}

/// A field of the reply is an object with at least "name" and "type".
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResponseField {
    /// The field's name in the reply, as a string.
    pub name: String,
    /// What the value means, as a string.
    #[serde(default)]
    pub description: String,
    #[serde(rename = "type")]
    pub value_type: ValueType,
    /// false for a field that is left out of the result.
    #[serde(default = "enabled")]
    pub enabled: bool,
    /// A list of an Object's fields, or of the one row that describes an Array's elements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<ResponseField>,
}

fn enabled() -> bool {
    true
}

fn is_false(flag: &bool) -> bool {
    !flag
}

impl Method {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
            Self::Put => "PUT",
            Self::Delete => "DELETE",
            Self::Patch => "PATCH",
        }
    }
}

impl HttpConfig {
    /// The names in the path's braces.
    pub fn placeholders(&self) -> impl Iterator<Item = &str> {
        path_pieces(&self.path).filter_map(|piece| match piece {
            PathPiece::Placeholder(name) => Some(name),
            PathPiece::Text(_) => None,
        })
    }

    /// Where a top-level parameter travels.
    pub fn place_of(&self, parameter: &Parameter) -> InjectMethod {
        parameter.inject_method.unwrap_or_else(|| match self.method {
            _ if parameter.whole_body => InjectMethod::Body,
            _ if self.placeholders().any(|name| name == parameter.wire_name()) => InjectMethod::Path,
            Method::Get | Method::Delete => InjectMethod::Query,
            _ => InjectMethod::Body,
        })
    }

    /// The enabled parameters that travel in `place`.
    pub fn sent_in<'a>(&self, place: InjectMethod, parameters: &'a [Parameter]) -> impl Iterator<Item = &'a Parameter> {
        parameters.iter().filter(move |parameter| parameter.enabled && self.place_of(parameter) == place)
    }

    /// How the body is encoded, whether declared or not.
    pub fn encoding(&self, parameters: &[Parameter]) -> BodyEncoding {
        self.body_encoding.unwrap_or_else(|| {
            match self.sent_in(InjectMethod::Body, parameters).find(|parameter| parameter.holds_file()) {
                Some(file) if file.whole_body && file.value_type.is_file() => BodyEncoding::Raw,
                Some(_) => BodyEncoding::Multipart,
                None => BodyEncoding::Json,
            }
        })
    }
}

impl Parameter {
    /// An optional, enabled parameter with nothing else declared.
    pub fn new(name: impl Into<String>, value_type: ValueType) -> Self {
        Self {
            name: name.into(),
            description: String::new(),
            value_type,
            inject_method: None,
            required: false,
            default_value: None,
            enabled: true,
            children: Vec::new(),
            wire_name: None,
            whole_body: false,
            style: None,
            nullable: false,
            choices: Vec::new(),
            format: None,
            minimum: None,
            maximum: None,
        }
    }

    pub fn wire_name(&self) -> &str {
        self.wire_name.as_deref().unwrap_or(&self.name)
    }

    /// The default as a value of the parameter's type. Forms hold it as text, so "10" is 10 and "" is no number.
    pub fn default(&self) -> Option<Value> {
        match self.default_value.as_ref()? {
            Value::String(text) if text.is_empty() && self.value_type != ValueType::String => None,
            given @ Value::String(text) if !self.value_type.admits(given) => {
                Some(serde_json::from_str(text).unwrap_or_else(|_| given.clone()))
            }
            given => Some(given.clone()),
        }
    }

    /// The row that describes an Array's elements.
    pub fn element(&self) -> Option<&Parameter> {
        self.children.first().filter(|element| element.enabled && self.value_type == ValueType::Array)
    }

    /// Whether it is a file, or has one somewhere inside.
    pub fn holds_file(&self) -> bool {
        self.enabled && (self.value_type.is_file() || self.children.iter().any(Self::holds_file))
    }
}

impl ValueType {
    pub fn is_file(self) -> bool {
        self != Self::Any && self.json_type().is_none()
    }

    /// Its name in JSON Schema, if it is a single JSON type.
    pub fn json_type(self) -> Option<&'static str> {
        Some(match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object => "object",
            Self::Array => "array",
            _ => return None,
        })
    }

    /// Whether `value` is of this type, whatever is inside it.
    pub fn admits(self, value: &Value) -> bool {
        match self {
            Self::String => value.is_string(),
            Self::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::Object => value.is_object(),
            Self::Array => value.is_array(),
            Self::Any => true,
            _ => value.is_string() || value.is_object(),
        }
    }
}

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use data_url::DataUrl;
use mime::Mime;
use mortise_model::http::{Parameter, ValueType};
use serde_json::Value;

use crate::Unsendable;

const KEYS: [&str; 4] = ["name", "mimeType", "data", "text"];
const LONGEST_PATH: usize = 255;

/// A file on its way to or from a service.
pub(crate) struct File {
    pub name: String,
    pub media_type: Mime,
    pub bytes: Bytes,
}

impl File {
    /// Works out what is not stated from what is: the type from the content or the name, and the name from the type.
    pub fn new(bytes: Bytes, name: Option<String>, media_type: Option<Mime>, stem: &str) -> Self {
        let sniffed = infer::get(&bytes);
        let media_type = media_type
            .or_else(|| mime_guess::from_path(name.as_ref()?).first())
            .or_else(|| sniffed?.mime_type().parse().ok())
            .unwrap_or(mime::APPLICATION_OCTET_STREAM);
        let name = name.unwrap_or_else(|| {
            let known = mime_guess::get_mime_extensions_str(media_type.essence_str()).unwrap_or_default();
            let usual = [media_type.subtype().as_str(), "txt"].into_iter().find(|usual| known.contains(usual));
            match sniffed.map(|kind| kind.extension()).or(usual) {
                Some(extension) => format!("{stem}.{extension}"),
                None => stem.into(),
            }
        });
        Self { name, media_type, bytes }
    }

    /// Reads the argument of a file parameter. It holds the content itself, so nothing on the host can be named.
    pub fn from_argument(row: &Parameter, argument: &Value) -> Result<Self, Unsendable> {
        let refuse = |reason: &str| Unsendable::argument(&row.name, reason);
        if let Some(key) = argument.as_object().and_then(|given| given.keys().find(|key| !KEYS.contains(&&***key))) {
            return Err(refuse(&format!("a file has no {key:?}; its keys are {}", KEYS.join(", "))));
        }
        let field = |key| argument.get(key).and_then(Value::as_str);
        let (bytes, own_type) = match (argument.as_str().or(field("data")), field("text")) {
            (Some(data), None) => decode(data).ok_or_else(|| {
                refuse("give the file's content as base64, as a data: URI or as {\"text\": …}, not a path or a link")
            })?,
            (None, Some(text)) => (text.into(), None),
            _ => return Err(refuse("a file has either \"data\" or \"text\"")),
        };
        let stated = field("mimeType").map(|text| text.parse().map_err(|_| refuse("its mimeType is no media type")));
        let name = field("name").filter(|name| !name.is_empty()).map(String::from);
        if name.as_ref().is_some_and(|name| name.contains(char::is_control)) {
            return Err(refuse("its name has a control character"));
        }
        let is_text = field("text").is_some() || matches!(row.value_type, ValueType::Txt | ValueType::Code);
        let plain = (is_text && name.is_none()).then_some(mime::TEXT_PLAIN_UTF_8);
        Ok(Self::new(bytes.into(), name, stated.transpose()?.or(own_type).or(plain), &row.name))
    }

    pub fn base64(&self) -> String {
        STANDARD.encode(&self.bytes)
    }
}

/// Whether text that is valid base64 also reads as a path, such as `/srv/reports`, or as a name, such as `Makefile`.
fn could_be_path(text: &str) -> bool {
    let is_word = !text.chars().skip(1).any(char::is_uppercase);
    text.len() <= LONGEST_PATH
        && !text.contains(['+', '=', '\n'])
        && !text.contains("//")
        && (text.contains('/') || is_word)
}

fn decode(data: &str) -> Option<(Vec<u8>, Option<Mime>)> {
    let Ok(uri) = DataUrl::process(data) else {
        // Padding is demanded, since without it most paths would pass for base64.
        let bytes = STANDARD.decode(data.split_ascii_whitespace().collect::<String>()).ok()?;
        let is_content = !could_be_path(data.trim()) || infer::get(&bytes).is_some() || str::from_utf8(&bytes).is_ok();
        return is_content.then_some((bytes, None));
    };
    // An unescaped "#" would silently cut the content short.
    let (bytes, None) = uri.decode_to_vec().ok()? else { return None };
    let is_typed = data.split([';', ',']).next()?.contains('/');
    Some((bytes, uri.mime_type().to_string().parse().ok().filter(|_| is_typed)))
}

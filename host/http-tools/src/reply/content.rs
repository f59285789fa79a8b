//! What a reply's body is, going by its headers where they are believable and by its bytes where they are not.

use std::{borrow::Cow, io::Read};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::{HeaderName, Response, header};
use mime::Mime;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::file::File;

pub(super) enum Content {
    Empty,
    Json(Value, String),
    Text(String),
    File(File),
}

/// Undoes a gzip or deflate coding, which some services apply unasked.
pub fn decompress(mut reply: Response<Bytes>, max_bytes: usize) -> Result<Response<Bytes>, String> {
    let coding = header(&reply, &header::CONTENT_ENCODING).unwrap_or_default().to_lowercase();
    let (packed, status) = (&reply.body()[..], reply.status().as_u16());
    let decoder: Box<dyn Read> = match (coding.as_str(), packed) {
        (_, []) => return Ok(reply),
        ("gzip" | "x-gzip", _) => Box::new(MultiGzDecoder::new(packed)),
        // The standard asks for zlib's wrapper, which some servers leave out.
        ("deflate", [first, ..]) if first & 0x0f == 8 => Box::new(ZlibDecoder::new(packed)),
        ("deflate", _) => Box::new(DeflateDecoder::new(packed)),
        ("br" | "zstd" | "compress", _) => {
            return Err(format!("the service answered HTTP {status} in the coding {coding:?}, which was not offered"));
        }
        // Misconfigured servers put a charset or "none" here.
        _ => return Ok(reply),
    };
    let mut body = Vec::new();
    let unpacked = decoder.take(max_bytes as u64 + 1).read_to_end(&mut body);
    let fault = match unpacked {
        Ok(size) if size > max_bytes => format!("unpacks to more than the limit http-bytes ({max_bytes})"),
        Err(error) => format!("is not valid {coding}: {error}"),
        Ok(_) => {
            reply.headers_mut().remove(header::CONTENT_ENCODING);
            return Ok(reply.map(|_| body.into()));
        }
    };
    Err(format!("the service answered HTTP {status}, but its body {fault}"))
}

impl Content {
    pub fn of(reply: &Response<Bytes>, expects_file: bool, mask: impl Fn(Bytes) -> Bytes) -> Self {
        let body = reply.body();
        if body.is_empty() {
            return Self::Empty;
        }
        let media_type = header(reply, &header::CONTENT_TYPE).and_then(|text| media_type(&text));
        let disposition = header(reply, &header::CONTENT_DISPOSITION).unwrap_or_default();
        let is_attachment = disposition.to_lowercase().starts_with("attachment");
        let is_json = media_type.as_ref().is_some_and(is_json);
        // Some frameworks mark all JSON as an attachment, against reflected downloads.
        let is_download = if is_json { is_attachment && expects_file } else { is_attachment || expects_file };
        let is_text = media_type.as_ref().is_some_and(is_textual) || {
            let is_unknown = media_type.as_ref().is_none_or(|known| known.type_() == mime::APPLICATION);
            is_unknown && infer::get(body).is_none() && !body.contains(&0) && std::str::from_utf8(body).is_ok()
        };
        if !is_text || (is_download && reply.status().is_success()) {
            return Self::File(File::new(mask(body.clone()), file_name(&disposition), media_type, "download"));
        }
        let charset = media_type.as_ref().and_then(|known| known.get_param(mime::CHARSET));
        let encoding = charset.and_then(|label| Encoding::for_label(label.as_str().as_bytes())).unwrap_or(UTF_8);
        let masked = |text: String| UTF_8.decode_without_bom_handling(&mask(text.into())).0.into_owned();
        let text = masked(encoding.decode(body).0.into_owned());
        // JSON is often labelled as text or HTML, but a bare 42 under such a label is text.
        let may_be_json = is_json || text.trim_start().starts_with(['{', '[']);
        let Some(value) = may_be_json.then(|| serde_json::from_str::<Value>(&text).ok()).flatten() else {
            return Self::Text(text);
        };
        // Some encoders write "+" as \u002B, in which the mask would not know a secret.
        let unescaped = text.contains("\\u").then(|| value.to_string());
        match unescaped.map(|plain| (masked(plain.clone()), plain)) {
            Some((safe, plain)) if safe != plain => match serde_json::from_str(&safe) {
                Ok(value) => Self::Json(value, safe),
                Err(_) => Self::Text(safe),
            },
            _ => Self::Json(value, text),
        }
    }
}

pub(super) fn header<'a>(reply: &'a Response<Bytes>, name: &HeaderName) -> Option<Cow<'a, str>> {
    Some(String::from_utf8_lossy(reply.headers().get(name)?.as_bytes()))
}

/// `None` if the header says nothing about the content.
fn media_type(header: &str) -> Option<Mime> {
    let parsed: Mime = header.parse().ok().or_else(|| header.split([';', ',']).next()?.trim().parse().ok())?;
    (parsed.subtype() != mime::OCTET_STREAM).then_some(parsed)
}

fn is_json(media_type: &Mime) -> bool {
    media_type.subtype() == mime::JSON || media_type.suffix() == Some(mime::JSON)
}

pub(super) fn is_textual(media_type: &Mime) -> bool {
    let is_xml = media_type.subtype() == mime::XML || media_type.suffix() == Some(mime::XML);
    media_type.type_() == mime::TEXT || is_xml || is_json(media_type)
}

/// The name in a Content-Disposition header, without any folder.
fn file_name(disposition: &str) -> Option<String> {
    let parameter = |key: &str| {
        let value = &disposition[disposition.to_ascii_lowercase().find(key)? + key.len()..];
        value.strip_prefix('"').map_or_else(|| value.split(';').next(), |quoted| quoted.split('"').next())
    };
    let name = match parameter("filename*=").and_then(|extended| extended.splitn(3, '\'').nth(2)) {
        Some(escaped) => percent_decode_str(escaped).decode_utf8_lossy(),
        None => parameter("filename=")?.into(),
    };
    name.rsplit(['/', '\\']).next().map(str::trim).filter(|name| !matches!(*name, "" | "." | "..")).map(String::from)
}

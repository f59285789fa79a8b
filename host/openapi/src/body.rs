//! The parameters of an operation's body.

use mortise_model::http::{BodyEncoding, HttpConfig, InjectMethod, Parameter, Style, ValueType};
use serde_json::Value;

use crate::{
    document::{Document, entries, items, text},
    operation::Operation,
    parameters,
    rows::{self, Direction},
};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

/// The body's rows. Its encoding and media type go into `config`.
pub(crate) fn rows(
    operation: &Operation,
    declared: &[&Value],
    config: &mut HttpConfig,
) -> Result<Vec<Parameter>, String> {
    let document = operation.document;
    let consumes = operation.own.get("consumes").unwrap_or(&document.root["consumes"]);
    let consumes: Vec<_> = items(consumes).filter_map(text).collect();
    let fields: Vec<_> = declared.iter().filter(|parameter| parameter["in"] == "formData").collect();
    if !fields.is_empty() {
        let rows = fields.into_iter().map(|field| parameters::row(document, field, InjectMethod::Body));
        let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
        rows.iter_mut().for_each(mark_files);
        let is_multipart =
            rows.iter().any(Parameter::holds_file) || (consumes.contains(&MULTIPART) && !consumes.contains(&FORM));
        config.body_encoding = Some(if is_multipart { BodyEncoding::Multipart } else { BodyEncoding::Form });
        return Ok(rows);
    }
    let (body, offers): (_, Vec<_>) = match declared.iter().find(|parameter| parameter["in"] == "body") {
        Some(body) if consumes.is_empty() => (*body, vec![(JSON, *body)]),
        Some(body) => (*body, consumes.into_iter().map(|media_type| (media_type, *body)).collect()),
        None => {
            let body = document.resolve(&operation.own["requestBody"])?;
            (body, entries(&body["content"]).map(|(media_type, media)| (media_type.as_str(), media)).collect())
        }
    };
    let offers = offers.into_iter().map(|(media_type, media)| Offer::read(document, media_type, media));
    let (usable, unusable): (Vec<_>, Vec<_>) = offers.partition(Result::is_ok);
    let best = usable.into_iter().flatten().min_by_key(Offer::rank).map(Ok).or(unusable.into_iter().next());
    let Some(Offer { media_type, encoding, mut row, is_open }) = best.transpose()? else { return Ok(Vec::new()) };

    config.body_encoding = Some(encoding).filter(|encoding| *encoding != BodyEncoding::Json);
    let is_implied = media_type.contains('*') || [JSON, FORM, MULTIPART].contains(&media_type);
    config.content_type = (!is_implied).then(|| media_type.into());
    let mut rows = if row.value_type == ValueType::Object && !row.children.is_empty() && !is_open {
        // Authors mostly forget to mark a body as required, so only an outright "false" frees its fields.
        row.children.into_iter().map(|f| Parameter { required: f.required && body["required"] != false, ..f }).collect()
    } else {
        row.description = [text(&body["description"]).unwrap_or_default(), &row.description].join(" ").trim().into();
        vec![Parameter { whole_body: true, required: body["required"] == true, ..row }]
    };
    rows.iter_mut().for_each(|row: &mut Parameter| row.inject_method = Some(InjectMethod::Body));
    Ok(rows)
}

/// One of the media types that an operation takes.
struct Offer<'a> {
    media_type: &'a str,
    encoding: BodyEncoding,
    row: Parameter,
    /// It invites fields beyond those that it lists, which separate arguments could not carry.
    is_open: bool,
}

impl<'a> Offer<'a> {
    fn read(document: &Document, media_type: &'a str, media: &Value) -> Result<Self, String> {
        let mut row = rows::row(document, "body", &media["schema"], Direction::Request)?;
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let is_binary = row.format.as_deref() == Some("binary");
        let encoding = match essence.as_str() {
            FORM => BodyEncoding::Form,
            "*/*" | "application/*" if !is_binary => BodyEncoding::Json,
            json if json.ends_with("/json") || json.ends_with("+json") => BodyEncoding::Json,
            multipart if multipart.starts_with("multipart/") => BodyEncoding::Multipart,
            _ => BodyEncoding::Raw,
        };
        let is_text = essence.starts_with("text/") || ["xml", "yaml", "json"].iter().any(|end| essence.ends_with(end));
        match encoding {
            BodyEncoding::Json => {}
            BodyEncoding::Raw => {
                let value_type = if is_text && !is_binary { ValueType::String } else { ValueType::File };
                let description = format!("The body, as {media_type}. {}", row.description).trim_end().into();
                row = Parameter { description, ..Parameter::new("body", value_type) };
            }
            BodyEncoding::Form | BodyEncoding::Multipart => {
                if row.value_type == ValueType::Any {
                    row.value_type = ValueType::Object;
                }
                for field in &mut row.children {
                    apply_encoding(field, &media["encoding"][&field.name], encoding);
                }
            }
        }
        let more = &document.resolve(&media["schema"])?["additionalProperties"];
        Ok(Self { media_type, encoding, row, is_open: more == true || more.is_object() })
    }

    /// Lower is better.
    fn rank(&self) -> (u8, bool) {
        let kind = match self.encoding {
            BodyEncoding::Multipart if self.row.holds_file() => 0,
            BodyEncoding::Json => 1,
            BodyEncoding::Form => 2,
            BodyEncoding::Multipart => 3,
            BodyEncoding::Raw => 4,
        };
        (kind, self.media_type != JSON)
    }
}

fn apply_encoding(field: &mut Parameter, declared: &Value, encoding: BodyEncoding) {
    let media_type = text(&declared["contentType"]);
    if declared.get("style").is_some() || declared.get("explode").is_some() {
        field.style = parameters::style(declared, field, InjectMethod::Body);
    } else if media_type.is_some_and(|media_type| media_type.contains("json")) && field.format.is_none() {
        field.style = Some(Style::Json);
    } else if media_type.is_some() && field.value_type == ValueType::Any {
        // OpenAPI 3.1 describes a file by its media type alone.
        field.format = Some("binary".into());
    }
    if encoding == BodyEncoding::Multipart {
        mark_files(field);
    }
}

fn mark_files(row: &mut Parameter) {
    if row.format.as_deref() == Some("binary") && row.children.is_empty() {
        (row.value_type, row.format, row.style) = (ValueType::File, None, None);
    }
    row.children.iter_mut().for_each(mark_files);
}

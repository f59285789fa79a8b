//! What a provider's failure means for the next attempt.

use std::{
    io::Read,
    time::{Duration, UNIX_EPOCH},
};

use mortise_sdk::{Error, Value, http::Response, system};

use super::text_of;
use crate::{
    failure::{Code, Failure},
    settings::settings_route,
};

const ERROR_BODY_BYTES: u64 = 16 << 10;
const MESSAGE_CHARACTERS: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// After the given time, if the provider named one.
    Retry(Option<Duration>),
    Shorten,
    DropReasoning,
    None,
}

#[derive(Debug)]
pub struct Fault {
    pub remedy: Remedy,
    pub failure: Failure,
}

impl Fault {
    fn new(remedy: Remedy, message: String) -> Self {
        let code = if remedy == Remedy::Shorten { Code::TooLong } else { Code::Model };
        Self { remedy, failure: Failure::new(code, message) }
    }

    pub fn broken(cause: impl std::fmt::Display) -> Self {
        Self::new(Remedy::Retry(None), format!("The model's stream broke off: {cause}"))
    }

    pub fn unsent(error: Error) -> Self {
        let remedy = if matches!(error, Error::Failed(_)) { Remedy::Retry(None) } else { Remedy::None };
        Self::new(remedy, format!("The model cannot be reached: {error}. Check baseUrl ({}).", settings_route()))
    }

    /// An error that follows the status 200.
    pub fn in_stream(error: &Value) -> Self {
        let kind = format!("{} {}", error["type"], error["code"]);
        let permanent =
            ["invalid", "authentication", "permission", "quota", "billing"].iter().any(|k| kind.contains(k));
        let remedy =
            correction(&error.to_string()).unwrap_or(if permanent { Remedy::None } else { Remedy::Retry(None) });
        Self::new(remedy, format!("The model failed: {}", explanation(error)))
    }

    pub fn refused(mut response: Response) -> Self {
        let mut body = Vec::new();
        // The status is worth reporting even if the body cannot be read.
        let _ = response.by_ref().take(ERROR_BODY_BYTES).read_to_end(&mut body);
        let (status, body) = (response.status, String::from_utf8_lossy(&body));
        let transient = match response.header("x-should-retry") {
            Some(verdict @ ("true" | "false")) => verdict == "true",
            _ => matches!(status, 408 | 409 | 429 | 500..) && !body.contains("insufficient_quota"),
        };
        let otherwise = if transient { Remedy::Retry(retry_after(&response)) } else { Remedy::None };
        let remedy = matches!(status, 400 | 413 | 422).then(|| correction(&body)).flatten().unwrap_or(otherwise);

        let parsed = serde_json::from_str(&body).unwrap_or_else(|_| Value::from(body));
        let detail = match status {
            // The provider's own words may quote the key.
            401 => format!("apiKey is missing or wrong ({}).", settings_route()),
            404 => format!("{} Check baseUrl and model ({}).", explanation(&parsed), settings_route()),
            _ => explanation(&parsed),
        };
        let mut fault = Self::new(remedy, format!("The model's provider answered HTTP {status}: {detail}"));
        if status == 429 {
            fault.failure.code = Code::RateLimited;
            fault.failure.retry_after_seconds = retry_after(&response).map(|wait| wait.as_secs_f64().ceil() as u64);
        }
        fault
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self { remedy: Remedy::None, failure }
    }
}

/// Providers have no common code for these, so their words decide.
fn correction(error: &str) -> Option<Remedy> {
    let error = error.to_lowercase().replace('_', " ");
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| error.contains(phrase));
    if mentions(&["prompt is too long", "context length", "context size", "context window", "request too large"]) {
        return Some(Remedy::Shorten);
    }
    mentions(&["thinking", "signature", "reasoning", "encrypted content"]).then_some(Remedy::DropReasoning)
}

fn explanation(error: &Value) -> String {
    let error = error.get("error").unwrap_or(error);
    let message = text_of(error.get("message").unwrap_or(error));
    let message = if message.is_empty() { &error.to_string() } else { message };
    message.trim().chars().take(MESSAGE_CHARACTERS).collect()
}

fn retry_after(response: &Response) -> Option<Duration> {
    let number = |name, unit: f64| Duration::try_from_secs_f64(response.header(name)?.parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(response.header("retry-after")?).ok()?;
        Some(date.duration_since(UNIX_EPOCH).ok()?.saturating_sub(system::now()))
    })
}

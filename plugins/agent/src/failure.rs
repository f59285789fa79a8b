//! Why a request failed, in a form that fits both a status and an `error` event.

use std::fmt::Display;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadRequest,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    TooLong,
    RateLimited,
    NotConfigured,
    Model,
    Internal,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u64>,
}

impl Failure {
    pub fn new(code: Code, message: impl Display) -> Self {
        Self { code, message: message.to_string(), retry_after_seconds: None }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(Code::BadRequest, message)
    }

    pub fn status(&self) -> u16 {
        match self.code {
            Code::BadRequest => 400,
            Code::Forbidden => 403,
            Code::NotFound => 404,
            Code::MethodNotAllowed => 405,
            Code::TooLong => 413,
            Code::RateLimited => 429,
            Code::Internal => 500,
            Code::Model => 502,
            Code::NotConfigured => 503,
        }
    }
}

impl From<mortise_sdk::Error> for Failure {
    fn from(error: mortise_sdk::Error) -> Self {
        Self::new(Code::Internal, error)
    }
}

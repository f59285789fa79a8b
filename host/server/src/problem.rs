use axum::{
    Json,
    extract::rejection::{PathRejection, QueryRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use mortise_runtime::{Error, audit::Unrecorded};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
#[serde(rename = "Error")]
pub(crate) struct ErrorBody {
    error: Cause,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Cause {
    message: String,
}

/// A refused HTTP request.
#[derive(Clone, Debug)]
pub(crate) struct Problem(pub StatusCode, pub String);

impl Problem {
    pub fn bad_request(message: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, message.to_string())
    }

    pub fn unauthorized(message: impl ToString) -> Self {
        Self(StatusCode::UNAUTHORIZED, message.to_string())
    }

    pub fn invalid_token() -> Self {
        Self::unauthorized("the token is not valid")
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self(StatusCode::FORBIDDEN, message.to_string())
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self(StatusCode::NOT_FOUND, message.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let challenge = (self.0 == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.0, challenge, Json(ErrorBody { error: Cause { message: self.1 } })).into_response()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::UnknownPlugin(_) | Error::UnknownTool(_) | Error::UnknownOrganisation(_) => StatusCode::NOT_FOUND,
            _ if error.is_bad_input() => StatusCode::BAD_REQUEST,
            Error::BeyondAllowance(_) => StatusCode::FORBIDDEN,
            Error::OrganisationExists(_)
            | Error::NotAsked(..)
            | Error::Bundled(_)
            | Error::Conflict(_)
            | Error::IdTaken(_)
            | Error::NotManaged(..) => StatusCode::CONFLICT,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, error.to_string())
    }
}

impl From<Unrecorded> for Problem {
    fn from(error: Unrecorded) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

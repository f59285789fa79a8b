//! What a route demands of its caller.

use axum::{
    extract::FromRequestParts,
    http::{Extensions, request::Parts},
};
use mortise_runtime::model::{Caller, Effect};

use crate::{problem::Problem, router::App};

/// What the entrance found out about a request's sender. Only a route that needs a caller minds a refusal.
#[derive(Clone)]
pub(crate) struct Sender(pub Result<Caller, Problem>);

pub(crate) fn caller_of(request: &Extensions) -> Result<Caller, Problem> {
    request.get::<Sender>().expect("every request passes the entrance").0.clone()
}

/// Any caller with a valid token.
pub(crate) struct Authenticated(pub Caller);

impl FromRequestParts<App> for Authenticated {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &App) -> Result<Self, Problem> {
        caller_of(&request.extensions).map(Self)
    }
}

/// A caller who may manage the organisation, or with a readonly token look at it.
pub(crate) struct Administrator(pub Caller);

impl FromRequestParts<App> for Administrator {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        let caller = caller_of(&request.extensions)?;
        if !caller.administrator {
            return Err(Problem::forbidden("only an administrator may do this"));
        }
        if caller.ceiling == Effect::Readonly && !request.method.is_safe() {
            return Err(Problem::forbidden("the token is readonly"));
        }
        // One who reads, edits and writes back must not start from what another process has since replaced.
        app.runtime.catch_up().await?;
        Ok(Self(caller))
    }
}

/// An administrator who may manage the host itself.
pub(crate) struct Operator;

impl FromRequestParts<App> for Operator {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Administrator(caller) = Administrator::from_request_parts(request, app).await?;
        let refusal = || Problem::forbidden("only an administrator of the organisation `default` may do this");
        caller.operator.then_some(Self).ok_or_else(refusal)
    }
}

//! Every request starts here. It finds out who is asking, and passes them to their own organisation's routes.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    body::{Body, HttpBody},
    extract::{OriginalUri, Request},
    http::{HeaderValue, header, request::Parts},
    response::{IntoResponse, Response},
};
use futures_util::future::BoxFuture;
use mortise_runtime::{
    Error, Runtime, Topic,
    model::{Caller, organisation},
    trace::Trace,
};
use parking_lot::RwLock;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{
    Access, Member, apps, audit, bearer_token,
    body::Drained,
    connections,
    identity::token_in,
    lapse, oidc, prefix,
    problem::Problem,
    router::{App, Shared, Site},
};

struct Entrance {
    default: Arc<Site>,
    others: RwLock<HashMap<String, Arc<Site>>>,
}

/// Every HTTP route, for an application's own server. Cancelling `shutdown` ends the streams that would otherwise stay
/// open for ever.
pub fn router(runtime: Runtime, access: Access, shutdown: CancellationToken) -> Router {
    let entrance = Entrance::new(runtime, access, shutdown);
    Router::new().fallback(move |request| entrance.answer(request))
}

/// Serves every HTTP route until `shutdown` is cancelled and the requests in flight are answered.
pub async fn serve(listener: TcpListener, runtime: Runtime, access: Access, shutdown: CancellationToken) {
    let entrance = Entrance::new(runtime.clone(), access, shutdown.clone());
    connections::accept(listener, runtime.limits(), &shutdown, move |request| entrance.clone().answer(request)).await;
}

/// Warns of replicas that would refuse the administrator's token. That is no error, since it is how the token changes.
fn compare_tokens(app: &App) {
    static TOKEN: Topic<(), [u8; 32]> = Topic::new("administrator's token");
    let (peers, own, warning) = (app.runtime.peers(), app.access.token.0, std::sync::Once::new());
    peers.listen(&TOKEN, app, move |_, ()| async move { Some(own) });
    peers.inherit(&TOKEN, move |other| {
        if other != own {
            warning.call_once(|| tracing::warn!("give every replica the same MORTISE_ADMIN_TOKEN: another's differs"));
        }
    });
}

impl Entrance {
    fn new(runtime: Runtime, access: Access, shutdown: CancellationToken) -> Arc<Self> {
        access.sign_in.share(runtime.peers());
        let default = Site::new(runtime, access, shutdown);
        compare_tokens(&default.app);
        Arc::new(Self { default, others: RwLock::default() })
    }

    /// Boxed here, so that an application's compiler never meets the deeply nested future inside.
    fn answer(self: Arc<Self>, request: Request) -> BoxFuture<'static, Response> {
        Box::pin(async move { self.respond(request).await })
    }

    async fn respond(&self, request: Request) -> Response {
        if let Some(frame) = apps::sandbox::divert(&request, self.default.app.access.sandbox.as_ref()) {
            return frame;
        }
        let authorization = request.headers().get(header::AUTHORIZATION).cloned();
        let asked = self.default.app.access.oidc.as_ref().map(|oidc| (oidc, request.uri().clone()));
        let mut response = self.enter(request).await.into_response();
        if let Some((oidc, uri)) = asked {
            oidc.challenge(&mut response, uri.path(), authorization.is_some());
        }
        match authorization {
            Some(authorization) if response.body().size_hint().exact().is_none() => {
                response.map(|body| self.end_with_token(body, &authorization))
            }
            _ => response,
        }
    }

    /// An application's own [`crate::Identity`] needs the whole request, and so is not asked again.
    fn end_with_token(&self, body: Body, authorization: &HeaderValue) -> Body {
        let access = &self.default.app.access;
        let Some(token) = token_in(authorization).filter(|token| !access.is_administrators(token)) else { return body };
        let site = organisation::of_token(token).and_then(|name| match name {
            organisation::DEFAULT => Some(self.default.clone()),
            name => self.others.read().get(name).cloned(),
        });
        if let Some(site) = site {
            let token = token.to_owned();
            lapse::while_valid(body, move || site.app.holder_of(&token).is_some())
        } else if let Some(expiry) = access.oidc.as_ref().and_then(|_| oidc::expiry_of(token)) {
            lapse::while_valid(body, move || jsonwebtoken::get_current_timestamp() <= expiry)
        } else {
            body
        }
    }

    async fn enter(&self, request: Request) -> Result<Response, Problem> {
        let (mut head, body) = request.into_parts();
        let body = Body::new(Drained(body));
        if head.uri.path().starts_with(prefix::START) {
            // The console redirects by the path that the browser asked for.
            head.extensions.get_or_insert(OriginalUri(head.uri.clone()));
        }
        let named = prefix::take(&mut head.uri).map_err(Problem::bad_request)?;
        if let Err(problem) = self.default.app.access.check_site(&head.uri, &head.headers) {
            return Err(audit::refuse(&self.default.app.runtime, None, &head, problem));
        }

        let (site, sender) = match (self.identify(&head).await, named) {
            (Ok((own, caller)), None) => (own, Ok(caller)),
            (Ok((own, caller)), Some(name)) if caller.operator || own.app.runtime.organisation() == name => {
                (self.site(&name).await?, Ok(caller))
            }
            (Ok((own, caller)), Some(_)) => {
                let problem = Problem::forbidden("the token belongs to another organisation");
                return Err(audit::refuse(&own.app.runtime, Some(&caller.user), &head, problem));
            }
            (Err(refusal), None) => (self.default.clone(), Err(refusal)),
            (Err(refusal), Some(name)) => (self.site(&name).await?, Err(refusal)),
        };
        let trace = Trace::received(|field| head.headers.get(field)?.to_str().ok()).unwrap_or_default();
        Ok(trace.scope(audit::serve(&site, sender, Request::from_parts(head, body))).await)
    }

    async fn identify(&self, request: &Parts) -> Result<(Arc<Site>, Caller), Problem> {
        let (site, mut caller) = match bearer_token(request) {
            Some(token) if self.default.app.access.is_administrators(token) => {
                (self.default.clone(), Caller::administrator())
            }
            Some(token) if let Some(name) = organisation::of_token(token) => {
                let site = self.site(name).await.map_err(|error| match error {
                    Error::UnknownOrganisation(_) => Problem::invalid_token(),
                    other => other.into(),
                })?;
                let caller = site.app.holder_of(token);
                (site, caller.ok_or_else(Problem::invalid_token)?)
            }
            _ => {
                let Member { organisation, caller } = Box::pin(self.ask_identities(request)).await?;
                Caller::check_name(&caller.user).map_err(Problem::forbidden)?;
                (self.site(&organisation).await.map_err(Problem::forbidden)?, caller)
            }
        };
        if caller.plugin.is_none() && request.headers.get(header::ORIGIN).is_some_and(|origin| origin == "null") {
            return Err(Problem::forbidden(
                "the Origin \"null\" is allowed only with a token that is limited to a plugin",
            ));
        }
        caller.operator = caller.administrator && Arc::ptr_eq(&site, &self.default);
        Ok((site, caller))
    }

    async fn ask_identities(&self, request: &Parts) -> Result<Member, Problem> {
        for identity in &self.default.app.access.identities {
            if let Some(answer) = identity.identify(request).await {
                return answer.map_err(Problem::unauthorized);
            }
        }
        if let Some((oidc, token)) = self.default.app.access.oidc.as_ref().zip(bearer_token(request)) {
            return Box::pin(oidc.identify(token, request.uri.path())).await;
        }
        Err(match bearer_token(request) {
            Some(_) => Problem::invalid_token(),
            None if self.default.app.access.oidc.is_some() => {
                Problem::unauthorized("sign in at the identity provider, and send `Authorization: Bearer TOKEN`")
            }
            None => {
                Problem::unauthorized("send `Authorization: Bearer TOKEN`; `mortise token` prints the administrator's")
            }
        })
    }

    async fn site(&self, name: &str) -> Result<Arc<Site>, Error> {
        if name == organisation::DEFAULT {
            return Ok(self.default.clone());
        }
        let Shared { runtime, access, shutdown, .. } = &*self.default.app;
        let runtime = runtime.sibling(name).await.inspect_err(|_| drop(self.others.write().remove(name)))?;
        if let Some(site) = self.others.read().get(name) {
            return Ok(site.clone());
        }
        let access = Access { open_mcp: false, shared_folders: Default::default(), ..access.clone() };
        let mut others = self.others.write();
        Ok(others.entry(name.into()).or_insert_with(|| Site::new(runtime, access, shutdown.clone())).clone())
    }
}

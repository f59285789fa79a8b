//! `/auth/session`: trades a one-use code, a token or a provider's answer for the token that the console keeps.

use std::{
    sync::Arc,
    time::{Duration, Instant, UNIX_EPOCH},
};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::post,
};
use mortise_runtime::{
    Peers, Runtime, Topic,
    model::{Caller, Digest, organisation},
    random_key,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    audit::record_sign_in,
    body,
    oidc::{self, Person},
    problem::Problem,
    router::{App, Shared},
};

/// Short, because the link ends up in terminals and logs.
const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);
const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// Anyone may send one, so it is far below other bodies.
const PROOF_BYTES: usize = 64 << 10;

/// Anyone may try a code, so few are passed on at a time.
static REDEEM: Topic<[u8; 32]> = Topic::with_limits("sign-in code", 2, Duration::from_secs(5));

/// The code in the link that signs the administrator in, until it is used.
#[derive(Clone, Debug, Default)]
pub struct SignInCode(Arc<Mutex<Option<(Digest, Instant)>>>);

impl SignInCode {
    /// Makes a code, in place of any earlier one. The console reads it from `/#code=CODE`.
    pub fn issue(&self) -> String {
        let code = random_key();
        *self.0.lock() = Some((Digest::of(code.as_bytes()), Instant::now() + CODE_LIFETIME));
        code
    }

    /// Lets the link work on whichever replica it leads to.
    pub(crate) fn share(&self, peers: &Peers) {
        peers.listen(&REDEEM, &self.0, |code, given| async move {
            Self(code).redeem(Digest(given), Instant::now()).then_some(())
        });
    }

    async fn redeem_anywhere(&self, code: &str, peers: &Peers) -> Result<bool, Problem> {
        let given = Digest::of(code.as_bytes());
        Ok(self.redeem(given, Instant::now()) || peers.find(&REDEEM, &given.0).await?.is_some())
    }

    fn redeem(&self, given: Digest, now: Instant) -> bool {
        self.0.lock().take_if(|(digest, _)| *digest == given).is_some_and(|(_, deadline)| now < deadline)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Proof {
    Code(String),
    Token(String),
    /// The query that the identity provider sent the browser back with.
    Provider(String),
}

#[derive(Serialize, Deserialize)]
struct Session {
    expires_at: u64,
    /// With the fingerprint of the settings that admitted them. `None` for the administrator.
    person: Option<(Person, String)>,
}

impl Session {
    fn caller(&self) -> Caller {
        self.person.as_ref().map_or_else(Caller::administrator, |(person, _)| person.member().caller)
    }
}

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/auth/session", post(sign_in))
}

async fn sign_in(State(app): State<App>, headers: HeaderMap, body: Body) -> Result<Response, Problem> {
    let proof = body::parse(&body::read_within(body, PROOF_BYTES, "the limit of a sign-in").await?)?;
    let is_operators = app.runtime.organisation() == organisation::DEFAULT;
    let way = match proof {
        Proof::Code(_) => "link",
        Proof::Token(_) => "token",
        Proof::Provider(_) => "identity provider",
    };
    let (mut runtime, mut spent_cookie) = (app.runtime.clone(), None);
    let (token, caller) = match proof {
        Proof::Code(code) if is_operators && app.access.sign_in.redeem_anywhere(&code, app.runtime.peers()).await? => {
            app.new_session()
        }
        Proof::Provider(answer) => {
            let (oidc, operators) = (oidc::configured(&app)?, app.runtime.sibling(organisation::DEFAULT).await?);
            let person = oidc.finish(&answer, &headers, operators.vault()).await?;
            runtime = app.runtime.sibling(&person.organisation).await.map_err(Problem::forbidden)?;
            spent_cookie = Some(oidc.cookie(""));
            app.session_in(&runtime, Some((person, oidc.fingerprint())))
        }
        Proof::Code(_) => {
            return Err(Problem::unauthorized("the link has been used or has expired; sign in with a token"));
        }
        // The administrator's token never lapses, so the browser keeps a session instead.
        Proof::Token(token) if is_operators && app.access.is_administrators(&token) => app.new_session(),
        Proof::Token(token) => {
            let own = app.runtime.sibling(organisation::of_token(&token).unwrap_or_default()).await;
            runtime = own.map_err(|_| Problem::invalid_token())?;
            match runtime.identify(&token, app.access.token).ok_or_else(Problem::invalid_token)? {
                caller if caller.plugin.is_none() => (token, caller),
                _ => return Err(Problem::forbidden("a token that is limited to a plugin cannot sign in")),
            }
        }
    };
    record_sign_in(&runtime, &caller.user, way).await?;
    let session = json!({ "token": token, "user": caller.user.to_string(), "administrator": caller.administrator });
    Ok(([(header::CACHE_CONTROL, "no-store")], spent_cookie, Json(session)).into_response())
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Shared {
    /// Naming the administrator's token here ends every session when that token changes.
    fn session_purpose(&self) -> String {
        format!("console session {}", self.access.token)
    }

    fn new_session(&self) -> (String, Caller) {
        self.session_in(&self.runtime, None)
    }

    fn session_in(&self, organisation: &Runtime, person: Option<(Person, String)>) -> (String, Caller) {
        let session = Session { expires_at: now() + SESSION_LIFETIME.as_secs(), person };
        let sealed = organisation.vault().seal(&self.session_purpose(), &session);
        (organisation.token_prefix('s') + &sealed, session.caller())
    }

    /// Who holds `token`, if it is one of this organisation's own that is still valid.
    pub fn holder_of(&self, token: &str) -> Option<Caller> {
        self.runtime.identify(token, self.access.token).or_else(|| self.session(token))
    }

    fn session(&self, token: &str) -> Option<Caller> {
        let sealed = token.strip_prefix(&self.runtime.token_prefix('s'))?;
        let session: Session = self.runtime.vault().open(&self.session_purpose(), sealed)?;
        let admits =
            |fingerprint: &str| self.access.oidc.as_ref().is_some_and(|oidc| oidc.fingerprint() == fingerprint);
        let is_admitted = session.person.as_ref().is_none_or(|(_, fingerprint)| admits(fingerprint));
        (now() < session.expires_at && is_admitted).then(|| session.caller())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_lapses() {
        let codes = SignInCode::default();
        assert!(codes.redeem(Digest::of(codes.issue().as_bytes()), Instant::now()));
        assert!(!codes.redeem(Digest::of(codes.issue().as_bytes()), Instant::now() + CODE_LIFETIME));
    }
}

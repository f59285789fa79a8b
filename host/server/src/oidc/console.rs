//! The console's sign-in: an authorization code with PKCE. All that it must remember is sealed in a cookie, which
//! ties it to one browser and lets any replica finish it.

use axum::{
    Json, Router,
    extract::{RawQuery, State},
    http::{HeaderMap, HeaderName},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::get_current_timestamp;
use mortise_runtime::{Vault, model::Digest, random_key};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::{
    ConsoleClient, Oidc, Person,
    claims::texts,
    configured, error_code,
    provider::{Metadata, unavailable},
};
use crate::{cookie, problem::Problem, router::App};

const START: &str = "/auth/oidc";
const CALLBACK: &str = "/auth/oidc/callback";
const COOKIE: &str = "sign-in";
const PURPOSE: &str = "provider sign-in";

#[derive(Serialize, Deserialize)]
struct Attempt {
    state: String,
    nonce: String,
    verifier: String,
    expires_at: u64,
}

pub(super) fn routes() -> Router<App> {
    Router::new().route("/auth/provider", get(describe)).route(START, get(start)).route(CALLBACK, get(come_back))
}

/// For the sign-in page: null, or the button's label and address.
async fn describe(State(app): State<App>) -> Json<Option<Value>> {
    Json(app.access.oidc.as_ref().and_then(|oidc| {
        Some(json!({ "name": oidc.client().ok()?.label, "url": format!("{}{START}", oidc.settings.public_url) }))
    }))
}

async fn start(State(app): State<App>) -> Result<Response, Problem> {
    let oidc = configured(&app)?;
    let (client, published) = (oidc.client()?, oidc.provider.published().await?);
    let [state, nonce, verifier] = [(); 3].map(|()| random_key());
    let others = oidc.settings.scopes.iter().map(String::as_str).filter(|scope| *scope != "openid");
    let scope = ["openid"].into_iter().chain(others).collect::<Vec<_>>().join(" ");
    let parameters = [
        ("response_type", "code"),
        ("client_id", &client.id),
        ("redirect_uri", &oidc.redirect_uri()),
        ("scope", &scope),
        ("state", &state),
        ("nonce", &nonce),
        ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Digest::of(verifier.as_bytes()).0)),
        ("code_challenge_method", "S256"),
    ];
    let page = Url::parse_with_params(&published.metadata.authorization_endpoint, parameters);
    let page = page.map_err(|error| unavailable(error.to_string()))?;
    let attempt = Attempt { state, nonce, verifier, expires_at: get_current_timestamp() + cookie::LIFETIME_SECONDS };
    Ok((oidc.cookie(&app.runtime.vault().seal(PURPOSE, &attempt)), Redirect::to(page.as_str())).into_response())
}

/// The console posts the answer to `/auth/session`, so that it shows any failure and no session travels in a URL.
async fn come_back(RawQuery(answer): RawQuery) -> Redirect {
    let pairs = form_urlencoded::parse(answer.as_deref().unwrap_or_default().as_bytes());
    Redirect::to(&format!(
        "/#provider={}",
        form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    ))
}

impl Oidc {
    fn client(&self) -> Result<&ConsoleClient, Problem> {
        let missing = || Problem::not_found("the console has no client at the provider; see --oidc-client-id");
        self.settings.console.as_ref().ok_or_else(missing)
    }

    fn redirect_uri(&self) -> String {
        format!("{}{CALLBACK}", self.settings.public_url)
    }

    fn is_secure(&self) -> bool {
        self.settings.public_url.to_string().starts_with("https:")
    }

    /// An empty value removes it.
    pub(crate) fn cookie(&self, value: &str) -> [(HeaderName, String); 1] {
        cookie::set(COOKIE, value, self.is_secure())
    }

    /// Who has signed in. `answer` is the query that the provider sent the browser back with.
    pub(crate) async fn finish(&self, answer: &str, headers: &HeaderMap, vault: &Vault) -> Result<Person, Problem> {
        let given = |name: &str| form_urlencoded::parse(answer.as_bytes()).find(|(key, _)| key == name).map(|(_, v)| v);
        let attempt =
            cookie::get(headers, COOKIE, self.is_secure()).and_then(|own| vault.open::<Attempt>(PURPOSE, own));
        let attempt = attempt
            .filter(|attempt| given("state").is_some_and(|state| state == attempt.state))
            .filter(|attempt| get_current_timestamp() < attempt.expires_at)
            .ok_or_else(|| Problem::unauthorized("this browser did not start the sign-in, or it took too long"))?;
        let (client, published) = (self.client()?, self.provider.published().await?);
        let metadata = &published.metadata;
        let Some(code) = given("code") else {
            let error = given("error");
            return Err(Problem::unauthorized(format!("the provider refused ({})", error_code(error.as_deref()))));
        };
        if given("iss")
            .map_or(metadata.authorization_response_iss_parameter_supported, |iss| iss != self.settings.issuer)
        {
            return Err(Problem::unauthorized("the answer comes from another provider"));
        }

        let tokens = self.redeem(client, metadata, &code, &attempt.verifier).await?;
        let (_, _, mut claims) = self.provider.verify(tokens["id_token"].as_str().unwrap_or_default()).await?;
        let audiences = texts(&claims, "aud");
        let is_ours = audiences.contains(&client.id.as_str())
            && claims.get("azp").map_or(audiences.len() == 1, |party| *party == client.id);
        if !is_ours || claims["nonce"] != attempt.nonce || !claims["sub"].is_string() {
            return Err(Problem::unauthorized("the ID token is not for this sign-in"));
        }
        // Some providers keep all but the subject out of the ID token.
        if let (false, Some(endpoint)) = (self.settings.claims.are_met_by(&claims), &metadata.userinfo_endpoint) {
            let token = tokens["access_token"].as_str().unwrap_or_default();
            let more = self.provider.ask(|http| http.get(endpoint).bearer_auth(token)).await.map_err(unavailable)?;
            if more["sub"] != claims["sub"] {
                return Err(Problem::unauthorized("the provider described another person"));
            }
            for (name, value) in more.as_object().into_iter().flatten() {
                claims[name] = value.clone();
            }
        }
        self.settings.claims.person(&claims)
    }

    async fn redeem(
        &self,
        client: &ConsoleClient,
        metadata: &Metadata,
        code: &str,
        verifier: &str,
    ) -> Result<Value, Problem> {
        let redirect_uri = self.redirect_uri();
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &redirect_uri),
            ("code_verifier", verifier),
        ];
        let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        let basic = client.secret.as_deref().filter(|_| takes_basic);
        if basic.is_none() {
            form.push(("client_id", &client.id));
            form.extend(client.secret.as_deref().map(|secret| ("client_secret", secret)));
        }
        let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let asking = self.provider.ask(|http| {
            let request = http.post(&metadata.token_endpoint).form(&form);
            match basic {
                Some(secret) => request.basic_auth(encoded(&client.id), Some(encoded(secret))),
                None => request,
            }
        });
        asking.await.map_err(|cause| Problem::unauthorized(format!("the provider did not take the code: {cause}")))
    }
}

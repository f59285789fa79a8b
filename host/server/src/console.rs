//! The console's files, at `/`.

use std::borrow::Cow;

use axum::{
    Router,
    extract::{OriginalUri, State},
    http::{HeaderMap, Uri, header, uri::Authority},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
use mortise_runtime::random_key;

use crate::{prefix, problem::Problem, router::App};

static BUNDLE: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/bundled-console");

/// What the bundler writes wherever the page needs this reply's nonce.
const NONCE_PLACEHOLDER: &str = "CSP_NONCE";
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data: blob:; \
                      media-src data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/", get(page)).route("/assets/{name}", get(asset))
}

fn read(path: &str) -> Result<Cow<'static, [u8]>, Problem> {
    // Lets work on the console go on without compiling the host again.
    let found = match std::env::var_os("MORTISE_CONSOLE_DIR").filter(|_| cfg!(debug_assertions)) {
        Some(folder) => std::fs::read(std::path::Path::new(&folder).join(path)).ok().map(Cow::Owned),
        None => BUNDLE.get_file(path).map(|file| Cow::Borrowed(file.contents())),
    };
    found.ok_or_else(|| Problem::not_found(format!("the console has no file {path}")))
}

/// Where the console may load frames from.
fn frame_sources(app: &App, headers: &HeaderMap) -> String {
    let site = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    // A policy cannot spell an IPv6 address, and nothing in a name may end the directive.
    let is_plain = |site: &Authority| site.as_str().chars().all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c));
    let mount = &app.access.mount;
    let pages = site
        .filter(is_plain)
        .map_or_else(|| "'self'".into(), |site| format!("{site}{mount}/plugins/ {site}{mount}{}", prefix::START));
    let views = app.access.sandbox.as_ref().map(|sandbox| sandbox.frame_source(headers));
    format!("{pages} {}", views.unwrap_or_default())
}

async fn page(State(app): State<App>, OriginalUri(uri): OriginalUri, headers: HeaderMap) -> Result<Response, Problem> {
    // The page names its files relative to itself, so under a mount or an organisation it needs the last slash.
    if !uri.path().ends_with('/') {
        return Ok(Redirect::temporary(&format!("{}/", app.path_prefix())).into_response());
    }
    let (nonce, frames) = (random_key(), frame_sources(&app, &headers));
    let html = String::from_utf8_lossy(&read("index.html")?).replace(NONCE_PLACEHOLDER, &nonce);
    let policy = format!("{POLICY}; style-src 'self' 'nonce-{nonce}'; frame-src {frames}");
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, html).into_response())
}

async fn asset(uri: Uri) -> Result<Response, Problem> {
    let path = &uri.path()[1..];
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        // Each name holds a digest of its content.
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, read(path)?).into_response())
}

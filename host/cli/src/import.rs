use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{Read, Write},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use futures_util::TryStreamExt;
use mortise_egress::{Egress, EgressError, Policy};
use mortise_openapi::{Import, MAX_DOCUMENT_BYTES, Options};
use mortise_runtime::{
    Config,
    model::{Effect, Origin, Plugin, PluginId, Right, Rights, limits::MANIFEST_BYTES, manifest},
};
use serde_json::json;
use url::Url;

use crate::output::{report, report_error};

#[derive(Subcommand)]
pub enum Format {
    /// Write an HTTP plugin for an OpenAPI 3 or Swagger 2 description; exits with 1 if no operation can be imported
    Openapi(OpenApi),
}

#[derive(Args)]
pub struct OpenApi {
    /// The description, in JSON or YAML: a file, or an http or https URL
    #[arg(value_name = "FILE")]
    source: String,
    /// The folder to write manifest.json to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The plugin's id [default: from the description's title]
    #[arg(long)]
    id: Option<PluginId>,
    /// Send requests here, in place of the description's server and its base path
    #[arg(long, value_name = "URL")]
    base_url: Option<Url>,
    /// Import only this operation id, "GET /path" or tag:NAME; a final * matches any ending (repeatable)
    #[arg(long, value_name = "CHOICE")]
    operation: Vec<String>,
    /// Also declare output parameters, which cut replies down to the described fields
    #[arg(long)]
    responses: bool,
    /// Let the host name in the description's URL resolve to a private address
    #[arg(long)]
    allow_private: bool,
    /// Replace a manifest that is already in the folder
    #[arg(long)]
    force: bool,
}

pub async fn run(config: &Config, Format::Openapi(arguments): Format) -> Result<bool> {
    let OpenApi { source, output, id, base_url, operation, responses, allow_private, force } = arguments;
    let path = output.join(manifest::FILE_NAME);
    // It may hold credentials and edits that the description cannot bring back.
    ensure!(force || !path.exists(), "{} exists; give --force to replace it", path.display());

    let source_url = Url::parse(&source).ok().filter(|url| Origin::of(url).is_some());
    let description = match &source_url {
        Some(url) => fetch(config, url, allow_private).await.context("cannot fetch the description")?,
        None => read(&source).with_context(|| format!("cannot read {source}"))?,
    };
    let options = Options { id, base_url, source_url, operations: operation, responses };
    let Import { manifest, skipped, notes } = mortise_openapi::import(&{ description }, &options)?;
    for skipped in &skipped {
        warn(&format!("skipped {}: {}", skipped.operation, skipped.reason));
    }
    let count = manifest["contributes"]["tools"].as_array().map_or(0, Vec::len);
    if count == 0 {
        report_error("no operation could be imported");
        return Ok(false);
    }

    let mut text = serde_json::to_string_pretty(&manifest)?;
    if text.len() >= MANIFEST_BYTES {
        text = manifest.to_string();
    }
    let written = fs::create_dir_all(&output).and_then(|()| writeln!(File::create(&path)?, "{text}"));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    notes.iter().for_each(|note| warn(&format!("note: {note}")));
    let (id, total) = (manifest["id"].as_str().unwrap_or_default(), count + skipped.len());
    let (path, folder) = (path.display().to_string(), output.display());
    let text = format!(
        "Imported {count} of {total} operations as {id}, in {path}\n\
         Serve it with: mortise serve --plugins {folder} --grant {id}"
    );
    let skipped: Vec<_> = skipped.iter().map(|it| json!({ "operation": it.operation, "reason": it.reason })).collect();
    report(&json!({ "id": id, "manifest": path, "tools": count, "skipped": skipped, "notes": notes }), text)?;
    Ok(true)
}

/// A description is a stranger's text, which must not steer the terminal.
fn warn(line: &str) {
    eprintln!("{}", line.replace(char::is_control, " "));
}

fn read(path: &str) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Fetches as a plugin would that is granted the URL's origin and nothing else.
async fn fetch(config: &Config, url: &Url, allow_private: bool) -> Result<Vec<u8>> {
    let origin = Origin::of_anonymous(url).ok_or(EgressError::InvalidUrl)?;
    let granted = BTreeSet::from([if allow_private { Right::PrivateHttp(origin) } else { Right::Http(origin) }]);
    let policy = Policy {
        rights: Rights { plugin: Arc::new(Plugin::stand_in(granted)), effect: Effect::Readonly },
        deadline: tokio::time::Instant::now() + config.limits.time(),
        max_body_bytes: MAX_DOCUMENT_BYTES,
    };
    let reply = match Egress::default().send(&policy, http::Request::get(url.as_str()).body(Default::default())?).await
    {
        // A denial's own advice is about manifests and grants, of which an import has none.
        Err(EgressError::Denied(denial)) => match denial.right.parse() {
            Ok(Right::Http(other)) => bail!("it redirects to {other}; if you trust that origin, give its URL instead"),
            _ => bail!("{}; for an intranet host, give --allow-private", denial.reason),
        },
        reply => reply?,
    };
    ensure!(reply.status().is_success(), "the server answered HTTP {}", reply.status());
    Ok(reply.into_body().map_ok(Vec::from).try_concat().await?)
}

//! `mortise install` and `mortise update`: fetch, have the host review, ask, and install.

use std::{
    io::{IsTerminal, stderr, stdin},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use axum::http::Method;
use mortise_package::Archive;
use mortise_runtime::{Config, model::PluginId};
use serde_json::Value;

use super::{
    report::{Report, items, tell, text},
    source::Source,
};
use crate::client::Client;

#[derive(clap::Args)]
pub struct Consent {
    /// Hand the plugin and its data to this package's publisher, as after a change of key
    #[arg(long)]
    change_publisher: bool,
}

struct Upload<'a> {
    client: &'a Client,
    source: &'a Source,
    consent: &'a Consent,
    archive: Archive,
}

pub async fn install(config: &Config, client: &Client, source: &Source, consent: &Consent) -> Result<Report> {
    let upload = Upload { client, source, consent, archive: source.fetch(config).await? };
    upload.finish(config, upload.send(Some("dryRun")).await?).await
}

pub async fn update(
    config: &Config,
    client: &Client,
    id: &PluginId,
    source: Option<Source>,
    consent: &Consent,
) -> Result<Report> {
    let installed = match client.json(Method::GET, &format!("/api/v1/packages/{id}"), None).await {
        Err(error) if Path::new(id.as_str()).exists() => bail!("{error}; to use that path, run `mortise install {id}`"),
        other => other?,
    };
    let remembered = || {
        let source = installed["current"]["source"].as_str();
        let source = source.with_context(|| format!("{id} has no source; give one after its id"))?;
        source.parse().with_context(|| format!("cannot use its source {source:?}"))
    };
    let source = &source.map_or_else(remembered, Ok)?;
    let upload = Upload { client, source, consent, archive: source.fetch(config).await? };
    let review = upload.send(Some("dryRun")).await?;
    let (found, version) = (text(&review["id"]), text(&review["version"]));
    ensure!(found == id.as_str(), "{source} holds {found}, not {id}");
    // An old version is signed too, so whoever controls the source could offer it again.
    ensure!(review["downgrade"] != true, "{source} holds the older version {version}; `mortise install` would take it");
    upload.finish(config, review).await
}

impl Upload<'_> {
    async fn send(&self, flag: Option<&str>) -> Result<Value> {
        let flags = flag.into_iter().chain(self.consent.change_publisher.then_some("changePublisher"));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("source", &self.source.to_string())
            .extend_pairs(flags.map(|flag| (flag, "true")))
            .finish();
        self.client.upload(&format!("/api/v1/packages?{query}"), self.archive.bytes().clone()).await
    }

    async fn finish(&self, config: &Config, review: Value) -> Result<Report> {
        let (id, version, publisher) = (text(&review["id"]), text(&review["version"]), &review["publisher"]);
        if review["outcome"] == "unchanged" {
            return Ok(Report::done(format!("{id} {version} is installed already"), review));
        }
        tell(&describe(&review));
        if publisher["trusted"] == false {
            let key = text(&publisher["key"]);
            let help = format!("if you know whose it is, run `mortise trust {key} --name NAME`");
            return Ok(Report::failed(format!("{id} is signed with a key that is not trusted; {help}"), review));
        }
        let is_strangers = publisher.is_null() && !self.source.is_local();
        let approved = config.grants.iter().any(|granted| granted.as_str() == id);
        if !approved && (is_strangers || review["needsApproval"] == true) {
            match confirm()? {
                Some(true) => {}
                Some(false) => return Ok(Report::failed(format!("{id} {version} was not installed"), review)),
                None if is_strangers || review["replaces"].is_null() => {
                    let what = if is_strangers { "is unsigned and from another machine, so it needs" } else { "needs" };
                    let message = format!("{id} {what} approval, and there is no terminal to ask; add `--grant {id}`");
                    return Ok(Report::failed(message, review));
                }
                None => return Ok(outcome(self.send(None).await?)),
            }
        }
        Ok(outcome(self.send((approved || review["needsApproval"] == true).then_some("approve")).await?))
    }
}

fn outcome(review: Value) -> Report {
    let [id, version, old] = ["id", "version", "replaces"].map(|key| text(&review[key]));
    if review["outcome"] == "waiting" {
        let help = format!("run `mortise grant {id}`, or repeat this with `--grant {id}`");
        Report::failed(format!("{id} {version} waits for approval while {old} keeps serving; {help}"), review)
    } else if old.is_empty() {
        Report::done(format!("Installed {id} {version}"), review)
    } else {
        Report::done(format!("Installed {id} {version} in place of {old}"), review)
    }
}

fn describe(review: &Value) -> String {
    let publisher = &review["publisher"];
    let signature = match (publisher["name"].is_string(), publisher.is_object()) {
        (true, _) => format!("signed by {}", text(&publisher["name"])),
        (false, true) => format!("signed with the key {}", text(&publisher["key"])),
        (false, false) => "unsigned".into(),
    };
    let mut lines = vec![format!("{} {}, {signature}", text(&review["id"]), text(&review["version"]))];
    lines
        .push(if items(&review["rights"]).next().is_some() { "It asks for:" } else { "It asks for no rights." }.into());
    for asked in items(&review["rights"]) {
        let part =
            if asked["plugin"] == review["id"] { "".into() } else { format!(" (for {})", text(&asked["plugin"])) };
        let news = if asked["new"] == true && review["replaces"].is_string() { " (new)" } else { "" };
        lines.push(format!("  {}{part}{news}", text(&asked["right"])));
    }
    lines.extend(items(&review["warnings"]).map(|warning| format!("warning: {}", text(warning))));
    lines.join("\n")
}

/// `None` if there is nobody to ask.
fn confirm() -> Result<Option<bool>> {
    if !(stdin().is_terminal() && stderr().is_terminal()) {
        return Ok(None);
    }
    eprint!("Install it? [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    Ok(Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")))
}

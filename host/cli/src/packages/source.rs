//! Where a package comes from. The command fetches it, so that a server never has to.

use std::{
    fmt,
    path::{Path, PathBuf},
    pin::pin,
    str::FromStr,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use futures_util::{Stream, TryStreamExt};
use mortise_package::{Archive, PackageError};
use mortise_runtime::{Config, model::limits::PACKAGE_BYTES};
use oci_client::Reference;
use reqwest::redirect::{Attempt, Policy};
use url::Url;

use super::{git, oci, pack, repository::Repository};
use crate::address::{anonymous, is_loopback, is_protected};

/// How long a server may stay silent.
pub const PATIENCE: Duration = Duration::from_secs(60);
const REDIRECTS: usize = 10;

#[derive(Clone)]
pub enum Source {
    /// A package or a plugin's folder.
    Path(PathBuf),
    Git(Repository),
    Web(Url),
    Registry(Reference),
}

impl FromStr for Source {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        if Path::new(text).exists() {
            return Ok(Self::Path(std::path::absolute(text)?));
        }
        if let Some(file) = Url::parse(text).ok().filter(|url| url.scheme() == "file")
            && let Some(path) = file.to_file_path().ok().filter(|path| path.is_file())
        {
            return Ok(Self::Path(path));
        }
        if let Some(repository) = Repository::recognise(text) {
            return repository.map(Self::Git);
        }
        if let Some(url) = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
            ensure!(is_protected(&url), "use https; plain http is only for this machine");
            return Ok(Self::Web(url));
        }
        // Without its scheme, a reference must name a registry and a version, or any mistyped path would be one.
        let has_registry = |host: &str| host.contains(['.', ':']) && !host.starts_with('.');
        let is_reference = text.split_once('/').is_some_and(|(host, rest)| has_registry(host) && rest.contains(':'));
        ensure!(
            is_reference || text.starts_with(oci::SCHEME),
            "there is no such file or folder, and it is not an https, git+ or oci:// address"
        );
        oci::reference(text).map(Self::Registry)
    }
}

/// What is remembered for updates. It holds no credentials.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Git(repository) => repository.fmt(f),
            Self::Web(url) => anonymous(url).fmt(f),
            Self::Registry(reference) => write!(f, "{}{reference}", oci::SCHEME),
        }
    }
}

impl Source {
    pub fn is_local(&self) -> bool {
        match self {
            Self::Path(_) => true,
            Self::Git(repository) => repository.is_local(),
            Self::Web(_) | Self::Registry(_) => false,
        }
    }

    pub async fn fetch(&self, config: &Config) -> Result<Archive> {
        let fetched = match self {
            Self::Path(path) if path.is_dir() => return pack::in_memory(config, path),
            Self::Path(path) => return pack::read(path),
            Self::Git(repository) => git::pack(repository, config).await,
            Self::Web(url) => download(url).await,
            Self::Registry(reference) => oci::pull(reference).await,
        };
        fetched.with_context(|| format!("cannot use {self}"))
    }
}

async fn download(url: &Url) -> Result<Archive> {
    let follow = |attempt: Attempt| match attempt.previous().len() {
        _ if !is_protected(attempt.url()) => attempt.error("it redirects to plain http"),
        REDIRECTS.. => attempt.error("it redirects too often"),
        _ => attempt.follow(),
    };
    let client = reqwest::Client::builder().redirect(Policy::custom(follow)).referer(false);
    let client = client.connect_timeout(PATIENCE).read_timeout(PATIENCE).user_agent("mortise");
    let client = if is_loopback(url) { client.no_proxy() } else { client }.build()?;
    let reply = client.get(url.clone()).send().await.map_err(reqwest::Error::without_url)?;
    ensure!(reply.status().is_success(), "the server answered HTTP {}", reply.status());
    ensure!(reply.content_length() <= Some(PACKAGE_BYTES as u64), PackageError::TooLarge);
    receive(reply.bytes_stream().map_err(reqwest::Error::without_url)).await.map_err(|error| {
        match error.downcast_ref() {
            Some(PackageError::NotAPackage) => error.context("if it is a git repository, write git+ before its URL"),
            _ => error,
        }
    })
}

pub async fn receive<E: Into<anyhow::Error>>(chunks: impl Stream<Item = Result<Bytes, E>>) -> Result<Archive> {
    let (mut chunks, mut bytes) = (pin!(chunks.map_err(Into::<anyhow::Error>::into)), Vec::new());
    while let Some(chunk) = chunks.try_next().await.context("the download is truncated or damaged")? {
        ensure!(bytes.len() + chunk.len() <= PACKAGE_BYTES, PackageError::TooLarge);
        bytes.extend_from_slice(&chunk);
    }
    Ok(Archive::open(bytes)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remembered(text: &str) -> Result<String> {
        text.parse::<Source>().map(|source| source.to_string())
    }

    #[test]
    fn a_source_is_remembered_without_credentials_and_reads_back_the_same() {
        for (given, expected) in [
            ("https://me:secret@files.example/a.mortise?token=secret", "https://files.example/a.mortise"),
            ("https://secret@git.example/a.git#v1:plugins/a", "git+https://git.example/a.git#v1:plugins/a"),
            ("git+ssh://git@git.example/a#:plugins/a", "git+ssh://git@git.example/a#:plugins/a"),
            ("git@git.example:acme/a.git", "git+git@git.example:acme/a.git"),
            ("registry.example/acme/a:1.0.0", "oci://registry.example/acme/a:1.0.0"),
        ] {
            assert_eq!(remembered(given).unwrap(), expected);
            assert_eq!(remembered(expected).unwrap(), expected);
        }
    }

    #[test]
    fn unprotected_addresses_and_mistyped_paths_are_refused() {
        for text in ["http://files.example/a", "git://git.example/a", "git+http://git.example/a", "dist/a.mortise"] {
            assert!(remembered(text).is_err(), "{text}");
        }
    }
}

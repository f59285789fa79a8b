//! A package as an OCI artifact: one layer, which is the package's file.

use std::{collections::BTreeMap, env, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use docker_credential::DockerCredential;
use mortise_package::{Archive, PackageError};
use mortise_runtime::model::limits::PACKAGE_BYTES;
use oci_client::{
    Client, Reference,
    annotations::ORG_OPENCONTAINERS_IMAGE_TITLE,
    client::{ClientConfig, ClientProtocol, Config, ImageLayer},
    errors::OciDistributionError,
    manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest},
    secrets::RegistryAuth,
};
use serde_json::json;
use url::Url;

use super::{
    pack,
    report::Report,
    source::{PATIENCE, receive},
};
use crate::address::is_loopback;

pub const SCHEME: &str = "oci://";
const PACKAGE_TYPE: &str = "application/vnd.mortise.package.v1+zip";
/// Registries from before OCI 1.1 tell an artifact's type by that of its configuration.
const CONFIG_TYPE: &str = "application/vnd.mortise.config.v1+json";
const USER: &str = "MORTISE_REGISTRY_USER";
const PASSWORD: &str = "MORTISE_REGISTRY_PASSWORD";

pub fn reference(text: &str) -> Result<Reference> {
    let text = text.strip_prefix(SCHEME).unwrap_or(text);
    let reference: Reference = text.parse().context("write an OCI reference like oci://registry.example/name:1.0.0")?;
    ensure!(text.starts_with(reference.registry()), "an OCI reference must start with its registry's host name");
    Ok(reference)
}

pub async fn push(package: &Path, text: &str) -> Result<Report> {
    let (archive, reference) = (pack::read(package)?, reference(text)?);
    let title = BTreeMap::from([(ORG_OPENCONTAINERS_IMAGE_TITLE.into(), format!("{}.mortise", archive.name()))]);
    let layers = [ImageLayer::new(archive.bytes().clone(), PACKAGE_TYPE.into(), Some(title))];
    let config = Config::new("{}", CONFIG_TYPE.into(), None);
    let manifest = OciImageManifest::build(&layers, &config, None);
    let manifest = OciImageManifest { media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()), ..manifest };
    let (client, credentials) = (client(&reference)?, credentials(&reference)?);
    let pushing = async {
        client.push(&reference, &layers, config, &credentials, Some(manifest)).await?;
        client.fetch_manifest_digest(&reference, &credentials).await
    };
    let digest = pushing.await.map_err(explain).with_context(|| format!("cannot push to {reference}"))?;
    let (tagged, pinned) = (format!("{SCHEME}{reference}"), format!("{SCHEME}{}", reference.clone_with_digest(digest)));
    Ok(Report::done(
        format!("Pushed {tagged}\nExactly this version is {pinned}"),
        json!({ "reference": tagged, "pinned": pinned }),
    ))
}

pub async fn pull(reference: &Reference) -> Result<Archive> {
    let client = client(reference)?;
    let (manifest, _) = client.pull_image_manifest(reference, &credentials(reference)?).await.map_err(explain)?;
    let layer = manifest.layers.iter().find(|layer| layer.media_type == PACKAGE_TYPE);
    let layer = layer.with_context(|| format!("it is not a Mortise package: no layer has the type {PACKAGE_TYPE}"))?;
    ensure!(layer.size <= PACKAGE_BYTES as i64, PackageError::TooLarge);
    // The stream fails at its end unless it matches the layer's digest.
    receive(client.pull_blob_stream(reference, layer).await.map_err(explain)?).await
}

fn client(reference: &Reference) -> Result<Client> {
    let is_local = Url::parse(&format!("http://{}", reference.registry())).is_ok_and(|url| is_loopback(&url));
    Ok(Client::try_from(ClientConfig {
        protocol: if is_local { ClientProtocol::Http } else { ClientProtocol::Https },
        // Not every registry takes a blob in chunks.
        use_monolithic_push: true,
        connect_timeout: Some(PATIENCE),
        // It also runs while a package is being sent.
        read_timeout: Some(PATIENCE * 10),
        ..ClientConfig::default()
    })?)
}

fn credentials(reference: &Reference) -> Result<RegistryAuth> {
    match (env::var(USER), env::var(PASSWORD)) {
        (Ok(user), Ok(password)) => Ok(RegistryAuth::Basic(user, password)),
        (Err(_), Err(_)) => Ok(docker_login(reference.registry())),
        _ => Err(anyhow!("set both {USER} and {PASSWORD}, or neither")),
    }
}

/// A public package needs no account, so Docker's having none, or failing to tell, is no error yet.
fn docker_login(registry: &str) -> RegistryAuth {
    // Docker Hub's account is saved under its old address.
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => RegistryAuth::Basic(user, password),
        Ok(DockerCredential::IdentityToken(_)) | Err(_) => RegistryAuth::Anonymous,
    }
}

fn explain(error: OciDistributionError) -> anyhow::Error {
    match error {
        OciDistributionError::UnauthorizedError { .. }
        | OciDistributionError::AuthenticationFailure(_)
        | OciDistributionError::ServerError { code: 401 | 403, .. } => {
            anyhow!("the registry refused access; run `docker login`, or set {USER} and {PASSWORD}")
        }
        other => other.into(),
    }
}

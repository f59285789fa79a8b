//! Making packages, and managing the plugins of a host. Every change goes through the REST API.

mod git;
mod install;
mod manage;
mod oci;
mod pack;
mod report;
mod repository;
mod signing;
mod source;
mod trust;

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use install::Consent;
use mortise_runtime::{
    Config,
    model::{PluginId, Right},
};
use report::Report;
use source::Source;

use crate::client::{Client, Target};

#[derive(Subcommand)]
pub enum Command {
    /// Make one reproducible file of a plugin's folder; exits with 1 if the plugin has errors
    Pack {
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
        /// The file to write [default: ID-VERSION.mortise]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Make a publisher's key pair, with the password in MORTISE_KEY_PASSWORD or from the terminal
    Keygen {
        /// The secret key's file; the public key goes beside it, in FILE.pub
        #[arg(value_name = "FILE")]
        file: PathBuf,
    },
    /// Add a publisher's signature to a package
    Sign {
        #[arg(value_name = "FILE")]
        package: PathBuf,
        /// A secret key, from `mortise keygen` or `minisign -G`
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        /// The file to write [default: the package itself]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Publish a package to an OCI registry, as MORTISE_REGISTRY_USER with MORTISE_REGISTRY_PASSWORD
    Push {
        #[arg(value_name = "FILE")]
        package: PathBuf,
        /// Such as oci://registry.example/acme/notes:1.2.0
        reference: String,
    },
    #[command(flatten)]
    Manage(Management),
}

#[derive(Subcommand)]
pub enum Management {
    /// Install a plugin, or another version of one; exits with 1 if it is not approved
    Install {
        /// A package, a folder, an https URL, oci://REGISTRY/NAME:TAG, or git+URL#REF:FOLDER
        source: Source,
        #[command(flatten)]
        consent: Consent,
        #[command(flatten)]
        target: Target,
    },
    /// Install the version that is now at a plugin's source; exits with 1 if it waits for approval
    Update {
        id: PluginId,
        /// Take it from here instead
        source: Option<Source>,
        #[command(flatten)]
        consent: Consent,
        #[command(flatten)]
        target: Target,
    },
    /// Go back to the version that was installed before
    Rollback(Subject),
    /// Uninstall a plugin, keeping its data for its publisher
    Remove {
        #[command(flatten)]
        subject: Subject,
        /// Also delete its data and settings, and free its id for other publishers
        #[arg(long)]
        purge: bool,
    },
    /// List the plugins
    List(Target),
    /// Switch a plugin on
    Enable(Subject),
    /// Switch a plugin off
    Disable(Subject),
    /// Approve a plugin's rights, and an update that waits for them
    Grant {
        #[command(flatten)]
        subject: Subject,
        /// Add only these, to the version that is serving [default: all that it asks for]
        #[arg(value_name = "RIGHT")]
        rights: Vec<Right>,
    },
    /// Accept the packages that a publisher signs; with no key, list the publishers
    Trust {
        /// A public key, or its file
        key: Option<String>,
        /// What to call the publisher [default: the name of the file]
        #[arg(long, requires = "key")]
        name: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Accept no more packages from a publisher
    Untrust {
        name: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(clap::Args)]
pub struct Subject {
    id: PluginId,
    #[command(flatten)]
    target: Target,
}

/// Returns whether the command's subject succeeded.
pub async fn run(config: Config, command: Command) -> Result<bool> {
    let report = match command {
        Command::Pack { folder, output } => pack::run(&config, &folder, output)?,
        Command::Keygen { file } => signing::generate(&file)?,
        Command::Sign { package, key, output } => signing::sign(&package, &key, output.as_ref().unwrap_or(&package))?,
        Command::Push { package, reference } => oci::push(&package, &reference).await?,
        Command::Manage(command) => {
            // Here `--grant` approves the version that is coming, not one that is there at start.
            let client =
                Client::of(Config { watch: false, grants: Vec::new(), ..config.clone() }, command.target()).await?;
            let report = command.run(&config, &client).await;
            client.close().await;
            report?
        }
    };
    report.print()
}

impl Management {
    fn target(&self) -> &Target {
        match self {
            Self::Install { target, .. }
            | Self::Update { target, .. }
            | Self::List(target)
            | Self::Trust { target, .. }
            | Self::Untrust { target, .. } => target,
            Self::Rollback(subject)
            | Self::Remove { subject, .. }
            | Self::Enable(subject)
            | Self::Disable(subject)
            | Self::Grant { subject, .. } => &subject.target,
        }
    }

    async fn run(self, config: &Config, client: &Client) -> Result<Report> {
        match self {
            Self::Install { source, consent, .. } => install::install(config, client, &source, &consent).await,
            Self::Update { id, source, consent, .. } => install::update(config, client, &id, source, &consent).await,
            Self::Rollback(subject) => manage::roll_back(client, &subject.id).await,
            Self::Remove { subject, purge } => manage::remove(client, &subject.id, purge).await,
            Self::List(_) => manage::list(client).await,
            Self::Enable(subject) => manage::switch(client, &subject.id, true).await,
            Self::Disable(subject) => manage::switch(client, &subject.id, false).await,
            Self::Grant { subject, rights } => manage::grant(client, &subject.id, &rights).await,
            Self::Trust { key: Some(key), name, .. } => trust::add(client, &key, name).await,
            Self::Trust { key: None, .. } => trust::list(client).await,
            Self::Untrust { name, .. } => trust::remove(client, &name).await,
        }
    }
}

//! The options of `mortise serve` for signing in through an OpenID Connect provider.

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Context, Result, ensure};
use clap::Args;
use mortise_runtime::model::{Origin, Role};
use mortise_server::{Access, ClaimRules, ConsoleClient, Oidc, OidcSettings};
use url::Url;

#[derive(Args)]
#[command(next_help_heading = "Sign-in options")]
pub struct OidcOptions {
    /// Where clients and browsers reach this host, as behind a proxy [default: --listen, on loopback]
    #[arg(long, env = "MORTISE_PUBLIC_URL", value_name = "ORIGIN")]
    public_url: Option<Origin>,
    /// Accept the access tokens of this OpenID Connect provider
    #[arg(long, env = "MORTISE_OIDC_ISSUER", value_name = "URL")]
    oidc_issuer: Option<String>,
    /// Accept this audience too, besides the public URL (repeatable)
    #[arg(long, requires = "oidc_issuer", value_name = "NAME")]
    oidc_audience: Vec<String>,
    /// Have clients and the console ask for this scope (repeatable)
    #[arg(long, requires = "oidc_issuer", value_name = "SCOPE", value_delimiter = ' ')]
    oidc_scope: Vec<String>,
    /// Sign in to the console as this client; its secret is in MORTISE_OIDC_CLIENT_SECRET
    #[arg(long, env = "MORTISE_OIDC_CLIENT_ID", requires = "oidc_issuer", value_name = "ID")]
    oidc_client_id: Option<String>,
    /// What the console calls the provider [default: the issuer's host name]
    #[arg(long, requires = "oidc_client_id", value_name = "TEXT")]
    oidc_name: Option<String>,
    /// The claim that names a user
    #[arg(long, default_value = "sub", requires = "oidc_issuer", value_name = "CLAIM")]
    oidc_user_claim: String,
    /// The claim whose values --oidc-role maps
    #[arg(long, default_value = "groups", requires = "oidc_role", value_name = "CLAIM")]
    oidc_role_claim: String,
    /// Give those with this value a role: administrator, user or readonly (repeatable)
    #[arg(long, requires = "oidc_issuer", value_name = "VALUE=ROLE")]
    oidc_role: Vec<String>,
    /// The role of everyone else who has an account at the provider: user, readonly or none [default: none]
    #[arg(long, requires = "oidc_issuer", overrides_with = "oidc_default_role", value_name = "ROLE")]
    oidc_default_role: Option<String>,
    /// The claim that names a user's organisation [default: everyone is in `default`]
    #[arg(long, requires = "oidc_issuer", value_name = "CLAIM")]
    oidc_organisation_claim: Option<String>,
}

impl OidcOptions {
    /// Fills in `access`. It does not wait for the provider.
    pub fn start(self, listening: SocketAddr, access: &mut Access) -> Result<()> {
        if let (Some(hosts), Some(public)) = (&mut access.hosts, &self.public_url) {
            hosts.extend(host_of(&public.to_string()));
        }
        access.public_url.clone_from(&self.public_url);
        let Some(issuer) = self.oidc_issuer else { return Ok(()) };
        ensure!(
            self.public_url.is_some() || listening.ip().is_loopback(),
            "--oidc-issuer needs --public-url, the address that tokens are issued for"
        );
        ensure!(
            !self.oidc_role.is_empty() || self.oidc_default_role.is_some(),
            "say who may sign in: give --oidc-role VALUE=ROLE, or --oidc-default-role for everyone with an account"
        );
        let mapping = |text: &String| {
            let (value, name) =
                text.rsplit_once('=').with_context(|| format!("--oidc-role takes VALUE=ROLE, not {text:?}"))?;
            // A value may be an LDAP name, which has both signs too.
            let mut later_parts = value.split('=').skip(1).filter_map(|part| part.split_once(','));
            ensure!(
                later_parts.all(|(word, _)| role(word).is_err()),
                "repeat --oidc-role for each VALUE=ROLE in {text:?}"
            );
            Ok((value.into(), role(name)?))
        };
        let claims = ClaimRules {
            user: self.oidc_user_claim,
            role: self.oidc_role_claim,
            roles: self.oidc_role.iter().map(mapping).collect::<Result<_>>()?,
            default_role: self.oidc_default_role.as_deref().filter(|name| *name != "none").map(role).transpose()?,
            organisation: self.oidc_organisation_claim,
        };
        let secret = std::env::var("MORTISE_OIDC_CLIENT_SECRET").ok().map(|secret| secret.trim().to_owned());
        let console = self.oidc_client_id.map(|id| ConsoleClient {
            id,
            secret: secret.filter(|secret| !secret.is_empty()),
            label: self.oidc_name.or_else(|| host_of(&issuer)).unwrap_or_default(),
        });
        let public_url = self.public_url.map_or_else(|| format!("http://{listening}").parse(), Ok)?;
        let (audiences, scopes) = (self.oidc_audience, self.oidc_scope);
        let settings = OidcSettings { issuer, public_url, audiences, scopes, claims, console };
        access.oidc = Some(Arc::new(Oidc::start(settings).context("cannot sign in through the provider")?));
        Ok(())
    }
}

fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(Into::into)
}

fn role(name: &str) -> Result<Role> {
    let role = serde_json::from_value(name.into()).ok();
    role.with_context(|| format!("{name:?} is not a role; the roles are administrator, user and readonly"))
}

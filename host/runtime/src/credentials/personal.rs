//! The caller's own credential, for one call.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use mortise_egress::{Body, Courier, Credential, EgressError, Policy};
use mortise_model::{Denial, Origin, Plugin, manifest::CredentialKind};
use mortise_upstream::{Authentication, Error, SendError};

use crate::{Runtime, launch::Launch};

pub(crate) struct Personal {
    runtime: Runtime,
    plugin: Arc<Plugin>,
    kind: CredentialKind,
    pub user: Arc<str>,
}

impl Launch {
    /// `None` unless the plugin wants each person's own credential.
    pub fn personal(&self) -> Option<Personal> {
        let plugin = &self.rights.plugin;
        let kind = plugin.package.manifest.credential.as_ref()?.kind;
        Some(Personal { runtime: self.runtime.clone(), plugin: plugin.clone(), kind, user: self.caller.user.clone() })
    }
}

impl Personal {
    /// With the credential's id.
    pub fn authentication(&self) -> Result<(String, Authentication), Denial> {
        let (host, id) = (self.runtime.reconciler(), self.plugin.id());
        let held = host.credentials.of(id, &self.user);
        let held = held.ok_or_else(|| self.refusal(&format!("{id} needs a credential of your own")))?;
        let wanted = self.plugin.wanted_credential().filter(|wanted| held.record.binding == Some(wanted.binding()));
        let wanted = wanted.ok_or_else(|| {
            self.refusal(&format!("{id} has changed where it sends credentials since you gave yours"))
        })?;
        let authentication = match self.kind {
            CredentialKind::ApiKey => {
                let key = wanted.origin.and_then(|to| Credential::key(to, wanted.declared, &held.record.secret));
                Authentication::Key(key.ok_or_else(|| self.refusal("your key does not fit in a header"))?)
            }
            CredentialKind::Oauth => {
                Authentication::OAuth(held.oauth(host, &self.plugin, &self.user).map_err(|cause| self.denial(cause))?)
            }
        };
        Ok((held.record.id.clone(), authentication))
    }

    /// Adds what the person has to do, in words that a model can pass on.
    pub fn refusal(&self, cause: &str) -> Denial {
        let route = format!("/api/v1/plugins/{}/credential", self.plugin.id());
        self.denial(match self.kind {
            CredentialKind::ApiKey => format!(
                r#"{cause}; set your API key in the console, or with PUT {route} {{"apiKey": …}}, and never in a chat"#
            ),
            CredentialKind::Oauth => {
                format!("{cause}; connect your account in the console, or with POST {route}/authorize")
            }
        })
    }

    fn denial(&self, reason: String) -> Denial {
        Denial { right: format!("credential:{}", self.plugin.id()), reason }
    }

    /// A request to any other origin goes without the credential, even if it is redirected there.
    async fn deliver(&self, policy: &Policy, request: Request<Bytes>) -> Result<Response<Body>, EgressError> {
        let target = request.uri().to_string().parse().ok().and_then(|url| Origin::of(&url));
        let own = self.plugin.wanted_credential().and_then(|wanted| wanted.origin);
        let Some(origin) = target.filter(|target| Some(target) == own.as_ref()) else {
            return self.runtime.egress().send(policy, request).await;
        };
        policy.rights.reach(&origin)?;
        let (_, authentication) = self.authentication()?;
        let sending = authentication.send(self.runtime.egress(), policy, request);
        // Waiting for a token counts against the call's time too.
        match tokio::time::timeout_at(policy.deadline, sending).await.map_err(|_| EgressError::TimedOut(origin))? {
            Ok(response) => Ok(response),
            Err(SendError::Egress(error)) => Err(error),
            Err(SendError::Token(Error::Unauthorized(cause))) => Err(self.refusal(&cause).into()),
            Err(SendError::Token(error)) => Err(self.denial(format!("your token cannot be renewed: {error}")).into()),
        }
    }
}

impl Courier for Personal {
    fn send<'a>(
        &'a self,
        policy: &'a Policy,
        request: Request<Bytes>,
    ) -> BoxFuture<'a, Result<Response<Body>, EgressError>> {
        Box::pin(self.deliver(policy, request))
    }
}

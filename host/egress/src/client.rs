use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, stream, stream::BoxStream};
use http::{Method, Request, Response, header};
use mortise_model::{Origin, Right, Rights};
use tokio::time::Instant;
use url::Url;

use crate::{
    Credential, EgressError, Network, Outgoing,
    address::{CheckedResolver, Reach},
    redirect::{Hop, MAX_REDIRECTS},
    secrets::{Scrubber, inject},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Many frameworks let these turn a GET into any other method.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// A response body. It fails when it passes the policy's size or deadline.
pub type Body = BoxStream<'static, Result<Bytes, EgressError>>;

/// What one call's requests are held to.
#[derive(Clone)]
pub struct Policy {
    pub rights: Rights,
    pub deadline: Instant,
    pub max_body_bytes: usize,
}

/// The outbound client. Clones share its connections.
#[derive(Clone, Default)]
pub struct Egress {
    // Apart, so that a pooled connection to a private address never serves a call without that right.
    // Built on first use, since loading the trust roots would slow every start.
    public: Arc<OnceLock<reqwest::Client>>,
    private: Arc<OnceLock<reqwest::Client>>,
    stand_in: Option<Arc<dyn Network>>,
}

impl Egress {
    /// A client that applies every rule but the check of addresses, and opens no connection.
    pub fn over(network: Arc<dyn Network>) -> Self {
        Self { stand_in: Some(network), ..Self::default() }
    }

    /// Sends `request` and follows its redirects, checking each like the first.
    pub async fn send(&self, policy: &Policy, request: Request<Bytes>) -> Result<Response<Body>, EgressError> {
        self.send_with(policy, request, None).await
    }

    /// Like [`Self::send`], with a credential on each request to its origin. The reply has it as an extension.
    pub async fn send_with(
        &self,
        policy: &Policy,
        request: Request<Bytes>,
        credential: Option<&Credential>,
    ) -> Result<Response<Body>, EgressError> {
        let (mut head, body) = request.into_parts();
        if body.len() > policy.max_body_bytes {
            return Err(EgressError::TooLarge("request", policy.max_body_bytes));
        }
        // The client derives these from the URL and the body, so that they cannot disagree.
        for name in [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING] {
            head.headers.remove(name);
        }
        let url = Url::parse(&head.uri.to_string()).map_err(|_| EgressError::InvalidUrl)?;
        let mut hop = Hop { method: head.method, url, headers: head.headers, body };
        let plugin = &policy.rights.plugin;
        let confidential = |in_failure| {
            plugin.confidential(in_failure).chain(credential.into_iter().flat_map(Credential::confidential))
        };
        if confidential(true).next().is_some() {
            // A secret could not be found in a compressed reply.
            hop.headers.remove(header::ACCEPT_ENCODING);
        }
        let mut redirects = 0;
        loop {
            let (origin, reach) = authorise(&policy.rights, &hop)?;
            let (mut url, mut headers) = (hop.url.clone(), hop.headers.clone());
            if hop.body.is_empty() && matches!(hop.method, Method::POST | Method::PUT | Method::PATCH) {
                // Some servers answer 411 without it.
                headers.insert(header::CONTENT_LENGTH, 0.into());
            }
            inject(&mut headers, &plugin.settings.secrets, &origin)?;
            if let Some(credential) = credential {
                credential.attach(&origin, &mut url, &mut headers);
            }
            let failed = |error| match EgressError::from_transport(&origin, error) {
                // The server that redirected may have acted already.
                EgressError::Unreachable(origin, cause) if redirects > 0 => EgressError::Transport(origin, cause),
                error => error,
            };
            let request = Outgoing { method: hop.method.clone(), url, headers, body: hop.body.clone() };
            let response = match &self.stand_in {
                None => self.transmit(request, reach, policy.deadline).await.map_err(failed)?,
                Some(network) => {
                    network.answer(request).map_err(|cause| EgressError::Transport(origin.clone(), cause))?.into()
                }
            };
            hop = match hop.redirected(response.status(), response.headers()) {
                None => {
                    let scrubber = Scrubber::new(confidential(!response.status().is_success()));
                    let mut response = scrubbed(capped(response, origin, policy.max_body_bytes), scrubber);
                    if let Some(credential) = credential {
                        response.extensions_mut().insert(credential.clone());
                    }
                    return Ok(response);
                }
                Some(_) if redirects == MAX_REDIRECTS => return Err(EgressError::TooManyRedirects(origin)),
                Some(next) => next,
            };
            redirects += 1;
        }
    }

    async fn transmit(&self, sent: Outgoing, reach: Reach, deadline: Instant) -> reqwest::Result<reqwest::Response> {
        let request = self.client(reach)?.request(sent.method, sent.url).headers(sent.headers).body(sent.body);
        request.timeout(deadline.saturating_duration_since(Instant::now())).send().await
    }

    fn client(&self, reach: Reach) -> reqwest::Result<&reqwest::Client> {
        let slot = if reach == Reach::Public { &self.public } else { &self.private };
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let client = reqwest::Client::builder()
            .dns_resolver(CheckedResolver(reach))
            .redirect(reqwest::redirect::Policy::none())
            // A proxy would resolve names itself, past the address check.
            .no_proxy()
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("mortise/", env!("CARGO_PKG_VERSION")))
            .build()?;
        Ok(slot.get_or_init(|| client))
    }
}

fn authorise(rights: &Rights, hop: &Hop) -> Result<(Origin, Reach), EgressError> {
    let origin = Origin::of_anonymous(&hop.url).ok_or(EgressError::InvalidUrl)?;
    let reads = matches!(hop.method, Method::GET | Method::HEAD)
        && !METHOD_OVERRIDES.iter().any(|name| hop.headers.contains_key(*name));
    if !reads {
        rights.require_write_effect(&format!("http.write:{origin}"))?;
    }
    rights.reach(&origin)?;
    // Whoever approved an IP address or `localhost` saw where it leads. An IP address is never resolved.
    let private =
        hop.url.host_str() == Some("localhost") || rights.require(&Right::PrivateHttp(origin.clone())).is_ok();
    Ok((origin, if private { Reach::Private } else { Reach::Public }))
}

fn capped(mut response: reqwest::Response, origin: Origin, max_bytes: usize) -> Response<Body> {
    let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
    let mut received = 0;
    let body = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| EgressError::from_transport(&origin, error))?;
        received += chunk.len();
        if received > max_bytes { Err(EgressError::TooLarge("response", max_bytes)) } else { Ok(chunk) }
    });
    let mut response = Response::new(body.boxed());
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}

fn scrubbed(mut response: Response<Body>, scrubber: Scrubber) -> Response<Body> {
    if scrubber.is_idle() {
        return response;
    }
    response.headers_mut().remove(header::CONTENT_LENGTH);
    scrubber.scrub_headers(response.headers_mut());
    let next = async |state: Option<(Body, Scrubber)>| {
        let (mut body, mut scrubber) = state?;
        Some(match body.next().await {
            Some(chunk) => (chunk.map(|chunk| scrubber.feed(chunk)), Some((body, scrubber))),
            None => (Ok(scrubber.finish()), None),
        })
    };
    response.map(|body| {
        stream::unfold(Some((body, scrubber)), next)
            .filter(|c| std::future::ready(!c.as_ref().is_ok_and(Bytes::is_empty)))
            .boxed()
    })
}

//! A link whose era is known, and what each era wants added to a request.

use std::{sync::Arc, time::Duration};

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};
use tokio::{sync::OnceCell, time::Instant};

use crate::{
    Error, Options,
    http::VERSION,
    link::{Exchange, Link, Request},
    message::{Object, object, subject},
    mirror::{Mirrors, header_value},
};

pub(crate) const STATELESS_VERSION: &str = "2026-07-28";
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const PROGRESS_TOKEN: &str = "progressToken";

/// An older server's stream must outlast the request that opened it, through every question to the user.
const LONGEST_CONVERSATION: Duration = Duration::from_secs(3600);

pub(crate) struct Session {
    pub link: Arc<Link>,
    pub stateless: bool,
    /// The result of `server/discover` or `initialize`.
    pub server: Value,
    logging: OnceCell<()>,
}

pub(crate) fn client_info() -> Value {
    json!({"name": "mortise", "version": mortise_model::HOST_VERSION})
}

/// A client's capabilities as the server is told of them: with apps, which the host shows whoever the client is, and
/// without tasks, whose methods are not relayed.
pub(crate) fn announce(mut capabilities: Object) -> Object {
    capabilities.shift_remove("tasks");
    let mut extensions = capabilities.shift_remove("extensions").map(object).unwrap_or_default();
    extensions.shift_remove("io.modelcontextprotocol/tasks");
    extensions.insert("io.modelcontextprotocol/ui".into(), json!({"mimeTypes": ["text/html;profile=mcp-app"]}));
    capabilities.insert("extensions".into(), extensions.into());
    capabilities
}

impl Session {
    pub fn new(link: Arc<Link>, stateless: bool, server: Value) -> Self {
        Self { link, stateless, server, logging: OnceCell::new() }
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.server["capabilities"][capability].is_object()
    }

    pub fn promises(&self, capability: &str, feature: &str) -> bool {
        self.server["capabilities"][capability][feature] == true
    }

    /// A request of our own.
    pub async fn ask(&self, method: &str, params: Value, deadline: Instant) -> Result<Object, Error> {
        let (mut params, options) = (object(params), Options::until(deadline));
        let asking = async { self.open(method, &mut params, &options, None, None).await?.outcome().await };
        tokio::time::timeout_at(deadline, asking).await.unwrap_or(Err(Error::TimedOut))
    }

    /// A request on a client's behalf.
    pub async fn relay(
        &self,
        method: &str,
        params: &mut Object,
        options: &Options,
        mirrors: Option<&Mirrors>,
    ) -> Result<Exchange, Error> {
        if !self.stateless && options.log_level.is_some() && self.offers("logging") {
            // The level belongs to the session, which callers share, so each call filters for itself.
            let everything = self.ask("logging/setLevel", json!({"level": "debug"}), options.deadline);
            self.logging.get_or_init(async || drop(everything.await)).await;
        }
        self.open(method, params, options, Some(&options.caller), mirrors).await
    }

    async fn open(
        &self,
        method: &str,
        params: &mut Object,
        options: &Options,
        caller: Option<&str>,
        mirrors: Option<&Mirrors>,
    ) -> Result<Exchange, Error> {
        let id = self.link.next_id();
        self.stamp(params, id, options);
        let mut headers = HeaderMap::new();
        if self.stateless && self.link.http().is_some() {
            headers.insert(VERSION, HeaderValue::from_static(STATELESS_VERSION));
            headers.insert(METHOD, header_value(method));
            headers.extend(subject(params).map(|subject| (NAME, header_value(subject))));
            if let (Some(mirrors), Some(arguments)) = (mirrors, params.get("arguments")) {
                mirrors.apply(arguments, &mut headers);
            }
        }
        let deadline = if self.stateless { options.deadline } else { options.deadline + LONGEST_CONVERSATION };
        self.link.open(Request { id, method, params, stateless: self.stateless, headers, caller, deadline }).await
    }

    /// Replaces the keys of `_meta` that describe one hop, and leaves the others.
    fn stamp(&self, params: &mut Object, id: u64, options: &Options) {
        let mut meta = params.shift_remove("_meta").map(object).unwrap_or_default();
        meta.retain(|key, _| ![VERSION_KEY, CLIENT_KEY, CAPABILITIES_KEY, LOG_LEVEL_KEY].contains(&key.as_str()));
        if let Some(token) = meta.get_mut(PROGRESS_TOKEN) {
            // Two clients may well choose the same token.
            *token = id.into();
        }
        if self.stateless {
            meta.insert(VERSION_KEY.into(), STATELESS_VERSION.into());
            meta.insert(CLIENT_KEY.into(), client_info());
            meta.insert(CAPABILITIES_KEY.into(), announce(options.capabilities.clone()).into());
            meta.extend(options.log_level.as_deref().map(|level| (LOG_LEVEL_KEY.into(), level.into())));
        }
        if !meta.is_empty() {
            params.insert("_meta".into(), meta.into());
        }
    }
}

//! The HTTP API, of a server or of a host in this process.

use anyhow::{Context, Result, bail, ensure};
use axum::{
    Router,
    body::{Body, Bytes, to_bytes},
    http::{Method, Request, Response, header},
};
use futures_util::{Stream, TryStreamExt};
use mortise_runtime::{Config, Runtime, model::organisation, random_key};
use mortise_server::Access;
use reqwest::Url;
use serde_json::Value;
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
    sync::CancellationToken,
};
use tower::ServiceExt;

use crate::{address::is_loopback, output::printable, serve::administrator_token};

/// Of a JSON reply, and of one event.
const MAX_BYTES: usize = 32 << 20;
const JSON: &str = "application/json";

/// Which host a command speaks to.
#[derive(clap::Args)]
pub struct Target {
    /// Use this server, with the token in MORTISE_TOKEN [default: run a host on the data folder]
    #[arg(long)]
    url: Option<Url>,
    /// Act in this organisation [default: the token's own]
    #[arg(long, value_name = "NAME")]
    organisation: Option<String>,
}

pub struct Client {
    transport: Transport,
    base: String,
    token: String,
}

enum Transport {
    InProcess(Router, Runtime),
    Remote(reqwest::Client),
}

impl Client {
    pub async fn of(config: Config, target: &Target) -> Result<Self> {
        target.organisation.as_deref().map(organisation::check_name).transpose()?;
        let mut client = match &target.url {
            Some(url) => Self::remote(&config, url)?,
            None => Self::in_process(config).await?,
        };
        client.base.extend(target.organisation.iter().map(|name| format!("/orgs/{name}")));
        Ok(client)
    }

    /// Acts as the administrator. No socket is opened.
    async fn in_process(config: Config) -> Result<Self> {
        let (runtime, token) = (Runtime::start(config).await?, random_key());
        let router = mortise_server::router(runtime.clone(), Access::new(&token), CancellationToken::new());
        Ok(Self { transport: Transport::InProcess(router, runtime), base: "http://localhost".into(), token })
    }

    fn remote(config: &Config, url: &Url) -> Result<Self> {
        ensure!(matches!(url.scheme(), "http" | "https"), "--url must start with http:// or https://");
        let is_local = is_loopback(url);
        let token = match std::env::var("MORTISE_TOKEN") {
            Ok(token) => token.trim().into(),
            Err(_) if is_local => administrator_token(config)?,
            Err(_) => bail!("set MORTISE_TOKEN to a token of {url}"),
        };
        let client = reqwest::Client::builder();
        let client = if is_local { client.no_proxy() } else { client }.build()?;
        Ok(Self { transport: Transport::Remote(client), base: url.as_str().trim_end_matches('/').into(), token })
    }

    /// Stops what a host in this process has started.
    pub async fn close(self) {
        if let Transport::InProcess(_, runtime) = self.transport {
            runtime.disconnect().await;
        }
    }

    /// Null for an empty reply.
    pub async fn json(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let body = body.map(Value::to_string).unwrap_or_default();
        self.parse(path, self.send(method, path, JSON, body.into()).await?).await
    }

    pub async fn upload(&self, path: &str, file: Bytes) -> Result<Value> {
        self.parse(path, self.send(Method::POST, path, "application/octet-stream", file).await?).await
    }

    /// Every page of a list.
    pub async fn items(&self, path: &str) -> Result<Vec<Value>> {
        let (mut items, mut query) = (Vec::new(), String::new());
        loop {
            let page = self.json(Method::GET, &format!("{path}{query}"), None).await?;
            items.extend(page["items"].as_array().into_iter().flatten().cloned());
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(items) };
            query = format!("?cursor={cursor}");
        }
    }

    async fn parse(&self, path: &str, reply: Body) -> Result<Value> {
        let bytes = to_bytes(reply, MAX_BYTES).await?;
        if bytes.is_empty() {
            return Ok(Value::Null);
        }
        serde_json::from_slice(&bytes).with_context(|| format!("{}{path} did not reply with JSON", self.base))
    }

    /// The agent's events, which are one line of JSON each.
    pub async fn events(&self, path: &str, body: &Value) -> Result<impl Stream<Item = Result<Value>> + use<>> {
        let bytes = self
            .send(Method::POST, path, JSON, body.to_string().into())
            .await?
            .into_data_stream()
            .map_err(std::io::Error::other);
        let lines = FramedRead::new(StreamReader::new(bytes), LinesCodec::new_with_max_length(MAX_BYTES));
        let parse = async |line: String| Ok(line.strip_prefix("data:").map(serde_json::from_str).transpose()?);
        Ok(lines.err_into::<anyhow::Error>().try_filter_map(parse))
    }

    async fn send(&self, method: Method, path: &str, content_type: &str, body: Bytes) -> Result<Body> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.base))
            .header(header::AUTHORIZATION, format!("Bearer {}", self.token))
            .header(header::CONTENT_TYPE, content_type)
            .body(body)?;
        let response = match &self.transport {
            Transport::InProcess(router, _) => router.clone().oneshot(request.map(Body::from)).await?,
            Transport::Remote(client) => {
                let response = client.execute(request.try_into()?).await;
                Response::from(response.with_context(|| format!("cannot reach {}", self.base))?).map(Body::new)
            }
        };
        let (status, body) = (response.status(), response.into_body());
        if status.is_success() {
            return Ok(body);
        }
        let problem: Value = serde_json::from_slice(&to_bytes(body, MAX_BYTES).await?).unwrap_or_default();
        match problem["error"]["message"].as_str() {
            Some(message) => bail!("{}", printable(message)),
            None => bail!("{} answered HTTP {status}", self.base),
        }
    }
}

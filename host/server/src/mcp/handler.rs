//! What each MCP request means. Every transport ends up here.

use mortise_runtime::model::{HOST_VERSION, ProtocolError, apps};
use rmcp::ErrorData;
use serde::Serialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    Object,
    catalogue::{Catalogue, Scope},
    compact,
    direct::Answer,
    message::{METHOD_NOT_FOUND, Outbox, error},
    offers::{PROMPTS, RESOURCES, TEMPLATES},
    request::{LogLevel, REVISIONS, Request},
    session::Session,
    wishes::Wish,
};
use crate::skills::{Library, with_library};

const SKILL_SCHEME: &str = "skill://";

#[derive(Clone)]
pub(super) struct Handler {
    pub catalogue: Catalogue,
    /// Set for a client whose messages refer to each other: on stdio, or after a handshake over HTTP.
    pub session: Option<Session>,
    /// Ends whatever would wait for the client indefinitely.
    pub shutdown: CancellationToken,
}

pub(super) fn from_rmcp(error: ErrorData) -> ProtocolError {
    ProtocolError { code: error.code.0, message: error.message.into(), data: error.data }
}

impl Catalogue {
    /// Only the endpoint of the whole host has skills, and only for those who may see all of it.
    pub fn has_skills(&self) -> bool {
        matches!(self.scope, Scope::All) && !self.caller.is_limited()
    }
}

impl Handler {
    pub async fn answer(&self, request: Box<Request>, outbox: &Outbox) -> Result<Answer, ProtocolError> {
        tracing::debug!("{:?} from {:?}", request.method, self.catalogue.caller.user);
        if request.method == "tools/call" {
            return self.pass_to_plugin(request, outbox).await;
        }
        // Boxed, so that their large futures do not weigh on every tool call.
        Box::pin(self.answer_other(request, outbox)).await
    }

    pub fn notified(&self, method: &str, params: &Object) {
        if let ("notifications/cancelled", Some(session), Some(id)) = (method, &self.session, params.get("requestId")) {
            session.cancel(id);
        }
    }

    async fn pass_to_plugin(&self, request: Box<Request>, outbox: &Outbox) -> Result<Answer, ProtocolError> {
        if request.stateless { self.relay(request, outbox).await } else { self.bridge(request, outbox).await }
    }

    async fn answer_other(&self, request: Box<Request>, outbox: &Outbox) -> Result<Answer, ProtocolError> {
        let (catalogue, cursor) = (&self.catalogue, request.optional_text("cursor")?);
        let unknown = || Err(error(METHOD_NOT_FOUND, format!("this endpoint has no method {:?}", request.method)));
        let owned_cursor = cursor.map(String::from);
        let uri = || request.text("uri").map(String::from);
        if request.method.ends_with("/list") && !catalogue.is_compact() {
            catalogue.await_listings().await;
        }
        let result = match (request.method.as_str(), request.stateless) {
            ("server/discover", _) => {
                let meta = json!({ "io.modelcontextprotocol/serverInfo": identity() });
                self.introduction(json!({ "supportedVersions": REVISIONS, "_meta": meta }))
            }
            ("initialize", false) => {
                let (asked, known) = (request.text("protocolVersion")?, &REVISIONS[1..]);
                let revision = if known.contains(&asked) { asked } else { known[0] };
                self.introduction(json!({ "protocolVersion": revision, "serverInfo": identity() }))
            }
            ("ping", false) => json!({}),
            ("subscriptions/listen", true) => return self.listen(&request, outbox).await,
            ("tools/list", _) if catalogue.is_compact() => json!({ "tools": *compact::TOOLS }),
            ("tools/list", stateless) => return catalogue.tools(cursor, stateless),
            _ if catalogue.is_compact() => return unknown(),

            ("prompts/list", _) => catalogue.offers(&PROMPTS, cursor)?,
            ("resources/list", _) => self.resources(owned_cursor).await?,
            ("resources/templates/list", _) => catalogue.offers(&TEMPLATES, cursor)?,
            ("resources/read", _) if catalogue.has_skills() && uri()?.starts_with(SKILL_SCHEME) => {
                let uri = uri()?;
                match self.skills(move |library| library.read_resource(&uri)).await {
                    // An MCP plugin may have resources of that scheme too.
                    Err(error) if error.code == ProtocolError::INVALID_PARAMS => {
                        return self.pass_to_plugin(request, outbox).await;
                    }
                    outcome => outcome?,
                }
            }
            ("resources/read" | "prompts/get" | "completion/complete", _) => {
                return self.pass_to_plugin(request, outbox).await;
            }
            ("logging/setLevel", false) => {
                let level = LogLevel::read(request.params.get("level").unwrap_or_default())?;
                self.wish(Wish::Level(level)).await?
            }
            ("resources/subscribe", false) => self.wish(Wish::Subscribe(uri()?)).await?,
            ("resources/unsubscribe", false) => self.wish(Wish::Unsubscribe(uri()?)).await?,
            _ if !catalogue.has_skills() => return unknown(),

            ("skills/list", _) => self.skills(move |library| library.list_skills(owned_cursor.as_deref())).await?,
            ("skills/get", _) => {
                let uri = uri()?;
                self.skills(move |library| library.get_skill(&uri)).await?
            }
            ("resources/directory/read", _) => {
                let uri = uri()?;
                self.skills(move |library| library.read_directory(&uri)).await?
            }
            _ => return unknown(),
        };
        Ok(Answer::of(result))
    }

    /// Adds what both `initialize` and `server/discover` say.
    fn introduction(&self, mut result: Value) -> Value {
        if self.catalogue.is_compact() {
            (result["capabilities"], result["instructions"]) = (json!({ "tools": {} }), compact::INSTRUCTIONS.into());
            return result;
        }
        // A plugin may gain any of these by a reload, so all are declared from the start.
        result["capabilities"] = json!({
            "tools": { "listChanged": true },
            "prompts": { "listChanged": true },
            "resources": { "listChanged": true, "subscribe": true },
            "completions": {},
            "logging": {},
            "extensions": { apps::EXTENSION: { "mimeTypes": [apps::MIME_TYPE] } },
        });
        if self.catalogue.has_skills() {
            result["capabilities"]["extensions"]["io.modelcontextprotocol/skills"] = json!({ "directoryRead": true });
        }
        result
    }

    async fn wish(&self, wish: Wish) -> Result<Value, ProtocolError> {
        let needed = || ProtocolError::invalid_params("this needs the Mcp-Session-Id from the reply to initialize");
        self.session.as_ref().ok_or_else(needed)?.wish(wish).await.map(|()| json!({}))
    }

    /// The plugins' resources, and after them the skills.
    async fn resources(&self, cursor: Option<String>) -> Result<Value, ProtocolError> {
        let has_skills = self.catalogue.has_skills();
        if has_skills && cursor.as_ref().is_some_and(|cursor| cursor.starts_with(SKILL_SCHEME)) {
            return self.skills(move |library| library.list_resources(cursor.as_deref())).await;
        }
        let mut page = self.catalogue.offers(&RESOURCES, cursor.as_deref())?;
        if !has_skills || page.get("nextCursor").is_some() {
            return Ok(page);
        }
        let mut last = self.skills(|library| library.list_resources(None)).await?;
        if let (Value::Array(skills), Value::Array(own)) = (&mut last["resources"], page["resources"].take()) {
            skills.splice(..0, own);
        }
        Ok(last)
    }

    async fn skills<T: Serialize + Send + 'static>(
        &self,
        answer: impl FnOnce(&Library) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<Value, ProtocolError> {
        let Catalogue { runtime, caller, .. } = &self.catalogue;
        with_library(runtime, caller, answer).await.map(|result| json!(result)).map_err(from_rmcp)
    }
}

fn identity() -> Value {
    json!({ "name": "mortise", "version": HOST_VERSION })
}

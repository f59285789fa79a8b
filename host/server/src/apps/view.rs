//! What one open view may do: call its own plugin's app-visible tools, read its resources, and use its one file.

use std::{io, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use mortise_runtime::{
    Exchange,
    audit::{Kind, Outcome},
    model::{
        Caller, Effect, ProtocolError, Reply, Tool, ToolResult,
        apps::{Audience, Entrypoint, FILE_KEY, OpenFile},
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::file::{SharedFile, etag};
use crate::{problem::Problem, router::App};

type Object = Map<String, Value>;

/// Says which view a request comes from. The console keeps it; the view itself never sees it.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename = "AppView", deny_unknown_fields)]
pub(crate) struct Identity {
    /// The name or id of the tool that the view belongs to.
    pub tool: String,
    pub file: Option<Handle>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename = "AppFile", deny_unknown_fields)]
pub(crate) struct Handle {
    /// A shared folder's name, and the path in there.
    pub path: String,
    /// All that the view knows the file by.
    pub uri: String,
}

impl Handle {
    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// A request of a view, as MCP Apps and the file extension define it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "AppRequest", tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(crate) enum Request {
    #[serde(rename = "tools/call")]
    Call {
        name: String,
        #[serde(default)]
        arguments: Object,
        #[serde(default, rename = "_meta")]
        meta: Object,
    },
    #[serde(rename = "resources/read")]
    Read {
        uri: String,
        #[serde(default, rename = "_meta")]
        meta: Object,
    },
    #[serde(rename = "openai/resources/write")]
    Write { uri: String, text: Option<String>, blob: Option<String>, if_match: Option<String> },
}

/// An [`Identity`] that has been checked against the caller and the current registry.
pub(crate) struct View {
    app: App,
    caller: Caller,
    pub tool: Arc<Tool>,
    file: Option<(Handle, SharedFile)>,
}

pub(crate) async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, Problem> {
    let done = tokio::task::spawn_blocking(work).await.expect("work on files does not panic");
    done.map_err(|cause| {
        let message = format!("cannot use the file: {cause}");
        match cause.kind() {
            io::ErrorKind::NotFound => Problem::not_found(message),
            io::ErrorKind::PermissionDenied => Problem::forbidden(message),
            _ => Problem::bad_request(message),
        }
    })
}

/// Leaves room in a request for base64 or JSON's escapes.
pub(crate) fn max_file_bytes(app: &App) -> usize {
    app.runtime.limits().request_bytes / 2
}

impl View {
    pub async fn verify(app: App, caller: Caller, identity: Identity) -> Result<Self, Problem> {
        let caller = Caller { audience: Audience::Any, ..caller };
        let tool = app.runtime.prepare(&caller, &identity.tool).map_err(Problem::not_found)?.tool().clone();
        tool.admits(&caller).map_err(Problem::forbidden)?;
        let mut view = Self { app: app.clone(), caller, tool, file: None };
        let Some(handle) = identity.file else { return Ok(view) };

        view.may_use_files()?;
        if !view.opens(handle.name()) {
            return Err(Problem::bad_request(format!("{} has no entrypoint for such a file", view.tool.wire_name)));
        }
        let path = handle.path.clone();
        let mut file = on_disk(move || app.access.shared_folders.locate(&path, max_file_bytes(&app))).await?;
        file.writable &= view.caller.ceiling == Effect::Write;
        view.file = Some((handle, file));
        Ok(view)
    }

    /// A plugin's page holds such a token, and only a person may choose the file that a plugin gets.
    pub fn may_use_files(&self) -> Result<(), Problem> {
        match self.caller.plugin {
            Some(_) => Err(Problem::forbidden("a token that is limited to a plugin cannot open files")),
            None => Ok(()),
        }
    }

    pub fn opens(&self, file_name: &str) -> bool {
        self.tool.spec.binding.entrypoints.iter().any(|entrypoint| entrypoint.opens(file_name))
    }

    /// What the view's tool is called with when a person opens it.
    pub fn entry_arguments(&self) -> Object {
        let file = |(handle, _): &(Handle, _)| json!({ "name": handle.name(), "resourceUri": handle.uri });
        self.file.iter().map(|opened| ("file".into(), file(opened))).collect()
    }

    /// Calls the view's own tool as an entrypoint, whatever its visibility.
    pub async fn launch(&self) -> Result<ToolResult, Problem> {
        let mut entrypoints = self.tool.spec.binding.entrypoints.iter();
        if self.file.is_none() && entrypoints.all(|entrypoint| matches!(entrypoint, Entrypoint::File { .. })) {
            return Err(Problem::bad_request(format!("{} has no global or thread entrypoint", self.tool.wire_name)));
        }
        self.call(Audience::Any, self.tool.name(), self.entry_arguments(), Object::new()).await
    }

    pub async fn answer(&self, request: Request) -> Result<Value, Problem> {
        match request {
            Request::Call { name, arguments, meta } => {
                Ok(json!(self.call(Audience::App, &name, arguments, meta).await?))
            }
            Request::Read { uri, meta } => match self.file_at(&uri) {
                Some(file) => read(file, &uri, &Value::from(meta)[FILE_KEY]["representation"]).await,
                None => self.read_resource(&uri).await,
            },
            Request::Write { uri, text, blob, if_match } => {
                let foreign = || Problem::forbidden("a view can write only the file that it was opened on");
                let file = self.file_at(&uri).ok_or_else(foreign)?;
                let content = match (text, blob) {
                    (Some(text), None) => text.into_bytes(),
                    (None, Some(blob)) => (BASE64_STANDARD.decode(blob))
                        .map_err(|cause| Problem::bad_request(format!("the blob is not base64: {cause}")))?,
                    _ => return Err(Problem::bad_request(r#"give either "text" or "blob""#)),
                };
                let (caller, plugin) = (&self.caller, Some(self.tool.plugin.id().clone()));
                let act = self.app.runtime.begin_change(Kind::Call, caller, "resources/write".into(), plugin).await?;
                let written = on_disk(move || file.replace(&content, if_match.as_deref())).await;
                act.end(if written.is_ok() { Outcome::Ok } else { Outcome::Error }, "").await;
                Ok(json!(written?))
            }
        }
    }

    pub async fn read_resource(&self, uri: &str) -> Result<Value, Problem> {
        let params = Object::from_iter([("uri".into(), uri.into())]);
        let read =
            self.app.runtime.request(&self.caller, &self.tool.plugin, "resources/read", params, Exchange::default());
        read.await.map_err(refusal)
    }

    pub async fn file_etag(&self) -> Result<String, Problem> {
        let (_, file) = self.file.clone().ok_or_else(|| Problem::bad_request("this view has no file"))?;
        on_disk(move || Ok(etag(&file.read()?))).await
    }

    fn file_at(&self, uri: &str) -> Option<SharedFile> {
        self.file.as_ref().filter(|(handle, _)| handle.uri == uri).map(|(_, file)| file.clone())
    }

    async fn call(
        &self,
        audience: Audience,
        name: &str,
        arguments: Object,
        meta: Object,
    ) -> Result<ToolResult, Problem> {
        let (plugin, file) = (&self.tool.plugin, self.file.as_ref().map(|(_, file)| file));
        let stage = match file.filter(|_| plugin.package.component_path().is_some()).cloned() {
            Some(file) => Some(on_disk(move || file.stage()).await?),
            None => None,
        };
        let folder = stage.as_ref().map(|stage| stage.folder.path().into());
        let file =
            file.map(|file| Arc::new(OpenFile { path: file.path.clone(), stage: folder, writable: file.writable }));

        let caller = Caller { audience, file, ..self.caller.clone() };
        let call = self.app.runtime.prepare(&caller, &format!("{}__{name}", plugin.id())).ok();
        // The usual explanation would suggest other plugins' tools.
        let call = (call.filter(|call| call.tool().plugin.id() == plugin.id()))
            .ok_or_else(|| Problem::not_found(format!("{} has no tool of this name", plugin.id())))?;
        let writes = call.tool().effect == Effect::Write;
        let result = match call.exchange(arguments.into(), Exchange { meta, ..Exchange::default() }).await {
            Ok(Reply::Complete(result)) => result,
            Ok(Reply::InputRequired(_)) => ToolResult::error("the tool needs more input, which a view cannot give"),
            Err(error) => return Err(refusal(error)),
        };
        if let Some(stage) = stage.filter(|_| writes && !result.is_error)
            && let Err(Problem(_, cause)) = on_disk(move || stage.commit()).await
        {
            return Ok(ToolResult::error(cause));
        }
        Ok(result)
    }
}

fn refusal(error: ProtocolError) -> Problem {
    match error.code {
        ProtocolError::INVALID_PARAMS => Problem::bad_request(error),
        _ => Problem(axum::http::StatusCode::BAD_GATEWAY, error.message),
    }
}

/// Text keeps its byte order mark and line ends, so that a view can save the file as it was.
async fn read(file: SharedFile, uri: &str, representation: &Value) -> Result<Value, Problem> {
    let (writable, mime_type) = (file.writable, mime_guess::from_path(&file.path).first_or_octet_stream());
    let (etag, bytes) = on_disk(move || file.read().map(|bytes| (etag(&bytes), bytes))).await?;
    let (key, content) = match (representation.as_str(), str::from_utf8(&bytes)) {
        (Some("text"), Ok(text)) => ("text", text.into()),
        (Some("text"), Err(_)) => return Err(Problem::bad_request("the file is not UTF-8 text")),
        (None, Ok(text)) if !text.contains('\0') => ("text", text.into()),
        (None | Some("blob"), _) => ("blob", BASE64_STANDARD.encode(&bytes)),
        (Some(_), _) => return Err(Problem::bad_request(r#"a representation is "text" or "blob""#)),
    };
    let meta = json!({ FILE_KEY: { "etag": etag, "writable": writable } });
    Ok(json!({ "contents": [{ "uri": uri, "mimeType": mime_type.as_ref(), key: content, "_meta": meta }] }))
}

//! What each MCP request means. Every transport ends up here.

use std::pin::pin;

use futures_util::StreamExt;
use mortise_runtime::{
    Call, Exchange, Notice,
    model::{Content, HOST_VERSION, Reply, ToolResult},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorCode, GetSkillRequestParams,
        GetSkillResult, Implementation, JsonObject, ListResourcesResult, ListSkillsResult, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ReadResourceDirectoryRequestParams,
        ReadResourceRequestParams, ReadResourceResponse, RequestId, ServerCapabilities, ServerConfig,
        SubscriptionFilter, Tool,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use tokio_util::sync::CancellationToken;

use super::{
    catalogue::{Catalogue, Scope},
    compact::{self, Step},
    in_flight::Session,
};
use crate::skills::{Library, with_library};

#[derive(Clone)]
pub(super) struct Handler {
    pub catalogue: Catalogue,
    /// Set for an HTTP client of a handshake revision, whose cancellations arrive in requests of their own.
    pub session: Option<Session>,
    pub shutdown: CancellationToken,
}

impl Handler {
    pub async fn run(
        &self,
        call: Call,
        id: &RequestId,
        arguments: Option<JsonObject>,
        exchange: Exchange,
    ) -> Result<CallToolResult, ErrorData> {
        let running = call.exchange(arguments.unwrap_or_default().into(), exchange);
        let cancelled = || Ok(Reply::Complete(ToolResult::error("cancelled")));
        let reply = match &self.session {
            None => running.await,
            Some(session) => session.cancellable(id, running).await.unwrap_or_else(cancelled),
        };
        let Reply::Complete(result) = reply.map_err(|e| ErrorData::new(ErrorCode(e.code), e.message, e.data))? else {
            return Err(ErrorData::internal_error("the tool needs more input", None));
        };
        let block = |content| match content {
            Content::Text { text } => Ok(ContentBlock::text(text)),
            Content::Block(block) => {
                serde_json::from_value(block).map_err(|e| ErrorData::internal_error(e.to_string(), None))
            }
        };
        let mut shown = CallToolResult::success(result.content.into_iter().map(block).collect::<Result<_, _>>()?);
        (shown.structured_content, shown.is_error) = (result.structured, Some(result.is_error));
        shown.meta = (!result.meta.is_empty()).then(|| result.meta.into());
        Ok(shown)
    }

    /// Skills are the only resources, and only the endpoint of the whole host has them.
    async fn skills<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&Library) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        match self.catalogue.scope {
            Scope::All => with_library(&self.catalogue.runtime, answer).await,
            _ => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "resources are served at /mcp", None)),
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools();
        let config = match self.catalogue.scope {
            Scope::All => ServerConfig::new(
                tools.enable_tool_list_changed().enable_resources().enable_skills_with_directory_read().build(),
            ),
            Scope::Plugin(_) => ServerConfig::new(tools.enable_tool_list_changed().build()),
            Scope::Compact => ServerConfig::new(tools.build()).with_instructions(compact::INSTRUCTIONS),
        };
        config.with_server_info(Implementation::new("mortise", HOST_VERSION))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        if self.catalogue.is_compact() {
            return compact::TOOLS.iter().find(|tool| tool.name == name).cloned();
        }
        self.catalogue.find(name).ok().map(|call| self.catalogue.describe(call.tool()))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        match request.and_then(|request| request.cursor).as_deref() {
            Some(cursor) if !cursor.contains("__") => {
                Err(ErrorData::invalid_params("this is not a cursor of ours", None))
            }
            _ if self.catalogue.is_compact() => Ok(ListToolsResult::with_all_items(compact::TOOLS.to_vec())),
            cursor => Ok(self.catalogue.page(cursor)),
        }
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = |error: mortise_runtime::UnknownTool| ErrorData::invalid_params(error.to_string(), None);
        let (call, arguments) = if self.catalogue.is_compact() {
            match compact::step(&self.catalogue, &request.name, request.arguments).await? {
                Step::Answer(result) => return Ok(result.into()),
                Step::Call(call, arguments) => (*call, arguments),
            }
        } else {
            (self.catalogue.find(&request.name).map_err(unknown)?, request.arguments)
        };
        let (notices, reports) = tokio::sync::mpsc::channel(64);
        let mut progress = context.meta.get_progress_token().map(|token| (token, reports));
        let exchange = Exchange { notices: Some(notices), ..Exchange::default() };
        let forward_progress = async {
            while let Some((token, reports)) = &mut progress
                && let Some(Notice::Progress(report)) = reports.recv().await
            {
                let mut notice = ProgressNotificationParam::new(token.clone(), report.done);
                (notice.total, notice.message) = (report.total, report.message);
                // A client that has gone is noticed through the cancellation below.
                let _ = context.peer.notify_progress(notice).await;
            }
        };
        let both = async { tokio::join!(self.run(call, &context.id, arguments, exchange), forward_progress).0 };
        let result = context.ct.run_until_cancelled(both).await;
        result.ok_or_else(|| ErrorData::internal_error("cancelled", None))?.map(Into::into)
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        self.skills(|library| library.list_skills(request.and_then(|request| request.cursor).as_deref())).await
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        self.skills(move |library| library.get_skill(&request.uri)).await
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.skills(|library| library.list_resources(request.and_then(|request| request.cursor).as_deref())).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.skills(move |library| library.read_resource(&request.uri)).await.map(Into::into)
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.skills(move |library| library.read_directory(&request.uri)).await
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        // rmcp narrows it to the capabilities above.
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let forward = async {
            let mut changes = pin!(self.catalogue.changes());
            while changes.next().await.is_some() {
                // The sink refuses what the client did not subscribe to.
                let _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = forward => {}
            () = context.cancelled() => {}
            () = self.shutdown.cancelled() => {}
        }
        Ok(())
    }

    // Only stdio gets here. Over HTTP, such a client opens a stream for its notices.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let changes = self.catalogue.changes();
        tokio::spawn(async move {
            let mut changes = pin!(changes);
            while changes.next().await.is_some() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }
}

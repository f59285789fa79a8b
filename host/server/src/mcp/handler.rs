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
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorCode, Implementation, JsonObject,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, RequestId, ServerCapabilities,
        ServerConfig, SubscriptionFilter, Tool,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use tokio_util::sync::CancellationToken;

use super::{catalogue::Catalogue, in_flight::Session};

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
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build();
        ServerConfig::new(capabilities).with_server_info(Implementation::new("mortise", HOST_VERSION))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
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
            cursor => Ok(self.catalogue.page(cursor)),
        }
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = |error: mortise_runtime::UnknownTool| ErrorData::invalid_params(error.to_string(), None);
        let call = self.catalogue.find(&request.name).map_err(unknown)?;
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
        let both = async { tokio::join!(self.run(call, &context.id, request.arguments, exchange), forward_progress).0 };
        let result = context.ct.run_until_cancelled(both).await;
        result.ok_or_else(|| ErrorData::internal_error("cancelled", None))?.map(Into::into)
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

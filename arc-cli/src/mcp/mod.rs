//! `arc mcp`: one agent in one room, served on stdio through the daemon.

mod blocks;
mod images;
mod link;

use std::sync::Arc;
use std::time::Duration;

use arc_core::tools::{INSTRUCTIONS, built_in};
use arc_core::{Code, Envelope, Error, Result};
use link::Link;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::watch;

use crate::args::Globals;
use crate::home::Home;
use crate::other_homes;
use crate::output::Output;
use crate::request::blocking;

/// How often a long call tells the client that it is alive, which also keeps its timeout at bay.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
struct Server {
    link: Arc<Link>,
    images: bool,
    /// The tools that `--tools` leaves out.
    left_out: Vec<&'static str>,
}

pub async fn serve(
    home: Home,
    globals: &Globals,
    images: bool,
    groups: &[String],
    output: &Output,
) -> Result<()> {
    refuse_accidental_room(globals)?;
    let restricting = other_homes::restricting(&home, &globals.room_name()?)?;
    if let Some(other) = &restricting {
        output.note(&format!(
            "using the state directory {}, which restricts this folder",
            other.path().display()
        ));
    }
    let home = restricting.unwrap_or(home);
    let is_left_out = |group: &str| !groups.is_empty() && !groups.iter().any(|chosen| chosen == group);
    let left_out = built_in().filter(|(group, _)| is_left_out(group)).map(|(_, spec)| spec.name).collect();
    let agent = globals.acting_as.clone().unwrap_or_else(|| {
        format!("mcp-{}-{:04x}", std::process::id(), getrandom::u32().unwrap_or_default() as u16)
    });
    let link = Link::open(home, globals.room_name()?, agent).await?;
    match (Server { link, images, left_out }).serve(rmcp::transport::stdio()).await {
        Ok(running) => drop(running.waiting().await),
        Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => {
            return Err(Error::new(Code::InvalidArgument, format!("the client did not speak MCP: {error}"))
                .with_hint("`arc mcp` is for an MCP client to start; by hand, try `arc tools`"));
        }
    }
    Ok(())
}

/// Clients often start their servers in `/` or the home folder, which nobody meant to hand to a model.
fn refuse_accidental_room(globals: &Globals) -> Result<()> {
    if globals.directory.is_some() || globals.room.is_some() {
        return Ok(());
    }
    let folder = globals.folder()?;
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    if folder.parent().is_none() || home.as_ref() == Some(&folder) {
        return Err(Error::new(
            Code::InvalidArgument,
            format!("will not serve all of {} unless -C names it", folder.display()),
        )
        .with_hint("give the client this command: arc -C /path/to/project mcp"));
    }
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("arc", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            self.link.tools().await.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let offered = tools.into_iter().filter(|tool| !self.left_out.contains(&tool.name.as_str()));
        Ok(ListToolsResult::with_all_items(offered.map(blocks::tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.left_out.contains(&&*request.name) {
            let refusal =
                Error::new(Code::ToolUnavailable, format!("this server does not offer {}", request.name))
                    .with_hint(
                        "the operator chose its tools with `arc mcp --tools`; use those that are listed",
                    );
            return Ok(blocks::result(&refusal.into(), false).into());
        }
        let arguments = request.arguments.unwrap_or_default();
        // Whoever uploads an image has it already.
        let images = self.images && arguments.get("action").is_none_or(|action| action != "put");
        let (report, doing) = watch::channel("working".to_owned());
        let call =
            self.link.call(request.name.into(), arguments.into(), |now| drop(report.send_replace(now)));
        let envelope = tokio::select! {
            answer = call => answer.unwrap_or_else(Envelope::from),
            () = context.ct.cancelled() => Error::new(Code::Cancelled, "the call was cancelled").into(),
            never = report_progress(&context, doing) => match never {},
        };
        let result = blocking(move || blocks::result(&envelope, images)).await;
        Ok(result.unwrap_or_else(|error| blocks::result(&error.into(), false)).into())
    }

    /// How clients of the protocol versions before 2026-07-28 hear of changes.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.link.tool_changes();
        tokio::spawn(async move {
            while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.link.tool_changes();
        let forward = async {
            while changes.changed().await.is_ok() {
                // Fails only if the client did not ask for this kind of notification, or has gone.
                let _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = forward => {}
            () = context.cancelled() => {}
        }
        Ok(())
    }
}

async fn report_progress(
    context: &RequestContext<RoleServer>,
    doing: watch::Receiver<String>,
) -> std::convert::Infallible {
    let mut beats = 0.0;
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        beats += 1.0;
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, beats).with_message(doing.borrow().clone());
            let _ = context.peer.notify_progress(progress).await;
        }
    }
}

//! The MCP server's tie to the daemon, which outlives any one daemon.

use std::sync::Arc;
use std::time::Duration;

use arc_core::tools::ToolInfo;
use arc_core::{Code, Envelope, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, oneshot, watch};
use tokio::task::JoinHandle;

use crate::daemon::{Ask, Client, Update};
use crate::home::Home;
use crate::request::{Request, RoomName};

const RECONNECT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Link {
    home: Home,
    room: RoomName,
    agent: String,
    /// The names of the room's tools, as the daemon last told them.
    tool_names: watch::Sender<Value>,
    /// The connection that keeps the agent alive. When this process ends, so does the agent.
    attachment: Mutex<Option<JoinHandle<()>>>,
}

impl Link {
    pub async fn open(home: Home, room: RoomName, agent: String) -> Result<Arc<Self>> {
        let link = Arc::new(Self {
            home,
            room,
            agent,
            tool_names: watch::Sender::default(),
            attachment: Mutex::default(),
        });
        let show = Request::Operate { room: Some(link.room.clone()), operation: json!({"op": "room.show"}) };
        let room = link.send(show, drop).await?.into_result()?;
        let id = RoomName::Id(room.data["id"].as_str().unwrap_or_default().to_owned());
        tokio::spawn(Arc::clone(&link).follow_restarts(id));
        Ok(link)
    }

    pub fn tool_changes(&self) -> watch::Receiver<Value> {
        self.tool_names.subscribe()
    }

    pub async fn tools(&self) -> Result<Vec<ToolInfo>> {
        let reply = self.send(Request::Tools { room: self.room.clone() }, drop).await?.into_result()?;
        Vec::deserialize(&reply.data["tools"]).map_err(|error| Error::new(Code::Internal, error.to_string()))
    }

    pub async fn call(
        &self,
        tool: String,
        arguments: Value,
        on_progress: impl FnMut(String),
    ) -> Result<Envelope> {
        self.send(Request::call(self.room.clone(), self.agent.clone(), true, tool, arguments), on_progress)
            .await
    }

    async fn send(&self, request: Request, mut on_progress: impl FnMut(String)) -> Result<Envelope> {
        self.attach(&self.room).await?;
        let on_update = |update| {
            if let Update::Progress(doing) = update {
                on_progress(doing);
            }
        };
        Client::start(&self.home).await?.ask(&Ask::Once(request), on_update).await
    }

    /// Makes sure that a daemon runs and knows of this agent.
    async fn attach(&self, room: &RoomName) -> Result<()> {
        let mut attachment = self.attachment.lock().await;
        if attachment.as_ref().is_some_and(|task| !task.is_finished()) {
            return Ok(());
        }
        let client = Client::start(&self.home).await?;
        let ask = Ask::Attach { room: room.clone(), agent: self.agent.clone() };
        let (known, (report, attached)) = (self.tool_names.clone(), oneshot::channel());
        *attachment = Some(tokio::spawn(async move {
            let mut report = Some(report);
            let on_update = |update| {
                if let Update::Item(names) = update {
                    known.send_if_modified(|known| std::mem::replace(known, names) != *known);
                    report.take().map(|report| report.send(Ok(())));
                }
            };
            let end = client.ask(&ask, on_update).await.and_then(Envelope::into_result);
            report.map(|report| report.send(end.map(drop)));
        }));
        attached.await.unwrap_or(Ok(()))
    }

    /// Attaches to a daemon that somebody else has started, so that changes of the tool list still
    /// arrive. It starts none itself and goes by the room's id, so `arc daemon stop` and
    /// `arc room remove` hold until the model's next call.
    async fn follow_restarts(self: Arc<Self>, id: RoomName) {
        loop {
            tokio::time::sleep(RECONNECT_INTERVAL).await;
            let detached = self.attachment.lock().await.as_ref().is_none_or(JoinHandle::is_finished);
            if detached && matches!(Client::connect(&self.home).await, Ok(Some(_))) {
                let _ = self.attach(&id).await;
            }
        }
    }
}

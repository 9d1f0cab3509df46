//! Sends what has been queued, and reads what has come back.

use std::time::{Duration, Instant};

use fantoccini::Client;
use fantoccini::error::CmdError;
use fantoccini::wd::WebDriverCompatibleCommand;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::connection::Connection;
use super::json::parse;
use super::outbox::Outgoing;
use super::protocol::commands::{
    AttachToTarget, CloseTarget, Command, CreateTarget, GetTargets, Permission, SendMessageToTarget,
    SetDiscoverTargets, SetDownloadBehavior, SetPermission, TargetFilter,
};
use super::protocol::events::DriverEvent;
use crate::browser::error::{CloseReason, Error, Result};

/// The events of the driver's own tab that it must keep for us.
pub(in crate::browser) const LOGGED_EVENTS: [&str; 3] =
    ["Target.receivedMessageFromTarget", "Target.targetCreated", "Target.targetDestroyed"];

/// Nothing that the driver is asked depends on a page, so only a dead browser takes this long.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(30);
const FOLLOW_UP: Duration = Duration::from_millis(1);

/// One of chromedriver's own endpoints.
#[derive(Debug)]
struct Extension {
    path: &'static str,
    body: Value,
}

impl WebDriverCompatibleCommand for Extension {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.path))
    }

    fn method_and_body(&self, _: &Url) -> (hyper::Method, Option<String>) {
        (hyper::Method::POST, Some(self.body.to_string()))
    }
}

#[derive(Deserialize)]
struct DriverLogEntry {
    message: String,
}

#[derive(Debug)]
pub(in crate::browser) struct Pump<'a> {
    client: Client,
    connection: &'a Connection,
    /// The driver's own tab, which is none of the page's.
    own_tabs: Vec<String>,
}

impl<'a> Pump<'a> {
    pub(in crate::browser) async fn start(client: Client, connection: &'a Connection) -> Result<Self> {
        // The processes are killed, which also works when the driver would not answer a goodbye.
        client.persist().await.map_err(failure)?;
        let mut pump = Self { client, connection, own_tabs: Vec::new() };
        // The driver takes over any page that is attached from its tab, but leaves tabs alone.
        let filter = vec![TargetFilter::Type("tab")];
        let found = pump.execute(GetTargets { filter: filter.clone() }).await?;
        pump.own_tabs = found.target_infos.into_iter().map(|tab| tab.target_id).collect();
        pump.execute(SetDownloadBehavior { behavior: "deny" }).await?;
        // A headless browser has a clipboard of its own. The second of these also allows reading it.
        for allow_without_sanitization in [false, true] {
            let permission = Permission { name: "clipboard-write", allow_without_sanitization };
            pump.execute(SetPermission { permission, setting: "granted" }).await?;
        }
        pump.execute(SetDiscoverTargets { discover: true, filter }).await?;
        Ok(pump)
    }

    /// Returns when the browser or the driver has died.
    pub(in crate::browser) async fn run(&self) {
        let mut last_traffic = Instant::now();
        loop {
            match self.poll().await {
                Ok(true) => last_traffic = Instant::now(),
                Ok(false) => {}
                Err(error) => return tracing::debug!(%error, "lost a browser"),
            }
            // A caller that has just had its response is about to ask again, and would wait for a needless poll.
            if std::mem::take(&mut self.connection.state().outbox.has_responded) {
                let _ = tokio::time::timeout(FOLLOW_UP, self.next_command()).await;
            }
            if self.connection.state().outbox.queue.is_empty() {
                let interval = self.interval(last_traffic.elapsed());
                let _ = tokio::time::timeout(interval, self.connection.wake.notified()).await;
            }
        }
    }

    async fn next_command(&self) {
        while self.connection.state().outbox.queue.is_empty() {
            self.connection.wake.notified().await;
        }
    }

    /// The longer nothing has happened, the longer nothing is likely to.
    fn interval(&self, quiet: Duration) -> Duration {
        let (least, most) = if self.connection.changed.receiver_count() > 0 { (0, 15) } else { (25, 250) };
        (quiet / 8).clamp(Duration::from_millis(least), Duration::from_millis(most))
    }

    /// Returns whether anything was sent or received.
    async fn poll(&self) -> Result<bool> {
        let (queued, poll) = self.connection.state().begin_poll();
        let sent = !queued.is_empty();
        for outgoing in queued {
            self.deliver(outgoing).await?;
        }
        let log: Vec<DriverLogEntry> = self.request("se/log", json!({"type": "devtools"})).await?;
        log.iter().filter_map(|entry| parse(&entry.message)).for_each(|event| self.dispatch(event));
        let mut state = self.connection.state();
        state.polls_done = poll;
        if let Some(reason) = state.closed {
            return Err(Error::Closed(reason));
        }
        self.connection.changed.send_replace(());
        Ok(sent || !log.is_empty())
    }

    async fn deliver(&self, outgoing: Outgoing) -> Result<()> {
        let delivered = match outgoing {
            Outgoing::CreateTab => {
                return self.execute(CreateTarget { url: "about:blank", for_tab: true }).await.map(drop);
            }
            Outgoing::Attach(tab) => {
                let attached = self.execute(AttachToTarget { target_id: tab.clone(), flatten: false }).await;
                attached.map(|attached| self.connection.state().tab_attached(&tab, &attached.session_id))
            }
            Outgoing::Close(target_id) => self.execute(CloseTarget { target_id }).await.map(drop),
            Outgoing::Send { channel, id, message } => {
                let sent =
                    self.execute(SendMessageToTarget { session_id: channel.to_string(), message }).await;
                sent.map(drop).inspect_err(|_| self.connection.state().outbox.abandon(id))
            }
        };
        match delivered {
            // The tab has closed meanwhile.
            Err(Error::Rejected(_)) => Ok(()),
            delivered => delivered,
        }
    }

    fn dispatch(&self, event: DriverEvent) {
        match event {
            DriverEvent::Message { session_id, message } => {
                if let Some(message) = parse(&message) {
                    self.connection.state().receive(&session_id, message);
                }
            }
            DriverEvent::TabCreated { target_info } if self.own_tabs.contains(&target_info.target_id) => {}
            DriverEvent::TabCreated { target_info } => {
                self.connection.state().tab_created(&target_info.target_id)
            }
            DriverEvent::TabDestroyed { target_id } => self.connection.state().tab_destroyed(&target_id),
        }
    }

    /// Runs a command in the driver's own tab.
    async fn execute<C: Command>(&self, command: C) -> Result<C::Response> {
        let body = json!({"cmd": C::METHOD, "params": command});
        self.request("goog/cdp/execute", body).await
    }

    async fn request<T: DeserializeOwned>(&self, path: &'static str, body: Value) -> Result<T> {
        let response =
            tokio::time::timeout(DRIVER_TIMEOUT, self.client.issue_cmd(Extension { path, body })).await;
        let value = response.map_err(|_| Error::Closed(CloseReason::Crashed))?.map_err(failure)?;
        serde_json::from_value(value).map_err(Error::Decode)
    }
}

fn failure(error: CmdError) -> Error {
    match error {
        CmdError::Standard(refusal) => Error::Rejected(refusal.message.into_owned()),
        _ => Error::Closed(CloseReason::Crashed),
    }
}

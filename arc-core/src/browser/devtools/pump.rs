//! Sends what has been queued, and reads what has come back.

use std::time::{Duration, Instant};

use fantoccini::Client;
use fantoccini::error::CmdError;
use fantoccini::wd::WebDriverCompatibleCommand;
use serde_json::{Value, json};
use url::Url;

use super::state::Order;
use super::{Link, str_of};
use crate::browser::error::End;
use crate::browser::{BrowserError, Result};

/// The events of the driver's own tab that it must keep for us.
pub(in crate::browser) const LOGGED_EVENTS: [&str; 3] =
    ["Target.receivedMessageFromTarget", "Target.targetCreated", "Target.targetDestroyed"];

/// Nothing that the driver is asked depends on a page, so only a dead browser takes this long.
const DRIVER_DEADLINE: Duration = Duration::from_secs(30);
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

#[derive(Debug)]
pub(in crate::browser) struct Pump<'a> {
    client: Client,
    link: &'a Link,
    /// The driver's own tab, which is none of the agent's.
    own_tabs: Vec<String>,
}

impl<'a> Pump<'a> {
    pub(in crate::browser) async fn start(client: Client, link: &'a Link) -> Result<Self> {
        // The processes are killed, which also works when the driver would not answer a goodbye.
        client.persist().await.map_err(failure)?;
        let mut pump = Self { client, link, own_tabs: Vec::new() };
        // The driver takes over any page that is attached from its tab, but leaves tabs alone.
        let tabs = json!([{"type": "tab"}]);
        let found = pump.devtools("Target.getTargets", json!({"filter": tabs})).await?;
        let found = found["targetInfos"].as_array().into_iter().flatten();
        pump.own_tabs = found.map(|tab| str_of(&tab["targetId"]).to_owned()).collect();
        pump.devtools("Browser.setDownloadBehavior", json!({"behavior": "deny"})).await?;
        pump.devtools("Target.setDiscoverTargets", json!({"discover": true, "filter": tabs})).await?;
        Ok(pump)
    }

    /// Returns when the browser or the driver has died.
    pub(in crate::browser) async fn run(&self) {
        let mut last_traffic = Instant::now();
        loop {
            match self.turn().await {
                Ok(true) => last_traffic = Instant::now(),
                Ok(false) => {}
                Err(error) => return tracing::debug!(%error, "lost a browser"),
            }
            // A caller that has just had its answer is about to ask again, and would wait for a needless poll.
            if std::mem::take(&mut self.link.state().has_answered) {
                let _ = tokio::time::timeout(FOLLOW_UP, self.next_order()).await;
            }
            if self.link.state().orders.is_empty() {
                let _ =
                    tokio::time::timeout(self.nap(last_traffic.elapsed()), self.link.wake.notified()).await;
            }
        }
    }

    async fn next_order(&self) {
        while self.link.state().orders.is_empty() {
            self.link.wake.notified().await;
        }
    }

    /// The longer nothing has happened, the longer nothing is likely to.
    fn nap(&self, quiet: Duration) -> Duration {
        let (least, most) = if self.link.changed.receiver_count() > 0 { (0, 15) } else { (25, 250) };
        (quiet / 8).clamp(Duration::from_millis(least), Duration::from_millis(most))
    }

    /// Returns whether anything was sent or received.
    async fn turn(&self) -> Result<bool> {
        let (orders, poll) = self.link.state().begin_poll();
        let sent = !orders.is_empty();
        for order in orders {
            self.carry_out(order).await?;
        }
        let log = self.driver("se/log", json!({"type": "devtools"})).await?;
        let entries = log.as_array().map(Vec::as_slice).unwrap_or_default();
        for event in entries.iter().filter_map(|entry| parse(str_of(&entry["message"]))) {
            self.dispatch(str_of(&event["method"]), &event["params"]);
        }
        let mut state = self.link.state();
        state.polls_done = poll;
        if let Some(end) = state.ended {
            return Err(BrowserError::Ended(end));
        }
        self.link.changed.send_replace(());
        Ok(sent || !entries.is_empty())
    }

    async fn carry_out(&self, order: Order) -> Result<()> {
        let (method, params) = match &order {
            Order::CreateTab => ("Target.createTarget", json!({"url": "about:blank", "forTab": true})),
            Order::Attach(tab) => ("Target.attachToTarget", json!({"targetId": tab, "flatten": false})),
            Order::Close(tab) => ("Target.closeTarget", json!({"targetId": tab})),
            Order::Send { channel, message, .. } => {
                ("Target.sendMessageToTarget", json!({"sessionId": &**channel, "message": message}))
            }
        };
        match (order, self.devtools(method, params).await) {
            (Order::Attach(tab), Ok(answer)) => {
                self.link.state().tab_attached(&tab, str_of(&answer["sessionId"]))
            }
            (_, Ok(_)) => {}
            // The tab has closed meanwhile.
            (Order::Send { id, .. }, Err(BrowserError::Rejected(_))) => self.link.state().abandon(id),
            (Order::Attach(_) | Order::Close(_), Err(BrowserError::Rejected(_))) => {}
            (_, Err(error)) => return Err(error),
        }
        Ok(())
    }

    fn dispatch(&self, method: &str, params: &Value) {
        match method {
            "Target.receivedMessageFromTarget" => {
                if let Some(message) = parse(str_of(&params["message"])) {
                    self.link.state().receive(str_of(&params["sessionId"]), message);
                }
            }
            "Target.targetCreated" => {
                let tab = str_of(&params["targetInfo"]["targetId"]);
                if !self.own_tabs.iter().any(|own| own == tab) {
                    self.link.state().tab_created(tab);
                }
            }
            "Target.targetDestroyed" => self.link.state().tab_destroyed(str_of(&params["targetId"])),
            _ => {}
        }
    }

    async fn devtools(&self, method: &str, params: Value) -> Result<Value> {
        self.driver("goog/cdp/execute", json!({"cmd": method, "params": params})).await
    }

    async fn driver(&self, path: &'static str, body: Value) -> Result<Value> {
        let answer =
            tokio::time::timeout(DRIVER_DEADLINE, self.client.issue_cmd(Extension { path, body })).await;
        answer.map_err(|_| BrowserError::Ended(End::Crashed))?.map_err(failure)
    }
}

fn failure(error: CmdError) -> BrowserError {
    match error {
        CmdError::Standard(refusal) => BrowserError::Rejected(refusal.message.into_owned()),
        _ => BrowserError::Ended(End::Crashed),
    }
}

/// JSON from a browser, whose strings may hold half of a surrogate pair.
pub(in crate::browser) fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json))).ok()
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, false),
            (Some(unit), _) => (6, (0xd800..=0xdfff).contains(&unit)),
            (None, _) => (rest.ceil_char_boundary(2), false),
        };
        mended.push_str(if is_lone { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let parsed = parse(r#"["a\ud800", "\ud83d\ude00\ude00", "\\ud800\n"]"#);
        assert_eq!(parsed, Some(json!(["a\u{fffd}", "😀\u{fffd}", "\\ud800\n"])));
    }
}

//! What is known of one browser, and what is still to be said to it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::journal::Journal;
use super::network::Network;
use super::tabs::Tabs;
use super::{Answer, Dialog, console, kept, pump, str_of};
use crate::browser::error::End;
use crate::browser::{BrowserError, Result};
use crate::policy::ReservedPorts;

/// The id of the command that asks a new tab where it is. The others are counted from here.
pub(super) const INTRODUCTION: u64 = 1;
const MAX_DIALOG_BYTES: usize = 2000;

/// The way to a tab or, with a `session`, to a page, frame or worker in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::browser) struct Route {
    pub(super) channel: Arc<str>,
    pub(super) session: Option<Arc<str>>,
}

#[derive(Debug)]
pub(super) enum Order {
    CreateTab,
    Attach(String),
    Close(String),
    Send { channel: Arc<str>, id: u64, message: String },
}

#[derive(Debug)]
pub(in crate::browser) struct OpenDialog {
    pub route: Route,
    pub dialog: Dialog,
    /// What a prompt answers if it is given no text.
    pub default: String,
}

#[derive(Debug)]
pub(in crate::browser) struct State {
    pub(super) ended: Option<End>,
    pub(super) reserved: ReservedPorts,
    pub(super) tabs: Tabs,
    pub(super) network: Network,
    pub journal: Journal,
    pub dialogs: Vec<OpenDialog>,
    /// Something that the page tried and was denied, which the call at hand must own up to.
    pub denied: Option<BrowserError>,
    pub(super) orders: Vec<Order>,
    answers: HashMap<u64, oneshot::Sender<Result<Value>>>,
    /// A waiting call has been answered since the pump last looked.
    pub(super) has_answered: bool,
    last_id: u64,
    pub(super) polls_begun: u64,
    pub(super) polls_done: u64,
}

impl State {
    pub(super) fn new(reserved: ReservedPorts) -> Self {
        Self {
            ended: None,
            reserved,
            tabs: Tabs::default(),
            network: Network::default(),
            journal: Journal::default(),
            dialogs: Vec::new(),
            denied: None,
            orders: vec![Order::CreateTab],
            answers: HashMap::new(),
            has_answered: false,
            last_id: INTRODUCTION,
            polls_begun: 0,
            polls_done: 0,
        }
    }

    pub(in crate::browser) fn dialog(&self) -> Option<Dialog> {
        self.dialogs.first().map(|open| open.dialog.clone())
    }

    /// Queues a command whose answer is of no interest.
    pub(in crate::browser) fn tell(&mut self, route: &Route, method: &str, params: Value) {
        self.last_id += 1;
        self.queue(route, self.last_id, method, params);
    }

    pub(super) fn ask(&mut self, route: &Route, method: &str, params: Value) -> Answer {
        self.tell(route, method, params);
        let (sender, answer) = oneshot::channel();
        self.answers.insert(self.last_id, sender);
        answer
    }

    pub(super) fn queue(&mut self, route: &Route, id: u64, method: &str, params: Value) {
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = &route.session {
            message["sessionId"] = (**session).into();
        }
        self.orders.push(Order::Send {
            channel: Arc::clone(&route.channel),
            id,
            message: message.to_string(),
        });
    }

    pub(super) fn abandon(&mut self, id: u64) {
        self.answers.remove(&id);
    }

    /// The orders to carry out before the next poll, and that poll's number.
    pub(super) fn begin_poll(&mut self) -> (Vec<Order>, u64) {
        self.answers.retain(|_, sender| !sender.is_closed());
        self.follow_reserved_ports();
        self.rescue_silent_popup();
        self.polls_begun += 1;
        (std::mem::take(&mut self.orders), self.polls_begun)
    }

    pub(super) fn receive(&mut self, channel: &str, mut message: Value) {
        let route = Route { channel: channel.into(), session: message["sessionId"].as_str().map(Arc::from) };
        match message["id"].as_u64() {
            None => self.on_event(&route, str_of(&message["method"]), &message["params"]),
            Some(INTRODUCTION) => self.tab_introduced(&route, &message["result"]["frameTree"]["frame"]),
            Some(id) => {
                let answer = match message["error"]["message"].as_str() {
                    Some(cause) => Err(BrowserError::Rejected(kept(cause, 300))),
                    None => Ok(message["result"].take()),
                };
                self.has_answered |=
                    self.answers.remove(&id).is_some_and(|sender| sender.send(answer).is_ok());
            }
        }
    }

    fn on_event(&mut self, route: &Route, method: &str, params: &Value) {
        match method {
            "Runtime.consoleAPICalled" => self.journal.log(console::called(params)),
            "Runtime.exceptionThrown" => self.journal.log(Some(console::thrown(params))),
            "Log.entryAdded" => self.journal.log(console::logged(&params["entry"])),
            "Runtime.bindingCalled" => {
                self.on_report(&pump::parse(str_of(&params["payload"])).unwrap_or_default())
            }
            "Page.javascriptDialogOpening" => {
                let message = kept(str_of(&params["message"]), MAX_DIALOG_BYTES);
                let dialog = Dialog { kind: str_of(&params["type"]).to_owned(), message };
                let default = kept(str_of(&params["defaultPrompt"]), 1 << 20);
                self.dialogs.retain(|open| open.route != *route);
                self.dialogs.push(OpenDialog { route: route.clone(), dialog, default });
                self.tabs.expected = None;
            }
            "Page.javascriptDialogClosed" => self.dialogs.retain(|open| open.route != *route),
            "Page.fileChooserOpened" => self.denied = Some(BrowserError::Upload),
            "Page.downloadWillBegin" => self.denied = Some(BrowserError::Download),
            _ if method.starts_with("Network.") || method.starts_with("Fetch.") => {
                self.on_network_event(route, method, params);
            }
            _ => self.on_tab_event(route, method, params),
        }
    }

    /// What the watcher says.
    fn on_report(&mut self, report: &Value) {
        let count = report["count"].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(1);
        match str_of(&report["kind"]) {
            "console" => self.journal.log(Some(console::held_back(report, count))),
            "omitted" => self.journal.omit(report["level"] == "error", count),
            "refused" => self.refuse(str_of(&report["url"])),
            "download" => self.denied = Some(BrowserError::Download),
            _ => {}
        }
    }
}

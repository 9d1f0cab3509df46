//! What is still to be sent to the browser, and who waits for a response.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::oneshot;

use super::protocol::commands::{Command, GetFrameTree};
use crate::browser::error::{Error, Result};

/// The id of the command that asks a new tab where it is. The others are counted from here.
pub(super) const FIRST_FRAME_TREE: u64 = 1;

/// The way to a tab or, with a `session`, to a page, frame or worker in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::browser) struct Route {
    pub(super) channel: Arc<str>,
    pub(super) session: Option<Arc<str>>,
}

/// The response to a command, once it has come.
#[derive(Debug)]
pub(in crate::browser) struct Pending<T>(oneshot::Receiver<Result<Value>>, PhantomData<fn() -> T>);

impl<T: DeserializeOwned> Pending<T> {
    /// `None` until it has come. A tab that has closed gives [`Error::Interrupted`].
    pub(in crate::browser) fn poll(&mut self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(response) => {
                Some(response.and_then(|value| serde_json::from_value(value).map_err(Error::Decode)))
            }
            Err(oneshot::error::TryRecvError::Empty) => None,
            Err(oneshot::error::TryRecvError::Closed) => Some(Err(Error::Interrupted)),
        }
    }
}

#[derive(Debug)]
pub(super) enum Outgoing {
    CreateTab,
    Attach(String),
    Close(String),
    Send { channel: Arc<str>, id: u64, message: String },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a, C> {
    id: u64,
    method: &'static str,
    params: C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Debug)]
pub(in crate::browser) struct Outbox {
    pub(super) queue: Vec<Outgoing>,
    waiting: HashMap<u64, oneshot::Sender<Result<Value>>>,
    last_id: u64,
    /// A caller has had its response since the pump last looked.
    pub(super) has_responded: bool,
}

impl Outbox {
    pub(super) fn new() -> Self {
        Self {
            queue: vec![Outgoing::CreateTab],
            waiting: HashMap::new(),
            last_id: FIRST_FRAME_TREE,
            has_responded: false,
        }
    }

    /// Queues a command whose response is of no interest.
    pub(in crate::browser) fn post(&mut self, route: &Route, command: impl Command) {
        self.last_id += 1;
        self.push(route, self.last_id, command);
    }

    pub(super) fn request<C: Command>(&mut self, route: &Route, command: C) -> Pending<C::Response> {
        self.post(route, command);
        let (sender, response) = oneshot::channel();
        self.waiting.insert(self.last_id, sender);
        Pending(response, PhantomData)
    }

    pub(super) fn request_first_frame_tree(&mut self, route: &Route) {
        self.push(route, FIRST_FRAME_TREE, GetFrameTree {});
    }

    pub(super) fn respond(&mut self, id: u64, response: Result<Value>) {
        self.has_responded |= self.waiting.remove(&id).is_some_and(|sender| sender.send(response).is_ok());
    }

    pub(super) fn abandon(&mut self, id: u64) {
        self.waiting.remove(&id);
    }

    pub(super) fn take(&mut self) -> Vec<Outgoing> {
        self.waiting.retain(|_, sender| !sender.is_closed());
        std::mem::take(&mut self.queue)
    }

    fn push<C: Command>(&mut self, route: &Route, id: u64, params: C) {
        let envelope = Envelope { id, method: C::METHOD, params, session_id: route.session.as_deref() };
        let message = serde_json::to_string(&envelope).expect("a command has only strings for keys");
        self.queue.push(Outgoing::Send { channel: Arc::clone(&route.channel), id, message });
    }
}

use std::path::Path;

use arc_core::tools::Reply;
use arc_core::{Access, Agent, Envelope, Error, Host, Room};
use serde_json::Value;

use crate::Folder;

/// A host with no state directory, and one room with one agent.
#[derive(Debug)]
pub struct Fixture {
    pub agent: Agent,
    pub room: Room,
    pub host: Host,
    pub folder: Folder,
}

impl Fixture {
    pub fn new(folder: Folder) -> Self {
        Self::on(Host::builder().build().unwrap(), folder)
    }

    pub fn on(host: Host, folder: Folder) -> Self {
        let room = host.room(folder.path()).unwrap();
        Self { agent: room.agent("tester"), room, host, folder }
    }

    /// The same, with Full Access.
    pub async fn full(self) -> Self {
        self.room.set_access(Access::Full).await.unwrap();
        self
    }

    /// The same, sealed.
    pub async fn sealed(self) -> Self {
        self.room.set_access(Access::Sealed).await.unwrap();
        self
    }

    /// Another room of the same host.
    pub async fn neighbour(&self, folder: impl AsRef<Path>, access: Access) -> Room {
        let room = self.host.room(folder).unwrap();
        room.set_access(access).await.unwrap();
        room
    }
}

/// How many tools a room in a Git repository lists.
pub fn tool_count() -> usize {
    arc_core::tools::built_in().map(|(_, spec)| spec.name).collect::<std::collections::HashSet<_>>().len()
}

/// The o200k count by another implementation than Arc's.
pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().count_ordinary(text)
}

/// JSON calls that also check the token cap of every reply.
#[expect(async_fn_in_trait, reason = "no caller needs the futures to be `Send`")]
pub trait Calls {
    async fn envelope(&self, tool: &str, arguments: Value) -> Envelope;

    async fn ok(&self, tool: &str, arguments: Value) -> Reply<Value> {
        let outcome = self.envelope(tool, arguments.clone()).await.into_result();
        outcome.unwrap_or_else(|error| panic!("{tool} {arguments:.300} got {}: {error}", error.code()))
    }

    async fn refused(&self, tool: &str, arguments: Value) -> Error {
        match self.envelope(tool, arguments.clone()).await.into_result() {
            Ok(reply) => panic!("{tool} {arguments:.300} was not refused: {:.500}", reply.text),
            Err(error) => error,
        }
    }

    /// Every page of a result. Each must print the cursor that leads on from it.
    async fn pages(&self, tool: &str, mut arguments: Value) -> Vec<Reply<Value>> {
        let mut pages = Vec::new();
        loop {
            let page = self.ok(tool, arguments.clone()).await;
            let next = page.data["next_cursor"].clone();
            assert!(
                next.as_str().is_none_or(|cursor| page.text.contains(cursor)),
                "the cursor is not printed"
            );
            pages.push(page);
            if next.is_null() {
                return pages;
            }
            assert_ne!(arguments["cursor"], next, "paging makes no progress");
            arguments["cursor"] = next;
        }
    }

    /// The items under `key` of every page.
    async fn every(&self, tool: &str, key: &str, arguments: Value) -> Vec<Value> {
        let pages = self.pages(tool, arguments).await;
        pages.iter().flat_map(|page| page.data[key].as_array().unwrap().clone()).collect()
    }
}

impl Calls for Agent {
    async fn envelope(&self, tool: &str, arguments: Value) -> Envelope {
        let envelope = self.call_json(tool, arguments).await;
        let text = envelope.text();
        assert!(text.len() <= 6000 || tokens(&text) <= 6000, "{tool} gave {} tokens", tokens(&text));
        assert!(text.len() <= 38_000, "{tool} gave {} bytes", text.len());
        envelope
    }
}

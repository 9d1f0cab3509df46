//! Calls into the readers: the scripts that live in isolated worlds of the current document and its frames.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::memory::{Element, World};
use super::state::Page;
use crate::browser::devtools::commands::{
    Argument, CallFunctionOn, Command, CreateIsolatedWorld, Evaluate, Evaluated, ResolveNode,
};
use crate::browser::devtools::remote::RemoteObject;
use crate::browser::devtools::{self, Document, Pending, RESPONSE_TIMEOUT, Route};
use crate::browser::refusal::Refusal;
use crate::browser::tree::node::NodeId;
use crate::browser::{Error, Result, script};

/// How often a call is repeated for a page that navigates under it.
pub(super) const MAX_TRIES: usize = 10;

#[derive(Deserialize)]
enum Answer<T> {
    Ok(T),
    Err(Refused),
}

#[derive(Deserialize)]
struct Refused {
    #[serde(flatten)]
    refusal: Refusal,
    /// Which of the call's targets it is about.
    #[serde(default)]
    field: usize,
}

impl Page {
    /// The current document, once it can answer.
    pub(super) async fn document(&self) -> Result<Document> {
        let ready = self.connection.wait_until(self.deadline, |state| match state.dialog() {
            Some(dialog) => Some(Err(Error::DialogOpen(dialog))),
            None => state.document().map(Ok),
        });
        ready.await?.unwrap_or_else(|| Err(Error::StillLoading(self.loading().unwrap_or_default())))
    }

    /// Calls one of the reader's functions, which acts on `targets`. It runs in the frame of the first.
    pub(super) async fn call_reader<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: Value,
        targets: &[Element],
    ) -> Result<T> {
        for _ in 0..MAX_TRIES {
            let document = self.document().await?;
            let asked = self.send_to_reader(&document, name, &arguments, targets).await;
            match async { self.reader_response(&document, asked?, targets).await }.await {
                Err(Error::Interrupted) => {}
                Err(Error::Rejected(_)) => self.forget_world(targets.first()).await?,
                outcome => return outcome,
            }
        }
        Err(Error::Interrupted)
    }

    /// Sends a call to the reader of that document alone, or of the frame in it that holds the first of the
    /// `targets`. It does not wait for the answer.
    pub(super) async fn send_to_reader(
        &mut self,
        document: &Document,
        name: &str,
        arguments: &Value,
        targets: &[Element],
    ) -> Result<Pending<Evaluated>> {
        let world = self.world_for(document, targets.first()).await?;
        // Each reader numbers its own nodes, so another's number would stand for some other node.
        if let Some(stranger) = targets.iter().find(|target| target.handle.id.world != world.id) {
            return Err(Error::argument("on", format!("{stranger} is in another frame than {}", targets[0])));
        }
        Ok(self.send_to_world(&world, name, arguments))
    }

    pub(super) async fn reader_response<T: DeserializeOwned>(
        &self,
        document: &Document,
        asked: Pending<Evaluated>,
        targets: &[Element],
    ) -> Result<T> {
        let answer = evaluated(self.connection.response(document, asked, RESPONSE_TIMEOUT).await?)?;
        let json = answer.value.as_str().unwrap_or_default();
        let unreadable = || serde_json::from_str(json).map_err(Error::Decode);
        match devtools::parse(json).map_or_else(unreadable, Ok)? {
            Answer::Ok(value) => Ok(value),
            Answer::Err(Refused { refusal, field }) => Err(match targets.get(field) {
                Some(target) => Error::Refused { target: target.to_string(), refusal },
                None => Error::StaleCursor,
            }),
        }
    }

    /// Calls one reader, once.
    pub(super) async fn call_world<T: DeserializeOwned>(
        &self,
        world: &World,
        name: &str,
        arguments: &Value,
        targets: &[Element],
    ) -> Result<T> {
        self.reader_response(&world.document, self.send_to_world(world, name, arguments), targets).await
    }

    pub(super) fn send_to_world(&self, world: &World, name: &str, arguments: &Value) -> Pending<Evaluated> {
        let arguments = vec![Argument::Value(name.into()), Argument::Value(arguments.clone())];
        self.connection.send(
            &world.route,
            on_entry(world, "function (name, args) { return this.call(name, args); }", arguments),
        )
    }

    /// Sends a command to the process that has a reader's document.
    pub(super) async fn command<C: Command>(&self, world: &World, command: C) -> Result<C::Response> {
        self.connection
            .response(&world.document, self.connection.send(&world.route, command), RESPONSE_TIMEOUT)
            .await
    }

    pub(super) fn world(&self, id: u64) -> Option<World> {
        self.memory.worlds.iter().find(|world| world.id == id).cloned()
    }

    /// The reader that holds an element or, without one, that of the document, which is loaded if need be.
    pub(super) async fn world_for(&mut self, document: &Document, target: Option<&Element>) -> Result<World> {
        if !self.connection.state().is_current(document) {
            return Err(Error::Interrupted);
        }
        if self.memory.worlds.first().is_some_and(|top| top.document != *document) {
            self.memory.worlds.clear();
        }
        if let Some(target) = target {
            let gone = || Error::Refused { target: target.to_string(), refusal: Refusal::Gone };
            return self.world(target.handle.id.world).ok_or_else(gone);
        }
        match self.memory.worlds.first() {
            Some(top) => Ok(top.clone()),
            None => {
                self.end_refs();
                self.load_reader(document, document.route.clone(), document.frame.clone(), None).await
            }
        }
    }

    /// Drops a reader whose document has gone, and waits for the news of that.
    pub(super) async fn forget_world(&mut self, target: Option<&Element>) -> Result<()> {
        let frame = target
            .and_then(|target| self.world(target.handle.id.world))
            .filter(|world| world.owner.is_some());
        self.memory.worlds.retain(|world| frame.as_ref().is_some_and(|frame| frame.id != world.id));
        self.connection.sync().await
    }

    pub(super) async fn load_reader(
        &mut self,
        document: &Document,
        route: Route,
        frame_id: String,
        owner: Option<NodeId>,
    ) -> Result<World> {
        self.memory.worlds_made += 1;
        let id = self.memory.worlds_made;
        let mut world =
            World { id, document: document.clone(), route, context: 0, entry: String::new(), owner };
        let create = CreateIsolatedWorld { frame_id, world_name: script::WORLD };
        world.context = self.command(&world, create).await?.execution_context_id;
        let load =
            Evaluate { expression: script::reader(), context_id: Some(world.context), await_promise: false };
        world.entry = evaluated(self.command(&world, load).await?)?.object_id.unwrap_or_default();
        // A context's number may mean another in the next process.
        if !self.connection.state().is_current(document) {
            return Err(Error::Interrupted);
        }
        self.memory.worlds.push(world.clone());
        Ok(world)
    }

    /// Shows a reader the closed shadow roots of the elements that it suspects of having one.
    /// Returns whether there were any.
    pub(super) async fn open_closed_roots(&self, world: &World) -> Result<bool> {
        let deep = json!({"serialization": "deep", "maxDepth": 2, "additionalParameters": {"includeShadowTree": "all"}});
        let take = on_entry(world, "function () { return this.takeSuspects(); }", Vec::new());
        let suspects =
            self.command(world, CallFunctionOn { serialization_options: Some(deep), ..take }).await?;
        let hosts = suspects.result.deep_serialized_value["value"].as_array().into_iter().flatten();
        let roots =
            hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
        let resolve = |root: &Value| {
            let node = ResolveNode {
                backend_node_id: root["backendNodeId"].as_u64()?,
                execution_context_id: world.context,
            };
            Some(self.connection.send(&world.route, node))
        };
        let mut arguments = Vec::new();
        for pending in roots.filter_map(resolve).collect::<Vec<_>>() {
            let root = self.connection.response(&world.document, pending, RESPONSE_TIMEOUT).await?;
            arguments.extend(root.object.object_id.map(Argument::ObjectId));
        }
        if arguments.is_empty() {
            return Ok(false);
        }
        self.command(world, on_entry(world, "function (...roots) { this.adopt(...roots); }", arguments))
            .await
            .map(|_| true)
    }
}

pub(super) fn on_entry(
    world: &World,
    function_declaration: &'static str,
    arguments: Vec<Argument>,
) -> CallFunctionOn {
    CallFunctionOn {
        object_id: world.entry.clone(),
        function_declaration,
        arguments,
        serialization_options: None,
    }
}

pub(super) fn evaluated(response: Evaluated) -> Result<RemoteObject> {
    match response.exception_details {
        Some(details) => Err(Error::Script(details.exception.description.unwrap_or(details.text))),
        None => Ok(response.result),
    }
}

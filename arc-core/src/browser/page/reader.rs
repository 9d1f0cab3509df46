//! Calls into the reader, the script that lives in an isolated world of the current document.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::refs::Ref;
use super::state::Page;
use crate::browser::devtools::commands::{
    Argument, CallFunctionOn, CreateIsolatedWorld, Evaluate, Evaluated, ResolveNode,
};
use crate::browser::devtools::remote::RemoteObject;
use crate::browser::devtools::{self, Document, Pending, RESPONSE_TIMEOUT};
use crate::browser::refusal::Refusal;
use crate::browser::{Error, Result, script};

/// How often a call is repeated for a page that navigates under it.
const MAX_TRIES: usize = 10;

#[derive(Debug, Clone)]
pub(super) struct World {
    document: Document,
    context: u64,
    /// The reader's `entry` object.
    entry: String,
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

    /// Calls one of the reader's functions, which acts on `targets`.
    pub(super) async fn call_reader<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: Value,
        targets: &[Ref],
    ) -> Result<T> {
        for _ in 0..MAX_TRIES {
            let document = self.document().await?;
            let asked = self.send_to_reader(&document, name, &arguments).await;
            match async { self.reader_response(&document, asked?, targets).await }.await {
                Err(Error::Interrupted) => {}
                // The document has gone, and the news of that is on its way.
                Err(Error::Rejected(_)) => {
                    self.world = None;
                    self.connection.sync().await?;
                }
                outcome => return outcome,
            }
        }
        Err(Error::Interrupted)
    }

    /// Shows the reader the closed shadow roots of the elements that it suspects of having one.
    /// Returns whether there were any.
    pub(super) async fn open_closed_roots(&mut self) -> Result<bool> {
        let Some(World { document, context, entry }) = self.world.clone() else { return Ok(false) };
        let connection = &self.connection;
        let deep = json!({"serialization": "deep", "maxDepth": 2, "additionalParameters": {"includeShadowTree": "all"}});
        let call = CallFunctionOn {
            object_id: entry.clone(),
            function_declaration: "function () { return this.takeSuspects(); }",
            arguments: Vec::new(),
            serialization_options: Some(deep),
        };
        let suspects = connection.call(&document, call).await?.result.deep_serialized_value;
        let hosts = suspects["value"].as_array().into_iter().flatten();
        let roots =
            hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
        let resolve = |root: &Value| {
            let node = ResolveNode {
                backend_node_id: root["backendNodeId"].as_u64()?,
                execution_context_id: context,
            };
            Some(connection.send(&document.route, node))
        };
        let mut arguments = Vec::new();
        for pending in roots.filter_map(resolve).collect::<Vec<_>>() {
            let root = connection.response(&document, pending, RESPONSE_TIMEOUT).await?;
            arguments.extend(root.object.object_id.map(Argument::ObjectId));
        }
        if arguments.is_empty() {
            return Ok(false);
        }
        let function_declaration = "function (...roots) { this.adopt(...roots); }";
        let call =
            CallFunctionOn { object_id: entry, function_declaration, arguments, serialization_options: None };
        connection.call(&document, call).await.map(|_| true)
    }

    /// Sends a call to the reader of that document alone, and does not wait for its answer.
    pub(super) async fn send_to_reader(
        &mut self,
        document: &Document,
        name: &str,
        arguments: &Value,
    ) -> Result<Pending<Evaluated>> {
        if !self.connection.state().is_current(document) {
            return Err(Error::Interrupted);
        }
        let call = CallFunctionOn {
            object_id: self.entry(document).await?,
            function_declaration: "function (name, args) { return this.call(name, args); }",
            arguments: vec![Argument::Value(name.into()), Argument::Value(arguments.clone())],
            serialization_options: None,
        };
        Ok(self.connection.send(&document.route, call))
    }

    pub(super) async fn reader_response<T: DeserializeOwned>(
        &self,
        document: &Document,
        asked: Pending<Evaluated>,
        targets: &[Ref],
    ) -> Result<T> {
        let answer = evaluated(self.connection.response(document, asked, RESPONSE_TIMEOUT).await?)?;
        decode(devtools::parse(answer.value.as_str().unwrap_or_default()).unwrap_or_default(), targets)
    }

    async fn entry(&mut self, document: &Document) -> Result<String> {
        if let Some(world) = self.world.as_ref().filter(|world| world.document == *document) {
            return Ok(world.entry.clone());
        }
        // Handles are the old reader's, and the new one would give them to other nodes.
        self.end_refs();
        let world = CreateIsolatedWorld { frame_id: document.frame.clone(), world_name: "arc" };
        let context = self.connection.call(document, world).await?.execution_context_id;
        let load = Evaluate { expression: script::reader(), context_id: Some(context), await_promise: false };
        let entry = evaluated(self.connection.call(document, load).await?)?.object_id.unwrap_or_default();
        // A context's number may mean another in the next process.
        if !self.connection.state().is_current(document) {
            return Err(Error::Interrupted);
        }
        self.world = Some(World { document: document.clone(), context, entry: entry.clone() });
        Ok(entry)
    }
}

fn evaluated(response: Evaluated) -> Result<RemoteObject> {
    match response.exception_details {
        Some(details) => Err(Error::Script(details.exception.description.unwrap_or(details.text))),
        None => Ok(response.result),
    }
}

fn decode<T: DeserializeOwned>(answer: Value, targets: &[Ref]) -> Result<T> {
    let answer: Result<T, Refused> = serde_json::from_value(answer).map_err(crate::Error::internal)?;
    answer.map_err(|Refused { refusal, field }| match targets.get(field) {
        Some(&target) => Error::Refused { target: target.to_string(), refusal },
        None => Error::StaleCursor,
    })
}

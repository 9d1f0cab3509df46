//! Calls into the reader, the script that lives in an isolated world of the current document.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Ref, Visit};
use crate::browser::devtools::{self, ANSWER_DEADLINE, Answer, Place, str_of};
use crate::browser::error::Refusal;
use crate::browser::{BrowserError, Result, script};
use crate::error::Error;

/// How often a call is repeated for a page that navigates under it.
const MAX_TRIES: usize = 10;

#[derive(Debug, Clone)]
pub(super) struct World {
    place: Place,
    context: Value,
    /// The reader's `entry` object.
    entry: Value,
}

#[derive(Deserialize)]
struct Refused {
    #[serde(flatten)]
    refusal: Refusal,
    /// Which of the call's targets it is about.
    #[serde(default)]
    field: usize,
}

impl Visit {
    /// The current document, once it can answer.
    pub(super) async fn place(&self) -> Result<Place> {
        let ready = self.link().until(self.patience, |state| match state.dialog() {
            Some(dialog) => Some(Err(BrowserError::DialogOpen(dialog))),
            None => state.place().map(Ok),
        });
        ready.await?.unwrap_or_else(|| Err(BrowserError::StillLoading(self.loading().unwrap_or_default())))
    }

    /// Calls one of the reader's functions, which acts on `targets`.
    pub(super) async fn read<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: Value,
        targets: &[Ref],
    ) -> Result<T> {
        for _ in 0..MAX_TRIES {
            let place = self.place().await?;
            let asked = self.ask_reader(&place, name, &arguments).await;
            match async { self.hear_reader(&place, asked?, targets).await }.await {
                Err(BrowserError::Interrupted) => {}
                // The document has gone, and the news of that is on its way.
                Err(BrowserError::Rejected(_)) => {
                    self.memory.world = None;
                    self.link().catch_up().await?;
                }
                outcome => return outcome,
            }
        }
        Err(BrowserError::Interrupted)
    }

    /// Shows the reader the closed shadow roots of the elements that it suspects of having one.
    /// Returns whether there were any.
    pub(super) async fn open_closed_roots(&mut self) -> Result<bool> {
        let Some(World { place, context, entry }) = self.memory.world.clone() else { return Ok(false) };
        let link = self.link();
        let deep = json!({"serialization": "deep", "maxDepth": 2, "additionalParameters": {"includeShadowTree": "all"}});
        let call = json!({
            "objectId": entry,
            "functionDeclaration": "function () { return this.takeSuspects(); }",
            "serializationOptions": deep,
        });
        let suspects = link.ask(&place, "Runtime.callFunctionOn", call).await?;
        let hosts = suspects["result"]["deepSerializedValue"]["value"].as_array().into_iter().flatten();
        let roots =
            hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
        let resolve = |root: &Value| {
            let node = json!({"backendNodeId": root["backendNodeId"], "executionContextId": context});
            link.send(&place.route, "DOM.resolveNode", node)
        };
        let mut arguments = Vec::new();
        for answer in roots.map(resolve).collect::<Vec<_>>() {
            let root = link.answer(&place, answer, ANSWER_DEADLINE).await?;
            arguments.push(json!({"objectId": root["object"]["objectId"]}));
        }
        if arguments.is_empty() {
            return Ok(false);
        }
        let adopt = "function (...roots) { this.adopt(...roots); }";
        let call = json!({"objectId": entry, "functionDeclaration": adopt, "arguments": arguments});
        link.ask(&place, "Runtime.callFunctionOn", call).await.map(|_| true)
    }

    /// Sends a call to the reader of that document alone, and does not wait for its answer.
    pub(super) async fn ask_reader(
        &mut self,
        place: &Place,
        name: &str,
        arguments: &Value,
    ) -> Result<Answer> {
        if !self.link().state().is_at(place) {
            return Err(BrowserError::Interrupted);
        }
        let call = json!({
            "objectId": self.entry(place).await?,
            "functionDeclaration": "function (name, args) { return this.call(name, args); }",
            "arguments": [{"value": name}, {"value": arguments}],
        });
        Ok(self.link().send(&place.route, "Runtime.callFunctionOn", call))
    }

    pub(super) async fn hear_reader<T: DeserializeOwned>(
        &self,
        place: &Place,
        asked: Answer,
        targets: &[Ref],
    ) -> Result<T> {
        let answer = evaluated(self.link().answer(place, asked, ANSWER_DEADLINE).await?)?;
        decode(devtools::parse(str_of(&answer["value"])).unwrap_or_default(), targets)
    }

    async fn entry(&mut self, place: &Place) -> Result<Value> {
        if let Some(world) = self.memory.world.as_ref().filter(|world| world.place == *place) {
            return Ok(world.entry.clone());
        }
        // Handles are the old reader's, and the new one would give them to other nodes.
        self.memory.snapshot = None;
        let world = json!({"frameId": place.frame, "worldName": "arc"});
        let context =
            self.link().ask(place, "Page.createIsolatedWorld", world).await?["executionContextId"].take();
        let load = json!({"expression": script::reader(), "contextId": context});
        let entry = evaluated(self.link().ask(place, "Runtime.evaluate", load).await?)?["objectId"].take();
        // A context's number may mean another in the next process.
        if !self.link().state().is_at(place) {
            return Err(BrowserError::Interrupted);
        }
        self.memory.world = Some(World { place: place.clone(), context, entry: entry.clone() });
        Ok(entry)
    }
}

fn evaluated(mut answer: Value) -> Result<Value> {
    match answer.get("exceptionDetails") {
        Some(details) => Err(BrowserError::Script(str_of(&details["exception"]["description"]).to_owned())),
        None => Ok(answer["result"].take()),
    }
}

fn decode<T: DeserializeOwned>(answer: Value, targets: &[Ref]) -> Result<T> {
    let answer: Result<T, Refused> = serde_json::from_value(answer).map_err(Error::internal)?;
    answer.map_err(|Refused { refusal, field }| match targets.get(field) {
        Some(&target) => BrowserError::Refused { target, refusal },
        None => BrowserError::StaleCursor,
    })
}

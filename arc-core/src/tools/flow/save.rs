//! `arc_flow` with `save`.

use std::collections::BTreeSet;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{passwords, spec, steps, targets};
use crate::error::{Error, Result};
use crate::event::EventKind;
use crate::flow::Flow;
use crate::room::journal::Done;
use crate::text::counted;
use crate::tools::{Call, Effect, Note, Reply, Spec, Step, Tool};

const MAX_NOTES: usize = 12;

/// `arc_flow`, `save`: keeps steps under a name, in place of any flow that had it.
///
/// Refs become descriptions, and a password becomes the name of a secret.
///
/// ```no_run
/// # use arc_core::tools::{Click, Expect, OpenPage, RunFlow, SaveFlow};
/// # async fn example(agent: arc_core::Agent) -> arc_core::Result<()> {
/// agent.call(OpenPage::new("localhost:5173")).await?;
/// agent.call(Click::new(r#"button "Add""#)).await?;
/// agent.call(Expect::new().text("Added")).await?;
/// agent.call(SaveFlow::new("add")).await?;
/// assert!(agent.call(RunFlow::new("add")).await?.runs[0].passed);
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SaveFlow {
    name: String,
    #[serde(default)]
    #[schemars(schema_with = "steps_schema")]
    steps: Vec<Step>,
    /// Also needed.
    #[serde(default)]
    targets: Vec<String>,
    #[serde(default)]
    #[schemars(schema_with = "spec::unlisted")]
    flow: Option<Flow>,
}

/// `arc_browser_steps` has spelled out a step already.
fn steps_schema(_: &mut SchemaGenerator) -> Schema {
    let step = json!({"type": "object", "properties": {"action": {"type": "string"}}, "checkedByTool": true});
    json_schema!({"type": "array", "description": "As in arc_browser_steps", "items": step})
}

impl SaveFlow {
    /// Saves what the agent has done in its browser session since that began, or since it last saved.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), steps: Vec::new(), targets: Vec::new(), flow: None }
    }

    /// Saves a flow that was read from a file, with its own targets.
    pub fn given(flow: Flow) -> Self {
        Self { name: flow.name.clone(), steps: Vec::new(), targets: Vec::new(), flow: Some(flow) }
    }

    /// Adds a step. If there are any, they are saved in place of what the agent has done.
    #[must_use]
    pub fn then(mut self, step: impl Into<Step>) -> Self {
        self.steps.push(step.into());
        self
    }

    /// Adds one of the room's targets that no page asks for, such as a server behind another.
    #[must_use]
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.targets.push(name.into());
        self
    }

    fn save(self, call: &Call) -> Result<Reply<Flow>> {
        let (room, Self { name, steps: given, targets: named, flow: read }) = (&call.room, self);
        let journal = room.sessions.journals.of(call.agent());
        let own_targets = read.as_ref().map(|flow| flow.targets.clone());
        let is_recorded = read.is_none() && given.is_empty();
        let (done, mut notes) = match (read, given.is_empty()) {
            (Some(_), false) => return Err(Error::argument("steps", "cannot go with a whole flow")),
            (None, true) => steps::of_journal(&journal)?,
            (_, _) if own_targets.is_some() && !named.is_empty() => {
                return Err(Error::argument("targets", "cannot go with a whole flow"));
            }
            (read, _) => {
                let flow = read.unwrap_or_else(|| {
                    Flow::new(name.clone(), Vec::new(), given.iter().map(|step| json!(step)).collect())
                });
                let (plain, unused) = steps::checked(call, &flow)?;
                let notes = unused
                    .into_iter()
                    .map(|(index, note)| Note::new(format!("step {}: {}", index + 1, note.text)));
                (passwords::guessed(plain, &journal.steps), notes.collect())
            }
        };
        let is_same_site = |done: &Done| {
            targets::port_opened(call, &done.step).is_some_and(|port| journal.ports.contains(&port))
        };
        let mut ports = BTreeSet::new();
        if is_recorded || done.iter().any(is_same_site) {
            ports.extend(&journal.ports);
        }
        if is_recorded && steps::missing_opening(&journal).is_some() {
            ports.extend(&journal.earlier_ports);
        }
        let (plain, on_passwords) = passwords::replaced(&name, done, room.sessions.secrets.all());
        let (targets, on_targets) = own_targets.map_or_else(
            || targets::used(call, &journal, &plain, ports, &named),
            |own| Ok((own, Vec::new())),
        )?;
        let mut flow = Flow::new(name, targets, plain);
        flow.steps = steps::checked(call, &flow)?.0;

        room.ensure_open().and_then(|()| call.cancel.check())?;
        let replaced = room.services.store.save_flow(&room.id, &flow.name, &json!(flow).to_string())?;
        if is_recorded || journal.overflowed {
            room.sessions.journals.saved(call.agent(), journal.steps.len());
        }
        room.feed
            .announce(EventKind::FlowSaved { agent: call.agent().into(), name: flow.name.clone() }, None);

        notes.splice(..0, weaknesses(&flow.steps).chain(on_passwords).chain(on_targets));
        if notes.len() > MAX_NOTES {
            let more = notes.drain(MAX_NOTES..).count();
            notes.push(Note::new(format!("{} left out", counted(more, "more note"))));
        }
        let verb = if replaced { "replaced" } else { "saved" };
        let text = format!(
            "{verb} the flow {}, of {}\n{}",
            flow.name,
            counted(flow.steps.len(), "step"),
            flow.to_toml().trim_end()
        );
        Ok(Reply::new(text, flow).with_notes(notes))
    }
}

fn weaknesses(steps: &[Value]) -> impl Iterator<Item = Note> {
    let lacks = |action: &str| steps.iter().all(|step| step["action"] != action);
    let warnings = [
        ("expect", "warning: it has no expect step, so a passing run proves little"),
        ("open", "warning: it has no open step, so a run has no page to act on"),
    ];
    warnings.into_iter().filter(move |(action, _)| lacks(action)).map(|(_, warning)| Note::new(warning))
}

impl Tool for SaveFlow {
    type Output = Flow;
    const SPEC: Spec = spec::SPEC.action("save").effect(Effect::Additive);

    async fn run(self, call: Call) -> Result<Reply<Flow>> {
        call.blocking(|call| self.save(call)).await
    }
}

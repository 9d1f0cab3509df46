//! Writing an agent's steps into its journal, with descriptions in place of refs.

use serde_json::{Map, Value, json};

use super::step::Step;
use crate::browser::{Locator, Page, Ref, Viewport};
use crate::room::journal::Done;
use crate::tools::Call;

/// A step that is about to be done. If it is refused, drop this.
#[must_use]
pub(super) struct PendingStep(Done);

/// Describes the step's refs, which must come before the step ends them.
pub(super) async fn before(tab: &mut Page, step: Step) -> PendingStep {
    let PendingStep(mut done) = on_any_page(step);
    done.opening = Some(opening(tab));
    for element in elements(&mut done.step) {
        // A ref that is left is reported if the flow is saved. The step says what else is wrong.
        if let Some(reference) = as_ref(element)
            && let Ok(Some(description)) = tab.describe(reference).await
        {
            *element = description.to_string().into();
        }
    }
    PendingStep(done)
}

/// For a step that names no element, and needs no page to be open.
pub(super) fn on_any_page(Step(step): Step) -> PendingStep {
    PendingStep(Done { step, ..Done::default() })
}

impl PendingStep {
    pub(super) fn done(self, call: &Call, tab: Option<&mut Page>) {
        let (passwords, ports) =
            tab.map(|tab| (tab.take_password_fields(), tab.take_ports())).unwrap_or_default();
        let (done, targets) = (Done { passwords, ..self.0 }, call.room.previews.identities());
        call.room.sessions.journals.add(&call.caller.name, done, ports, targets);
    }
}

fn opening(tab: &Page) -> Value {
    let mut step = json!({"action": "open", "url": tab.location().url});
    if tab.viewport() != Viewport::default() {
        (step["width"], step["height"]) = (tab.viewport().width.into(), tab.viewport().height.into());
    }
    step
}

/// The arguments of a step that name an element.
pub(in crate::tools) fn elements(step: &mut Value) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (name, value) in step.as_object_mut().into_iter().flat_map(Map::iter_mut) {
        match (name.as_str(), value) {
            ("on" | "ref" | "to", element) => found.push(element),
            ("fields", Value::Array(fields)) => found.extend(fields.iter_mut().flat_map(elements)),
            _ => {}
        }
    }
    found
}

pub(in crate::tools) fn as_ref(element: &Value) -> Option<Ref> {
    match element.as_str()?.parse() {
        Ok(Locator::Ref(reference)) => Some(reference),
        _ => None,
    }
}

//! Checking a flow's steps, and making them of a journal.

use serde_json::Value;

use super::targets;
use crate::browser::Description;
use crate::error::{Code, Error, Remedy, Result};
use crate::flow::{Flow, MAX_FLOW_BYTES, MAX_STEPS, Part, check_name, step_line};
use crate::room::journal::{Done, Journal};
use crate::room::previews::MAX_TARGETS;
use crate::tools::browser::{journal, replay};
use crate::tools::{Call, Note};

/// What is about one reply, and so has no place in a flow. A `request_id` would bring back an old screenshot.
const PASSING_ARGUMENTS: [&str; 3] = ["view", "snapshot", "request_id"];

/// The index of a step, and the note on the arguments that it does not use.
type Unused = (usize, Note);

/// The steps in their plain form, with no ref among them.
pub(super) fn checked(call: &Call, flow: &Flow) -> Result<(Vec<Value>, Vec<Unused>)> {
    check_name(&flow.name)?;
    if !(1..=MAX_STEPS).contains(&flow.steps.len()) {
        return Err(Error::argument(
            "steps",
            format!("must have 1 to {MAX_STEPS} entries, not {}", flow.steps.len()),
        ));
    }
    if flow.targets.len() > MAX_TARGETS {
        let problem = format!("may have {MAX_TARGETS} entries, as a room may, not {}", flow.targets.len());
        return Err(Error::argument("targets", problem));
    }
    if serde_json::json!([flow.steps, flow.targets]).to_string().len() > MAX_FLOW_BYTES {
        return Err(
            Error::new(Code::TooLarge, "the flow is larger than 1 MiB").with_hint("split it into several")
        );
    }
    for (index, target) in flow.targets.iter().enumerate() {
        targets::check(target).map_err(|error| flow.mistake(Part::Target(index), error))?;
    }
    let (mut steps, mut notes) = (Vec::new(), Vec::new());
    for (index, step) in flow.steps.iter().enumerate() {
        let mistake = |error| flow.mistake(Part::Step(index), error);
        let (mut step, unused) = replay::checked(call, step.clone()).map_err(mistake)?;
        if let Some(reference) =
            journal::elements(&mut step).into_iter().find_map(|element| journal::as_ref(element))
        {
            let error = Error::new(
                Code::InvalidArgument,
                format!("{reference} is a ref, which means nothing in another browser"),
            );
            return Err(mistake(error.with_hint(r#"give a description, such as button "Save""#)));
        }
        steps.push(lasting(step));
        notes.extend(unused.map(|note| (index, note)));
    }
    Ok((steps, notes))
}

fn lasting(arguments: Value) -> Value {
    let Value::Object(arguments) = arguments else { return arguments };
    let kept = arguments.into_iter().filter(|(name, _)| !PASSING_ARGUMENTS.contains(&name.as_str()));
    kept.map(|(name, value)| match (name.as_str(), value) {
        ("ref", description) => ("on".into(), description),
        ("fields", Value::Array(fields)) => (name, fields.into_iter().map(lasting).collect()),
        (_, value) => (name, value),
    })
    .collect()
}

/// The step that opens the page on which the journal's steps began, unless they open one themselves.
pub(super) fn missing_opening(journal: &Journal) -> Option<Value> {
    let first = journal.steps.iter().find(|done| done.step["action"] != "set")?;
    first.opening.clone().filter(|_| first.step["action"] != "open")
}

/// What the agent did, after what a fresh browser needs to get to where it began.
pub(super) fn of_journal(journal: &Journal) -> Result<(Vec<Done>, Vec<Note>)> {
    let give_steps = || Remedy::repeat("give the steps yourself", "steps", ());
    if journal.overflowed {
        return Err(Error::new(
            Code::TooLarge,
            format!("the session has done more than a flow holds: {MAX_STEPS} steps or 1 MiB"),
        )
        .with_remedy(give_steps())
        .with_remedy(Remedy::call("or start a new session", "arc_browser_close")));
    }
    if journal.steps.iter().all(|done| done.step["action"] == "set") {
        return Err(Error::new(
            Code::InvalidArgument,
            "there is nothing to save: no step has been done since the session began or a flow was saved",
        )
        .with_remedy(Remedy::call("open a page and act on it", "arc_browser_open"))
        .with_remedy(give_steps()));
    }
    let opening = missing_opening(journal);
    let mut notes = Vec::from_iter(opening.as_ref().map(|_| {
        Note::new(
            "an open step was put first; a run has none of the cookies or the state that earlier steps left",
        )
    }));
    let before =
        journal.conditions.iter().cloned().chain(opening).map(|step| Done { step, ..Done::default() });
    let mut steps: Vec<_> = before.chain(journal.steps.iter().cloned()).collect();

    for (Done { step, .. }, number) in steps.iter_mut().zip(1..) {
        let line = format!(
            "step {number} ({} {})",
            step["action"].as_str().unwrap_or_default(),
            step_line(step, false)
        );
        for element in journal::elements(step) {
            if journal::as_ref(element).is_some() {
                return Err(Error::new(
                    Code::Ambiguous,
                    format!("{line} acted on an element that no description tells from the others"),
                )
                .with_step(number)
                .with_remedy(Remedy::advice(
                    "give the element a name in the page, and do the steps again in a new session",
                ))
                .with_remedy(give_steps()));
            }
            let description = element.as_str().and_then(|text| text.parse::<Description>().ok());
            if description.is_some_and(|description| description.has_position()) {
                notes.push(Note::new(format!("{line} has no unique description, so it goes by its position and may hit another element if the page changes")));
            }
        }
    }
    Ok((steps, notes))
}

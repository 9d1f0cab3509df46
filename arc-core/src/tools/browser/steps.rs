//! `arc_browser_steps`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::actions::{self, Plan};
use super::content::Content;
use super::open::{OpenPage, Opening};
use super::reply::{self, Extras, WebPage};
use super::screenshot::{Screenshot, Shot};
use super::set::{SetConditions, Setting};
use super::step::Step;
use super::view::View;
use super::{failure, head, journal};
use crate::browser::Outcome;
use crate::error::{Error, Result};
use crate::room::sessions::PageGuard;
use crate::text::counted;
use crate::tools::entry::{self, Entry};
use crate::tools::{Call, Effect, Note, Receipt, Reply, Spec, Tool, arguments, setters};

const MAX_STEPS: usize = 100;
const MAX_NOTES: usize = 8;
/// Enough for a step's longest wait, a slow start or a tall screenshot.
const STEP_DEADLINE: Duration = Duration::from_secs(70);

/// `arc_browser_steps`: does several things in one call, and stops at the first refusal.
///
/// That refusal is the call's, and [`Error::step`] says whose it was. No step runs unless the arguments of all are valid.
///
/// ```
/// # use arc_core::tools::{Click, Expect, OpenPage, Screenshot, Steps, TypeText};
/// let steps = Steps::new()
///     .then(OpenPage::new("localhost:5173"))
///     .then(TypeText::new(r#"textbox "Note""#, "Buy milk"))
///     .then(Click::new(r#"button "Add""#))
///     .then(Expect::new().on(r#"checkbox (in "Buy milk")"#).clean(true))
///     .then(Screenshot::new("One note"));
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Steps {
    steps: Vec<Step>,
    view: Option<View>,
}

impl Steps {
    /// No steps yet. It takes from 1 to 100.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a step.
    #[must_use]
    pub fn then(mut self, step: impl Into<Step>) -> Self {
        self.steps.push(step.into());
        self
    }

    setters! {
        /// What the reply shows of the page. The default is its changes if a step acts on a description and none
        /// opens a page, and otherwise its tree.
        view: View,
    }
}

impl<S: Into<Step>> FromIterator<S> for Steps {
    fn from_iter<I: IntoIterator<Item = S>>(steps: I) -> Self {
        steps.into_iter().fold(Self::new(), Self::then)
    }
}

impl Tool for Steps {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        "arc_browser_steps",
        "Do up to 100 steps in one call, stopping at the first refusal. A step has arc_browser_act's arguments, or \
         action open, set or screenshot with that tool's. Use descriptions, and end with expect. view brief is changes without refs.",
    )
    .starts_processes()
    .effect(Effect::Unbounded)
    .private(&["text"]);

    fn deadline(&self) -> Duration {
        STEP_DEADLINE * self.steps.len().clamp(2, MAX_STEPS) as u32
    }

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let total = self.steps.len();
        if !(1..=MAX_STEPS).contains(&total) {
            return Err(Error::argument("steps", format!("must have 1 to {MAX_STEPS} entries, not {total}")));
        }
        let mut run = Run::default();
        let (mut plans, mut checked) = (Vec::new(), Vec::new());
        for (step, number) in self.steps.into_iter().zip(1..) {
            let (plan, unused, step) =
                plan(&call, step).map_err(|error| at_step(error, number, "no step was run"))?;
            run.note(number, unused);
            plans.push(plan);
            checked.push(step);
        }
        let opens = plans.iter().any(|plan| matches!(plan, Planned::Open(_)));
        let describes =
            plans.iter().any(|plan| matches!(plan, Planned::Act(Plan { view: Some(View::Changes), .. })));
        let view = self.view.unwrap_or(if describes && !opens { View::Changes } else { View::Tree });

        for ((plan, step), number) in plans.into_iter().zip(checked).zip(1..) {
            call.progress(&format!("step {number} of {total}"));
            run.page = run.take_page(&call).await.ok();
            let noted = match &mut run.page {
                Some(tab) => journal::before(tab, step).await,
                None => journal::on_any_page(step),
            };
            run.step(&call, plan, number)
                .await
                .map_err(|error| at_step(error, number, &run.done(number - 1)))?;
            noted.done(&call, run.page.as_deref_mut());
        }
        let mut tab = run.take_page(&call).await?;
        let content = Content::read(&call, &mut tab, view).await?;
        let extras = Extras { receipts: run.receipts, notes: run.notes, ..Extras::default() };
        reply::compose_all(&call, &mut tab, run.last, content, extras).await
    }
}

/// A step whose arguments have been checked.
pub(super) enum Planned {
    Act(Plan),
    Open(Opening),
    Screenshot(Shot),
    Set(Setting),
}

/// A tool other than `arc_browser_act` that can be a step: its action's name there, its entry, and its plan.
type Other = (&'static str, Entry, fn(&Call, Value) -> Result<Planned>);

const OTHERS: &[Other] = &[
    ("open", Entry::of::<OpenPage>(), |call, given| {
        entry::read::<OpenPage>(given)?.plan(call).map(Planned::Open)
    }),
    ("set", Entry::of::<SetConditions>(), |_, given| {
        entry::read::<SetConditions>(given)?.plan().map(Planned::Set)
    }),
    ("screenshot", Entry::of::<Screenshot>(), |_, given| {
        entry::read::<Screenshot>(given)?.plan().map(Planned::Screenshot)
    }),
];

/// Checks a step against its own tool. The note names the arguments that it does not use, and the
/// step that comes back has neither those nor any placeholder.
pub(super) fn plan(call: &Call, Step(given): Step) -> Result<(Planned, Option<Note>, Step)> {
    let Value::Object(mut given) = given else {
        return Err(Error::argument("steps", "must hold objects, each with an `action`"));
    };
    let renamed = |(action, entry, _): &Other| entry.clone().into_action(action);
    let others: Vec<_> = OTHERS.iter().map(renamed).collect();
    let entries: Vec<_> = actions::PLANNERS.iter().map(|(entry, _)| entry).chain(&others).collect();
    let (entry, unused) = entry::choose(&entries, &mut given)?;
    let given = arguments::conform(&entry.schema(), given)?;
    let action = entry.spec.action;
    let checked = Step::of(action, &given);
    let planned = match actions::PLANNERS.iter().find(|(known, _)| known.spec.action == action) {
        Some((_, plan)) => plan(given).map(Planned::Act),
        None => OTHERS
            .iter()
            .find(|(name, ..)| Some(*name) == action)
            .map_or_else(|| Err(Error::internal("a step has no plan")), |(.., plan)| plan(call, given)),
    };
    Ok((planned?, unused, checked))
}

fn at_step(error: Error, number: usize, done: &str) -> Error {
    let message = format!("step {number} ({done}): {}", error.message());
    error.with_message(message).with_step(number)
}

#[derive(Default)]
pub(super) struct Run {
    /// Held from one step to the next, so that no other call of the agent's comes between them.
    pub page: Option<PageGuard>,
    pub last: Outcome,
    receipts: Vec<Receipt>,
    notes: Vec<Note>,
}

impl Run {
    pub(super) async fn step(&mut self, call: &Call, plan: Planned, number: usize) -> Result<()> {
        let tab = match plan {
            Planned::Open(opening) => {
                self.page = None;
                let (tab, outcome) = opening.run(call).await?;
                self.last = outcome;
                tab
            }
            Planned::Set(setting) => {
                let (tab, outcome) = setting.run(call, self.page.take()).await?;
                self.last = outcome;
                tab
            }
            Planned::Act(plan) => {
                let mut tab = self.take_page(call).await?;
                self.last = match (plan.perform)(&mut tab).await {
                    Ok(outcome) => outcome,
                    Err(error) => return Err(failure::with_page(call, &mut tab, error).await),
                };
                let remarks = std::mem::take(&mut self.last.remarks);
                self.note(number, remarks.iter().map(|remark| head::remark(call, remark)));
                tab
            }
            Planned::Screenshot(shot) => {
                let mut tab = self.take_page(call).await?;
                let saved = match shot.replay(call).await? {
                    Some(first) => first,
                    None => shot.take(call, &mut tab).await?,
                };
                self.note(number, saved.notes().iter().cloned());
                self.receipts.push(saved.data);
                tab
            }
        };
        self.page = Some(tab);
        Ok(())
    }

    pub(super) async fn take_page(&mut self, call: &Call) -> Result<PageGuard> {
        match self.page.take() {
            Some(tab) => Ok(tab),
            None => call.room.sessions.page(call.agent()).await,
        }
    }

    fn note(&mut self, number: usize, notes: impl IntoIterator<Item = Note>) {
        for mut note in notes {
            note.text = format!("step {number}: {}", note.text);
            match self.notes.len() {
                ..MAX_NOTES => self.notes.push(note),
                MAX_NOTES => self.notes.push(Note::new(format!("notes from step {number} on are left out"))),
                _ => {}
            }
        }
    }

    /// What stands when the next step is refused.
    fn done(&self, steps: usize) -> String {
        let saved: Vec<_> = self.receipts.iter().map(|receipt| &*receipt.artifact_id).collect();
        let saved =
            if saved.is_empty() { String::new() } else { format!(", which saved {}", saved.join(", ")) };
        format!("after {}{saved}", counted(steps, "good step"))
    }
}

//! The actions, as trusted input.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::refs::Handle;
use super::{Chord, Outcome, Ref, Visit};
use crate::browser::devtools::{ANSWER_DEADLINE, Answer, Place};
use crate::browser::{BrowserError, Result, quoted};

/// A longer text is entered in one edit.
const MAX_TYPED_BYTES: usize = 200;
const MAX_SURPRISES: usize = 5;

/// An action whose arguments have been checked.
pub(crate) enum Action {
    Click(Ref),
    Hover(Ref),
    Back,
    Wait { limit: Duration, text: Option<String> },
    Dialog { accept: bool, text: Option<String> },
    Press(Chord),
    Scroll { target: Option<Ref>, dx: Option<f64>, dy: Option<f64> },
    Enter { verb: Verb, fields: Vec<(Ref, String)> },
}

/// Which kinds of field a value may go into.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verb {
    Type,
    Select,
    Fill,
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct Aim {
    #[serde(flatten)]
    point: Point,
    scrolled: bool,
}

/// What will put a value into a field that the reader has prepared.
#[derive(Deserialize)]
#[serde(tag = "by", rename_all = "lowercase")]
enum Input {
    Nothing,
    Click(Point),
    Key { key: String },
    Text { multiline: bool },
}

#[derive(Deserialize)]
struct Scrolled {
    at: [i64; 2],
    end: [i64; 2],
    /// Where to turn the wheel, if nothing there has a scroll bar.
    wheel: Option<Point>,
}

type Event = (&'static str, Value);

impl Visit {
    /// Carries out an action and waits for what it started. The snapshot ends unless the action is
    /// refused before any input.
    pub(crate) async fn act(&mut self, action: Action) -> Result<Outcome> {
        self.acting = true;
        let outcome = self.perform(action).await;
        self.acting = false;
        self.memory.snapshot.take_if(|_| outcome.is_ok());
        outcome
    }

    async fn perform(&mut self, action: Action) -> Result<Outcome> {
        self.link().catch_up().await?;
        let ignores_dialog = matches!(action, Action::Dialog { .. } | Action::Wait { .. });
        if let Some(dialog) = self.dialog().filter(|_| !ignores_dialog) {
            return Err(BrowserError::DialogOpen(dialog));
        }
        match action {
            Action::Click(target) => self.point_at(target, true).await,
            Action::Hover(target) => self.point_at(target, false).await,
            Action::Back => self.back().await,
            Action::Wait { limit, text } => self.wait(limit, text.as_deref()).await,
            Action::Dialog { accept, text } => self.answer_dialog(accept, text.as_deref()).await,
            Action::Press(chord) => self.press(&chord).await,
            Action::Scroll { target, dx, dy } => self.scroll(target, dx, dy).await,
            Action::Enter { verb, fields } => self.enter(verb, &fields).await,
        }
    }

    async fn point_at(&mut self, target: Ref, clicks: bool) -> Result<Outcome> {
        let (handle, place) = (self.resolve(target)?, self.place().await?);
        let moves = self.begin_work(&place);
        let aim = if clicks { "aimClick" } else { "aimHover" };
        let Aim { mut point, scrolled } = self.read(aim, json!([handle]), &[target]).await?;
        // A page answers a scroll in its next frame, in which a virtual list reuses its rows.
        if scrolled {
            self.round().await?;
            point = self.read::<Aim>(aim, json!([handle]), &[target]).await?.point;
        }
        if !clicks {
            self.send(&place, [mouse("mouseMoved", point)]).await?;
            return self.settle(moves).await;
        }
        self.send(&place, click(point)).await?;
        let asked = self.ask_reader(&place, "confirm", &json!([])).await;
        let outcome = self.settle(moves).await;
        self.confirm(&place, asked, target).await.and(outcome)
    }

    async fn press(&mut self, chord: &Chord) -> Result<Outcome> {
        let place = self.place().await?;
        let moves = self.begin_work(&place);
        self.read_title().await?;
        self.send(&place, keys(chord.events())).await?;
        self.settle(moves).await
    }

    async fn scroll(&mut self, target: Option<Ref>, dx: Option<f64>, dy: Option<f64>) -> Result<Outcome> {
        let handle = target.map(|target| self.resolve(target)).transpose()?;
        let place = self.place().await?;
        let moves = self.begin_work(&place);
        let scrolled: Scrolled = self.read("scroll", json!([handle, dx, dy]), target.as_slice()).await?;
        self.memory.snapshot = None;
        if let Some(Point { x, y }) = scrolled.wheel {
            let (dx, dy) = (dx.unwrap_or_default(), dy.unwrap_or(if dx.is_some() { 0.0 } else { 500.0 }));
            let wheel = json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": dx, "deltaY": dy});
            self.send(&place, [("Input.dispatchMouseEvent", wheel)]).await?;
        }
        let note = match scrolled {
            Scrolled { wheel: Some(_), .. } => {
                "nothing there has a scroll bar, so the wheel was turned".into()
            }
            Scrolled { at: [_, y], end: [..=0, bottom], .. } => format!("scrolled to y {y} of {bottom}"),
            Scrolled { at: [x, y], end: [right, bottom], .. } => {
                format!("scrolled to x {x} of {right}, y {y} of {bottom}")
            }
        };
        Ok(Outcome { note: Some(note), ..self.settle(moves).await? })
    }

    async fn enter(&mut self, verb: Verb, fields: &[(Ref, String)]) -> Result<Outcome> {
        let targets: Vec<_> = fields.iter().map(|(target, _)| *target).collect();
        let entries = fields.iter().map(|(target, text)| Ok((self.resolve(*target)?, text.as_str())));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let place = self.place().await?;
        self.read::<()>("checkFields", json!([entries, verb]), &targets).await?;
        let moves = self.begin_work(&place);
        for (filled, (&target, &(handle, text))) in targets.iter().zip(&entries).enumerate() {
            let chose =
                self.enter_one(&place, verb, target, handle, text).await.map_err(|error| match filled {
                    0 => error,
                    _ => BrowserError::PartlyFilled { filled, source: Box::new(error) },
                })?;
            // A choice may load or enable the fields after it.
            if chose && filled + 1 < entries.len() {
                self.settle(moves).await?;
            }
        }
        let outcome = self.settle(moves).await?;
        Ok(Outcome { note: self.surprises(&place, &targets, &entries).await, ..outcome })
    }

    /// Names the fields that hold something else than they were given.
    async fn surprises(
        &mut self,
        place: &Place,
        targets: &[Ref],
        entries: &[(Handle, &str)],
    ) -> Option<String> {
        let asked = self.ask_reader(place, "surprises", &json!([entries])).await.ok()?;
        let held: Vec<Option<String>> = self.hear_reader(place, asked, &[]).await.ok()?;
        let said =
            |(target, held): (_, Option<String>)| Some(format!("{target} now holds {}", quoted(&held?, 40)));
        let notes: Vec<_> = targets.iter().zip(held).filter_map(said).take(MAX_SURPRISES).collect();
        (!notes.is_empty()).then(|| notes.join("; "))
    }

    /// Returns whether it made a choice, rather than wrote text.
    async fn enter_one(
        &mut self,
        place: &Place,
        verb: Verb,
        target: Ref,
        handle: Handle,
        text: &str,
    ) -> Result<bool> {
        let input = self.read("prepareField", json!([handle, text, verb]), &[target]).await?;
        self.memory.snapshot = None;
        match input {
            Input::Nothing => return Ok(true),
            Input::Click(point) => self.send(place, click(point)).await?,
            Input::Key { key } => self.send(place, keys(Chord::parse(&key)?.events())).await?,
            Input::Text { .. } if matches!(verb, Verb::Type) && is_on_the_keyboard(text) => {
                let strokes = text.chars().flat_map(|c| Chord::of(c).events());
                return self.send(place, keys(strokes)).await.map(|()| false);
            }
            Input::Text { multiline } => return self.write(place, text, multiline).await.map(|()| false),
        }
        let asked = self.ask_reader(place, "confirm", &json!([])).await;
        self.confirm(place, asked, target).await.map(|()| true)
    }

    /// Replaces the selection in one edit, as an input method does, which works for any Unicode.
    async fn write(&mut self, place: &Place, text: &str, multiline: bool) -> Result<()> {
        // A line break would submit the form.
        let text = if multiline {
            text.to_owned()
        } else {
            text.lines().collect::<Vec<_>>().join(" ").replace('\r', " ")
        };
        let Some(last) = text.chars().next_back() else {
            return self.send(place, keys(Chord::parse("Backspace")?.events())).await;
        };
        self.send(place, [("Input.insertText", json!({"text": text}))]).await?;
        // For the pages that read a field when a key comes up.
        if self.link().state().is_at(place) {
            self.send(place, keys([Chord::release_of(last)])).await?;
        }
        Ok(())
    }

    /// Refuses if the reader saw the input go astray.
    async fn confirm(&self, place: &Place, asked: Result<Answer>, target: Ref) -> Result<()> {
        match async { self.hear_reader(place, asked?, &[target]).await }.await {
            // Only input that arrived can have led to a dialog or a navigation.
            Err(BrowserError::Interrupted | BrowserError::Rejected(_)) => Ok(()),
            confirmed => confirmed,
        }
    }

    /// Sends events together, so that a cancelled call leaves no button down, and waits for the last.
    async fn send(&mut self, place: &Place, events: impl IntoIterator<Item = Event>) -> Result<()> {
        self.memory.snapshot = None;
        let link = self.link();
        // Input that was meant for this document must not reach the next.
        if !link.state().is_at(place) {
            return Err(self.dialog().map_or(BrowserError::Interrupted, BrowserError::DialogOpen));
        }
        let answers: Vec<_> =
            events.into_iter().map(|(method, event)| link.send(&place.route, method, event)).collect();
        let Some(last) = answers.into_iter().next_back() else { return Ok(()) };
        match link.answer(place, last, ANSWER_DEADLINE).await {
            Ok(_) | Err(BrowserError::Interrupted | BrowserError::Rejected(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

fn is_on_the_keyboard(text: &str) -> bool {
    (1..=MAX_TYPED_BYTES).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn mouse(kind: &str, Point { x, y }: Point) -> Event {
    let (button, count) = if kind == "mouseMoved" { ("none", 0) } else { ("left", 1) };
    let held = u8::from(kind == "mousePressed");
    let event = json!({"type": kind, "x": x, "y": y, "button": button, "buttons": held, "clickCount": count});
    ("Input.dispatchMouseEvent", event)
}

fn click(point: Point) -> [Event; 3] {
    ["mouseMoved", "mousePressed", "mouseReleased"].map(|kind| mouse(kind, point))
}

fn keys(events: impl IntoIterator<Item = Value>) -> impl Iterator<Item = Event> {
    events.into_iter().map(|event| ("Input.dispatchKeyEvent", event))
}

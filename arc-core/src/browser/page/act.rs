//! The actions, as trusted input.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::keys::Chord;
use super::memory::Element;
use super::outcome::Outcome;
use super::state::Page;
use crate::browser::Locator;
use crate::browser::devtools::commands::{Command, Evaluated, InsertText, MouseEvent};
use crate::browser::devtools::{Document, Pending, RESPONSE_TIMEOUT};
use crate::browser::{Error, Result, quoted};

/// A longer text is entered in one edit.
const MAX_TYPED_BYTES: usize = 200;
const MAX_MISMATCHES: usize = 5;

/// An action whose arguments have been checked.
pub(crate) enum Action {
    Click(Locator),
    Hover(Locator),
    Back,
    Wait { limit: Duration, text: Option<String> },
    Dialog { accept: bool, text: Option<String> },
    Press(Chord),
    Scroll { target: Option<Locator>, dx: Option<f64>, dy: Option<f64> },
    Enter { verb: Verb, fields: Vec<(Locator, String)> },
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

impl Page {
    /// Carries out an action and waits for what it started. The snapshot ends unless the action is
    /// refused before any input.
    pub(crate) async fn act(&mut self, action: Action) -> Result<Outcome> {
        let outcome = self.perform(action).await;
        self.refs.take_if(|_| outcome.is_ok());
        outcome
    }

    async fn perform(&mut self, action: Action) -> Result<Outcome> {
        self.begin_call().await?;
        let ignores_dialog = matches!(action, Action::Dialog { .. } | Action::Wait { .. });
        if let Some(dialog) = self.dialog().filter(|_| !ignores_dialog) {
            return Err(Error::DialogOpen(dialog));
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

    async fn point_at(&mut self, target: Locator, clicks: bool) -> Result<Outcome> {
        let (handle, document) = (self.locate(&target).await?, self.document().await?);
        let target = std::slice::from_ref(&handle);
        let navigations = self.begin_work(&document);
        let aim = if clicks { "aimClick" } else { "aimHover" };
        let Aim { mut point, scrolled } = self.call_reader(aim, json!([handle]), target).await?;
        // A page answers a scroll in its next frame, in which a virtual list reuses its rows.
        if scrolled {
            self.round().await?;
            point = self.call_reader::<Aim>(aim, json!([handle]), target).await?.point;
        }
        if !clicks {
            self.send(&document, [mouse("mouseMoved", point)]).await?;
            return self.settle(navigations).await;
        }
        self.send(&document, click(point)).await?;
        let asked = self.send_to_reader(&document, "confirm", &json!([]), target).await;
        let outcome = self.settle(navigations).await;
        self.confirm(&document, asked, &handle).await.and(outcome)
    }

    async fn press(&mut self, chord: &Chord) -> Result<Outcome> {
        let document = self.document().await?;
        let navigations = self.begin_work(&document);
        self.read_title().await?;
        self.send(&document, chord.events()).await?;
        self.settle(navigations).await
    }

    async fn scroll(&mut self, target: Option<Locator>, dx: Option<f64>, dy: Option<f64>) -> Result<Outcome> {
        let handle = match target {
            Some(target) => Some(self.locate(&target).await?),
            None => None,
        };
        let document = self.document().await?;
        let navigations = self.begin_work(&document);
        let scrolled: Scrolled =
            self.call_reader("scroll", json!([handle, dx, dy]), handle.as_slice()).await?;
        self.end_refs();
        if let Some(Point { x, y }) = scrolled.wheel {
            let (dx, dy) = (dx.unwrap_or_default(), dy.unwrap_or(if dx.is_some() { 0.0 } else { 500.0 }));
            let wheel = MouseEvent { delta_x: dx, delta_y: dy, ..mouse("mouseWheel", Point { x, y }) };
            self.send(&document, [wheel]).await?;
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
        Ok(Outcome { note: Some(note), ..self.settle(navigations).await? })
    }

    async fn enter(&mut self, verb: Verb, fields: &[(Locator, String)]) -> Result<Outcome> {
        let mut entries = Vec::new();
        for (target, text) in fields {
            entries.push((self.locate(target).await?, text.as_str()));
        }
        let targets: Vec<_> = entries.iter().map(|(target, _)| target.clone()).collect();
        let document = self.document().await?;
        self.call_reader::<()>("checkFields", json!([entries, verb]), &targets).await?;
        let navigations = self.begin_work(&document);
        for (filled, (target, text)) in entries.iter().enumerate() {
            let chose =
                self.enter_one(&document, verb, target, text).await.map_err(|error| match filled {
                    0 => error,
                    _ => Error::PartlyFilled { filled, source: Box::new(error) },
                })?;
            // A choice may load or enable the fields after it.
            if chose && filled + 1 < entries.len() {
                self.settle(navigations).await?;
            }
        }
        let outcome = self.settle(navigations).await?;
        Ok(Outcome { note: self.mismatches(&document, &targets, &entries).await, ..outcome })
    }

    /// Names the fields that hold something else than they were given.
    async fn mismatches(
        &mut self,
        document: &Document,
        targets: &[Element],
        entries: &[(Element, &str)],
    ) -> Option<String> {
        let asked = self.send_to_reader(document, "mismatches", &json!([entries]), targets).await.ok()?;
        let held: Vec<Option<String>> = self.reader_response(document, asked, &[]).await.ok()?;
        let said =
            |(target, held): (_, Option<String>)| Some(format!("{target} now holds {}", quoted(&held?, 40)));
        let notes: Vec<_> = targets.iter().zip(held).filter_map(said).take(MAX_MISMATCHES).collect();
        (!notes.is_empty()).then(|| notes.join("; "))
    }

    /// Returns whether it made a choice, rather than wrote text.
    async fn enter_one(
        &mut self,
        document: &Document,
        verb: Verb,
        target: &Element,
        text: &str,
    ) -> Result<bool> {
        let input = self
            .call_reader("prepareField", json!([target, text, verb]), std::slice::from_ref(target))
            .await?;
        self.end_refs();
        match input {
            Input::Nothing => return Ok(true),
            Input::Click(point) => self.send(document, click(point)).await?,
            Input::Key { key } => self.send(document, Chord::parse(&key)?.events()).await?,
            Input::Text { .. } if matches!(verb, Verb::Type) && is_on_the_keyboard(text) => {
                let strokes = text.chars().flat_map(|c| Chord::of(c).events());
                return self.send(document, strokes).await.map(|()| false);
            }
            Input::Text { multiline } => return self.write(document, text, multiline).await.map(|()| false),
        }
        let asked = self.send_to_reader(document, "confirm", &json!([]), std::slice::from_ref(target)).await;
        self.confirm(document, asked, target).await.map(|()| true)
    }

    /// Replaces the selection in one edit, as an input method does, which works for any Unicode.
    async fn write(&mut self, document: &Document, text: &str, multiline: bool) -> Result<()> {
        // A line break would submit the form.
        let text = if multiline {
            text.to_owned()
        } else {
            text.lines().collect::<Vec<_>>().join(" ").replace('\r', " ")
        };
        let Some(last) = text.chars().next_back() else {
            return self.send(document, Chord::parse("Backspace")?.events()).await;
        };
        self.send(document, [InsertText { text }]).await?;
        // For the pages that read a field when a key comes up.
        if self.connection.state().is_current(document) {
            self.send(document, [Chord::release_of(last)]).await?;
        }
        Ok(())
    }

    /// Refuses if the reader saw the input go astray.
    async fn confirm(
        &self,
        document: &Document,
        asked: Result<Pending<Evaluated>>,
        target: &Element,
    ) -> Result<()> {
        match async { self.reader_response(document, asked?, std::slice::from_ref(target)).await }.await {
            // Only input that arrived can have led to a dialog or a navigation.
            Err(Error::Interrupted | Error::Rejected(_)) => Ok(()),
            confirmed => confirmed,
        }
    }

    /// Sends events together, so that a cancelled call leaves no button down, and waits for the last.
    async fn send(
        &mut self,
        document: &Document,
        events: impl IntoIterator<Item = impl Command>,
    ) -> Result<()> {
        self.end_refs();
        let connection = &self.connection;
        // Input that was meant for this document must not reach the next.
        if !connection.state().is_current(document) {
            return Err(self.dialog().map_or(Error::Interrupted, Error::DialogOpen));
        }
        let answers: Vec<_> =
            events.into_iter().map(|event| connection.send(&document.route, event)).collect();
        let Some(last) = answers.into_iter().next_back() else { return Ok(()) };
        match connection.response(document, last, RESPONSE_TIMEOUT).await {
            Ok(_) | Err(Error::Interrupted | Error::Rejected(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

fn is_on_the_keyboard(text: &str) -> bool {
    (1..=MAX_TYPED_BYTES).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn mouse(kind: &'static str, Point { x, y }: Point) -> MouseEvent {
    let (button, click_count) =
        if matches!(kind, "mouseMoved" | "mouseWheel") { ("none", 0) } else { ("left", 1) };
    let buttons = u8::from(kind == "mousePressed");
    MouseEvent { r#type: kind, x, y, button, buttons, click_count, ..MouseEvent::default() }
}

fn click(point: Point) -> [MouseEvent; 3] {
    ["mouseMoved", "mousePressed", "mouseReleased"].map(|kind| mouse(kind, point))
}

//! Putting values into fields.

use std::slice;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::click::ClickOptions;
use super::crossing::Crossing;
use super::input::Retry;
use super::keyboard::FieldKind;
use super::keys::Chord;
use super::memory::Element;
use super::outcome::{Outcome, Remark};
use super::passwords::FieldText;
use super::state::Page;
use super::target::{IntoLocator, Point};
use crate::browser::devtools::Document;
use crate::browser::error::{Error, Result};
use crate::browser::tree::Locator;
use crate::platform::chromium::COMMAND_KEY;

const MAX_MISMATCHES: usize = 5;
/// One key measures a slider's step, and the next rounds go the rest of the way.
const SLIDER_ROUNDS: usize = 4;
const MAX_SLIDER_KEYS: usize = 2000;

/// Which kinds of field a value may go into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Type,
    Select,
    Fill,
}

struct Field {
    locator: Locator,
    /// Only a list takes more than one.
    texts: Vec<String>,
    is_secret: bool,
    /// Its place among the fields.
    index: usize,
    /// Set once it has been found and checked.
    element: Option<Element>,
    /// An option was clicked, which the field itself need not hold as text.
    picked: bool,
}

/// What will put a value into a field that the reader has prepared.
#[derive(Deserialize)]
#[serde(tag = "by", rename_all = "lowercase")]
enum Input {
    Nothing,
    Click,
    Arrows,
    Key {
        key: String,
    },
    Options {
        filters: bool,
    },
    Text {
        field: FieldKind,
        #[serde(default)]
        suggests: bool,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Checked {
    /// Where a person would click it, in its own frame.
    point: Option<Point>,
    is_choice: bool,
}

#[derive(Deserialize)]
struct Arrows {
    key: String,
    count: usize,
}

impl Page {
    /// Replaces a field's content. A short ASCII text is typed key by key, so that masks behave as for a person.
    ///
    /// It also sets a slider, a date, a time or a colour, and the text of a code editor.
    pub async fn type_text(&mut self, on: impl IntoLocator, text: impl Into<FieldText>) -> Result<Outcome> {
        let field = self.field(0, on, text.into())?;
        self.enter(Verb::Type, vec![field]).await
    }

    /// Chooses options by their labels, in a `<select>`, a list box or a combobox. A `<select>` also takes values.
    pub async fn select(
        &mut self,
        on: impl IntoLocator,
        options: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Outcome> {
        let options: Vec<_> = options.into_iter().map(Into::into).collect();
        let texts = if options.is_empty() { vec![String::new()] } else { options };
        self.enter(Verb::Select, vec![Field::new(on, texts)?]).await
    }

    /// Sets many fields in order. A checkbox takes `"true"` or `"false"`, and a list an option's label.
    ///
    /// The fields are checked before any is filled, except for what a choice among them could change.
    pub async fn fill(
        &mut self,
        fields: impl IntoIterator<Item = (impl IntoLocator, impl Into<FieldText>)>,
    ) -> Result<Outcome> {
        let fields = fields
            .into_iter()
            .enumerate()
            .map(|(index, (on, text))| self.field(index, on, text.into()))
            .collect::<Result<_>>()?;
        self.enter(Verb::Fill, fields).await
    }

    fn field(&mut self, index: usize, on: impl IntoLocator, text: FieldText) -> Result<Field> {
        let (text, is_secret) = self.resolve_text(text)?;
        Ok(Field { is_secret, index, ..Field::new(on, vec![text])? })
    }

    async fn enter(&mut self, verb: Verb, mut fields: Vec<Field>) -> Result<Outcome> {
        self.begin_action().await?;
        let mut after_choice = false;
        for field in &mut fields {
            // A choice may bring up the fields after it. Refs end at the first input, so they cannot wait.
            if !after_choice || matches!(field.locator, Locator::Ref(_)) {
                after_choice |= self.check_field(verb, field, after_choice).await?;
            }
        }
        let document = self.document().await?;
        let (navigations, last) = (self.begin_work(&document), fields.len().saturating_sub(1));
        for (filled, field) in fields.iter_mut().enumerate() {
            let chose = self.enter_field(&document, verb, field).await.map_err(|error| match filled {
                0 => error,
                _ => Error::PartlyFilled { filled, source: Box::new(error) },
            })?;
            if chose && filled < last {
                self.settle(navigations).await?;
            }
        }
        let outcome = self.settle(navigations).await?;
        let mismatches =
            if verb == Verb::Select { Vec::new() } else { self.mismatches(&document, &fields).await };
        Ok(outcome.with_remarks(mismatches))
    }

    /// Finds the field, and returns whether it is a choice.
    async fn check_field(&mut self, verb: Verb, field: &mut Field, after_choice: bool) -> Result<bool> {
        let retry = Retry::new(&field.locator);
        loop {
            let element = field.element.insert(self.locate(&field.locator).await?);
            let arguments = json!([element, field.texts, verb, after_choice]);
            let checked = async {
                self.check_password(Some(element), field.index, field.is_secret).await?;
                let Checked { point, is_choice } =
                    self.call_reader("checkField", arguments, slice::from_ref(element)).await?;
                if let Some(point) = point {
                    self.in_top_viewport(element, point, Crossing::POINTER).await?;
                }
                Ok(is_choice)
            };
            match checked.await {
                Err(error) => retry.after(error).await?,
                checked => return checked,
            }
        }
    }

    /// Returns whether it made a choice, rather than wrote text.
    async fn enter_field(&mut self, document: &Document, verb: Verb, field: &mut Field) -> Result<bool> {
        let retry = Retry::new(&field.locator);
        let (element, input) = loop {
            if !self.is_at(document) {
                return Err(self.dialog().map_or(Error::Interrupted, Error::DialogOpen));
            }
            let Some(element) = field.element.clone() else {
                self.check_field(verb, field, false).await?;
                continue;
            };
            let arguments = json!([element, field.texts, verb]);
            match self.call_reader("prepareField", arguments, slice::from_ref(&element)).await {
                Ok(input) => break (element, input),
                Err(error) => retry.after(error).await?,
            }
            field.element = None;
        };
        self.end_refs();
        let text = field.texts.first().map(String::as_str).unwrap_or_default();
        match input {
            Input::Nothing => {}
            Input::Click => self.click_part(document, &element, None, ClickOptions::default()).await?,
            Input::Arrows => self.step_slider(document, &element, text).await?,
            Input::Key { key } => {
                self.send(document, Chord::from_str(&key)?.events()).await?;
                self.ask_after_input::<()>(document, "confirmChoice", json!([]), Some(&element)).await?;
            }
            Input::Options { filters } => {
                self.choose_options(document, &element, &field.texts, filters).await?;
                field.picked = true;
            }
            Input::Text { field: kind, suggests } => {
                if kind == FieldKind::Editor {
                    self.send(document, Chord::from_str(&format!("{COMMAND_KEY}+a"))?.events()).await?;
                }
                self.enter_text(document, Some(&element), text, kind, verb == Verb::Type).await?;
                if kind == FieldKind::Lines && text.contains('\n') {
                    self.ask_after_input::<()>(document, "caretToEnd", json!([element]), Some(&element))
                        .await?;
                }
                field.picked = suggests && self.take_suggestion(document, &element, text).await?;
                return Ok(field.picked);
            }
        }
        Ok(true)
    }

    async fn step_slider(&mut self, document: &Document, slider: &Element, goal: &str) -> Result<()> {
        for round in 0..SLIDER_ROUNDS {
            let asked = self.ask_after_input(
                document,
                "keysToValue",
                json!([slider, goal.trim(), round == 0]),
                Some(slider),
            );
            let Some(Some(Arrows { key, count })) = asked.await? else { break };
            self.repeat_key(document, &Chord::from_str(&key)?, count.min(MAX_SLIDER_KEYS)).await?;
            self.round().await?;
        }
        Ok(())
    }

    /// The fields that hold something else than they were given.
    async fn mismatches(&mut self, document: &Document, fields: &[Field]) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for Field { element, texts, .. } in fields.iter().filter(|field| !field.picked) {
            let held =
                self.ask_after_input(document, "mismatch", json!([element, texts.first()]), element.as_ref());
            match (held.await, element) {
                (Ok(Some(Some(value))), Some(element)) => {
                    remarks.push(Remark::Holds { target: element.to_string(), value })
                }
                (Ok(Some(_)) | Err(Error::Refused { .. }), _) => {}
                _ => break,
            }
        }
        remarks.truncate(MAX_MISMATCHES);
        remarks
    }
}

impl Field {
    fn new(on: impl IntoLocator, texts: Vec<String>) -> Result<Self> {
        Ok(Self {
            locator: on.into_locator()?,
            texts,
            is_secret: false,
            index: 0,
            element: None,
            picked: false,
        })
    }
}

//! Pressing keys, and entering text at the focus.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::json;

use super::keys::{Chord, Shortcut};
use super::memory::Element;
use super::outcome::{Outcome, Remark};
use super::passwords::FieldText;
use super::state::Page;
use crate::browser::devtools::Document;
use crate::browser::devtools::commands::InsertText;
use crate::browser::error::{Error, Result};

/// A longer text is entered in one edit.
const MAX_TYPED_BYTES: usize = 200;
const MAX_PRESSES: usize = 100;

/// How what has the focus takes text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FieldKind {
    None,
    Line,
    Lines,
    /// A code editor, which would add brackets and indentation to what is typed.
    Editor,
}

impl Page {
    /// Presses a key such as `Enter` or `a`, or a chord such as `Shift+Tab`. It goes to the focused element.
    ///
    /// The shortcuts for Reload, Back and Forward do that, unless the page handles them.
    pub async fn press(&mut self, key: &str) -> Result<Outcome> {
        self.press_times(key.parse()?, 1).await
    }

    /// Presses a key from 1 to 100 times. A navigation or a dialog ends that early.
    pub async fn press_times(&mut self, chord: Chord, count: usize) -> Result<Outcome> {
        if !(1..=MAX_PRESSES).contains(&count) {
            return Err(Error::argument("count", format!("must be from 1 to {MAX_PRESSES}, not {count}")));
        }
        self.begin_action().await?;
        let document = self.document().await?;
        let navigations = self.begin_work(&document);
        self.call_reader::<()>("watchKeys", json!([]), &[]).await?;
        self.repeat_key(&document, &chord, count).await?;
        let mut unhandled = None;
        if let Some(shortcut) = chord.shortcut() {
            let handled = self.ask_after_input(&document, "keyWasHandled", json!([]), None).await?;
            unhandled = (handled == Some(false)).then_some(shortcut);
        }
        let outcome = self.settle(navigations).await?;
        match unhandled.filter(|_| self.is_at(&document) && !outcome.navigated) {
            Some(Shortcut::Reload) => self.reload().await,
            Some(Shortcut::Back) => self.back().await,
            Some(Shortcut::Forward) => self.forward().await,
            Some(Shortcut::Window) => Ok(outcome.with_remarks([Remark::ShortcutIgnored])),
            None => Ok(outcome),
        }
    }

    /// Types at the focus, and replaces nothing but what is selected.
    pub async fn type_at_focus(&mut self, text: impl Into<FieldText>) -> Result<Outcome> {
        let (text, is_secret) = self.resolve_text(text.into())?;
        self.begin_action().await?;
        self.check_password(None, 0, is_secret).await?;
        let document = self.document().await?;
        let navigations = self.begin_work(&document);
        let kind = self.call_reader("focusedField", json!([]), &[]).await?;
        self.end_refs();
        if !text.is_empty() {
            self.enter_text(&document, None, &text, kind, true).await?;
        }
        Ok(self
            .settle(navigations)
            .await?
            .with_remarks((kind == FieldKind::None).then_some(Remark::NoFieldFocused)))
    }

    /// Each press waits for the one before, as a page that keeps its state between frames needs.
    pub(super) async fn repeat_key(
        &mut self,
        document: &Document,
        chord: &Chord,
        count: usize,
    ) -> Result<()> {
        for pressed in 0..count {
            if pressed > 0 && (!self.is_at(document) || self.connection.state().expects_navigation()) {
                break;
            }
            self.send(document, chord.events()).await?;
        }
        Ok(())
    }

    /// Puts text in place of the selection: key by key if `by_keys` and a keyboard has them, or else in one edit.
    pub(super) async fn enter_text(
        &mut self,
        document: &Document,
        element: Option<&Element>,
        text: &str,
        kind: FieldKind,
        by_keys: bool,
    ) -> Result<()> {
        let is_short = text.len() <= MAX_TYPED_BYTES;
        let is_on_keyboard = is_short && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        // A line break would submit the form.
        let flattened = || text.lines().collect::<Vec<_>>().join(" ").replace('\r', " ");
        let text =
            if matches!(kind, FieldKind::Lines | FieldKind::Editor) { text.to_owned() } else { flattened() };
        let Some(last) = text.chars().next_back() else {
            return self.send(document, Chord::from_str("Backspace")?.events()).await;
        };
        if kind == FieldKind::Editor {
            if self.ask_after_input(document, "paste", json!([text]), element).await? != Some(false) {
                return Ok(());
            }
        } else if (by_keys && is_on_keyboard) || (kind == FieldKind::None && is_short) {
            let strokes: Vec<_> = text.chars().flat_map(|c| Chord::of(c).events()).collect();
            return self.send(document, strokes).await;
        }
        // As an input method does, which works for any Unicode.
        self.send(document, [InsertText { text }]).await?;
        // For the pages that read a field when a key comes up.
        if self.is_at(document) {
            self.send(document, [Chord::release_of(last)]).await?;
        }
        Ok(())
    }
}

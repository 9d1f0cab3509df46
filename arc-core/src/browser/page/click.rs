//! Clicking and hovering.

use serde::Deserialize;
use serde_json::json;

use super::aim::{Aimed, Purpose};
use super::keys::Modifiers;
use super::memory::Element;
use super::mouse::{Button, HeldInput};
use super::outcome::{Outcome, Remark};
use super::state::Page;
use super::target::{IntoLocator, Point, Position};
use crate::browser::devtools::Document;
use crate::browser::error::{Error, Result};

/// How to click. The default is one click of the left button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct ClickOptions {
    button: Button,
    count: u8,
    keys: Modifiers,
}

impl Default for ClickOptions {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, keys: Modifiers::default() }
    }
}

impl ClickOptions {
    /// Which button.
    pub fn button(self, button: Button) -> Self {
        Self { button, ..self }
    }

    /// From 1 to 3: 2 is a double click.
    pub fn count(self, count: u8) -> Self {
        Self { count, ..self }
    }

    /// The keys to hold meanwhile.
    pub fn keys(self, keys: Modifiers) -> Self {
        Self { keys, ..self }
    }
}

/// What the reader saw of a click.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Clicked {
    slipped: bool,
    opened_menu: bool,
}

impl Page {
    /// Scrolls to an element and clicks it, unless a person could not: it is covered, cut off, hidden or disabled.
    pub async fn click(&mut self, on: impl IntoLocator) -> Result<Outcome> {
        self.click_at(Position::On(on.into_locator()?), ClickOptions::default()).await
    }

    /// Clicks at a point, or with another button, more than once, or with keys held.
    pub async fn click_at(&mut self, position: Position, options: ClickOptions) -> Result<Outcome> {
        if !(1..=3).contains(&options.count) {
            return Err(Error::argument("count", format!("must be from 1 to 3, not {}", options.count)));
        }
        self.begin_action().await?;
        let (mut aimed, navigations) = self.point_at(&position, Purpose::Click).await?;
        aimed.blurs &= matches!(position, Position::On(_));
        let clicked = self.click_there(&aimed, options).await;
        if let Err(Error::Busy) = clicked {
            return Err(Error::Busy);
        }
        let outcome = self.settle(navigations).await;
        clicked.and_then(|remark| Ok(outcome?.with_remarks(aimed.remark()).with_remarks(remark)))
    }

    /// Scrolls to an element, and moves the pointer over it.
    pub async fn hover(&mut self, on: impl IntoLocator) -> Result<Outcome> {
        self.hover_at(Position::On(on.into_locator()?)).await
    }

    /// Moves the pointer to a point.
    pub async fn hover_at(&mut self, position: Position) -> Result<Outcome> {
        self.begin_action().await?;
        let (aimed, navigations) = self.point_at(&position, Purpose::Hover).await?;
        Ok(self.settle(navigations).await?.with_remarks(aimed.remark()))
    }

    /// Clicks a field, or one of the options that it draws, as a part of filling it.
    pub(super) async fn click_part(
        &mut self,
        document: &Document,
        element: &Element,
        option: Option<&str>,
        how: ClickOptions,
    ) -> Result<()> {
        let aimed = self.aim(document, element, Purpose::Click, None, option).await?;
        self.click_there(&aimed, how).await.map(drop)
    }

    /// Clicks where the pointer rests, and refuses if the reader saw the press go astray.
    pub(super) async fn click_there(
        &mut self,
        aimed: &Aimed,
        options: ClickOptions,
    ) -> Result<Option<Remark>> {
        let (Aimed { document, element, point, blurs, .. }, ClickOptions { button, count, keys }) =
            (aimed, options);
        let mut held = HeldInput::new(&self.connection, &document.route);
        held.keys = keys;
        self.send(document, keys.presses()).await?;
        if self.has_touch() && options == ClickOptions::default() {
            self.tap(document, *point).await?;
        } else if *blurs && count == 1 {
            held.button = Some((button, *point));
            self.send(document, [button.press(*point, 1, keys)]).await?;
            let moved =
                self.ask_after_input::<Option<Point>>(document, "follow", json!([point]), element.as_ref());
            // Otherwise the press alone has led elsewhere.
            if let Some(moved) = moved.await? {
                held.button = None;
                self.send(document, [button.release(moved.unwrap_or(*point), 1, keys)]).await?;
            }
        } else {
            let clicks = (1..=count)
                .flat_map(|nth| [button.press(*point, nth, keys), button.release(*point, nth, keys)]);
            self.send(document, clicks).await?;
        }
        drop(held);
        let clicked = self.ask_after_input(document, "confirmClick", json!([]), element.as_ref()).await?;
        let Clicked { slipped, opened_menu } = clicked.unwrap_or_default();
        Ok(slipped.then_some(Remark::Slipped).or(opened_menu.then_some(Remark::MenuOpened)))
    }
}

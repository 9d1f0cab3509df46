//! Choosing among the options that a page draws itself.

use std::slice;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::click::ClickOptions;
use super::keyboard::FieldKind;
use super::keys::Modifiers;
use super::memory::Element;
use super::state::Page;
use crate::browser::devtools::Document;
use crate::browser::error::{Error, Result};
use crate::browser::refusal::Refusal;
use crate::platform::chromium::COMMAND_KEY;

/// What it takes to have an option chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Next {
    Open,
    Click,
    /// It is marked as selected, so a click may choose it or undo that.
    Probe,
    Done,
}

impl Page {
    /// Clicks each option, and opens the list first if it must. A list that `filters` is also searched by typing.
    pub(super) async fn choose_options(
        &mut self,
        document: &Document,
        list: &Element,
        labels: &[String],
        filters: bool,
    ) -> Result<()> {
        for (chosen, label) in labels.iter().enumerate() {
            let next = self.bring_up_option(document, list, label, filters).await?;
            // In some lists a plain click would undo the earlier choices.
            let keys = if chosen > 0 { COMMAND_KEY.parse()? } else { Modifiers::default() };
            self.click_option(document, list, label, next, keys).await?;
        }
        match self.ask_after_input::<()>(document, "leaveList", json!([list]), Some(list)).await {
            // The choice may have replaced the list.
            Ok(_) | Err(Error::Refused { .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Clicks the option that reads as the text that has just been entered, if the field offers one.
    pub(super) async fn take_suggestion(
        &mut self,
        document: &Document,
        field: &Element,
        text: &str,
    ) -> Result<bool> {
        self.settle_part().await?;
        let Some(next @ (Next::Click | Next::Probe)) = self.next_if_listed(document, field, text).await?
        else {
            return Ok(false);
        };
        self.click_option(document, field, text, next, Modifiers::default()).await.map(|()| true)
    }

    async fn bring_up_option(
        &mut self,
        document: &Document,
        list: &Element,
        label: &str,
        filters: bool,
    ) -> Result<Next> {
        let (mut may_open, mut may_filter) = (true, filters);
        loop {
            match self.call_reader("stepToOption", json!([list, label]), slice::from_ref(list)).await {
                Ok(Next::Open) if std::mem::take(&mut may_open) => {
                    self.click_part(document, list, None, ClickOptions::default()).await?;
                }
                // A long list draws only some of its options, and a remote one only those that are searched for.
                Ok(Next::Open) | Err(Error::Refused { refusal: Refusal::NoOption { .. }, .. })
                    if may_filter =>
                {
                    may_filter = false;
                    let arguments = json!([list, [label], "type"]);
                    self.call_reader::<IgnoredAny>("prepareField", arguments, slice::from_ref(list)).await?;
                    self.enter_text(document, Some(list), label, FieldKind::Line, true).await?;
                }
                Ok(Next::Open) => {
                    let refusal = Refusal::NoOption { options: Vec::new() };
                    return Err(Error::Refused { target: list.to_string(), refusal });
                }
                next => return next,
            }
            self.settle_part().await?;
        }
    }

    async fn click_option(
        &mut self,
        document: &Document,
        list: &Element,
        label: &str,
        next: Next,
        keys: Modifiers,
    ) -> Result<()> {
        if next == Next::Done {
            return Ok(());
        }
        let how = ClickOptions::default().keys(keys);
        self.click_part(document, list, Some(label), how).await?;
        self.settle_part().await?;
        if next == Next::Probe && self.next_if_listed(document, list, label).await? == Some(Next::Click) {
            self.click_part(document, list, Some(label), how).await?;
            self.settle_part().await?;
        }
        Ok(())
    }

    /// `None` if the list or the option has gone.
    async fn next_if_listed(
        &mut self,
        document: &Document,
        list: &Element,
        label: &str,
    ) -> Result<Option<Next>> {
        match self.ask_after_input(document, "stepToOption", json!([list, label]), Some(list)).await {
            Err(Error::Refused { .. }) => Ok(None),
            next => next,
        }
    }

    /// Waits for what one part of the action has started.
    async fn settle_part(&mut self) -> Result<()> {
        let navigations = self.connection.state().navigations();
        self.settle(navigations).await.map(drop)
    }
}

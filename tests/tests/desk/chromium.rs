//! The operator's browser. Arc's own refuses the desk, so this one has a driver of its own.

use std::ops::Deref;

use arc_tests::browser::PlainChromium;
use arc_tests::eventually;
use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::{Client, Locator};
use serde_json::{Value, json};

use crate::served::Served;

pub struct Chromium(PlainChromium);

impl Chromium {
    /// Shows the desk, and waits until it listens.
    pub async fn at(served: &Served) -> Self {
        let browser = Self::start(&[]).await;
        browser.open(served).await;
        browser
    }

    pub async fn start(more_flags: &[&str]) -> Self {
        Self(PlainChromium::start(&[more_flags, &["--window-size=1440,900"]].concat()).await)
    }

    pub async fn open(&self, served: &Served) {
        self.goto(&served.url).await.unwrap();
        self.shows("#connection", "Live").await;
        self.shows("#timeline li", "").await;
    }

    pub async fn value(&self, expression: &str) -> Value {
        self.execute(&format!("return {expression}"), Vec::new()).await.unwrap()
    }

    pub async fn until(&self, condition: &str) {
        eventually(condition, async || self.value(condition).await == true).await;
    }

    /// Waits for a visible element that matches the selector and holds the text.
    pub async fn shows(&self, selector: &str, text: &str) {
        let (selector, text) = (json!(selector), json!(text));
        let matching =
            format!("e => e.checkVisibility({{visibilityProperty: true}}) && e.textContent.includes({text})");
        self.until(&format!("[...document.querySelectorAll({selector})].some({matching})")).await;
    }

    pub async fn count(&self, selector: &str) -> Value {
        self.value(&format!("document.querySelectorAll({}).length", json!(selector))).await
    }

    /// Clicks the button with this text or label. The page may redraw it meanwhile, hence the retries.
    pub async fn click(&self, name: &str) {
        let path =
            format!("//button[@aria-label = '{name}' or normalize-space() = '{name}' or text() = '{name}']");
        let clicked = async || match self.find(Locator::XPath(&path)).await {
            Ok(button) => button.click().await.is_ok(),
            Err(_) => false,
        };
        eventually(&format!("{name} could be clicked"), clicked).await;
    }

    pub async fn press(&self, keys: impl IntoIterator<Item = impl Into<char>>) {
        let strokes = keys
            .into_iter()
            .map(Into::into)
            .flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        self.perform_actions(strokes.fold(KeyActions::new("keyboard".into()), KeyActions::then))
            .await
            .unwrap();
    }

    /// Makes the page's frame the one that the other methods look at.
    pub async fn enter_preview(&self) {
        self.shows("iframe", "").await;
        self.find(Locator::Css("iframe")).await.unwrap().enter_frame().await.unwrap();
    }
}

impl Deref for Chromium {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.0
    }
}

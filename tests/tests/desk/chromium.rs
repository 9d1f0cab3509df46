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

    /// Rests the pointer on the middle of an element, and returns that point.
    pub async fn point_at(&self, selector: &str) -> Value {
        self.shows(selector, "").await;
        let area =
            self.value(&format!("document.querySelector({}).getBoundingClientRect()", json!(selector))).await;
        let middle =
            |start: &str, size: &str| area[start].as_f64().unwrap() + area[size].as_f64().unwrap() / 2.0;
        let point = json!({"x": middle("x", "width"), "y": middle("y", "height")});
        self.mouse("mouseMoved", &point, 0).await;
        point
    }

    /// Clicks whatever is at the point. With a `count` of 2 it is the second half of a double click.
    pub async fn click_at(&self, point: &Value, count: u8) {
        self.mouse("mousePressed", point, count).await;
        self.mouse("mouseReleased", point, count).await;
    }

    async fn mouse(&self, what: &str, point: &Value, count: u8) {
        let button = if count == 0 { "none" } else { "left" };
        let event =
            json!({"type": what, "x": point["x"], "y": point["y"], "button": button, "clickCount": count});
        self.devtools("Input.dispatchMouseEvent", event).await;
    }

    pub async fn devtools(&self, method: &str, params: Value) {
        self.0.devtools(method, params).await;
    }

    pub async fn focus(&self, selector: &str) {
        self.shows(selector, "").await;
        self.value(&format!("document.querySelector({}).focus()", json!(selector))).await;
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

//! Scrolling.

use serde::Deserialize;
use serde_json::json;

use super::crossing::Crossing;
use super::mouse;
use super::outcome::{Outcome, Remark};
use super::state::Page;
use super::target::{IntoLocator, Point};
use crate::browser::error::Result;
use crate::browser::tree::Locator;

/// How far the wheel is turned if no distance is given.
const WHEEL_TURN: Point = Point { x: 0.0, y: 500.0 };

#[derive(Deserialize)]
struct Scrolled {
    at: [i64; 2],
    end: [i64; 2],
    /// Where to turn the wheel, if nothing there has a scroll bar.
    wheel: Option<Point>,
    /// The middle of an element that has been brought into the view of its own frame.
    shown: Option<Point>,
}

impl Page {
    /// Scrolls the page or, in an app that fills the window, what is in its middle. With no distance, it goes down
    /// by most of a screen.
    pub async fn scroll(&mut self, by: Option<Point>) -> Result<Outcome> {
        self.scroll_something(None, by).await
    }

    /// Scrolls an element, or the nearest scroller around it. With no distance, an element that is no scroller is
    /// brought into view.
    pub async fn scroll_element(&mut self, on: impl IntoLocator, by: Option<Point>) -> Result<Outcome> {
        self.scroll_something(Some(on.into_locator()?), by).await
    }

    async fn scroll_something(&mut self, on: Option<Locator>, by: Option<Point>) -> Result<Outcome> {
        self.begin_action().await?;
        let element = match &on {
            Some(locator) => Some(self.locate(locator).await?),
            None => None,
        };
        let document = self.document().await?;
        let navigations = self.begin_work(&document);
        let arguments = json!([element, by.map(|by| by.x), by.map(|by| by.y)]);
        let Scrolled { at, end, mut wheel, shown } =
            self.call_reader("scroll", arguments, element.as_slice()).await?;
        self.end_refs();
        if let (Some(element), Some(inner)) = (&element, wheel.or(shown)) {
            let outer = self.in_top_viewport(element, inner, Crossing { scrolls: true, hits: false }).await?;
            wheel = wheel.and(outer.map(|outer| outer.point));
        }
        if let Some(point) = wheel {
            self.send(&document, mouse::wheel(point, by.unwrap_or(WHEEL_TURN))).await?;
        }
        let remark = if wheel.is_some() { Remark::WheelTurned } else { Remark::Scrolled { at, end } };
        Ok(self.settle(navigations).await?.with_remarks([remark]))
    }
}

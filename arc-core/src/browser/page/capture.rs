//! Screenshots. Taking one is no action: refs stay, and what is scrolled for it is scrolled back.

use std::time::Duration;

use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::Instant;

use super::memory::Element;
use super::settle::{BEGIN, SETTLE_LIMIT};
use super::state::Page;
use crate::browser::devtools::Document;
use crate::browser::devtools::commands::{CaptureScreenshot, Clip, Evaluate};
use crate::browser::error::{Error, Result};
use crate::browser::tree::Locator;

const MAX_SIDE: f64 = 16_000.0;
const MAX_PIXELS: f64 = 64e6;
/// Drawing a tall page takes seconds, and the page has just shown that it is not busy.
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a page is scrolled through, so that it loads what it loads only when that is seen.
const SCROLL_THROUGH_TIMEOUT: Duration = Duration::from_secs(10);

/// What a screenshot shows.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Area {
    /// What the window shows now.
    Viewport,
    /// The page from top to bottom, with what it loads only when that is scrolled to.
    FullPage,
    /// As much of an element as a person could bring into view.
    Element(Locator),
}

/// A screenshot, and what it leaves out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Capture {
    /// The image, of at most 16,000 pixels a side.
    pub png: Vec<u8>,
    /// The height at which the image ends, if the area goes on below it.
    pub cut_at: Option<u32>,
    /// Whether the page is wider than the viewport.
    pub overflows_horizontally: bool,
    /// The share of the element that shows, from 0 to 1. It is 1 for the other areas.
    pub visible: f64,
    /// Of the parts of a full page or an element that scroll on their own, the one that keeps the most from view.
    pub scroller: Option<Scroller>,
}

/// A part of a page that scrolls on its own, and so shows only some of its content.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Scroller {
    /// Its tag, with its id or class.
    pub selector: String,
    /// How many pixels of its content are out of view.
    pub pixels: u32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Deserialize)]
struct PageMeasures {
    title: String,
    page: Rect,
    viewport: Rect,
    overflows: bool,
}

#[derive(Deserialize)]
struct ElementMeasures {
    /// From the viewport's top left.
    part: Rect,
    share: f64,
    scroller: Option<Scroller>,
}

impl Page {
    /// A PNG of the viewport, the whole page or one element.
    pub async fn screenshot(&mut self, area: Area) -> Result<Capture> {
        self.screenshot_within(area, usize::MAX).await
    }

    /// The same, cut short if it would have more than `max_bytes`.
    pub async fn screenshot_within(&mut self, area: Area, max_bytes: usize) -> Result<Capture> {
        self.begin_call().await?;
        let element = match &area {
            Area::Element(locator) => Some(self.find_element(locator).await?),
            Area::Viewport | Area::FullPage => None,
        };
        let document = self.document().await?;
        self.is_capturing = area != Area::Viewport;
        let capture = self.capture(&document, &area, element.as_ref(), max_bytes).await;
        self.end_capture();
        if area != Area::Viewport && !matches!(capture, Err(Error::Busy)) {
            self.deadline = Instant::now() + SETTLE_LIMIT;
            self.round().await?;
        }
        capture
    }

    async fn capture(
        &mut self,
        document: &Document,
        area: &Area,
        element: Option<&Element>,
        max_bytes: usize,
    ) -> Result<Capture> {
        let (mut part, mut visible, mut scroller) = (None, 1.0, None);
        if let Some(element) = element {
            let measures = self.frame_element(document, element).await?;
            (part, visible, scroller) = (Some(measures.part), measures.share, measures.scroller);
        } else if *area == Area::FullPage {
            self.scroll_through(document).await?;
            scroller = self.call_reader("measureScrollers", json!([]), &[]).await?;
        }
        let PageMeasures { title, page, viewport, overflows } =
            self.call_reader("measurePage", json!([]), &[]).await?;
        self.connection.state().set_title(&title);
        let (whole, beyond) = match part {
            Some(Rect { x, y, width, height }) => {
                let fits =
                    x >= 0.0 && y >= 0.0 && x + width <= viewport.width && y + height <= viewport.height;
                (Rect { x: x + viewport.x, y: y + viewport.y, width, height }, !fits)
            }
            None if *area == Area::FullPage => (page, true),
            None => (viewport, false),
        };
        self.hold_still().await?;
        let (png, cut_at) = self.draw(document, whole, beyond, max_bytes).await?;
        Ok(Capture { png, cut_at, overflows_horizontally: overflows, visible, scroller })
    }

    /// Scrolls back what a screenshot has scrolled, if that is still to be done.
    pub(super) fn end_capture(&mut self) {
        if !std::mem::take(&mut self.is_capturing) {
            return;
        }
        for world in &self.memory.worlds {
            self.send_to_world(world, "endCapture", &json!([]));
        }
    }

    /// Brings an element into view, in its own frame and in those around that, and measures what shows of it.
    async fn frame_element(&mut self, document: &Document, element: &Element) -> Result<ElementMeasures> {
        let targets = std::slice::from_ref(element);
        self.begin_look(document);
        if self.call_reader("showElement", json!([element]), targets).await? {
            self.rest().await?;
        }
        let mut measures: ElementMeasures =
            self.call_reader("measureElement", json!([element]), targets).await?;
        for (world, frame) in self.frames_around(element) {
            let arguments = json!([frame, measures.part]);
            if self.call_world(&world, "showThroughFrame", &arguments, targets).await? {
                self.rest().await?;
            }
            let outer: ElementMeasures =
                self.call_world(&world, "measureThroughFrame", &arguments, targets).await?;
            measures = ElementMeasures { part: outer.part, share: outer.share * measures.share, ..measures };
        }
        Ok(measures)
    }

    /// Scrolls through the page as it is now, and ends at its top, where a sticky header belongs.
    async fn scroll_through(&mut self, document: &Document) -> Result<()> {
        self.call_reader::<()>("beginCapture", json!([]), &[]).await?;
        self.begin_look(document);
        self.call_reader::<()>("drawSkippedContent", json!([]), &[]).await?;
        let PageMeasures { page, viewport, .. } = self.call_reader("measurePage", json!([]), &[]).await?;
        let screens = (page.height.min(MAX_SIDE) / viewport.height.max(200.0)).ceil() as u32;
        let limit = Instant::now() + SCROLL_THROUGH_TIMEOUT;
        for screen in (0..screens).take_while(|_| screens > 1 && Instant::now() < limit) {
            self.call_reader::<()>("movePage", json!([f64::from(screen) * viewport.height]), &[]).await?;
            self.deadline = Instant::now() + SETTLE_LIMIT;
            self.round().await?;
        }
        self.call_reader::<()>("movePage", json!([0]), &[]).await?;
        self.rest().await
    }

    /// Counts what the page loads from now on as work to wait for.
    fn begin_look(&self, document: &Document) {
        self.connection.send(&document.route, Evaluate::new(BEGIN));
    }

    /// Waits for what scrolling has set off.
    async fn rest(&mut self) -> Result<()> {
        self.deadline = Instant::now() + SETTLE_LIMIT;
        while Instant::now() < self.deadline && self.round().await?.is_none_or(|pending| !pending.is_empty())
        {
        }
        Ok(())
    }

    async fn draw(
        &self,
        document: &Document,
        whole: Rect,
        beyond: bool,
        max_bytes: usize,
    ) -> Result<(Vec<u8>, Option<u32>)> {
        let width = whole.width.round().min(MAX_SIDE);
        let mut height = whole.height.round().min(MAX_SIDE).min((MAX_PIXELS / width).floor());
        loop {
            let clip = Clip { x: whole.x, y: whole.y, width, height, scale: 1.0 };
            let command = CaptureScreenshot { format: "png", clip, capture_beyond_viewport: beyond };
            let shot = self.capture_with_touch(document, command, CAPTURE_TIMEOUT).await;
            let data = shot.map_err(|error| self.dialog().map_or(error, Error::DialogOpen))?.data;
            let png =
                base64::engine::general_purpose::STANDARD.decode(data).map_err(crate::Error::internal)?;
            if png.len() <= max_bytes || height <= 1.0 {
                return Ok((png, (height < whole.height.round()).then_some(height as u32)));
            }
            height = (height * 0.9 * max_bytes as f64 / png.len() as f64).floor().max(1.0);
        }
    }
}

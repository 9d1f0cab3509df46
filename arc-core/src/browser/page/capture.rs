//! Screenshots.

use std::time::Duration;

use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::state::Page;
use crate::browser::Locator;
use crate::browser::devtools::Document;
use crate::browser::devtools::commands::{CaptureScreenshot, Clip};
use crate::browser::{Error, Result};

const MAX_SIDE: f64 = 16_000.0;
const MAX_PIXELS: f64 = 64e6;
/// Drawing a tall page takes seconds, and the page has just shown that it is not frozen.
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub(crate) enum Area {
    Viewport,
    FullPage,
    Element(Locator),
}

#[derive(Debug)]
pub(crate) struct Capture {
    pub png: Vec<u8>,
    /// The height at which the image ends, if the area goes on below it.
    pub cut_at: Option<u32>,
    pub overflows_horizontally: bool,
    pub console_errors: usize,
    pub blocked_requests: usize,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measures {
    title: String,
    page: Rect,
    /// The element, or else the viewport.
    part: Rect,
    in_view: bool,
    overflows: bool,
}

impl Page {
    /// A PNG of at most `max_bytes`, cut short if it must be.
    pub(crate) async fn capture(&mut self, area: Area, max_bytes: usize) -> Result<Capture> {
        self.begin_call().await?;
        let document = self.document().await?;
        let target = if let Area::Element(target) = &area { Some(target) } else { None };
        let handle = match target {
            Some(target) => Some(self.find_element(target).await?),
            None => None,
        };
        let is_whole = matches!(area, Area::FullPage);
        let measures = self.call_reader("measure", json!([handle, is_whole]), handle.as_slice()).await?;
        let capture = self.draw(&document, area, measures, max_bytes).await?;
        if is_whole {
            self.call_reader::<()>("scrollBack", json!([]), &[]).await?;
        }
        Ok(capture)
    }

    async fn draw(
        &self,
        document: &Document,
        area: Area,
        measures: Measures,
        max_bytes: usize,
    ) -> Result<Capture> {
        let connection = &self.connection;
        connection.state().set_title(&measures.title);
        let (whole, beyond) = match area {
            Area::FullPage => (measures.page, true),
            Area::Viewport | Area::Element(_) => (measures.part, !measures.in_view),
        };
        let width = whole.width.round().min(MAX_SIDE);
        let mut height = whole.height.round().min(MAX_SIDE).min((MAX_PIXELS / width).floor());
        loop {
            let clip = Clip { x: whole.x, y: whole.y, width, height, scale: 1.0 };
            let params = CaptureScreenshot { format: "png", clip, capture_beyond_viewport: beyond };
            let sent = connection.send(&document.route, params);
            let shot =
                connection.response(document, sent, CAPTURE_TIMEOUT).await.map_err(|error| {
                    match self.dialog() {
                        Some(dialog) => Error::DialogOpen(dialog),
                        None => error,
                    }
                })?;
            let png = base64::engine::general_purpose::STANDARD
                .decode(shot.data)
                .map_err(crate::Error::internal)?;
            if png.len() <= max_bytes || height <= 1.0 {
                let problems = self.problems();
                return Ok(Capture {
                    png,
                    cut_at: (height < whole.height.round()).then_some(height as u32),
                    overflows_horizontally: measures.overflows,
                    console_errors: problems.console_errors,
                    blocked_requests: problems.blocked_requests,
                });
            }
            height = (height * 0.9 * max_bytes as f64 / png.len() as f64).floor().max(1.0);
        }
    }
}

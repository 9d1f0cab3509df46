//! Brings the pointer to rest on an element.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::crossing::{Crossing, Outer};
use super::input::Retry;
use super::memory::Element;
use super::mouse;
use super::outcome::Remark;
use super::state::Page;
use super::target::{Point, Position};
use crate::browser::devtools::Document;
use crate::browser::error::{Error, Result};
use crate::browser::refusal::Refusal;

/// How often the pointer follows an element that scrolling or hovering has moved.
const MAX_AIMS: usize = 8;
/// After this many, an element that never rests is taken where it is.
const AIMS_AT_REST: usize = 4;
const MAX_WHEEL_TURNS: usize = 3;

/// What the pointer is there for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Click,
    Hover,
    Drag,
}

/// Where the pointer has come to rest.
#[derive(Debug)]
pub(super) struct Aimed {
    pub document: Document,
    pub element: Option<Element>,
    pub point: Point,
    /// The top left of the element, or of the viewport.
    pub origin: Point,
    /// A press there takes the focus from a field, which may move things.
    pub blurs: bool,
    /// The point was measured from the element, and lies outside it.
    pub outside: bool,
}

impl Aimed {
    pub(super) fn remark(&self) -> Option<Remark> {
        self.outside.then_some(Remark::Outside)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AimRequest<'a> {
    clicks: bool,
    looks: bool,
    offset: Option<Point>,
    /// The label of one of the element's options, which is the true target.
    option: Option<&'a str>,
    pointer: Option<Point>,
    may_wheel: bool,
}

/// In the viewport of the element's own frame.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Aim {
    Found {
        point: Point,
        origin: Point,
        scrolled: bool,
        steady: bool,
        blurs: bool,
        outside: bool,
    },
    /// It is cut off by something that may bring it into view if the wheel is turned there.
    Beyond {
        point: Point,
        wheel: Point,
    },
}

impl Page {
    /// Starts an action's work, and moves the pointer. Also returns the tab's count of navigations at the start.
    pub(super) async fn point_at(&mut self, position: &Position, purpose: Purpose) -> Result<(Aimed, u64)> {
        let (locator, offset) = match position {
            Position::On(locator) => (locator, None),
            Position::Within(locator, offset) => (locator, Some(offset.checked()?)),
            Position::Viewport(point) => return self.point_in_viewport(*point).await,
        };
        let retry = Retry::new(locator);
        loop {
            let (element, document) = (self.locate(locator).await?, self.document().await?);
            let navigations = self.begin_work(&document);
            match self.aim(&document, &element, purpose, offset, None).await {
                Ok(aimed) => return Ok((aimed, navigations)),
                Err(error) => retry.after(error).await?,
            }
        }
    }

    async fn point_in_viewport(&mut self, point: Point) -> Result<(Aimed, u64)> {
        let (width, height) = (self.viewport().width, self.viewport().height);
        for (name, at, size) in [("x", point.x, width), ("y", point.y, height)] {
            if !(0.0..size.into()).contains(&at) {
                return Err(Error::argument(
                    name,
                    format!("is {at}, outside the viewport of {width} × {height}"),
                ));
            }
        }
        let document = self.document().await?;
        let navigations = self.begin_work(&document);
        self.call_reader::<()>("disarm", json!([]), &[]).await?;
        self.send(&document, [mouse::move_to(point)]).await?;
        Ok((
            Aimed { document, element: None, point, origin: Point::default(), blurs: false, outside: false },
            navigations,
        ))
    }

    /// Moves the pointer until it rests on the element or on one of its options. For a click, the reader then
    /// guards the press.
    pub(super) async fn aim(
        &mut self,
        document: &Document,
        element: &Element,
        purpose: Purpose,
        offset: Option<Point>,
        option: Option<&str>,
    ) -> Result<Aimed> {
        let (clicks, looks) = (purpose == Purpose::Click, purpose == Purpose::Hover);
        let mut request = AimRequest { clicks, looks, offset, option, pointer: None, may_wheel: true };
        let mut pointer = None;
        for attempt in 0..MAX_AIMS {
            request.may_wheel = attempt < MAX_WHEEL_TURNS;
            let aim =
                self.call_reader("aim", json!([element, request]), std::slice::from_ref(element)).await?;
            let (Aim::Found { point: inner, .. } | Aim::Beyond { point: inner, .. }) = aim;
            let Some(Outer { point, scrolled: shifted }) =
                self.in_top_viewport(element, inner, Crossing::POINTER).await?
            else {
                break;
            };
            match aim {
                // A page answers a scroll in its next frame, in which a virtual list reuses its rows.
                _ if shifted => {}
                Aim::Found { scrolled: true, .. } => {}
                Aim::Beyond { wheel, .. } => self.send(document, mouse::wheel(point, wheel)).await?,
                Aim::Found { origin, steady, blurs, outside, .. } => {
                    let has_moved = pointer.replace(point) != Some(point) || request.pointer != Some(inner);
                    request.pointer = Some(inner);
                    if has_moved {
                        self.send(document, [mouse::move_to(point)]).await?;
                    }
                    // What hovering brings up may well cover the element.
                    if looks || (!has_moved && (steady || attempt >= AIMS_AT_REST)) {
                        let origin = Point::new(origin.x + point.x - inner.x, origin.y + point.y - inner.y);
                        return Ok(Aimed {
                            document: document.clone(),
                            element: Some(element.clone()),
                            point,
                            origin,
                            blurs,
                            outside,
                        });
                    }
                    if has_moved {
                        continue;
                    }
                }
            }
            self.round().await?;
        }
        Err(Error::Refused { target: element.to_string(), refusal: Refusal::Missed })
    }
}

//! Dragging, which serves pages that follow the pointer and those that use HTML drag and drop alike.

use serde_json::json;

use super::aim::Purpose;
use super::crossing::Crossing;
use super::keys::Modifiers;
use super::memory::Element;
use super::mouse::{Button, HeldInput};
use super::outcome::Outcome;
use super::state::Page;
use super::target::{IntoLocator, Point, Position};
use crate::browser::devtools::Document;
use crate::browser::devtools::commands::Evaluate;
use crate::browser::error::{Error, Result};
use crate::browser::tree::Locator;

/// Libraries need a few moves to take a press for a drag, and a few more to see what lies under it.
const MOVES: usize = 12;
const MAX_PATH_POINTS: usize = 200;
/// Far enough for any library to have started its drag.
const PICK_UP: Point = Point { x: 0.0, y: 16.0 };

/// Where a drag goes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Destination {
    /// To one pixel past the middle of an element, which is scrolled into view on the way if it must be.
    To(Locator),
    /// This far from its start.
    By(Point),
    /// Through at most 200 points, measured from the top left of the start's element, or else of the viewport.
    Path(Vec<Point>),
}

impl Page {
    /// Drags one element onto another.
    pub async fn drag(&mut self, from: impl IntoLocator, to: impl IntoLocator) -> Result<Outcome> {
        self.drag_from(Position::On(from.into_locator()?), Destination::To(to.into_locator()?)).await
    }

    /// Presses the left button at the start, moves a frame at a time, and lets go.
    pub async fn drag_from(&mut self, start: Position, destination: Destination) -> Result<Outcome> {
        self.begin_action().await?;
        let (mut target, mut offsets) = (None, Vec::new());
        match &destination {
            Destination::To(locator) => target = Some(self.locate(locator).await?),
            Destination::By(distance) => offsets.push(distance.checked()?),
            Destination::Path(path) if (1..=MAX_PATH_POINTS).contains(&path.len()) => {
                offsets = path.iter().map(|point| point.checked()).collect::<Result<_>>()?;
            }
            Destination::Path(path) => {
                return Err(Error::argument(
                    "path",
                    format!("must have 1 to {MAX_PATH_POINTS} points, not {}", path.len()),
                ));
            }
        }
        // A target that cannot be reached is refused before any input.
        self.drop_point(target.as_ref(), false).await?;
        let (aimed, navigations) = self.point_at(&start, Purpose::Drag).await?;
        let origin = if matches!(destination, Destination::By(_)) { aimed.point } else { aimed.origin };
        let mut stops: Vec<_> = offsets.into_iter().map(|offset| origin.plus(offset)).collect();
        // It is measured now, since a list makes way for what is dragged over it.
        stops.extend(self.drop_point(target.as_ref(), false).await?);

        let document = &aimed.document;
        let mut held = HeldInput::new(&self.connection, &document.route);
        held.button = Some((Button::Left, aimed.point));
        self.send(document, [Button::Left.press(aimed.point, 1, Modifiers::default())]).await?;
        if stops.is_empty() {
            self.glide(document, &mut held, aimed.point.plus(PICK_UP), MOVES / 3).await?;
            self.drop_point(target.as_ref(), true).await?;
            self.next_frame(document).await?;
            stops.extend(self.drop_point(target.as_ref(), true).await?);
        }
        if let (Some(_), [middle]) = (&target, stops.as_mut_slice()) {
            *middle = just_past(aimed.point, *middle);
        }
        let end = stops.last().copied().unwrap_or(aimed.point);
        for &stop in &stops {
            self.glide(document, &mut held, stop, MOVES.div_ceil(stops.len())).await?;
        }
        // HTML drag and drop takes the first move over an element for entering it, and only the next for being over it.
        self.glide(document, &mut held, end, 1).await?;
        if self.is_at(document) {
            held.button = None;
            self.send(document, [Button::Left.release(end, 1, Modifiers::default())]).await?;
        }
        drop(held);
        self.settle(navigations).await
    }

    /// `None` if there is no target, or it is out of view and `scrolls` is false.
    async fn drop_point(&mut self, target: Option<&Element>, scrolls: bool) -> Result<Option<Point>> {
        let Some(target) = target else { return Ok(None) };
        let inner =
            self.call_reader("dropPoint", json!([target, scrolls]), std::slice::from_ref(target)).await?;
        let Some(inner) = inner else { return Ok(None) };
        let outer = self.in_top_viewport(target, inner, Crossing { scrolls, hits: false }).await?;
        Ok(outer.map(|outer| outer.point))
    }

    /// Moves the held button in a straight line, unless the page goes away.
    async fn glide(
        &mut self,
        document: &Document,
        held: &mut HeldInput,
        to: Point,
        moves: usize,
    ) -> Result<()> {
        let Some((button, from)) = held.button else { return Ok(()) };
        for share in (1..=moves).map(|done| done as f64 / moves as f64) {
            if !self.is_at(document) {
                break;
            }
            let at = Point::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
            held.button = Some((button, at));
            self.send(document, [button.drag(at)]).await?;
            self.next_frame(document).await?;
        }
        Ok(())
    }

    async fn next_frame(&self, document: &Document) -> Result<()> {
        match self.connection.call(document, Evaluate::new("__arcWork.drawn()")).await {
            Ok(_) | Err(Error::Interrupted | Error::Rejected(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// A list puts what is dropped before or after an item by which half of it the pointer is in. Going just past the
/// middle gives it that item's place, whichever way it came.
fn just_past(from: Point, middle: Point) -> Point {
    let (across, down) = (middle.x - from.x, middle.y - from.y);
    middle.plus(match across.abs() > down.abs() {
        true => Point::new(across.signum(), 0.0),
        false => Point::new(0.0, down.signum()),
    })
}

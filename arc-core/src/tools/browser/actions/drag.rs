use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Spot, action};
use crate::browser::{Destination, Locator, Point};
use crate::error::{Error, Result};
use crate::tools::setters;

/// `arc_browser_act` `drag`: drags with the pointer, which also serves HTML drag and drop.
///
/// ```
/// # use arc_core::tools::Drag;
/// let moved = Drag::new(r#"button "Milk""#).to(r#"region "Done""#);
/// let drawn = Drag::new("canvas").at(10.0, 10.0).path([(60.0, 10.0), (60.0, 40.0)]);
/// ```
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Drag {
    #[serde(flatten)]
    spot: Spot,
    /// Like on.
    to: Option<String>,
    dx: Option<f64>,
    dy: Option<f64>,
    path: Option<Vec<Point>>,
    #[serde(flatten)]
    shown: Shown,
}

action!(Drag, "drag");

impl Drag {
    /// Starts on the element with this ref or description. Go on with [`to`](Self::to), [`by`](Self::by) or
    /// [`path`](Self::path).
    pub fn new(target: impl Into<String>) -> Self {
        Self::of(Spot::on(target))
    }

    /// Starts at this point of the viewport.
    pub fn point(x: f64, y: f64) -> Self {
        Self::of(Spot::default().at(x, y))
    }

    /// Starts this far from the element's top left, and not in its middle.
    #[must_use]
    pub fn at(self, x: f64, y: f64) -> Self {
        Self { spot: self.spot.at(x, y), ..self }
    }

    setters! {
        /// Ends on the element with this ref or description.
        to: impl Into<String>,
    }

    /// Ends this many pixels to the right of its start, and down.
    #[must_use]
    pub fn by(self, dx: f64, dy: f64) -> Self {
        Self { dx: Some(dx), dy: Some(dy), ..self }
    }

    /// Goes through these points, which are measured as the start's `x` and `y` are.
    #[must_use]
    pub fn path(self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { path: Some(points.into_iter().map(|(x, y)| Point::new(x, y)).collect()), ..self }
    }

    fn of(spot: Spot) -> Self {
        Self { spot, to: None, dx: None, dy: None, path: None, shown: Shown::default() }
    }
}

impl Action for Drag {
    fn plan(self) -> Result<Plan> {
        let (start, on) = self.spot.parse()?;
        let to = self.to.map(|given| Locator::parse("to", &given)).transpose()?;
        let view = self.shown.or_tree(on.iter().chain(&to));
        let by = Point::new(self.dx.unwrap_or_default(), self.dy.unwrap_or_default());
        let destination = match (to, self.path, by != Point::default()) {
            (Some(to), None, false) => Destination::To(to),
            (None, Some(path), false) => Destination::Path(path),
            (None, None, true) => Destination::By(by),
            (None, None, false) => {
                return Err(Error::argument("to", "is required, or else `dx` and `dy`, or `path`"));
            }
            (Some(_), ..) => return Err(Error::argument("to", "cannot go with `dx`, `dy` or `path`")),
            (None, Some(_), true) => return Err(Error::argument("path", "cannot go with `dx` or `dy`")),
        };
        Plan::new(view, |page| Box::pin(page.drag_from(start, destination)))
    }
}

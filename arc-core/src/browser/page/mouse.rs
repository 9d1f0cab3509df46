//! Mouse buttons and their events.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::Modifiers;
use super::target::Point;
use crate::browser::devtools::commands::{CancelDragging, MouseEvent};
use crate::browser::devtools::{Connection, Route};

/// A button of the mouse.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Button {
    /// The main one.
    #[default]
    Left,
    /// It opens the page's context menu, if it has one.
    Right,
    /// It opens a link in a new tab.
    Middle,
}

impl Button {
    /// Its name and its bit in DevTools.
    fn code(self) -> (&'static str, u8) {
        match self {
            Self::Left => ("left", 1),
            Self::Right => ("right", 2),
            Self::Middle => ("middle", 4),
        }
    }

    /// The `click_count`th press in a row.
    pub(super) fn press(self, at: Point, click_count: u8, keys: Modifiers) -> MouseEvent {
        MouseEvent { r#type: "mousePressed", click_count, modifiers: keys.mask(), ..self.drag(at) }
    }

    pub(super) fn release(self, at: Point, click_count: u8, keys: Modifiers) -> MouseEvent {
        MouseEvent { r#type: "mouseReleased", buttons: 0, force: 0.0, ..self.press(at, click_count, keys) }
    }

    /// A move while it is down.
    pub(super) fn drag(self, to: Point) -> MouseEvent {
        let (button, buttons) = self.code();
        MouseEvent { button, buttons, force: 0.5, ..move_to(to) }
    }
}

pub(super) fn move_to(Point { x, y }: Point) -> MouseEvent {
    MouseEvent { r#type: "mouseMoved", x, y, button: "none", ..MouseEvent::default() }
}

pub(super) fn wheel(at: Point, by: Point) -> [MouseEvent; 2] {
    [move_to(at), MouseEvent { r#type: "mouseWheel", delta_x: by.x, delta_y: by.y, ..move_to(at) }]
}

/// Lets go of what is held when it is dropped, so that a call that fails or is cancelled leaves nothing down.
pub(super) struct HeldInput {
    connection: Arc<Connection>,
    route: Route,
    pub button: Option<(Button, Point)>,
    pub keys: Modifiers,
}

impl HeldInput {
    pub(super) fn new(connection: &Arc<Connection>, route: &Route) -> Self {
        Self {
            connection: Arc::clone(connection),
            route: route.clone(),
            button: None,
            keys: Modifiers::default(),
        }
    }
}

impl Drop for HeldInput {
    fn drop(&mut self) {
        if let Some((button, at)) = self.button {
            self.connection.send(&self.route, CancelDragging {});
            self.connection.send(&self.route, button.release(at, 1, self.keys));
        }
        for event in self.keys.releases() {
            self.connection.send(&self.route, event);
        }
    }
}

//! What came of an action.

use std::fmt;

use crate::browser::quote::quoted;

/// What came of an action.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the address, the document or the current tab changed.
    pub navigated: bool,
    /// What it started that had not finished when waiting ended.
    pub pending: Vec<String>,
    /// Where it ended, or how it differed from what was asked.
    pub remarks: Vec<Remark>,
}

/// Something about an action that its caller should know. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remark {
    /// Where a scroller now is.
    #[non_exhaustive]
    Scrolled {
        /// Pixels from its left and its top.
        at: [i64; 2],
        /// How far it can go, to the right and down.
        end: [i64; 2],
    },
    /// Nothing there scrolls by itself, so the wheel was turned for the page to handle.
    WheelTurned,
    /// A field holds something else than it was given, as after a mask or a `maxlength`.
    #[non_exhaustive]
    Holds {
        /// The field's ref or description.
        target: String,
        /// What it holds. A password is never told.
        value: String,
    },
    /// The element moved from under the pointer while the button was down.
    Slipped,
    /// Keys were typed while no editable field had the focus.
    NoFieldFocused,
    /// The page made no use of a shortcut whose meaning belongs to a browser's window.
    ShortcutIgnored,
    /// The point that was measured from an element lies outside it.
    Outside,
    /// The click opened the menu of a `<select>`, which the browser draws outside the page.
    MenuOpened,
}

impl Outcome {
    pub(super) fn with_remarks(mut self, remarks: impl IntoIterator<Item = Remark>) -> Self {
        self.remarks.extend(remarks);
        self
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scrolled { at: [_, y], end: [..=0, bottom] } => write!(f, "scrolled to y {y} of {bottom}"),
            Self::Scrolled { at: [x, y], end: [right, bottom] } => {
                write!(f, "scrolled to x {x} of {right}, y {y} of {bottom}")
            }
            Self::WheelTurned => f.write_str("nothing there has a scroll bar, so the wheel was turned"),
            Self::Holds { target, value } => write!(f, "{target} now holds {}", quoted(value, 80)),
            Self::Slipped => f.write_str("the element moved while the button was down, so it may have had no click"),
            Self::NoFieldFocused => f.write_str("no editable field had the focus, so the keys went to the page"),
            Self::Outside => f.write_str("the point lies outside the element, from whose top left it is measured"),
            Self::MenuOpened => f.write_str("its menu is the browser's own, and no part of the page: choose with select"),
            Self::ShortcutIgnored => {
                f.write_str("the page ignored this key, and its usual meaning needs a browser's window, so nothing happened")
            }
        }
    }
}

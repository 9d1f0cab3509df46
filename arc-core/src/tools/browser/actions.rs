//! `arc_browser_act` as Rust calls it: a request for each action.

use std::fmt;
use std::time::Duration;

use super::WebPage;
use super::act::{Act, Field, Kind};
use crate::error::Result;
use crate::tools::{Call, Reply, Spec, Tool};

/// Declares a request that is one kind of [`Act`].
macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, serde::Serialize)]
        pub struct $name(Act);

        impl Tool for $name {
            type Output = WebPage;

            const SPEC: Spec = Act::SPEC;

            async fn run(self, call: Call) -> Result<Reply<WebPage>> {
                self.0.run(call).await
            }
        }

        /// Leaves out the text, which may be a password.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("ref", &self.0.target).finish_non_exhaustive()
            }
        }
    )*};
}

actions! {
    /// `arc_browser_act` `click`: scrolls to an element and clicks it, unless something covers it.
    Click,
    /// `arc_browser_act` `hover`: moves the pointer over an element.
    Hover,
    /// `arc_browser_act` `type`: replaces a field's content.
    TypeText,
    /// `arc_browser_act` `select`: chooses an option of a `<select>`.
    SelectOption,
    /// `arc_browser_act` `fill`: sets many inputs, selects and checkboxes as one action.
    Fill,
    /// `arc_browser_act` `press`: sends a key or a chord to the focused element.
    PressKey,
    /// `arc_browser_act` `scroll`: scrolls the page, or a scroller inside it.
    Scroll,
    /// `arc_browser_act` `back`: goes to the previous page, or from a popup to its opener.
    GoBack,
    /// `arc_browser_act` `wait`: lets time pass, or waits for a text to show.
    Wait,
    /// `arc_browser_act` `dialog`: answers an alert, a confirm or a prompt.
    AnswerDialog,
}

/// For the actions whose reply has no tree unless they navigate.
macro_rules! with_optional_tree {
    ($($name:ident),*) => {$(
        impl $name {
            /// Whether the reply has the page's tree even if the action did not navigate.
            #[must_use]
            pub fn snapshot(self, wanted: bool) -> Self {
                Self(Act { snapshot: Some(wanted), ..self.0 })
            }
        }
    )*};
}

with_optional_tree!(TypeText, SelectOption, Fill, PressKey, Scroll);

impl Click {
    /// Clicks the element with this ref, such as `@e3`.
    pub fn new(target: impl Into<String>) -> Self {
        Self(Act { target: Some(target.into()), ..Act::of(Kind::Click) })
    }
}

impl Hover {
    /// Hovers over the element with this ref.
    pub fn new(target: impl Into<String>) -> Self {
        Self(Act { target: Some(target.into()), ..Act::of(Kind::Hover) })
    }
}

impl TypeText {
    /// Puts `text` in the field with this ref. An empty text clears it.
    pub fn new(target: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Act { target: Some(target.into()), text: Some(text.into()), ..Act::of(Kind::Type) })
    }
}

impl SelectOption {
    /// Chooses the option that has this label or this value.
    pub fn new(target: impl Into<String>, option: impl Into<String>) -> Self {
        Self(Act { target: Some(target.into()), text: Some(option.into()), ..Act::of(Kind::Select) })
    }
}

impl Fill {
    /// Pairs of a ref and its text, in the order in which to fill them. A checkbox takes `"true"` or `"false"`.
    pub fn new(fields: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let fields =
            fields.into_iter().map(|(target, text)| Field { target: target.into(), text: text.into() });
        Self(Act { fields: Some(fields.collect()), ..Act::of(Kind::Fill) })
    }
}

impl PressKey {
    /// Presses a key such as `Enter` or `a`, or a chord such as `Shift+Tab`.
    pub fn new(key: impl Into<String>) -> Self {
        Self(Act { key: Some(key.into()), ..Act::of(Kind::Press) })
    }
}

impl Scroll {
    /// Scrolls by this many pixels to the right and down.
    pub fn by(dx: i32, dy: i32) -> Self {
        Self(Act { dx: Some(dx.into()), dy: Some(dy.into()), ..Act::of(Kind::Scroll) })
    }

    /// Scrolls down by most of a screen.
    pub fn down() -> Self {
        Self(Act::of(Kind::Scroll))
    }

    /// Scrolls the scroller that has this ref, or that holds the element with it, in place of the page.
    #[must_use]
    pub fn within(self, target: impl Into<String>) -> Self {
        Self(Act { target: Some(target.into()), ..self.0 })
    }
}

impl GoBack {
    /// Goes back one step.
    pub fn new() -> Self {
        Self(Act::of(Kind::Back))
    }
}

impl Default for GoBack {
    fn default() -> Self {
        Self::new()
    }
}

impl Wait {
    /// Waits for this long, from 0.2 to 5 seconds.
    pub fn new(time: Duration) -> Self {
        Self(Act::of(Kind::Wait)).at_most(time)
    }

    /// Waits until the text shows, and fails with `timeout` if it has not after 5 seconds.
    pub fn for_text(text: impl Into<String>) -> Self {
        Self(Act { text: Some(text.into()), ..Act::of(Kind::Wait) })
    }

    /// Gives up on the text sooner.
    #[must_use]
    pub fn at_most(self, time: Duration) -> Self {
        Self(Act { seconds: Some(time.as_secs_f64()), ..self.0 })
    }
}

impl AnswerDialog {
    /// Presses OK.
    pub fn accept() -> Self {
        Self(Act { accept: Some(true), ..Act::of(Kind::Dialog) })
    }

    /// Presses Cancel.
    pub fn dismiss() -> Self {
        Self(Act { accept: Some(false), ..Act::of(Kind::Dialog) })
    }

    /// What to answer a prompt with, in place of its default.
    #[must_use]
    pub fn text(self, text: impl Into<String>) -> Self {
        Self(Act { text: Some(text.into()), ..self.0 })
    }
}

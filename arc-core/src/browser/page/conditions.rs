//! Changing the conditions under which pages run.

use std::time::Duration;

use tokio::time::Instant;

use super::outcome::Outcome;
use super::state::Page;
use super::target::Point;
use crate::browser::conditions::Overrides;
use crate::browser::devtools::commands::{
    CaptureScreenshot, Evaluate, Screenshot, SetTouchEmulation, TouchEvent, TouchPoint,
};
use crate::browser::devtools::{Document, RESPONSE_TIMEOUT};
use crate::browser::error::{Error, Result};
use crate::conditions::Conditions;

/// Keeps the page from drawing until the commands that were sent after it have arrived.
const HOLD: &str = "for (const end = performance.now() + 150; performance.now() < end; );";

impl Page {
    /// Changes the conditions that `change` sets, in every tab and frame, and waits for the page to settle.
    ///
    /// Nothing is reloaded. They last as long as the browser. If a value is wrong, none is changed.
    ///
    /// ```no_run
    /// # use arc_core::browser::{ColorScheme, Conditions, Mock, Page};
    /// # async fn example(page: &mut Page) -> arc_core::browser::Result<()> {
    /// let empty = Mock::new("/api/items").body("[]");
    /// page.set_conditions(Conditions::new().color_scheme(ColorScheme::Dark).mock(empty)).await?;
    /// page.reload().await?;
    /// # Ok(()) }
    /// ```
    pub async fn set_conditions(&mut self, change: Conditions) -> Result<Outcome> {
        let conditions = self.conditions().changed(&change)?;
        self.apply_conditions(conditions, change.now.is_some(), false).await
    }

    /// The same, and lifts every other condition. The viewport gets its usual size, unless they give one.
    pub async fn replace_conditions(&mut self, conditions: Conditions) -> Result<Outcome> {
        self.apply_conditions(Conditions::new().changed(&conditions)?, conditions.now.is_some(), true).await
    }

    /// The conditions that are in force.
    pub fn conditions(&self) -> Conditions {
        self.connection.state().conditions().clone()
    }

    /// What evidence of the current page must disclose: the conditions that it has been under since it loaded.
    pub fn overrides(&self) -> Overrides {
        self.connection.state().overrides()
    }

    /// Sizes the viewport for the next page. A side that is not given is as the conditions say, or the usual one.
    pub(crate) fn choose_size(&mut self, width: Option<u32>, height: Option<u32>) {
        self.connection.state().choose_size(width, height);
    }

    async fn apply_conditions(
        &mut self,
        conditions: Conditions,
        restart_clock: bool,
        resets: bool,
    ) -> Result<Outcome> {
        self.begin_action().await?;
        self.route().await?;
        let document = self.connection.state().document();
        let navigations = match &document {
            Some(document) => self.begin_work(document),
            None => self.begin_input(),
        };
        self.connection.state().set_conditions(conditions, restart_clock);
        if resets {
            self.choose_size(None, None);
        }
        let restoring = self.connection.state().restoring.take();
        if let Some(mut capture) = restoring {
            self.connection.wait_until(Instant::now() + RESPONSE_TIMEOUT, |_| capture.poll()).await?;
        }
        match self.settle(navigations).await {
            // The tab showed this error before, as when it was offline.
            Err(Error::Unreachable { .. }) if self.connection.state().navigations() == navigations => {
                Ok(Outcome::default())
            }
            outcome => outcome,
        }
    }

    pub(super) fn has_touch(&self) -> bool {
        self.connection.state().conditions().touch.is_some()
    }

    /// A capture beyond the viewport makes Chromium read its command line again, as it begins and as it ends, and
    /// that gives the page a mouse. This takes one, and has the touch screen back before the page is drawn.
    pub(super) async fn capture_with_touch(
        &self,
        document: &Document,
        capture: CaptureScreenshot,
        timeout: Duration,
    ) -> Result<Screenshot> {
        let (route, loses_touch) = (&document.route, capture.capture_beyond_viewport && self.has_touch());
        let renew_touch = || {
            for enabled in [false, true].into_iter().filter(|_| loses_touch) {
                self.connection.send(route, SetTouchEmulation { enabled, max_touch_points: 5 });
            }
        };
        if loses_touch {
            self.connection.send(route, Evaluate::new(HOLD));
        }
        let pending = self.connection.send(route, capture);
        renew_touch();
        let shot = self.connection.response(document, pending, timeout).await;
        renew_touch();
        shot
    }

    pub(super) async fn tap(&mut self, document: &Document, Point { x, y }: Point) -> Result<()> {
        let start = TouchEvent { r#type: "touchStart", touch_points: vec![TouchPoint { x, y }] };
        self.send(document, [start, TouchEvent { r#type: "touchEnd", touch_points: Vec::new() }]).await
    }
}

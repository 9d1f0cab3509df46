//! Trying a page at many widths. The layout script chooses and judges them, and the window is resized here.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::faults::FaultRecord;
use super::memory::World;
use super::settle::BEGIN;
use super::state::Page;
use crate::browser::devtools::commands::{Evaluate, SetScaledMetrics};
use crate::browser::layout::LayoutReport;
use crate::browser::{Error, Result, Viewport};

const MIN_WIDTH: u32 = 100;
const MAX_WIDTH: u32 = 8000;
const MAX_WIDTHS: usize = 50;
/// After this long no more widths are tried, and what has been found is named.
const SWEEP_LIMIT: Duration = Duration::from_secs(25);
/// Nobody sees the page meanwhile. Drawn this small, it is laid out the same, and a frame costs a third.
const DRAWN_SCALE: f64 = 0.1;
/// Each tells whether scripts are still at work, and if not, starts to count the work of the next resize.
const AWAIT_FRAME: &str = "__arcWork.drawn().then(() => __arcWork.isWorking() || __arcWork.begin())";
const AWAIT_WORK: &str = "__arcWork.settled(1000).then(() => __arcWork.begin())";

/// See `Step` in the script's `sweep.js`.
#[derive(Debug, Clone, Copy, Deserialize)]
struct Step {
    width: u32,
    wait: Wait,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Wait {
    Nothing,
    Frame,
    Work,
}

#[derive(Deserialize)]
struct Progress {
    /// The faults that are to be named at the present width.
    faults: Vec<FaultRecord>,
    next: Option<Step>,
}

#[derive(Deserialize)]
struct Ending {
    widths: Vec<u32>,
    partial: bool,
    disturbed: bool,
    /// Whether scripts answer a resize, and so have to be waited for.
    scripted: bool,
}

impl Page {
    /// Tries the page at widths from 320 to 1,440 pixels, on both sides of each of its breakpoints too, and
    /// finds what a person would see as broken.
    ///
    /// It is no action. The size, the scroll positions and the focus are put back, even if the future is dropped.
    ///
    /// ```no_run
    /// # async fn example(page: &mut arc_core::browser::Page) -> arc_core::browser::Result<()> {
    /// for fault in page.sweep().await?.faults {
    ///     // clipped at 320-411: button "Place order" is cut off by div.card (92 px)
    ///     println!("{fault}");
    /// }
    /// # Ok(()) }
    /// ```
    pub async fn sweep(&mut self) -> Result<LayoutReport> {
        self.sweep_at(&[]).await
    }

    /// The same, at up to 50 widths of 100 to 8,000 pixels. With none, it is [`sweep`](Self::sweep).
    pub async fn sweep_at(&mut self, widths: &[u32]) -> Result<LayoutReport> {
        check(widths)?;
        self.refresh().await?;
        let world = self.layout_world(None).await?;
        let mut sweep = Sweep { viewport: self.viewport(), page: self, world };
        match sweep.run(widths).await {
            Err(Error::Interrupted | Error::Rejected(_)) => {
                Err(sweep.page.dialog().map_or(Error::Interrupted, Error::DialogOpen))
            }
            outcome => outcome,
        }
    }
}

fn check(widths: &[u32]) -> Result<()> {
    if widths.len() > MAX_WIDTHS {
        return Err(Error::argument(
            "widths",
            format!("may have at most {MAX_WIDTHS}, not {}", widths.len()),
        ));
    }
    match widths.iter().find(|width| !(MIN_WIDTH..=MAX_WIDTH).contains(width)) {
        Some(width) => Err(Error::argument(
            "widths",
            format!("must each be from {MIN_WIDTH} to {MAX_WIDTH}, not {width}"),
        )),
        None => Ok(()),
    }
}

/// A page that is being resized. Dropping this puts it back.
struct Sweep<'a> {
    page: &'a mut Page,
    world: World,
    viewport: Viewport,
}

impl Sweep<'_> {
    async fn run(&mut self, widths: &[u32]) -> Result<LayoutReport> {
        let limit = Instant::now() + SWEEP_LIMIT;
        self.page.connection.send(&self.world.document.route, Evaluate::new(BEGIN));
        let mut next: Option<Step> = self.call("beginSweep", json!([widths, self.viewport.width])).await?;
        let mut faults = Vec::new();
        while let Some(step) = next {
            self.resize(step.width);
            let working = self.wait(step.wait).await?;
            let progress: Progress =
                self.call("continueSweep", json!([working, Instant::now() > limit])).await?;
            faults.extend(self.page.name_faults(&self.world, progress.faults, step.width).await?);
            next = progress.next;
        }
        faults.sort_by_key(|(rank, _)| *rank);

        self.page.connection.state().apply_viewport(&self.world.document.route);
        let working = self.wait(Wait::Frame).await?;
        let mut ending: Ending = self.call("restorePage", json!([])).await?;
        if working && ending.scripted {
            self.wait(Wait::Work).await?;
            ending = self.call("restorePage", json!([])).await?;
        }
        let Ending { widths, partial, disturbed, .. } = ending;
        Ok(LayoutReport {
            faults: faults.into_iter().map(|(_, fault)| fault).collect(),
            widths,
            partial,
            disturbed,
        })
    }

    /// The page's own [`Viewport`] stays as it is, to be applied again at the end.
    fn resize(&self, width: u32) {
        let height = self.viewport.height;
        let metrics = SetScaledMetrics {
            width,
            height,
            screen_width: width,
            screen_height: height,
            device_scale_factor: 1.0,
            mobile: false,
            scale: DRAWN_SCALE,
            dont_set_visible_size: true,
        };
        self.page.connection.send(&self.world.document.route, metrics);
    }

    /// Returns whether the page's scripts are known to be still at work on the new size.
    async fn wait(&self, wait: Wait) -> Result<bool> {
        let expression = match wait {
            Wait::Nothing => return Ok(false),
            Wait::Frame => AWAIT_FRAME,
            Wait::Work => AWAIT_WORK,
        };
        Ok(self.page.connection.call(&self.world.document, Evaluate::new(expression)).await?.result.value
            == true)
    }

    async fn call<T: serde::de::DeserializeOwned>(
        &self,
        name: &str,
        arguments: serde_json::Value,
    ) -> Result<T> {
        self.page.call_world(&self.world, name, &arguments, &[]).await
    }
}

impl Drop for Sweep<'_> {
    fn drop(&mut self) {
        self.page.connection.state().apply_viewport(&self.world.document.route);
        self.page.send_to_world(&self.world, "endSweep", &json!([]));
    }
}

//! Doing a flow's steps. No agent is there to try a refused step again, so each is retried until a timeout.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::screenshot::{Screenshot, Shot};
use super::step::Step;
use super::steps::{self, Planned};
use crate::browser::Diagnostics;
use crate::error::{Code, Error, Result};
use crate::text;
use crate::tools::{Call, Note, Receipt};

/// How long an element may take to be there, alone and usable.
const ELEMENT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a page may take that does not answer, is still loading, or still has requests and timers under way.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a page that a script keeps redrawing is given to come to rest for a screenshot.
const REST_TIMEOUT: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(100);

/// A step with its arguments checked and in their plain form. The note names those that it does not use.
pub(in crate::tools) fn checked(call: &Call, step: Value) -> Result<(Value, Option<Note>)> {
    steps::plan(call, Step(step)).map(|(_, unused, Step(plain))| (plain, unused))
}

/// One browser session, which is that of the call's agent.
pub(in crate::tools) struct Replay<'a> {
    call: &'a Call,
    run: steps::Run,
}

/// What came of a step that was done.
pub(in crate::tools) struct Replayed {
    pub screenshot: Option<Receipt>,
    /// Which of its fields were for passwords, counted from 0.
    pub passwords: Vec<usize>,
}

/// What there is to know of the page after a step has failed.
#[derive(Default)]
pub(in crate::tools) struct Aftermath {
    pub screenshot: Option<Receipt>,
    pub diagnostics: Diagnostics,
    pub ports: BTreeSet<u16>,
}

impl<'a> Replay<'a> {
    pub(in crate::tools) fn new(call: &'a Call) -> Self {
        Self { call, run: steps::Run::default() }
    }

    /// Starts the browser, if this is the step that needs one.
    pub(in crate::tools) async fn prepare(&mut self, step: &Value) -> Result<()> {
        if self.run.page.is_none() && matches!(step["action"].as_str(), Some("open" | "set")) {
            self.start_browser().await?;
        }
        Ok(())
    }

    /// `expected` is the SHA-256 that a screenshot had in the last passing run.
    pub(in crate::tools) async fn step(&mut self, step: &Value, expected: Option<&str>) -> Result<Replayed> {
        self.prepare(step).await?;
        self.finish_loading().await?;
        let (began, mut was_busy) = (Instant::now(), !self.run.last.pending.is_empty());
        loop {
            let outcome = match steps::plan(self.call, Step(step.clone()))?.0 {
                Planned::Screenshot(shot) => self.screenshot_at_rest(shot, expected).await.map(Some),
                other => self.run.step(self.call, other, 0).await.map(|()| None),
            };
            let error = match outcome {
                Ok(screenshot) => {
                    let passwords =
                        self.run.page.as_mut().map(|tab| tab.take_password_fields()).unwrap_or_default();
                    return Ok(Replayed { screenshot, passwords });
                }
                Err(error) => error,
            };
            if step["action"] == "open" && self.loads_after_all().await? {
                return Ok(Replayed { screenshot: None, passwords: Vec::new() });
            }
            // Each of these comes before a click or a key, so nothing is done twice.
            let timeout = match error.code() {
                Code::NoMatch | Code::Ambiguous | Code::NotActionable if was_busy => BUSY_TIMEOUT,
                Code::NoMatch | Code::Ambiguous | Code::NotActionable => ELEMENT_TIMEOUT,
                Code::ExpectationFailed if was_busy && step["seconds"].is_null() => BUSY_TIMEOUT,
                _ => Duration::ZERO,
            };
            if began.elapsed() >= timeout {
                return Err(error);
            }
            let mut tab = self.run.take_page(self.call).await?;
            was_busy = !tab.wait(PAUSE).await.map_err(|_| error)?.pending.is_empty();
        }
    }

    pub(in crate::tools) async fn aftermath(&mut self, alt: String) -> Aftermath {
        let Ok(mut tab) = self.run.take_page(self.call).await else { return Aftermath::default() };
        // A page that has just been silent for the whole time is not given that again.
        tab.set_response_timeout(Duration::ZERO);
        let screenshot = async { Screenshot::new(alt).plan()?.take(self.call, &mut tab).await }.await;
        let mut diagnostics = tab.take_diagnostics();
        tab.explain(&mut diagnostics).await;
        Aftermath {
            screenshot: screenshot.ok().map(|saved| saved.data),
            diagnostics,
            ports: tab.take_ports(),
        }
    }

    async fn start_browser(&mut self) -> Result<()> {
        let (Call { room, caller, .. }, permit) = (self.call, self.call.room.grant()?);
        let mut tab = room.sessions.page_or_start(&caller.name, &caller.environment, &permit).await?;
        tab.set_response_timeout(BUSY_TIMEOUT);
        self.run.page = Some(tab);
        Ok(())
    }

    /// A development server may compile a page for longer than `open` waits for its answer.
    async fn loads_after_all(&mut self) -> Result<bool> {
        self.run.page = self.run.take_page(self.call).await.ok();
        let is_loading = |run: &steps::Run| run.page.as_ref().is_some_and(|tab| tab.loading().is_some());
        if !is_loading(&self.run) {
            return Ok(false);
        }
        self.finish_loading().await.map(|()| !is_loading(&self.run))
    }

    async fn finish_loading(&mut self) -> Result<()> {
        let Some(tab) = &mut self.run.page else { return Ok(()) };
        let began = Instant::now();
        while tab.loading().is_some() && tab.dialog().is_none() && began.elapsed() < BUSY_TIMEOUT {
            self.run.last = tab.wait(PAUSE).await.map_err(Error::from)?;
        }
        Ok(())
    }

    /// Captures until the picture is the expected one, or the same twice in a row.
    async fn screenshot_at_rest(&mut self, shot: Shot, expected: Option<&str>) -> Result<Receipt> {
        let mut tab = self.run.take_page(self.call).await?;
        let mut capture = shot.capture(self.call, &mut tab).await?;
        let began = Instant::now();
        while expected != Some(&text::hex(&Sha256::digest(&capture.png))) && began.elapsed() < REST_TIMEOUT {
            tokio::time::sleep(PAUSE).await;
            let earlier = std::mem::replace(&mut capture, shot.capture(self.call, &mut tab).await?);
            if earlier.png == capture.png {
                break;
            }
        }
        let saved = shot.keep(self.call, &mut tab, capture).await?;
        self.run.page = Some(tab);
        Ok(saved.data)
    }
}

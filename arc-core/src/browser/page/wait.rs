//! Waiting for time to pass, or for the page to be as it is expected.

use std::time::Duration;

use tokio::time::Instant;

use super::expectation::Expectation;
use super::outcome::Outcome;
use super::settle::SETTLE_LIMIT;
use super::state::Page;
use crate::browser::devtools::BrowserState;
use crate::browser::error::{Error, Result};
use crate::browser::quote::{address, quoted};
use crate::text::counted;

const POLL: Duration = Duration::from_millis(50);
/// Longer than anyone means, and short enough to add to any instant.
const MAX_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// How the page differs from an expectation.
struct Unmet {
    expected: String,
    found: String,
}

impl Page {
    /// Lets time pass. A dialog ends the wait.
    pub async fn wait(&mut self, time: Duration) -> Result<Outcome> {
        self.begin_call().await?;
        self.connection.wait_until(Instant::now() + time.min(MAX_WAIT), halted).await?;
        self.end_wait().await
    }

    /// Waits as [`expect`](Self::expect) does, but a text may also be in a field, and a dialog ends the wait.
    pub async fn wait_for(&mut self, expectation: &Expectation) -> Result<Outcome> {
        match self.poll(expectation, true).await? {
            Some(Unmet { expected, .. }) if halted(&mut self.connection.state()).is_none() => {
                Err(Error::WaitTimedOut { expected, timeout: expectation.timeout })
            }
            _ => self.end_wait().await,
        }
    }

    /// Waits until the page is as expected, or fails with what is there instead.
    pub async fn expect(&mut self, expectation: &Expectation) -> Result<Outcome> {
        match self.poll(expectation, false).await? {
            None => self.end_wait().await,
            Some(Unmet { expected, found }) => {
                self.check_denied().await?;
                Err(self.dialog().map_or(Error::ExpectationFailed { expected, found }, Error::DialogOpen))
            }
        }
    }

    /// Looks until the expectation holds, its time is up, or a dialog or a refusal halts the page.
    async fn poll(&mut self, expectation: &Expectation, in_fields: bool) -> Result<Option<Unmet>> {
        expectation.check()?;
        self.begin_call().await?;
        let expectation = &self.masked(expectation);
        let deadline = Instant::now() + expectation.timeout.min(MAX_WAIT);
        loop {
            self.deadline = deadline;
            let asked = Instant::now();
            let unmet = match self.compare(expectation, in_fields).await {
                Ok(None) => return Ok(None),
                Ok(unmet) => unmet,
                Err(error @ (Error::Busy | Error::PageTooLarge)) if Instant::now() >= deadline => {
                    return Err(error);
                }
                Err(
                    error @ (Error::DialogOpen(_)
                    | Error::StillLoading(_)
                    | Error::Interrupted
                    | Error::Busy
                    | Error::PageTooLarge),
                ) => Some(Unmet { expected: "a page that can be read".into(), found: error.to_string() }),
                Err(error) => return Err(error),
            };
            // A large page is left at least half of the time for its own work.
            let pause = deadline.min(Instant::now() + POLL.max(asked.elapsed()).min(SETTLE_LIMIT));
            if asked >= deadline || self.connection.wait_until(pause, halted).await?.is_some() {
                return Ok(unmet);
            }
        }
    }

    /// The tree is masked, so a secret that is sought as it is would always be absent.
    fn masked(&self, expectation: &Expectation) -> Expectation {
        let mask = |text: String| self.memory.mask.apply(text);
        let Expectation { on, text, .. } = expectation.clone();
        let on = on.map(|on| mask(on.to_string()).parse().unwrap_or(on));
        Expectation { on, text: text.map(mask), ..expectation.clone() }
    }

    async fn compare(&mut self, expectation: &Expectation, in_fields: bool) -> Result<Option<Unmet>> {
        let Expectation { on, count, text, absent, url, clean, .. } = expectation;
        let unmet = |expected: String, found: String| Ok(Some(Unmet { expected, found }));
        let document = self.document().await?;
        let address_now = self.location().url;
        if let Some(part) = url.as_ref().filter(|part| !has_part(&address_now, part)) {
            return unmet(
                format!("an address with {}", quoted(part, 200)),
                format!("it is {}", address(&address_now, 300)),
            );
        }
        if let Some(on) = on {
            let (matches, wanted) = (self.count(on).await?, if *absent { Some(0) } else { *count });
            if wanted.map_or(matches.count == 0, |wanted| wanted != matches.count) {
                let nearest =
                    if matches.count == 0 && !matches.lines.is_empty() { "; the nearest:" } else { "" };
                let lines: String = matches.lines.iter().flat_map(|line| ["\n", line]).collect();
                let number = wanted.map_or("a match".into(), |wanted| counted(wanted, "match"));
                return unmet(
                    format!("{number} of {on}"),
                    format!("found {}{nearest}{lines}", matches.count),
                );
            }
        }
        if let Some(text) = text
            && self.shows(text, in_fields).await? == *absent
        {
            let (no, found) = if *absent { ("no", "it shows") } else { ("the", "it does not show") };
            return unmet(format!("{no} text {}", quoted(text, 200)), found.into());
        }
        let problems = self.problems();
        if *clean && problems.console_errors + problems.failed_requests > 0 {
            let errors = problems.first_errors.iter().map(ToString::to_string);
            let lines = errors.chain(problems.first_failures.iter().map(ToString::to_string));
            let counts =
                [(problems.console_errors, "console error"), (problems.failed_requests, "failed request")];
            let counts = counts.map(|(count, noun)| counted(count, noun)).join(" and ");
            return unmet(
                "a clean page".into(),
                lines.fold(format!("since it loaded it has had {counts}"), |text, line| text + "\n" + &line),
            );
        }
        // Nothing is absent from a page that went away while it was read.
        if self.is_at(&document) { Ok(None) } else { Err(Error::Interrupted) }
    }

    /// Learns what the last action has still not finished.
    async fn end_wait(&mut self) -> Result<Outcome> {
        let navigations = self.connection.state().navigations();
        let outcome = self.settle_within(Duration::ZERO, navigations).await?;
        self.deadline = Instant::now() + SETTLE_LIMIT / 6;
        Ok(outcome)
    }
}

fn halted(state: &mut BrowserState) -> Option<()> {
    (state.denied.is_some() || state.dialog().is_some()).then_some(())
}

/// The browser spells an address with escapes, and people often do not.
fn has_part(url: &str, part: &str) -> bool {
    url.contains(part) || percent_encoding::percent_decode_str(url).decode_utf8_lossy().contains(part)
}

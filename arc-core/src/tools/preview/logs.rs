use serde::Serialize;

use crate::budget::Counter;
use crate::error::Result;
use crate::preview::Tail;
use crate::text;
use crate::tools::arguments::at_least;
use crate::tools::{Call, Reply, Spec, Tool, setters};

const DEFAULT_TAIL: usize = 100;
/// Sets a server's words apart from Arc's.
const QUOTE: &str = "\n  | ";
/// Stands before a line whose start did not fit.
const CUT: &str = "…";

/// `arc_preview_target`, `logs`: a target's newest output, stdout and stderr together.
#[derive(Debug, Clone, serde::Serialize)]
pub struct ReadTargetLogs {
    pub(super) name: String,
    pub(super) tail: Option<usize>,
}

impl ReadTargetLogs {
    /// Asks for the target's last 100 lines.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), tail: None }
    }

    setters! {
        /// How many lines to ask for. If they do not all fit in a reply, the newest are kept.
        tail: usize,
    }
}

/// The reply to [`ReadTargetLogs`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LogLines {
    /// The lines, oldest first, without terminal escapes. The first starts with `…` if it was cut.
    pub lines: Vec<String>,
    /// How many of the lines that were asked for did not fit.
    pub omitted: usize,
}

impl Tool for ReadTargetLogs {
    type Output = LogLines;

    const SPEC: Spec = super::SPEC;

    async fn run(self, call: Call) -> Result<Reply<LogLines>> {
        let tail = at_least("tail", self.tail.unwrap_or(DEFAULT_TAIL), 1)?;
        call.blocking(move |call| {
            // Lines beyond one for each token could never fit, so they are not even decoded.
            let Tail { lines, earlier } = call.room.previews.logs(&self.name, tail.min(call.allowance))?;
            let asked = tail.min(lines.len() + earlier);
            let lines = fit(lines, "\n", &call.room.services.counter, call.page().room());
            let omitted = asked - lines.len();
            let text = match omitted {
                0 if lines.is_empty() => format!("[{} has printed nothing]", self.name),
                0 => lines.join("\n"),
                _ => {
                    format!("[{} did not fit]\n{}", text::counted(omitted, "earlier line"), lines.join("\n"))
                }
            };
            Ok(Reply::new(text, LogLines { lines, omitted }))
        })
        .await
    }
}

/// The lines as a block to append to a sentence of Arc's.
pub(super) fn quoted(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [QUOTE, line]).collect()
}

/// The newest lines that take at most `tokens` when they are [`quoted`].
pub(super) fn newest_that_fit(lines: Vec<String>, counter: &Counter, tokens: usize) -> Vec<String> {
    fit(lines, QUOTE, counter, tokens)
}

/// Keeps whole lines from the end, and the end of one more if much room would otherwise stay empty.
fn fit(mut lines: Vec<String>, before: &str, counter: &Counter, tokens: usize) -> Vec<String> {
    let joined = |lines: &[String]| lines.iter().flat_map(|line| [before, line]).collect::<String>();
    let first = least(lines.len(), |first| counter.fits(&joined(&lines[first..]), tokens));
    let mut kept = lines.split_off(first);
    let room = tokens.saturating_sub(counter.count(&joined(&kept)) + before.len() + CUT.len());
    if let Some(line) = lines.last().filter(|_| room > tokens / 8) {
        let end = |start| &line[line.ceil_char_boundary(start)..];
        kept.insert(0, format!("{CUT}{}", end(least(line.len(), |start| counter.fits(end(start), room)))));
    }
    kept
}

/// The least number up to `max` that is `enough`, where `max` itself is taken to be.
fn least(max: usize, enough: impl Fn(usize) -> bool) -> usize {
    if enough(0) {
        return 0;
    }
    let (mut low, mut high) = (0, max);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if enough(middle) { &mut high } else { &mut low } = middle;
    }
    high
}

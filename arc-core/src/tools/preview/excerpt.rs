//! Fitting a server's log lines into a reply.

use crate::budget::Counter;

/// Sets a server's words apart from Arc's.
const QUOTE: &str = "\n  | ";
/// Stands before a line whose start did not fit.
const CUT: &str = "…";

/// The lines as a block to append to a sentence of Arc's.
pub(super) fn quoted(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [QUOTE, line]).collect()
}

/// The newest lines that take at most `tokens` when they are [`quoted`].
pub(super) fn newest_that_fit(lines: Vec<String>, counter: &Counter, tokens: usize) -> Vec<String> {
    fit(lines, QUOTE, counter, tokens)
}

/// Keeps whole lines from the end, and the end of one more if much room would otherwise stay empty.
pub(super) fn fit(mut lines: Vec<String>, before: &str, counter: &Counter, tokens: usize) -> Vec<String> {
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

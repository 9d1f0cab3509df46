//! The part of a reply that says what went wrong: console, requests, and the server's own log.

use std::cmp::Reverse;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::WebPage;
use crate::browser::{ConsoleMessage, Diagnostics, Error as BrowserError, FailedRequest, address, quoted};
use crate::budget::{self, Counter};
use crate::error::Error;
use crate::text;
use crate::tools::Call;

// Together these leave the tree more than a third of a reply.
const CONSOLE_TOKENS: usize = 1000;
const FAILED_TOKENS: usize = 400;
const BLOCKED_TOKENS: usize = 300;
const LOG_TOKENS: usize = 1200;

const MAX_LOGS: usize = 2;
const LOG_LINES: usize = 40;
const SCANNED_LOG_LINES: usize = 400;
const KEPT_FRAMES: usize = 8;
const MAX_LOG_LINE_CHARS: usize = 300;
/// Many servers log an error just after they have answered with it.
const LOG_LAG: Duration = Duration::from_millis(50);

/// The newest log lines of a preview target to which a request failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerLog {
    /// The target's name.
    pub target: String,
    /// Its stdout and stderr, oldest first.
    pub lines: Vec<String>,
}

pub(super) async fn report(
    call: &Call,
    diagnostics: Diagnostics,
    page: &mut budget::Page,
    data: &mut WebPage,
) {
    let counter = &call.room.services.counter;
    let Diagnostics { console, failed_requests: failed, blocked, mut omitted, .. } = diagnostics;

    // Errors are chosen first, and of each level the newest and the oldest. They are shown in order.
    let mut console: Vec<_> = console.into_iter().enumerate().collect();
    let last = console.len().saturating_sub(1);
    console.sort_by_key(|(index, message)| (Reverse(message.importance()), *index.min(&(last - index))));
    omitted += keep_within(
        counter,
        CONSOLE_TOKENS,
        &mut console,
        |(_, message)| console_line(message),
        |(_, m)| m.count,
    );
    console.sort_by_key(|(index, _)| *index);
    data.console = console.into_iter().map(|(_, message)| message).collect();

    data.failed_requests = failed;
    data.failed_requests.sort_by_key(|request| request.status.is_some_and(|status| status < 500));
    let mut ports: Vec<_> = data.failed_requests.iter().filter_map(|request| port_of(&request.url)).collect();
    omitted +=
        keep_within(counter, FAILED_TOKENS, &mut data.failed_requests, failure_line, |request| request.count);
    data.blocked = blocked;
    omitted += keep_within(counter, BLOCKED_TOKENS, &mut data.blocked, |url| blocked_line(url), |_| 1);
    data.omitted = omitted;

    let mut seen = std::collections::HashSet::new();
    ports.retain(|&port| seen.insert(port) && call.room.previews.newest_logs(port, 0).is_some());
    ports.truncate(MAX_LOGS);
    if !ports.is_empty() {
        tokio::time::sleep(LOG_LAG).await;
    }
    data.server_logs =
        ports.iter().filter_map(|&port| server_log(call, port, LOG_TOKENS / ports.len())).collect();

    let lines = (data.console.iter().map(console_line))
        .chain(data.failed_requests.iter().map(failure_line))
        .chain(data.blocked.iter().map(|url| blocked_line(url)))
        .chain((omitted > 0).then(|| format!("[{omitted} more messages and requests left out]")))
        .chain(data.server_logs.iter().map(log_text));
    for line in lines {
        page.push(&line);
    }
}

/// The error, with the log of the target that failed to answer.
pub(super) fn with_server_log(call: &Call, error: BrowserError) -> Error {
    let url = match &error {
        BrowserError::Unreachable { url, .. } | BrowserError::StillLoading(url) => Some(url.as_str()),
        _ => None,
    };
    let log = url.and_then(port_of).and_then(|port| server_log(call, port, LOG_TOKENS));
    let error = Error::from(error);
    let Some(log) = log else { return error };
    Error::new(error.code(), format!("{}\n{}", error.message(), log_text(&log)))
        .with_hint(error.hint().unwrap_or_default())
}

/// Keeps the first items whose lines fit, and returns the count of the others.
fn keep_within<T>(
    counter: &Counter,
    mut tokens: usize,
    items: &mut Vec<T>,
    line: impl Fn(&T) -> String,
    count: impl Fn(&T) -> usize,
) -> usize {
    let fits =
        |item: &&T| counter.count_within(&(line(item) + "\n"), tokens).map(|cost| tokens -= cost).is_some();
    let kept = items.iter().take_while(fits).count();
    items.drain(kept..).map(|item| count(&item)).sum()
}

fn server_log(call: &Call, port: u16, tokens: usize) -> Option<ServerLog> {
    let (target, lines) = call.room.previews.newest_logs(port, SCANNED_LOG_LINES)?;
    let shown = |line: String| text::inline(&line.replace('\t', "  "), MAX_LOG_LINE_CHARS);
    let mut lines = without_outer_frames(lines).into_iter().rev().take(LOG_LINES).map(shown).collect();
    keep_within(&call.room.services.counter, tokens, &mut lines, |line| log_line(line), |_| 1);
    lines.reverse();
    (!lines.is_empty()).then_some(ServerLog { target, lines })
}

/// JavaScript and the JVM print the error first, so a framework's many frames would push it out of the reply.
fn without_outer_frames(mut lines: Vec<String>) -> Vec<String> {
    lines.retain(|line| !line.trim().is_empty());
    let is_frame = |line: &String| line.starts_with([' ', '\t']) && line.trim_start().starts_with("at ");
    let shortened = |run: &[String]| match run.split_at_checked(KEPT_FRAMES) {
        Some((inner, outer)) if outer.len() > 1 => {
            [inner, &[format!("[{} more frames]", outer.len())]].concat()
        }
        _ => run.to_vec(),
    };
    lines.chunk_by(|a, b| is_frame(a) && is_frame(b)).flat_map(shortened).collect()
}

fn port_of(url: &str) -> Option<u16> {
    Url::parse(url).ok()?.port_or_known_default()
}

fn times(count: usize) -> String {
    if count > 1 { format!(" ×{count}") } else { String::new() }
}

fn console_line(message: &ConsoleMessage) -> String {
    format!("console {} {}{}", message.level, quoted(&message.text, 1000), times(message.count))
}

fn failure_line(request: &FailedRequest) -> String {
    let cause = match request.status {
        Some(status) => status.to_string(),
        None => quoted(request.error.as_deref().unwrap_or_default(), 200),
    };
    format!(
        "failed {} {} {cause}{}",
        address(&request.method, 20),
        address(&request.url, 200),
        times(request.count)
    )
}

fn blocked_line(url: &str) -> String {
    format!("blocked {}", address(url, 200))
}

/// A server logs what a page asks for, so its lines may not spell a ref either.
fn log_line(line: &str) -> String {
    let mut pieces = line.split("@e");
    let first = format!("| {}", pieces.next().unwrap_or_default());
    pieces.fold(first, |line, rest| {
        line + if rest.starts_with(|c: char| c.is_ascii_digit()) { "\\u0040e" } else { "@e" } + rest
    })
}

fn log_text(log: &ServerLog) -> String {
    log.lines
        .iter()
        .fold(format!("newest log of target {}:", log.target), |text, line| text + "\n" + &log_line(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_stack_keeps_its_error_and_its_innermost_frames() {
        let frames = (0..100).map(|depth| format!("    at frame{depth}"));
        let log =
            ["TypeError: no fig".into(), String::new()].into_iter().chain(frames).chain(["at last".into()]);
        let kept = without_outer_frames(log.collect());
        assert_eq!(kept[..2], ["TypeError: no fig", "    at frame0"]);
        assert_eq!(kept[KEPT_FRAMES..], ["    at frame7", "[92 more frames]", "at last"]);
    }
}

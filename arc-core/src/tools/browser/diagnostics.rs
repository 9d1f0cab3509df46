//! The part of a reply that says what went wrong: console, requests, and the server's own log.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Duration;

use url::Url;

use crate::browser::{Diagnostics, EarlierPage, address};
use crate::budget;
use crate::flow::ServerLog;
use crate::text;
use crate::tools::Call;

// Together these leave the tree more than a third of a reply.
const CONSOLE_TOKENS: usize = 1000;
const FAILED_TOKENS: usize = 600;
const BLOCKED_TOKENS: usize = 300;
const LOG_TOKENS: usize = 1200;

const MAX_LOGS: usize = 2;
const LOG_LINES: usize = 40;
const SCANNED_LOG_LINES: usize = 400;
const KEPT_FRAMES: usize = 8;
const MAX_LOG_LINE_CHARS: usize = 300;
/// Many servers log an error just after they have answered with it.
const LOG_LAG: Duration = Duration::from_millis(50);

/// Writes as much as fits, with no secret of the room's targets, and returns that.
pub(super) async fn write(
    call: &Call,
    reported: Diagnostics,
    page: &mut budget::Page,
) -> (Diagnostics, Vec<ServerLog>) {
    let Diagnostics { console, failed_requests, blocked, mut earlier, mut omitted } = reported;
    let mut current = EarlierPage { url: String::new(), console, failed_requests, blocked };
    let mut room = [CONSOLE_TOKENS, FAILED_TOKENS, BLOCKED_TOKENS];
    let mut ports = Vec::new();
    for reports in [&mut current].into_iter().chain(earlier.iter_mut().rev()) {
        reports.failed_requests.sort_by_key(|request| request.status.is_some_and(|status| status < 500));
        let real = reports.failed_requests.iter().filter(|request| !request.is_staged());
        ports.extend(real.filter_map(|request| port_of(&request.url)));
        mask(call, reports);
        omitted += fit(call, reports, &mut room);
    }
    earlier.retain(|reports| reports.len() > 0);

    let mut seen = HashSet::new();
    ports.retain(|&port| seen.insert(port) && call.room.previews.newest_logs(port, 0).is_some());
    ports.truncate(MAX_LOGS);
    if !ports.is_empty() {
        tokio::time::sleep(LOG_LAG).await;
    }
    let logs: Vec<_> =
        ports.iter().filter_map(|&port| server_log(call, port, LOG_TOKENS / ports.len())).collect();

    let before = earlier.iter().map(|reports| {
        let heading = format!("before, on {}:", address(&reports.url, 100));
        lines(reports).fold(heading, |text, line| text + "\n  " + &line)
    });
    let left_out = (omitted > 0).then(|| format!("[{omitted} more messages and requests left out]"));
    for line in lines(&current).chain(before).chain(left_out).chain(logs.iter().map(log_text)) {
        page.push(&line);
    }
    let EarlierPage { console, failed_requests, blocked, .. } = current;
    (Diagnostics { console, failed_requests, blocked, earlier, omitted }, logs)
}

/// The log of the target that serves this address.
pub(super) fn log_for(call: &Call, url: &str) -> Option<String> {
    server_log(call, port_of(url)?, LOG_TOKENS).map(|log| log_text(&log))
}

fn mask(call: &Call, EarlierPage { url, console, failed_requests, blocked }: &mut EarlierPage) {
    let messages = console.iter_mut().map(|message| &mut message.text);
    let requests = failed_requests
        .iter_mut()
        .flat_map(|request| [&mut request.url].into_iter().chain(&mut request.error));
    for text in messages.chain(requests).chain(blocked).chain([url]) {
        *text = call.room.previews.masker().mask(text).into_owned();
    }
}

/// Keeps what fits in the tokens that are left for each kind, and returns the count of the rest.
fn fit(
    call: &Call,
    reports: &mut EarlierPage,
    [for_console, for_failed, for_blocked]: &mut [usize; 3],
) -> usize {
    // Errors are chosen first, and of each level the newest and the oldest. They are shown in order.
    let mut console: Vec<_> = reports.console.drain(..).enumerate().collect();
    let last = console.len().saturating_sub(1);
    console.sort_by_key(|(index, message)| (Reverse(message.importance()), *index.min(&(last - index))));
    let messages = keep_within(
        call,
        for_console,
        &mut console,
        |(_, message)| message.to_string(),
        |(_, message)| message.count,
    );
    console.sort_by_key(|(index, _)| *index);
    reports.console.extend(console.into_iter().map(|(_, message)| message));
    messages
        + keep_within(call, for_failed, &mut reports.failed_requests, ToString::to_string, |request| {
            request.count
        })
        + keep_within(call, for_blocked, &mut reports.blocked, |url| blocked_line(url), |_| 1)
}

fn lines(reports: &EarlierPage) -> impl Iterator<Item = String> {
    (reports.console.iter().map(ToString::to_string))
        .chain(reports.failed_requests.iter().map(ToString::to_string))
        .chain(reports.blocked.iter().map(|url| blocked_line(url)))
}

/// Keeps the first items whose lines fit, and returns the count of the others.
pub(super) fn keep_within<T>(
    call: &Call,
    tokens: &mut usize,
    items: &mut Vec<T>,
    line: impl Fn(&T) -> String,
    count: impl Fn(&T) -> usize,
) -> usize {
    let counter = &call.room.services.counter;
    let fits =
        |item: &&T| counter.count_within(&(line(item) + "\n"), *tokens).map(|cost| *tokens -= cost).is_some();
    let kept = items.iter().take_while(fits).count();
    items.drain(kept..).map(|item| count(&item)).sum()
}

fn server_log(call: &Call, port: u16, mut tokens: usize) -> Option<ServerLog> {
    let (target, lines) = call.room.previews.newest_logs(port, SCANNED_LOG_LINES)?;
    let shown = |line: String| text::inline(&line.replace('\t', "  "), MAX_LOG_LINE_CHARS);
    let mut lines = without_outer_frames(lines).into_iter().rev().take(LOG_LINES).map(shown).collect();
    keep_within(call, &mut tokens, &mut lines, |line| log_line(line), |_| 1);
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

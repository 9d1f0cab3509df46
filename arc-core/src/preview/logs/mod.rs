//! Reading a server's output.

mod buffer;
mod escapes;
mod probes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::mask::Masker;
use crate::text;
use buffer::{Buffer, MAX_LINE_BYTES, start_of_last};

/// After this much silence a follower is shown a line that has no end, such as a prompt.
const UNFINISHED_AFTER: Duration = Duration::from_millis(500);

/// The newest 1 MiB of a server's stdout and stderr, as plain lines. Clones read the same log.
///
/// Terminal escapes are removed, and a line of more than 8 KiB goes on in the next. A line that health
/// probes cause again and again is kept once, and ends with a count in square brackets.
#[derive(Debug, Clone)]
pub struct Logs(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    buffer: Mutex<Buffer>,
    masker: Masker,
    /// Wakes followers. True once the server has stopped.
    closed: watch::Sender<bool>,
}

/// The newest lines of a log, or of those in it that match.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tail {
    /// The lines, oldest first.
    pub lines: Vec<String>,
    /// How many older ones there are.
    pub earlier: usize,
}

impl Logs {
    /// The last `count` lines. A line that has no end yet is one of them.
    pub fn tail(&self, count: usize) -> Tail {
        let buffer = self.0.buffer.lock();
        let start = start_of_last(&buffer.bytes, count);
        let earlier = memchr::memchr_iter(b'\n', &buffer.bytes[..start]).count();
        let first = buffer.dropped + start as u64;
        let repeats: Vec<_> = buffer.repeats.range(first..).map(|(at, times)| (at - first, *times)).collect();
        let excerpt = self.excerpt(&buffer, start, buffer.bytes.len());
        drop(buffer);

        let (mut lines, mut line, mut counted) = (excerpt.lines(&self.0.masker), 0, 0);
        for (at, times) in repeats {
            line += memchr::memchr_iter(b'\n', &excerpt.own()[counted..at as usize]).count();
            counted = at as usize;
            if let Some(line) = lines.get_mut(line) {
                line.push_str(&format!(" [repeated by {}]", text::counted(times as usize, "health probe")));
            }
        }
        Tail { lines, earlier }
    }

    /// How many bytes have ever been written.
    #[cfg(feature = "browser")]
    pub(crate) fn position(&self) -> u64 {
        let buffer = self.0.buffer.lock();
        buffer.dropped + buffer.bytes.len() as u64
    }

    /// How many lines have been begun or added to since that [position](Self::position).
    #[cfg(feature = "browser")]
    pub(crate) fn lines_since(&self, position: u64) -> usize {
        let buffer = self.0.buffer.lock();
        let new = buffer.bytes.get(position.saturating_sub(buffer.dropped) as usize..).unwrap_or_default();
        new.split_inclusive(|&byte| byte == b'\n').count()
    }

    /// The last `count` lines that hold `text`, in any letter case. What is masked cannot be found.
    pub fn find(&self, text: &str, count: usize) -> Tail {
        let (wanted, mut lines) = (text.to_lowercase(), self.tail(usize::MAX).lines);
        lines.retain(|line| line.to_lowercase().contains(&wanted));
        let earlier = lines.len().saturating_sub(count);
        Tail { lines: lines.split_off(earlier), earlier }
    }

    /// The last `count` lines, and then each new one.
    pub fn follow(&self, count: usize) -> LogFollower {
        let buffer = self.0.buffer.lock();
        let position = buffer.dropped + start_of_last(&buffer.bytes, count).min(buffer.unfinished) as u64;
        LogFollower { logs: self.clone(), closed: self.0.closed.subscribe(), position, shown: String::new() }
    }

    pub(super) fn new(masker: Masker) -> Self {
        Self(Arc::new(Inner { buffer: Mutex::default(), masker, closed: watch::Sender::new(false) }))
    }

    pub(super) fn write(&self, chunk: &[u8]) {
        self.0.buffer.lock().write(chunk);
        self.0.closed.send_modify(|_| {});
    }

    pub(super) fn end_of_run(&self) {
        self.0.buffer.lock().end_of_run();
        self.0.closed.send_modify(|_| {});
    }

    pub(super) fn close(&self) {
        self.0.closed.send_replace(true);
    }

    /// A probe lasts until this is dropped.
    pub(super) fn probing(&self) -> Probing<'_> {
        Probing(self)
    }

    pub(super) fn probe_requests(&self, path: &str) {
        self.0.buffer.lock().probes.request(path, Instant::now());
    }

    fn excerpt(&self, buffer: &Buffer, start: usize, end: usize) -> Excerpt {
        let from = start_of_last(&buffer.bytes[..start], self.0.masker.reach(MAX_LINE_BYTES));
        Excerpt { bytes: buffer.bytes[from..end].to_vec(), start: start - from }
    }
}

pub(super) struct Probing<'a>(&'a Logs);

impl Drop for Probing<'_> {
    fn drop(&mut self) {
        self.0.0.buffer.lock().probes.end(Instant::now());
    }
}

/// Some lines, after those in which a secret that reaches into them may begin.
struct Excerpt {
    bytes: Vec<u8>,
    start: usize,
}

impl Excerpt {
    fn own(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// Also drops the controls that only show once they are decoded, such as U+009B.
    fn lines(&self, masker: &Masker) -> Vec<String> {
        if self.own().is_empty() {
            return Vec::new();
        }
        let is_control = |c: char| c.is_control() && c != '\t' && c != '\n';
        let text = String::from_utf8_lossy(&self.bytes).replace(is_control, "");
        let context = memchr::memchr_iter(b'\n', &self.bytes[..self.start]).count();
        masker.mask(&text).lines().skip(context).map(String::from).collect()
    }
}

/// A server's log lines as they come. See [`Logs::follow`] and [`Room::follow_logs`](crate::Room::follow_logs).
#[derive(Debug)]
pub struct LogFollower {
    logs: Logs,
    closed: watch::Receiver<bool>,
    /// The start of the first line that has not been handed out whole, counted over all the output.
    position: u64,
    /// The part of that line which has been.
    shown: String,
}

impl LogFollower {
    /// Waits for at least one more line, through restarts. `None` once the server has stopped.
    ///
    /// A follower that falls too far behind gets a line that says how much it missed. Dropping the
    /// future loses nothing.
    pub async fn next(&mut self) -> Option<Vec<String>> {
        let mut quiet = false;
        loop {
            let closed = *self.closed.borrow_and_update();
            let lines = self.take(quiet || closed);
            if !lines.is_empty() || closed {
                return Some(lines).filter(|lines| !lines.is_empty());
            }
            quiet = if quiet {
                self.closed.changed().await.is_err()
            } else {
                tokio::time::timeout(UNFINISHED_AFTER, self.closed.changed()).await.is_err()
            };
        }
    }

    fn take(&mut self, unfinished_too: bool) -> Vec<String> {
        let buffer = self.logs.0.buffer.lock();
        let missed = buffer.dropped.saturating_sub(self.position);
        let start = self.position.saturating_sub(buffer.dropped) as usize;
        let end = if unfinished_too { buffer.bytes.len() } else { buffer.unfinished };
        let (excerpt, is_unfinished) = (self.logs.excerpt(&buffer, start, end), end > buffer.unfinished);
        self.position = buffer.dropped + buffer.unfinished as u64;
        drop(buffer);

        let mut lines = excerpt.lines(&self.logs.0.masker);
        let Some(last) = lines.last() else { return lines };
        let shown =
            std::mem::replace(&mut self.shown, if is_unfinished { last.clone() } else { String::new() });
        if missed > 0 {
            lines.insert(0, format!("[{missed} bytes of output came too fast to follow]"));
        } else if !shown.is_empty() && lines[0].starts_with(&shown) {
            lines[0].drain(..shown.len());
            if lines[0].is_empty() {
                lines.remove(0);
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests;

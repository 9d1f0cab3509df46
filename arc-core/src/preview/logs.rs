//! A target's newest output, in bounded memory.
//!
//! It is one run of bytes, which is decoded only when someone reads it. A flood therefore costs a
//! copy and no allocation, however short its lines are.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::escapes::{Escapes, Piece};

const MAX_BYTES: usize = 1 << 20;
/// What is kept when the buffer is full. Trimming in steps spares moving it for each line.
const TRIMMED_BYTES: usize = MAX_BYTES / 4 * 3;
/// A longer line goes on in the next.
const MAX_LINE_BYTES: usize = 8 << 10;
/// After this much silence a follower is shown a line that has no end, such as a prompt.
const UNFINISHED_AFTER: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub(super) struct Logs {
    buffer: Mutex<Buffer>,
    /// Wakes followers. True once the target is removed.
    closed: watch::Sender<bool>,
}

/// The newest lines of a log.
#[derive(Debug)]
pub(crate) struct Tail {
    pub lines: Vec<String>,
    /// How many older lines are kept too.
    pub earlier: usize,
}

#[derive(Default)]
struct Buffer {
    /// Whole lines, each with its `\n`, and then the unfinished one.
    bytes: Vec<u8>,
    unfinished: usize,
    /// How many bytes have been trimmed off the front.
    dropped: u64,
    /// The next text replaces the unfinished line, as a progress bar's does.
    rewound: bool,
    escapes: Escapes,
}

impl Logs {
    pub(super) fn write(&self, chunk: &[u8]) {
        self.buffer.lock().write(chunk);
        self.closed.send_modify(|_| {});
    }

    /// Keeps the next run from continuing this one's last line, or its last escape sequence.
    pub(super) fn end_of_run(&self) {
        let mut buffer = self.buffer.lock();
        buffer.escapes = Escapes::Outside;
        if buffer.unfinished < buffer.bytes.len() {
            buffer.end_line();
        }
        self.closed.send_modify(|_| {});
    }

    pub(super) fn close(&self) {
        self.closed.send_replace(true);
    }

    pub(super) fn tail(&self, count: usize) -> Tail {
        let buffer = self.buffer.lock();
        let (before, newest) = buffer.bytes.split_at(buffer.start_of_last(count));
        let (earlier, newest) = (memchr::memchr_iter(b'\n', before).count(), newest.to_vec());
        drop(buffer);
        Tail { lines: decode(&newest), earlier }
    }

    pub(super) fn follow(self: &Arc<Self>, tail: usize) -> LogFollower {
        let buffer = self.buffer.lock();
        let position = buffer.dropped + buffer.start_of_last(tail).min(buffer.unfinished) as u64;
        LogFollower { logs: Arc::clone(self), closed: self.closed.subscribe(), position, shown: Vec::new() }
    }
}

impl Buffer {
    fn write(&mut self, mut chunk: &[u8]) {
        while let Some(piece) = self.escapes.next(&mut chunk) {
            match piece {
                Piece::Text(text) => self.push(text),
                Piece::LineFeed => self.end_line(),
                Piece::CarriageReturn => self.rewound = true,
            }
        }
    }

    fn push(&mut self, mut text: &[u8]) {
        if std::mem::take(&mut self.rewound) {
            self.bytes.truncate(self.unfinished);
        }
        loop {
            let room = MAX_LINE_BYTES.saturating_sub(self.bytes.len() - self.unfinished);
            if text.len() <= room {
                return self.bytes.extend_from_slice(text);
            }
            // Up to three more bytes, so that the break does not fall inside a character.
            let length = self.bytes.len() - self.unfinished + room;
            let continuing = text[room..].iter().take_while(|&&byte| byte & 0xc0 == 0x80);
            let (fits, rest) = text.split_at(room + continuing.take(MAX_LINE_BYTES + 3 - length).count());
            self.bytes.extend_from_slice(fits);
            if rest.is_empty() {
                return;
            }
            self.end_line();
            text = rest;
        }
    }

    fn end_line(&mut self) {
        self.bytes.push(b'\n');
        // Room is left for one more line, so the buffer never grows past its bound.
        if self.bytes.len() > MAX_BYTES - 2 * MAX_LINE_BYTES {
            let excess = self.bytes.len() - TRIMMED_BYTES;
            let cut = excess + memchr::memchr(b'\n', &self.bytes[excess..]).map_or(0, |at| at + 1);
            self.bytes.drain(..cut);
            self.dropped += cut as u64;
        }
        (self.unfinished, self.rewound) = (self.bytes.len(), false);
    }

    /// Where the last `count` lines begin. An unfinished line is one of them.
    fn start_of_last(&self, count: usize) -> usize {
        let Some(skipped) = count.checked_sub(1) else { return self.bytes.len() };
        let lines = self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes);
        memchr::memrchr_iter(b'\n', lines).nth(skipped).map_or(0, |at| at + 1)
    }
}

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.bytes.len())
    }
}

/// Also drops the controls that only show once they are decoded, such as U+009B.
fn decode(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    text.lines().map(|line| line.replace(|c: char| c.is_control() && c != '\t', "")).collect()
}

/// A target's log lines as they come. See [`Room::follow_logs`](crate::Room::follow_logs).
#[derive(Debug)]
pub struct LogFollower {
    logs: Arc<Logs>,
    closed: watch::Receiver<bool>,
    /// The start of the first line that has not been handed out whole, counted over all the output.
    position: u64,
    /// The part of that line which has been.
    shown: Vec<u8>,
}

impl LogFollower {
    /// Waits for at least one more line, through restarts. `None` once the target has been removed.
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
        let buffer = self.logs.buffer.lock();
        let missed = buffer.dropped.saturating_sub(self.position);
        let start = self.position.saturating_sub(buffer.dropped) as usize;
        let end = if unfinished_too { buffer.bytes.len() } else { buffer.unfinished };
        let (bytes, whole) = (buffer.bytes[start..end].to_vec(), buffer.unfinished - start);
        self.position = buffer.dropped + buffer.unfinished as u64;
        drop(buffer);
        if bytes.is_empty() {
            return Vec::new();
        }
        let shown = std::mem::replace(&mut self.shown, bytes[whole..].to_vec());
        let fresh = match bytes.strip_prefix(&shown[..]).filter(|_| !shown.is_empty() && missed == 0) {
            Some(rest) => rest.strip_prefix(b"\n").unwrap_or(rest),
            None => &bytes,
        };
        let gap = (missed > 0).then(|| format!("[{missed} bytes of output came too fast to follow]"));
        gap.into_iter().chain(decode(fresh)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines, which must not depend on where the chunks end.
    fn lines(output: &[u8]) -> Vec<String> {
        let [whole, by_byte] = [output.len(), 1].map(|size| {
            let logs = Logs::default();
            output.chunks(size).for_each(|chunk| logs.write(chunk));
            logs.tail(usize::MAX).lines
        });
        assert_eq!(whole, by_byte);
        whole
    }

    #[test]
    fn escapes_and_controls_are_removed() {
        assert_eq!(lines(b"\x1b[1;32mready\x1b[0m\tin 3\x07 ms\x1b[2K\r\n"), ["ready\tin 3 ms"]);
        assert_eq!(
            lines(b"\x1b]8;;http://a/\x1b\\link\x1b]8;;\x07 \x1b(B\x1bc\x1bPq\x1b\\end"),
            ["link end"]
        );
        assert_eq!(lines(b"a\x1b]0;never ends\nb\x1b[\n\nc\0\xc2\x9b"), ["a", "b", "", "c"]);
        assert_eq!(lines(b"10%\r50%\r100%\r\nnext\r"), ["100%", "next"]);
        assert_eq!(lines(b"caf\xc3\xa9 \xff\xfe"), ["café \u{fffd}\u{fffd}"]);
    }

    #[test]
    fn a_long_line_is_broken_between_characters() {
        let line = "語".repeat(10_000);
        let pieces = lines(line.as_bytes());
        assert_eq!((pieces.len(), pieces.concat()), (4, line));
        assert!(lines(&[0x80; 30_000]).iter().all(|piece| piece.chars().count() <= MAX_LINE_BYTES + 3));
    }

    #[test]
    fn only_the_newest_whole_lines_are_kept() {
        let logs = Logs::default();
        (0..400_000).for_each(|number| logs.write(format!("line {number}\n").as_bytes()));
        assert!(logs.buffer.lock().bytes.len() <= MAX_BYTES);
        let Tail { lines, earlier } = logs.tail(2);
        assert_eq!(lines, ["line 399998", "line 399999"]);
        assert_eq!(logs.tail(usize::MAX).lines[0], format!("line {}", 399_998 - earlier));
    }

    #[tokio::test]
    async fn a_follower_sees_each_byte_once_and_is_told_of_a_gap() {
        let logs = Arc::new(Logs::default());
        logs.write(b"old\nnew\nContinue?");
        let mut follower = logs.follow(2);
        assert_eq!(follower.next().await.unwrap(), ["new"]);
        assert_eq!(follower.next().await.unwrap(), ["Continue?"]);
        logs.write(b"\nyes\n");
        assert_eq!(follower.next().await.unwrap(), ["yes"]);
        logs.write(&b"flood\n".repeat(MAX_BYTES));
        logs.close();
        assert!(follower.next().await.unwrap()[0].ends_with("came too fast to follow]"));
        assert_eq!(follower.next().await, None);
    }
}

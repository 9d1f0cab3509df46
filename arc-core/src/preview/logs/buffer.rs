//! A server's newest output, in bounded memory.
//!
//! It is one run of bytes, which is decoded only when someone reads it. A flood therefore costs a
//! copy and no allocation, however short its lines are.

use std::collections::BTreeMap;
use std::time::Instant;

use super::escapes::{Escapes, Piece};
use super::probes::Probes;

pub(super) const MAX_BYTES: usize = 1 << 20;
/// What is kept when the buffer is full. Trimming in steps spares moving it for each line.
const TRIMMED_BYTES: usize = MAX_BYTES / 4 * 3;
/// A longer line goes on in the next.
pub(super) const MAX_LINE_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(super) struct Buffer {
    /// Whole lines, each with its `\n`, and then the unfinished one.
    pub bytes: Vec<u8>,
    pub unfinished: usize,
    /// How many bytes have been trimmed off the front. A position counts them too.
    pub dropped: u64,
    /// How often probes have repeated a line, by the position of its start.
    pub repeats: BTreeMap<u64, u64>,
    pub probes: Probes,
    /// The next text replaces the unfinished line, as a progress bar's does.
    rewound: bool,
    escapes: Escapes,
}

impl Buffer {
    pub(super) fn write(&mut self, mut chunk: &[u8]) {
        let now = Instant::now();
        while let Some(piece) = self.escapes.next(&mut chunk) {
            match piece {
                Piece::Text(text) => self.push(text),
                Piece::LineFeed => self.end_or_collapse_line(now),
                Piece::CarriageReturn => self.rewound = true,
            }
        }
    }

    /// Keeps the next run from continuing this one's last line, its last escape or its counts.
    pub(super) fn end_of_run(&mut self) {
        (self.escapes, self.probes) = Default::default();
        if self.unfinished < self.bytes.len() {
            self.end_line();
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

    fn end_or_collapse_line(&mut self, now: Instant) {
        let (line, position) = (&self.bytes[self.unfinished..], self.dropped + self.unfinished as u64);
        let Some(earlier) = self.probes.repeated(line, position, now) else { return self.end_line() };
        if !line.is_empty() {
            *self.repeats.entry(earlier).or_default() += 1;
        }
        self.bytes.truncate(self.unfinished);
    }

    fn end_line(&mut self) {
        self.bytes.push(b'\n');
        // Room is left for one more line, so the buffer never grows past its bound.
        if self.bytes.len() > MAX_BYTES - 2 * MAX_LINE_BYTES {
            let excess = self.bytes.len() - TRIMMED_BYTES;
            let cut = excess + memchr::memchr(b'\n', &self.bytes[excess..]).map_or(0, |at| at + 1);
            self.bytes.drain(..cut);
            self.dropped += cut as u64;
            self.repeats = self.repeats.split_off(&self.dropped);
            self.probes.forget_before(self.dropped);
        }
        (self.unfinished, self.rewound) = (self.bytes.len(), false);
    }
}

/// Where the last `count` lines begin. An unfinished line is one of them.
pub(super) fn start_of_last(bytes: &[u8], count: usize) -> usize {
    let Some(skipped) = count.checked_sub(1) else { return bytes.len() };
    let lines = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    memchr::memrchr_iter(b'\n', lines).nth(skipped).map_or(0, |at| at + 1)
}

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.bytes.len())
    }
}

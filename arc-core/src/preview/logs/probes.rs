//! Tells the lines that health probes cause, so that one of each can stand for all.
//!
//! Few servers log the user agent, so a line is known by when it comes and by its shape. In doubt it is kept.

use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};

use memchr::memmem;

/// How long after its answer a server may still be logging a request.
const LOG_LAG: Duration = Duration::from_millis(350);
/// Probes that are closer than this, or that take longer, leave too little quiet time to judge by.
const MIN_QUIET: Duration = Duration::from_secs(1);
/// More lines than this, during a probe or between two, are not compared.
const MAX_LINES: usize = 256;
const MAX_PATHS: usize = 8;
/// How many probes in a row must have a line that does not name the request.
const STREAK: u32 = 2;

#[derive(Default)]
pub(super) struct Probes {
    /// When the latest probe made its first request, and when it ended.
    began: Option<Instant>,
    ended: Option<Instant>,
    paths: Vec<String>,
    /// The lines of the probe before the latest that the latest has yet to repeat.
    expected: Vec<Line>,
    /// The lines of the latest probe.
    seen: Vec<Line>,
    lines_during: usize,
    lines_after: usize,
}

struct Line {
    shape: u64,
    /// It names the request, or the error with which it was answered.
    names_request: bool,
    /// In how many probes in a row it came, and at no time between them.
    streak: u32,
    /// The position in the log of the line that stands for it.
    position: u64,
}

impl Probes {
    /// Notes a request. The first since [`end`](Self::end) begins a probe.
    pub(super) fn request(&mut self, path: &str, now: Instant) {
        if self.began.is_none() || self.ended.is_some() {
            let (began, ended) = (self.began.replace(now).unwrap_or(now), self.ended.take().unwrap_or(now));
            let was_quiet = ended - began < MIN_QUIET && now - ended > MIN_QUIET;
            // A line that names the request is still expected after a probe whose line came late.
            self.expected
                .retain(|line| line.names_request && self.seen.iter().all(|seen| seen.shape != line.shape));
            self.seen.append(&mut self.expected);
            self.seen.retain(|line| line.names_request || was_quiet);
            self.seen.truncate(MAX_LINES);
            self.expected = std::mem::take(&mut self.seen);
            (self.lines_during, self.lines_after) = (0, 0);
        }
        if !self.paths.iter().any(|known| known == path) {
            self.paths.insert(0, path.into());
            self.paths.truncate(MAX_PATHS);
        }
    }

    pub(super) fn end(&mut self, now: Instant) {
        if self.began.is_some() {
            self.ended.get_or_insert(now);
        }
    }

    /// The position of the earlier line that this one repeats, if a probe caused both.
    pub(super) fn repeated(&mut self, text: &[u8], position: u64, now: Instant) -> Option<u64> {
        let is_during = self.began.is_some() && self.ended.is_none_or(|ended| now - ended <= LOG_LAG);
        let lines = if is_during { &mut self.lines_during } else { &mut self.lines_after };
        *lines += 1;
        if *lines > MAX_LINES {
            if *lines == MAX_LINES + 1 {
                self.seen.retain(|line| line.names_request);
            }
            return None;
        }
        let (shape, has_status) = shape(text);
        if !is_during {
            self.seen.retain(|line| line.names_request || line.shape != shape);
            return None;
        }
        let mut line = match self.expected.iter().position(|line| line.shape == shape) {
            Some(index) => self.expected.remove(index),
            None => {
                Line { shape, names_request: has_status || self.names_request(text), streak: 0, position }
            }
        };
        let is_repeat = line.streak >= if line.names_request { 1 } else { STREAK };
        line.streak = line.streak.saturating_add(1);
        if !is_repeat {
            line.position = position;
        }
        let earlier = is_repeat.then_some(line.position);
        self.seen.push(line);
        earlier
    }

    /// Forgets the lines before `position`, which are no longer there to stand for others.
    pub(super) fn forget_before(&mut self, position: u64) {
        self.expected.retain(|line| line.position >= position);
        self.seen.retain(|line| line.position >= position);
    }

    fn names_request(&self, text: &[u8]) -> bool {
        let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
        let mut words = text.split(|byte| b" \t\"'".contains(byte));
        // A lone slash means too many things.
        let is_path = |word: &[u8]| {
            self.paths.iter().any(|path| path.as_bytes() == word && (path != "/" || has("GET")))
        };
        has("arc-health") || words.any(is_path)
    }
}

/// A hash of the line without its times, durations and ids. A status other than success is part of it,
/// and the flag says whether there is one.
fn shape(text: &[u8]) -> (u64, bool) {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_".contains(byte) || !byte.is_ascii();
    let (mut hasher, mut at, mut has_status) = (DefaultHasher::new(), 0, false);
    for word in text.chunk_by(|a, b| is_word(a) && is_word(b)) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        at += word.len();
        let is_status = matches!(word, [b'3'..=b'5', b'0'..=b'9', b'0'..=b'9'])
            && !before.ends_with(b",")
            && !after.starts_with(b" ms");
        has_status |= is_status;
        if word != b" " {
            hasher.write(if word.iter().any(u8::is_ascii_digit) && !is_status { b"0" } else { word });
        }
    }
    (hasher.finish(), has_status)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that are kept of each round's: those during its probe, and those a second later.
    fn kept(rounds: u64, round: impl Fn(u64) -> [Vec<String>; 2]) -> Vec<String> {
        let (mut probes, start, mut kept) = (Probes::default(), Instant::now(), Vec::new());
        for number in 0..rounds {
            let now = start + Duration::from_secs(2 * number);
            probes.request("/", now);
            probes.end(now);
            for (lines, at) in round(number).into_iter().zip([now, now + Duration::from_secs(1)]) {
                for line in lines {
                    if probes.repeated(line.as_bytes(), kept.len() as u64, at).is_none() {
                        kept.push(line);
                    }
                }
            }
        }
        kept
    }

    #[test]
    fn a_probes_line_is_kept_once_whatever_its_times_and_ids() {
        for format in [
            r#"127.0.0.1 - - [26/Dec/2026 09:15:N] "GET / HTTP/1.1" 200 -"#,
            " GET / 200 in N.5ms",
            "[09:15:N] code 404, message File not found",
            "2026-12-26 09:15:02,4N GET / 200 3N ms",
            r#"{"id":"ab-cN","agent":"arc-health","status":200}"#,
        ] {
            let line = |number: u64| format.replace('N', &(number + 10).to_string());
            assert_eq!(kept(20, |number| [vec![line(number)], vec![]]), [line(0)]);
        }
    }

    #[test]
    fn the_other_lines_that_come_with_every_probe_are_kept_twice() {
        let lines = |n| [vec![format!("Started GET \"/\" at {n}"), format!("Completed in {n}ms")], vec![]];
        assert_eq!(kept(20, lines), ["Started GET \"/\" at 0", "Completed in 0ms", "Completed in 1ms"]);
    }

    #[test]
    fn what_a_probe_did_not_cause_is_kept() {
        let words = |words: &[&str]| words.iter().map(ToString::to_string).collect::<Vec<_>>();
        assert_eq!(kept(9, |n| [vec![format!("tick {n}")], vec![format!("tick {n}.5")]]).len(), 18);
        assert_eq!(kept(9, |_| [words(&["GET / 200"]), words(&["GET / 200"])]).len(), 10);
        let round = |n| {
            [words(if n == 5 { &["GET / 500", "GET / 200", "GET / 200"] } else { &["GET / 200"] }), vec![]]
        };
        assert_eq!(kept(9, round), ["GET / 200", "GET / 500", "GET / 200"]);
    }
}

//! Takes terminal escapes out of a stream of bytes, wherever its chunks happen to end.

use anstyle_parse::state::{State, state_change};

/// What a terminal would do with some bytes.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    Text(&'a [u8]),
    LineFeed,
    CarriageReturn,
}

/// Where the stream is within a sequence. It uses anstyle-parse's table and not its `Parser`, which
/// would keep all of a title that never ends.
#[derive(Debug, Default)]
pub(super) struct Escapes(State);

impl Escapes {
    /// Takes the next piece off the front of `bytes`.
    pub(super) fn next<'a>(&mut self, bytes: &mut &'a [u8]) -> Option<Piece<'a>> {
        loop {
            if self.0 == State::Ground {
                let is_control = |byte: &u8| byte.is_ascii_control() && *byte != b'\t';
                let (text, rest) = bytes.split_at(bytes.iter().position(is_control).unwrap_or(bytes.len()));
                if !text.is_empty() {
                    *bytes = rest;
                    return Some(Piece::Text(text));
                }
            }
            let &byte = bytes.split_off_first()?;
            match state_change(self.0, byte).0 {
                State::Anywhere => {}
                next => self.0 = next,
            }
            match byte {
                b'\n' => {
                    // A sequence that never ends must not swallow the rest of the log.
                    self.0 = State::Ground;
                    return Some(Piece::LineFeed);
                }
                b'\r' => return Some(Piece::CarriageReturn),
                _ => {}
            }
        }
    }
}

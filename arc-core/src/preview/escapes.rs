//! Takes terminal escapes out of a stream of bytes, wherever its chunks happen to end.

const BELL: u8 = 0x07;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

/// What a terminal would do with some bytes.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    Text(&'a [u8]),
    LineFeed,
    CarriageReturn,
}

/// Where the stream is within an ECMA-48 sequence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Escapes {
    #[default]
    Outside,
    Begun,
    /// After `ESC (` and the like, until a final byte.
    Intermediate,
    /// After `ESC [`: colours and movements.
    Control,
    /// After `ESC ]` and the like: titles and the addresses of links.
    String,
}

impl Escapes {
    /// Takes the next piece off the front of `bytes`.
    pub(super) fn next<'a>(&mut self, bytes: &mut &'a [u8]) -> Option<Piece<'a>> {
        loop {
            if *self == Self::Outside {
                let is_control = |&byte: &u8| byte < b' ' && byte != b'\t' || byte == DELETE;
                let (text, rest) = bytes.split_at(bytes.iter().position(is_control).unwrap_or(bytes.len()));
                if !text.is_empty() {
                    *bytes = rest;
                    return Some(Piece::Text(text));
                }
            }
            let &byte = bytes.split_off_first()?;
            *self = self.after(byte);
            match byte {
                b'\n' => return Some(Piece::LineFeed),
                b'\r' => return Some(Piece::CarriageReturn),
                _ => {}
            }
        }
    }

    fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (_, ESCAPE) => Self::Begun,
            // A sequence that never ends must not swallow the rest of the log.
            (_, b'\n') | (Self::String, BELL) => Self::Outside,
            (Self::Begun, b'[') | (Self::Control, b' '..=b'?') => Self::Control,
            (Self::Begun, b']' | b'P' | b'X' | b'^' | b'_') | (Self::String, _) => Self::String,
            (Self::Begun | Self::Intermediate, b' '..=b'/') => Self::Intermediate,
            _ => Self::Outside,
        }
    }
}

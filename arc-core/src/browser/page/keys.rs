//! Keys and chords, as a US keyboard would send them.

use crate::browser::devtools::commands::KeyEvent;
use crate::error::{Error, Result};
use crate::platform;
use crate::text;

const SHIFT: u8 = 8;

/// Name, other spellings, bit in DevTools' mask, key code.
const MODIFIERS: [(&str, &[&str], u8, u8); 4] = [
    ("Alt", &["Option"], 1, 18),
    ("Control", &["Ctrl"], 2, 17),
    ("Meta", &["Cmd", "Command"], 4, 91),
    ("Shift", &[], SHIFT, 16),
];

/// Name, another spelling, key code.
const NAMED: [(&str, &str, u8); 16] = [
    ("Enter", "Return", 13),
    ("Tab", "", 9),
    ("Escape", "Esc", 27),
    ("Backspace", "", 8),
    ("Delete", "Del", 46),
    ("Insert", "", 45),
    ("Space", "Spacebar", 32),
    ("ArrowLeft", "Left", 37),
    ("ArrowUp", "Up", 38),
    ("ArrowRight", "Right", 39),
    ("ArrowDown", "Down", 40),
    ("Home", "", 36),
    ("End", "", 35),
    ("PageUp", "", 33),
    ("PageDown", "", 34),
    ("ContextMenu", "", 93),
];

/// The character, the one with Shift, the key's name, its key code.
const PUNCTUATION: [(char, char, &str, u8); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];

#[derive(Debug, Clone, PartialEq, Eq)]
struct Key {
    key: String,
    code: String,
    number: u8,
    text: String,
}

/// A key with the modifiers that are held for it, such as `Shift+Tab`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Chord {
    modifiers: u8,
    key: Key,
}

impl Chord {
    pub(crate) fn parse(given: &str) -> Result<Self> {
        let unknown = || {
            Error::argument("key", format!("cannot be \"{}\"", text::inline(given, 40))).with_hint(format!(
                "give one character, F1 to F12 or one of {}, after any of Control+, Shift+, Alt+ and Meta+; \
                 action \"type\" enters text",
                NAMED.map(|(name, ..)| name).join(", ")
            ))
        };
        let (mut modifiers, mut rest) = (0, given);
        while let Some((name, after)) = rest.split_once('+').filter(|(name, _)| !name.is_empty()) {
            modifiers |= modifier(name).ok_or_else(unknown)?.2;
            rest = after;
        }
        let mut chars = rest.chars();
        let key = match (chars.next(), chars.next()) {
            // `Control+A` means the key, and not Shift as well.
            (Some(c), None) if !c.is_control() && modifiers != 0 && modifiers & SHIFT == 0 => {
                Key::of_char(c.to_ascii_lowercase())
            }
            (Some(c), None) if !c.is_control() => Key::of_char(if modifiers == 0 { c } else { shifted(c) }),
            _ => Key::named(rest.trim()).ok_or_else(unknown)?,
        };
        Ok(Self { modifiers, key })
    }

    /// The key that types a character.
    pub(super) fn of(c: char) -> Self {
        Self { modifiers: 0, key: Key::of_char(c) }
    }

    /// The events of pressing the chord and letting it go.
    pub(super) fn events(&self) -> Vec<KeyEvent> {
        let held: Vec<_> = MODIFIERS.iter().filter(|(_, _, bit, _)| self.modifiers & bit != 0).collect();
        let (mut events, mut mask) = (Vec::new(), 0);
        for (name, _, bit, number) in &held {
            mask |= bit;
            events.push(Key::modifier(name, *number).event("rawKeyDown", mask));
        }
        let types = !self.key.text.is_empty() && mask & !SHIFT == 0;
        let mut down = self.key.event(if types { "keyDown" } else { "rawKeyDown" }, mask);
        if types {
            down.text.clone_from(&self.key.text);
        }
        if platform::chromium::MENU_HANDLES_EDITING_KEYS && mask & !SHIFT != 0 {
            let command =
                [("a", "selectAll"), ("z", "undo")].into_iter().find(|(key, _)| *key == self.key.key);
            down.commands = command.map(|(_, command)| command).into_iter().collect();
        }
        events.extend([down, self.key.event("keyUp", mask)]);
        for (name, _, bit, number) in held.iter().rev() {
            mask &= !bit;
            events.push(Key::modifier(name, *number).event("keyUp", mask));
        }
        events
    }

    /// The event of letting go of the key that typed a character.
    pub(super) fn release_of(c: char) -> KeyEvent {
        Key::of_char(if c.is_control() { ' ' } else { c }).event("keyUp", 0)
    }
}

impl Key {
    fn of_char(c: char) -> Self {
        let digit = SHIFTED_DIGITS.find(c).and_then(|at| char::from_digit(at as u32, 10));
        let (code, number) = match digit.unwrap_or(c.to_ascii_uppercase()) {
            letter @ 'A'..='Z' => (format!("Key{letter}"), letter as u8),
            digit @ '0'..='9' => (format!("Digit{digit}"), digit as u8),
            _ => (PUNCTUATION.iter().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&c)))
                .map_or((String::new(), 0), |(_, _, code, number)| ((*code).to_owned(), *number)),
        };
        Self { key: c.into(), code, number, text: c.into() }
    }

    fn named(name: &str) -> Option<Self> {
        if let Some((name, _, _, number)) = modifier(name) {
            return Some(Self::modifier(name, *number));
        }
        let is_it = |known: &str| !known.is_empty() && known.eq_ignore_ascii_case(name);
        let known = NAMED.iter().find(|(name, other, _)| is_it(name) || is_it(other));
        let function = || (1..=12).map(|n| (format!("F{n}"), 111 + n)).find(|(name, _)| is_it(name));
        let (name, number) =
            known.map(|(name, _, number)| ((*name).to_owned(), *number)).or_else(function)?;
        Some(match name.as_str() {
            "Space" => Self::of_char(' '),
            _ => Self {
                text: if name == "Enter" { "\r" } else { "" }.into(),
                key: name.clone(),
                code: name,
                number,
            },
        })
    }

    fn modifier(name: &str, number: u8) -> Self {
        Self { key: name.into(), code: format!("{name}Left"), number, text: String::new() }
    }

    fn event(&self, kind: &'static str, modifiers: u8) -> KeyEvent {
        let Self { key, code, number, .. } = self.clone();
        KeyEvent {
            r#type: kind,
            key,
            code,
            windows_virtual_key_code: number,
            modifiers,
            ..KeyEvent::default()
        }
    }
}

const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

fn modifier(given: &str) -> Option<&'static (&'static str, &'static [&'static str], u8, u8)> {
    let is_it = |name: &&str| name.eq_ignore_ascii_case(given.trim());
    MODIFIERS.iter().find(|(name, others, ..)| is_it(name) || others.iter().any(is_it))
}

fn shifted(c: char) -> char {
    let digit = c.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
    let sign = || PUNCTUATION.iter().find(|(plain, ..)| *plain == c).map(|(_, shifted, ..)| *shifted);
    digit.or_else(sign).unwrap_or(c.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_as_people_write_them() {
        for (given, modifiers, key, code) in [
            ("shift+tab", SHIFT, "Tab", "Tab"),
            ("Ctrl+A", 2, "a", "KeyA"),
            ("Control++", 2, "+", "Equal"),
            ("+", 0, "+", "Equal"),
            ("Shift+1", SHIFT, "!", "Digit1"),
            ("Space", 0, " ", "Space"),
            ("f5", 0, "F5", "F5"),
            ("é", 0, "é", ""),
        ] {
            let chord = Chord::parse(given).unwrap();
            assert_eq!(
                (chord.modifiers, &*chord.key.key, &*chord.key.code),
                (modifiers, key, code),
                "{given}"
            );
        }
        for given in ["", "hello", "Hyper+a", "Shift+", "\n", "F13"] {
            assert!(Chord::parse(given).is_err(), "{given}");
        }
    }
}

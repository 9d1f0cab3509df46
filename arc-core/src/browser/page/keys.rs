//! Keys and chords, as a US keyboard would send them.

use std::str::FromStr;

use crate::browser::devtools::commands::KeyEvent;
use crate::error::{Error, Remedy, Result};
use crate::platform;
use crate::text;

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

/// Name, other spellings, bit in DevTools' mask, key code.
const MODIFIERS: [(&str, &[&str], u8, u8); 4] = [
    ("Alt", &["Option"], ALT, 18),
    ("Control", &["Ctrl"], CONTROL, 17),
    ("Meta", &["Cmd", "Command"], META, 91),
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

/// Keys that are held down for another key or a click. It parses from text such as `Shift` or `Control+Alt`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Modifiers(u8);

impl FromStr for Modifiers {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let bits = given.split('+').try_fold(0, |bits, name| Some(bits | modifier(name)?.2));
        bits.map(Self).ok_or_else(|| {
            Error::argument("keys", format!("cannot be \"{}\"", text::inline(given, 40)))
                .with_hint("give Shift, Control, Alt or Meta, or several joined by +")
        })
    }
}

impl Modifiers {
    pub(super) fn mask(self) -> u8 {
        self.0
    }

    /// The events of pressing them, one after another.
    pub(super) fn presses(self) -> Vec<KeyEvent> {
        self.each(|key, bit| key.event("rawKeyDown", self.0 & (2 * bit - 1)))
    }

    /// The events of letting them go, the last first.
    pub(super) fn releases(self) -> Vec<KeyEvent> {
        self.each(|key, bit| key.event("keyUp", self.0 & (bit - 1))).into_iter().rev().collect()
    }

    fn each(self, event: impl Fn(Key, u8) -> KeyEvent) -> Vec<KeyEvent> {
        let held = MODIFIERS.iter().filter(|(_, _, bit, _)| self.0 & bit != 0);
        held.map(|(name, _, bit, number)| event(Key::modifier(name, *number), *bit)).collect()
    }
}

/// What a browser's window does with a chord that the page leaves to it. A headless browser has no window.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shortcut {
    Reload,
    Back,
    Forward,
    /// Tabs, zoom, find, print and their like.
    Window,
}

/// A key with the modifiers that are held for it. It parses from text such as `Enter`, `a` or `Shift+Tab`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    modifiers: u8,
    key: Key,
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let unknown = || {
            Error::argument("key", format!("cannot be \"{}\"", text::inline(given, 40))).with_hint(format!(
                "give one character, F1 to F12 or one of {}, after any of Control+, Shift+, Alt+ and Meta+",
                NAMED.map(|(name, ..)| name).join(", ")
            )).with_remedy(Remedy::call("enter text", "arc_browser_act").with("action", "type").with("text", ()))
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
}

impl Chord {
    pub(super) fn shortcut(&self) -> Option<Shortcut> {
        let key = self.key.key.to_ascii_lowercase();
        Some(match (self.modifiers & !SHIFT, key.as_str()) {
            (0 | CONTROL, "f5") | (CONTROL | META, "r") => Shortcut::Reload,
            (ALT, "arrowleft") | (META, "[") if self.modifiers & SHIFT == 0 => Shortcut::Back,
            (ALT, "arrowright") | (META, "]") if self.modifiers & SHIFT == 0 => Shortcut::Forward,
            (0, "f1" | "f3" | "f6" | "f7" | "f11" | "f12") | (ALT, "home" | "f4") => Shortcut::Window,
            (CONTROL | META, "tab" | "pageup" | "pagedown" | "f4" | "+" | "=" | "-") => Shortcut::Window,
            (CONTROL | META, key) if key.len() == 1 && "dfghjlnopqstw0123456789".contains(key) => {
                Shortcut::Window
            }
            _ => return None,
        })
    }

    /// The key that types a character.
    pub(super) fn of(c: char) -> Self {
        Self { modifiers: 0, key: Key::of_char(c) }
    }

    /// The events of pressing the chord and letting it go.
    pub(super) fn events(&self) -> Vec<KeyEvent> {
        let (mask, mut events) = (self.modifiers, Modifiers(self.modifiers).presses());
        let types = !self.key.text.is_empty() && mask & !SHIFT == 0;
        let mut down = self.key.event(if types { "keyDown" } else { "rawKeyDown" }, mask);
        if types {
            down.text.clone_from(&self.key.text);
        }
        if platform::chromium::MENU_HANDLES_EDITING_KEYS && matches!(mask & !SHIFT, CONTROL | META) {
            let commands = [
                ("a", "selectAll"),
                ("c", "copy"),
                ("v", "paste"),
                ("x", "cut"),
                ("z", "undo"),
                ("Z", "redo"),
            ];
            down.commands.extend(
                commands.into_iter().find(|(key, _)| *key == self.key.key).map(|(_, command)| command),
            );
        }
        events.extend([down, self.key.event("keyUp", mask)]);
        events.extend(Modifiers(mask).releases());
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
            let chord = Chord::from_str(given).unwrap();
            assert_eq!(
                (chord.modifiers, &*chord.key.key, &*chord.key.code),
                (modifiers, key, code),
                "{given}"
            );
        }
        for given in ["", "hello", "Hyper+a", "Shift+", "\n", "F13"] {
            assert!(Chord::from_str(given).is_err(), "{given}");
        }
    }
}

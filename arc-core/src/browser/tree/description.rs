//! Descriptions: what one says of a node, and how it is written.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::reference::Ref;
use super::role::{NodeState, Role};
use crate::browser::quote::quoted;

const MAX_DESCRIPTION_BYTES: usize = 20_000;
/// How alike an unknown word must be to a known one for that to be suggested.
const SUGGESTED_FROM: f64 = 0.85;

/// A line of the tree without its ref, of which any part may be left out.
///
/// ```
/// use arc_core::browser::Description;
///
/// let milk: Description = r#"checkbox checked (in "Milk")"#.parse()?;
/// assert_eq!(milk.to_string(), r#"checkbox checked (in "Milk")"#);
/// assert!("Save".parse::<Description>().is_err());
/// # Ok::<(), arc_core::browser::ParseError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Description(pub(super) Box<Parts>);

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Parts {
    pub role: Option<Role>,
    pub name: Option<String>,
    pub states: Vec<NodeState>,
    pub icon: Option<String>,
    pub value: Option<String>,
    pub error: Option<String>,
    pub options: Vec<String>,
    /// Each is words of the node's row, or the name of something around it.
    pub within: Vec<String>,
    /// Which of the matches is meant.
    pub position: Option<NonZeroUsize>,
}

/// Why a text is neither a ref nor a description.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(super) String);

impl Description {
    /// Whether it picks one of several matches by number.
    pub(crate) fn has_position(&self) -> bool {
        self.0.position.is_some()
    }

    /// Whether it says that its field is a password's, by that state or by the last word of the name.
    pub(crate) fn suggests_password(&self) -> bool {
        let name = self.0.name.as_deref().unwrap_or_default().to_lowercase();
        let name = name.trim_end_matches(|c: char| !c.is_alphanumeric());
        self.0.states.contains(&NodeState::Password)
            || name.ends_with("password")
            || name.ends_with("passphrase")
    }
}

impl FromStr for Description {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.len() > MAX_DESCRIPTION_BYTES {
            return Err(ParseError(format!("is longer than {MAX_DESCRIPTION_BYTES} bytes")));
        }
        // A line may come from a list of changes.
        let text = text.trim();
        let mut parser = Parser { rest: text.strip_prefix("+ ").or(text.strip_prefix("- ")).unwrap_or(text) };
        let mut parts = Parts::default();
        while parser.part(&mut parts)? {}
        if parts == (Parts { position: parts.position, ..Parts::default() }) {
            return Err(ParseError("gives no role, name, state or row".into()));
        }
        Ok(Self(Box::new(parts)))
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Reads one part. Returns false at the end.
    fn part(&mut self, parts: &mut Parts) -> Result<bool, ParseError> {
        match self.peek() {
            None => return Ok(false),
            Some('"') => set(&mut parts.name, self.string("")?, "names")?,
            Some('(') => parts.within.extend(self.parenthesis()?),
            // Arc's own remarks, such as a box.
            Some('[') if self.rest.starts_with("[as before") => self.rest = "",
            Some('[') => self.skip_past(']')?,
            Some(_) => self.keyword(parts)?,
        }
        Ok(true)
    }

    fn keyword(&mut self, parts: &mut Parts) -> Result<(), ParseError> {
        match self.word() {
            "icon" => set(&mut parts.icon, self.string("icon")?, "icons"),
            "value" => set(&mut parts.value, self.string("value")?, "values"),
            "error" => set(&mut parts.error, self.string("error")?, "errors"),
            "options" => {
                parts.options.push(self.string("options")?);
                while self.peek() == Some('"') {
                    parts.options.push(self.string("options")?);
                }
                Ok(())
            }
            "and" if !parts.options.is_empty() && is_number(self.word()) && self.word() == "more" => Ok(()),
            "continues" | "continued" => Ok(()),
            word => {
                if let Some(position) = word.strip_prefix('#') {
                    let problem =
                        |_| ParseError(format!("has {}, but matches are counted from #1", quoted(word, 40)));
                    set(&mut parts.position, position.parse().map_err(problem)?, "positions")
                } else if let Some(role) = Role::from_word(word) {
                    set(&mut parts.role, role, "roles")
                } else {
                    parts.states.push(NodeState::from_word(word).ok_or_else(|| unknown(word))?);
                    Ok(())
                }
            }
        }
    }

    /// `(in "…")`, or a count of rows, which says nothing of which node is meant.
    fn parenthesis(&mut self) -> Result<Option<String>, ParseError> {
        self.rest = &self.rest[1..];
        let first = self.word();
        if is_number(first) {
            return self.skip_past(')').map(|()| None);
        }
        let row = if first == "in" { Some(self.string("(in")?) } else { None };
        match row.filter(|row| !row.trim().is_empty() && self.peek() == Some(')')) {
            Some(row) => self.skip_past(')').map(|()| Some(row)),
            None => Err(ParseError(r#"has a parenthesis that is not of the form (in "Milk")"#.into())),
        }
    }

    fn string(&mut self, after: &str) -> Result<String, ParseError> {
        if self.peek() != Some('"') {
            return Err(ParseError(format!("needs a text in double quotes after `{after}`")));
        }
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter();
        match strings.next() {
            Some(Ok(string)) => {
                self.rest = &self.rest[strings.byte_offset()..];
                Ok(string)
            }
            Some(Err(error)) if !error.is_eof() => {
                Err(ParseError(r#"has a text that is not escaped as in JSON, such as \\, \" or \n"#.into()))
            }
            _ => Err(ParseError("has a double quote that is never closed".into())),
        }
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    /// At least one character, unless the text is at its end.
    fn word(&mut self) -> &'a str {
        let start = self.peek().map_or(0, char::len_utf8);
        let ends = |c: char| c.is_whitespace() || "\"()[#".contains(c);
        let word;
        (word, self.rest) =
            self.rest.split_at(self.rest[start..].find(ends).map_or(self.rest.len(), |end| start + end));
        word
    }

    fn skip_past(&mut self, close: char) -> Result<(), ParseError> {
        let (skipped, rest) =
            self.rest.split_once(close).ok_or_else(|| ParseError(format!("lacks a closing `{close}`")))?;
        // Anything else, such as a selector's `[disabled]`, was meant as a condition and must not be ignored.
        let words = skipped.trim_start_matches('[').split([' ', ',', 'x']);
        if !words.into_iter().all(|word| word.parse::<i64>().is_ok() || ["", "of", "rows"].contains(&word)) {
            return Err(ParseError(format!(
                "has {}, which is no part of a line",
                quoted(&format!("{skipped}{close}"), 40)
            )));
        }
        self.rest = rest;
        Ok(())
    }
}

fn is_number(word: &str) -> bool {
    word.parse::<u64>().is_ok()
}

fn set<T>(part: &mut Option<T>, value: T, plural: &str) -> Result<(), ParseError> {
    match part.replace(value) {
        Some(_) => Err(ParseError(format!("has two {plural}"))),
        None => Ok(()),
    }
}

fn unknown(word: &str) -> ParseError {
    if Ref::from_word(word).is_some() {
        return ParseError("has a ref among other parts: give the ref alone, or the line without it".into());
    }
    let known =
        Role::ALL.iter().map(|role| role.as_str()).chain(NodeState::ALL.iter().map(|state| state.as_str()));
    let lower: String = word.chars().take(40).flat_map(char::to_lowercase).collect();
    let nearest =
        known.map(|known| (strsim::jaro_winkler(known, &lower), known)).max_by(|a, b| a.0.total_cmp(&b.0));
    let suggestion = nearest.filter(|(likeness, _)| *likeness >= SUGGESTED_FROM);
    let suggestion = suggestion.map(|(_, known)| format!(" (the nearest is `{known}`)")).unwrap_or_default();
    ParseError(format!(
        "has {}, which is no role or state{suggestion}; a name goes in double quotes",
        quoted(word, 40)
    ))
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { role, name, states, icon, value, error, options, within, position } = &*self.0;
        let whole = |text: &String| quoted(text, usize::MAX);
        let mut words: Vec<_> = role.iter().map(Role::to_string).chain(name.iter().map(whole)).collect();
        words.extend(states.iter().map(NodeState::to_string));
        for (word, text) in [("icon", icon), ("value", value), ("error", error)] {
            words.extend(text.iter().map(|text| format!("{word} {}", whole(text))));
        }
        words.extend(
            options.first().map(|_| "options".to_owned()).into_iter().chain(options.iter().map(whole)),
        );
        words.extend(within.iter().map(|row| format!("(in {})", whole(row))));
        words.extend(position.map(|position| format!("#{position}")));
        f.write_str(&words.join(" "))
    }
}

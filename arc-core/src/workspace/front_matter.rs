//! The YAML or TOML block that opens a document, as a flat list of keys and values.

use std::collections::HashMap;
use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};
use toml::de::{DeTable, DeValue};

use super::strings::{Span, Strings, StringsBuilder};
use crate::screening::{MAX_TOML_DEPTH, toml_too_deep};
use crate::text;

const MAX_BYTES: usize = 256 << 10;
/// YAML's aliases can make a few lines stand for very many values, or for many copies of a long one.
const MAX_VALUES: usize = 10_000;
const MAX_VALUE_BYTES: usize = 1 << 20;
const MAX_KEY_BYTES: usize = 256;

#[derive(Debug, Default)]
pub(super) struct FrontMatter {
    /// A key comes once for each of its values.
    fields: Box<[(Span, Span)]>,
    strings: Strings,
    /// If it is set, there are no fields.
    pub error: Option<Box<str>>,
}

impl FrontMatter {
    pub(super) fn of(text: &str) -> Self {
        let block = &text[..Self::length(text)];
        // The opening line's end stays, so that the parsers count lines as the document does.
        let (Some(start), Some(end)) = (block.find('\n'), block.trim_end().rfind('\n')) else {
            return Self { error: misplaced(text).map(Into::into), ..Self::default() };
        };
        let mut builder = Builder {
            strings: StringsBuilder::new(text),
            start,
            fields: Vec::new(),
            keys: Vec::new(),
            value_bytes: 0,
        };
        let parsed = match &text[start..=end] {
            source if source.len() > MAX_BYTES => Err(format!("it is over {} KiB", MAX_BYTES >> 10)),
            source if block.starts_with('+') => builder.toml(source),
            source => builder.yaml(source),
        };
        match parsed {
            Ok(()) => Self { fields: builder.fields.into(), strings: builder.strings.finish(), error: None },
            Err(error) => Self { error: Some(text::inline(&error, 120).into()), ..Self::default() },
        }
    }

    /// The length of the block, or 0. It must start with a key: a thematic break with a setext
    /// heading after it has the same fences.
    pub(super) fn length(text: &str) -> usize {
        let mut lines = text.split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let (closers, signs): (&[&str], _) = match first.trim_end() {
            "---" => (&["---", "..."], [':', '{']),
            "+++" => (&["+++"], ['=', '[']),
            _ => return 0,
        };
        let (mut length, mut has_key) = (first.len(), false);
        for line in lines {
            length += line.len();
            if closers.contains(&line.trim_end()) {
                return if has_key { length } else { 0 };
            } else if !has_key && !line.trim().is_empty() && !line.starts_with('#') {
                has_key = line.contains(signs);
                if !has_key {
                    return 0;
                }
            }
        }
        0
    }

    pub(super) fn fields<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.fields.iter().map(|&(key, value)| (self.strings.get(text, key), self.strings.get(text, value)))
    }
}

/// Why a text that opens with a fence and a key has no front matter.
fn misplaced(text: &str) -> Option<&'static str> {
    let mut lines = text.trim_start().lines();
    let sign = match lines.next()?.trim_end() {
        "---" => ':',
        "+++" => '=',
        _ => return None,
    };
    let (key, _) = lines.next()?.split_once(sign)?;
    let is_key = key.trim_end().chars().all(|c| c.is_ascii_lowercase() || matches!(c, '_' | '-' | '.'));
    let is_first = text.starts_with(['-', '+']);
    is_key.then_some(if is_first { "it has no closing line" } else { "it must start on the first line" })
}

struct Builder<'a> {
    strings: StringsBuilder<'a>,
    /// Where the parsed source starts in the document.
    start: usize,
    fields: Vec<(Span, Span)>,
    /// The key of each field.
    keys: Vec<String>,
    value_bytes: usize,
}

/// A YAML mapping or sequence that has not ended.
struct Collection {
    key: String,
    is_mapping: bool,
    /// In a mapping, the key whose value comes next, and where it is.
    pending: Option<(String, usize)>,
    key_at: usize,
    anchor: usize,
    first_field: usize,
}

impl Builder<'_> {
    fn push(&mut self, key: &str, key_at: usize, value: Span) -> Result<(), String> {
        if self.fields.len() == MAX_VALUES {
            return Err(format!("it has over {MAX_VALUES} values"));
        }
        self.value_bytes += value.length();
        if self.value_bytes > MAX_VALUE_BYTES {
            return Err(format!("its aliases make it over {} MiB", MAX_VALUE_BYTES >> 20));
        }
        self.fields.push((self.strings.add(key, self.start + key_at), value));
        self.keys.push(key.to_owned());
        Ok(())
    }

    fn value(&mut self, value: &str, at: usize) -> Span {
        self.strings.add(value.trim(), self.start + at)
    }

    fn yaml(&mut self, source: &str) -> Result<(), String> {
        let mut open: Vec<Collection> = Vec::new();
        // The length of an anchored node's key, and its fields.
        let mut anchors: HashMap<usize, (usize, Range<usize>)> = HashMap::new();
        for event in Parser::new_from_str(source) {
            let (event, span) =
                event.map_err(|error| format!("line {}: {}", error.marker().line(), error.info()))?;
            let (at, first_field) = (span.start.index(), self.fields.len());
            let (key, key_at) = match (&event, open.last_mut()) {
                (Event::MappingEnd | Event::SequenceEnd, _) => {
                    let Some(ended) = open.pop() else { continue };
                    if ended.first_field == first_field && !ended.key.is_empty() {
                        self.push(&ended.key, ended.key_at, Span::default())?;
                    }
                    if ended.anchor > 0 {
                        anchors.insert(ended.anchor, (ended.key.len(), ended.first_field..self.fields.len()));
                    }
                    continue;
                }
                (Event::MappingStart(..), None) => (String::new(), 0),
                (Event::Scalar(..) | Event::SequenceStart(..), None) => {
                    return Err("it is not keys with values; put a space after each colon".to_owned());
                }
                (_, None) => continue,
                (_, Some(parent)) if !parent.is_mapping => (parent.key.clone(), parent.key_at),
                (_, Some(parent)) => match (parent.pending.take(), &event) {
                    (Some(pending), _) => pending,
                    (None, Event::Scalar(name, ..)) => {
                        parent.pending = Some((
                            if name == "<<" { parent.key.clone() } else { nested(&parent.key, name)? },
                            at,
                        ));
                        continue;
                    }
                    // A template's `{{date}}` is a mapping whose key is a mapping.
                    (None, _) => {
                        parent.pending = Some((parent.key.clone(), at));
                        (parent.key.clone(), at)
                    }
                },
            };
            let is_mapping = matches!(event, Event::MappingStart(..));
            match event {
                Event::Scalar(value, style, anchor, _) => {
                    let is_null =
                        style == ScalarStyle::Plain && matches!(&*value, "~" | "null" | "Null" | "NULL");
                    let value = self.value(if is_null { "" } else { &value }, at);
                    self.push(&key, key_at, value)?;
                    if anchor > 0 {
                        anchors.insert(anchor, (key.len(), first_field..first_field + 1));
                    }
                }
                Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                    open.push(Collection { key, is_mapping, pending: None, key_at, anchor, first_field });
                }
                Event::Alias(anchor) => {
                    let (length, fields) = anchors.get(&anchor).cloned().unwrap_or_default();
                    for index in fields {
                        let rest = self.keys[index].get(length..).unwrap_or_default().trim_start_matches('.');
                        self.push(&nested(&key, rest)?, key_at, self.fields[index].1)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn toml(&mut self, source: &str) -> Result<(), String> {
        if toml_too_deep(source).is_some() {
            return Err(format!("it nests more than {MAX_TOML_DEPTH} levels deep"));
        }
        let table = DeTable::parse(source).map_err(|error| {
            let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", text::newlines(before) + 1, error.message())
        })?;
        self.toml_value(source, "", &DeValue::Table(table.into_inner()), 0..0)
    }

    /// The depth of the values has been checked.
    fn toml_value(
        &mut self,
        source: &str,
        key: &str,
        value: &DeValue,
        span: Range<usize>,
    ) -> Result<(), String> {
        let written = match value {
            DeValue::Table(table) if key.is_empty() || !table.is_empty() => {
                return table.iter().try_for_each(|(name, value)| {
                    self.toml_value(source, &nested(key, name.get_ref())?, value.get_ref(), value.span())
                });
            }
            DeValue::Array(items) if !items.is_empty() => {
                return items
                    .iter()
                    .try_for_each(|item| self.toml_value(source, key, item.get_ref(), item.span()));
            }
            DeValue::Table(_) | DeValue::Array(_) => "",
            DeValue::String(text) => text,
            _ => source.get(span.clone()).unwrap_or_default(),
        };
        let value = self.value(written, span.start);
        self.push(key, span.start.saturating_sub(key.len() + 4), value)
    }
}

fn nested(outer: &str, name: &str) -> Result<String, String> {
    if outer.len() + name.len() > MAX_KEY_BYTES {
        return Err(format!("it has a key of over {MAX_KEY_BYTES} bytes"));
    }
    Ok([outer, if outer.is_empty() || name.is_empty() { "" } else { "." }, name.trim()].concat())
}

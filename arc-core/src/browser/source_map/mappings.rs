//! Decodes a source map into the little that a stack frame needs, in memory proportional to its size.

use std::borrow::Cow;

use serde::Deserialize;

const MAX_SEGMENTS: usize = 4_000_000;
const MAX_SOURCES: usize = 100_000;
/// Of a source's name together with its root.
const MAX_NAME_BYTES: usize = 1024;
/// A server may put this on a line before JSON, so that it cannot run as a script.
const GUARD: &[u8] = b")]}";

/// A line and a column, counted from 0.
pub(super) type Position = (u32, u32);

/// A map as it is written. An index map has only `sections`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    source_root: Option<String>,
    #[serde(default)]
    sources: Vec<Option<Box<str>>>,
    #[serde(default, borrow)]
    mappings: Cow<'a, str>,
    #[serde(default, borrow)]
    sections: Vec<Section<'a>>,
}

#[derive(Deserialize)]
struct Section<'a> {
    offset: Offset,
    #[serde(borrow)]
    map: Written<'a>,
}

#[derive(Deserialize)]
struct Offset {
    line: u32,
    column: u32,
}

#[derive(Debug)]
struct Segment {
    generated: Position,
    /// An index of `sources`, or `u32::MAX` for code that the bundler added.
    source: u32,
    original: Position,
}

#[derive(Debug, Default)]
pub(super) struct Mappings {
    /// In the order of the generated code.
    segments: Vec<Segment>,
    /// A name that is missing or too long is `None`.
    sources: Vec<Option<String>>,
}

impl Mappings {
    /// `None` if the map is malformed or past a limit.
    pub(super) fn decode(json: &[u8]) -> Option<Self> {
        let json = if json.starts_with(GUARD) { &json[memchr::memchr(b'\n', json)?..] } else { json };
        let mut all = Self::default();
        all.add(serde_json::from_slice(json).ok()?, (0, 0))?;
        all.segments.sort_by_key(|segment| segment.generated);
        all.segments.dedup_by_key(|segment| segment.generated);
        all.segments.shrink_to_fit();
        Some(all)
    }

    /// The source and the place in it from which this place in the script came.
    pub(super) fn original(&self, generated: Position) -> Option<(&str, Position)> {
        let before = self.segments.partition_point(|segment| segment.generated <= generated);
        // The nearest segment on an earlier line belongs to other code.
        let segment = self.segments[..before].last().filter(|segment| segment.generated.0 == generated.0)?;
        Some((self.sources.get(segment.source as usize)?.as_deref()?, segment.original))
    }

    pub(super) fn bytes(&self) -> usize {
        let names: usize = self.sources.iter().flatten().map(String::len).sum();
        size_of_val(&*self.segments) + size_of_val(&*self.sources) + names
    }

    fn add(&mut self, map: Written, offset: Position) -> Option<()> {
        for Section { offset: Offset { line, column }, map } in map.sections {
            self.add(map, shifted((line, column), offset)?)?;
        }
        let (first, count) = (self.sources.len(), map.sources.len());
        if first + count > MAX_SOURCES {
            return None;
        }
        let root = map.source_root.unwrap_or_default();
        self.sources.extend(map.sources.iter().map(|name| under_root(&root, name.as_deref()?)));

        // Each number is a difference from the same number of the segment before.
        let (mut source, mut original) = (0_u32, (0_u32, 0_u32));
        for (segments, line) in map.mappings.split(';').zip(0..) {
            let mut column = 0_u32;
            for segment in segments.split(',').filter(|segment| !segment.is_empty()) {
                let mut rest = segment.as_bytes();
                column = column.checked_add_signed(number(&mut rest)?)?;
                let mut index = u32::MAX;
                if !rest.is_empty() {
                    source =
                        source.checked_add_signed(number(&mut rest)?).filter(|&at| (at as usize) < count)?;
                    original.0 = original.0.wrapping_add_signed(number(&mut rest)?);
                    original.1 = original.1.wrapping_add_signed(number(&mut rest)?);
                    index = first as u32 + source;
                }
                if self.segments.len() == MAX_SEGMENTS {
                    return None;
                }
                self.segments.push(Segment {
                    generated: shifted((line, column), offset)?,
                    source: index,
                    original,
                });
            }
        }
        Some(())
    }
}

/// A section starts in the middle of a line, so only its first line moves sideways.
fn shifted((line, column): Position, offset: Position) -> Option<Position> {
    Some((line.checked_add(offset.0)?, column.checked_add(if line == 0 { offset.1 } else { 0 })?))
}

fn under_root(root: &str, name: &str) -> Option<String> {
    let stands_alone =
        root.is_empty() || ["/", "http:", "https:"].iter().any(|start| name.starts_with(start));
    let parts =
        if stands_alone { ["", "", name] } else { [root.strip_suffix('/').unwrap_or(root), "/", name] };
    (parts.map(str::len).iter().sum::<usize>() <= MAX_NAME_BYTES).then(|| parts.concat())
}

/// Base64 digits of five bits each, lowest first. The sixth bit says that more follow, and the number's
/// lowest bit is its sign.
fn number(rest: &mut &[u8]) -> Option<i32> {
    let mut bits = 0_u64;
    for shift in (0..35).step_by(5) {
        let digit = match *rest.split_off_first()? {
            letter @ b'A'..=b'Z' => letter - b'A',
            letter @ b'a'..=b'z' => letter - b'a' + 26,
            figure @ b'0'..=b'9' => figure - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return None,
        };
        bits |= u64::from(digit & 31) << shift;
        if digit < 32 {
            return i32::try_from(bits >> 1).ok().map(|size| if bits & 1 == 1 { -size } else { size });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn decoded(map: &Value) -> Option<Mappings> {
        Mappings::decode(format!(")]}}'\n{map}").as_bytes())
    }

    #[test]
    fn sections_roots_and_differences_add_up() {
        let inner =
            json!({"sourceRoot": "src/", "sources": ["a.ts", "/b.ts"], "mappings": "AAgBC,ICDAA,E;EDAA"});
        let section = |line, column| json!({"offset": {"line": line, "column": column}, "map": inner});
        let map = decoded(&json!({"sections": [section(0, 0), section(5, 10)]})).unwrap();
        for (line, column) in [(0, 0), (5, 10)] {
            assert_eq!(map.original((line, column + 3)), Some(("src/a.ts", (16, 1))));
            assert_eq!(map.original((line, column + 4)), Some(("/b.ts", (15, 1))));
            assert_eq!(map.original((line, column + 6)), None, "the bundler added it");
            assert_eq!(map.original((line + 1, 1)), None);
            assert_eq!(map.original((line + 1, 2)), Some(("src/a.ts", (15, 1))));
        }
    }

    #[test]
    fn a_small_map_cannot_take_much_memory() {
        let rooted =
            json!({"sourceRoot": "r".repeat(100_000), "sources": vec!["a"; 1000], "mappings": "AAAA"});
        assert!(decoded(&rooted).unwrap().bytes() < 100_000);
        assert!(decoded(&json!({"sources": vec![""; MAX_SOURCES + 1]})).is_none());
    }

    #[test]
    fn a_number_out_of_range_spoils_the_map() {
        for mappings in ["D", "ACAA", "AA", "////////////A", "A!AA"] {
            assert!(decoded(&json!({"sources": ["a"], "mappings": mappings})).is_none(), "{mappings}");
        }
        let far = json!({"offset": {"line": u32::MAX, "column": 0}, "map": {"mappings": ";A"}});
        assert!(decoded(&json!({ "sections": [far] })).is_none());
    }
}

//! Text as it comes from a browser.

use serde::de::DeserializeOwned;

pub(super) const MAX_URL_BYTES: usize = 8 << 10;

/// As much of a page's text as is worth keeping.
pub(super) fn truncated(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)])
}

/// JSON whose strings may hold half of a surrogate pair.
pub(in crate::browser) fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json))).ok()
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, false),
            (Some(unit), _) => (6, (0xd800..=0xdfff).contains(&unit)),
            (None, _) => (rest.ceil_char_boundary(2), false),
        };
        repaired.push_str(if is_lone { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let parsed = parse(r#"["a\ud800", "\ud83d\ude00\ude00", "\\ud800\n"]"#);
        assert_eq!(parsed, Some(json!(["a\u{fffd}", "😀\u{fffd}", "\\ud800\n"])));
    }
}

//! Checks on JSON and TOML that must come before the parser, because parsing is what would do the harm.

use toml_parser::lexer::TokenKind;

use crate::error::{Code, Error, Result};

const MAX_JSON_VALUES: usize = 500_000;
pub(crate) const MAX_TOML_DEPTH: usize = 32;

/// Refuses JSON that holds more than 500,000 values, with `too_large`. Call it before you parse a model's
/// arguments: a value of two bytes takes about a hundred once it is parsed.
///
/// It does not check that the text is JSON.
pub fn check_json_size(json: &[u8]) -> Result<()> {
    let (mut rest, mut values) = (json, 0);
    while let Some(byte) = rest.split_off_first() {
        match byte {
            b',' | b'[' | b'{' => values += 1,
            b'"' => rest = after_string(rest),
            _ => {}
        }
        if values > MAX_JSON_VALUES {
            return Err(Error::new(Code::TooLarge, format!("the request has over {MAX_JSON_VALUES} values"))
                .with_hint("split it into several calls"));
        }
    }
    Ok(())
}

fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', rest) {
        if rest[at] == b'"' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}

/// The offset at which TOML first nests too deeply.
///
/// The parser limits brackets and a key's dots, but not their product. Dropping what it builds from both
/// would overflow the stack.
pub(crate) fn toml_too_deep(source: &str) -> Option<usize> {
    // The depth just inside each open bracket.
    let (mut open, mut depth) = (Vec::new(), 0);
    let too_deep = toml_parser::Source::new(source).lex().find(|token| {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                depth += 1;
                open.push(depth);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => _ = open.pop(),
            TokenKind::Comma => depth = open.last().copied().unwrap_or(0),
            // Within braces, a value may start on the line after its key.
            TokenKind::Newline if open.is_empty() => depth = 0,
            _ => {}
        }
        depth > MAX_TOML_DEPTH
    });
    too_deep.map(|token| token.span().start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_a_string_does_not_count() {
        let commas = ",".repeat(MAX_JSON_VALUES);
        assert!(check_json_size(format!(r#"["a\"{commas}"]"#).as_bytes()).is_ok());
        assert!(check_json_size(format!(r#"["a\\"{commas}]"#).as_bytes()).is_err());
        assert_eq!(toml_too_deep(&format!("a = '{0}' # {0}", "{a.".repeat(100))), None);
    }

    #[test]
    fn only_the_way_to_one_value_counts_as_its_depth() {
        let wide =
            format!("a = [{}]\n{}", "{ b.c = [1.5] },\n".repeat(100), "[[d.e]]\nf.g = 1\n".repeat(100));
        assert_eq!(toml_too_deep(&wide), None);
        assert!(toml_too_deep(&format!("a = {}", "{ b.b.b.b =\n".repeat(9))).is_some());
    }
}

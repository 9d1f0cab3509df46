//! The files that a question attaches with `@path`, or `@"path with spaces"`.

use crate::policy::Scope;
use crate::text;

/// The attached paths, and the question without them. `@alice` and `a@b.md` attach nothing.
pub(super) fn split(question: &str) -> (Vec<String>, String) {
    let (mut paths, mut words, mut rest) = (Vec::new(), String::new(), question);
    while let Some((before, after)) = rest.split_once('@') {
        words.push_str(before);
        let is_address = words.ends_with(|c: char| c.is_alphanumeric() && text::unspaced(c).is_none());
        rest = after;
        if let Some((path, length)) = (!is_address).then(|| mention(after)).flatten() {
            paths.push(path.replace("\\ ", " "));
            rest = &after[length..];
        }
        words.push(' ');
    }
    (paths, words + rest)
}

/// The path that the text starts with, and how many bytes it takes there.
fn mention(text: &str) -> Option<(&str, usize)> {
    if let Some(mark) = text.chars().next().filter(|c| matches!(c, '"' | '\'' | '`')) {
        let (path, _) = text[1..].split_once(mark)?;
        return Some((path, path.len() + 2));
    }
    let ends = |&(at, c): &(usize, char)| {
        (c.is_whitespace() && !text[..at].ends_with('\\')) || (c == '@' && text[..at].ends_with([',', ';']))
    };
    let word = &text
        [..text.char_indices().take(4096).find(ends).map_or(text.floor_char_boundary(4096), |(at, _)| at)];
    // Punctuation, or a language without spaces, may follow the file's ending directly.
    let stops = word.char_indices().filter(|(_, c)| !c.is_ascii_alphanumeric()).map(|(at, _)| at);
    let document =
        stops.chain([word.len()]).map(|end| &word[..end]).rfind(|path| Scope::has_document_name(path));
    let other = word.trim_end_matches(|c: char| !c.is_alphanumeric());
    document.or(other.contains(['.', '/']).then_some(other)).map(|path| (path, path.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_end_where_their_paths_do() {
        for (question, expected) in [
            ("compare @a.md, (@docs/b.MD) and @c.md's end.", &["a.md", "docs/b.MD", "c.md"][..]),
            (r#"@"my notes.md" or @my\ plan.md?"#, &["my notes.md", "my plan.md"]),
            ("これは@計画.mdについて @a.md,@b.md", &["計画.md", "a.md", "b.md"]),
            ("ask @alice, or bob@example.md, about @notes.txt. @", &["notes.txt"]),
        ] {
            assert_eq!(split(question).0, expected);
        }
    }
}

//! The files that a question attaches with `@path`, or `@"path with spaces"`.

use crate::policy::Scope;
use crate::text;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The attached paths, and the question without them. `@alice` and `a@b.md` attach nothing.
pub(super) fn split(question: &str) -> (Vec<String>, String) {
    let (mut paths, mut words, mut rest) = (Vec::new(), String::new(), question);
    // How much follows the last word that was no path. No later part of that word is one, so it is read once.
    let mut after_word = usize::MAX;
    while let Some((before, after)) = rest.split_once('@') {
        words.push_str(before);
        let is_address = words.ends_with(|c: char| c.is_alphanumeric() && text::unspaced(c).is_none());
        rest = after;
        if !is_address && (after.len() <= after_word || after.starts_with(QUOTES)) {
            match mention(after) {
                Ok((path, length)) => {
                    paths.push(path.replace("\\ ", " "));
                    rest = &after[length..];
                }
                Err(length) => after_word = after.len() - length,
            }
        }
        words.push(' ');
    }
    (paths, words + rest)
}

/// The path that the text starts with, and how many bytes it takes there. Or else the length of its first word.
fn mention(text: &str) -> Result<(&str, usize), usize> {
    if let Some(mark) = text.chars().next().filter(|c| QUOTES.contains(c)) {
        let (path, _) = text[1..].split_once(mark).ok_or(0_usize)?;
        return Ok((path, path.len() + 2));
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
    document.or(other.contains(['.', '/']).then_some(other)).map(|path| (path, path.len())).ok_or(word.len())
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
            (r#"@ada(@"a b.md") @ada,@c.md"#, &["a b.md", "c.md"]),
            (&*format!("{} @a.md", "@".repeat(1_000_000)), &["a.md"]),
        ] {
            assert_eq!(split(question).0, expected);
        }
    }
}

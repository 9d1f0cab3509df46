//! Finding the lines that are headings without parsing the text between them.
//!
//! A line that starts with `# ` ends every quotation, list and paragraph. So it is a heading unless it is in a
//! code fence or a block of HTML that is itself in no container, and most documents have no other headings.

use memchr::memmem;

/// Bounds the memory for the lines.
const MAX_LINES: usize = 10_000;
/// The blocks of HTML that go on past a blank line, by what follows their `<`, and what ends each.
const LONG_BLOCKS: [(&str, &str); 8] = [
    ("!--", "-->"),
    ("![CDATA[", "]]>"),
    ("!", ">"),
    ("?", "?>"),
    ("pre", "</pre>"),
    ("script", "</script>"),
    ("style", "</style>"),
    ("textarea", "</textarea>"),
];

/// Each line that is a heading, with its offset. They mean the same without the rest of the text.
/// `None` if anything leaves a doubt.
pub(super) fn heading_lines(text: &str) -> Option<Vec<(usize, &str)>> {
    let mut start = 0;
    let mut lines = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(|end| {
        let start = std::mem::replace(&mut start, end + 1);
        (start, &text[start..end])
    });
    // A block of HTML may be open until the next blank line, or until an offset.
    let (mut found, mut follows_blank, mut in_html, mut html_end) = (Vec::new(), true, false, 0);
    while let Some((at, line)) = lines.next() {
        let content = line.trim_start_matches(' ');
        let (indent, is_sure) = (line.len() - content.len(), !in_html && at >= html_end);
        match content.as_bytes() {
            [] => in_html = false,
            [b'a'..=b'z' | b'A'..=b'Z' | b'|' | b'[', ..] => {}
            [b'#', ..] if indent == 0 && is_heading(content) => {
                found.push((is_sure && found.len() < MAX_LINES).then_some((at, line))?);
            }
            [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] if indent < 4 => {
                (is_sure && indent == 0)
                    .then(|| skip_fence(line, lines.by_ref().map(|(_, line)| line)))??;
            }
            [b'<', ..] if indent < 4 => {
                in_html = true;
                html_end = html_end.max(at + long_block(&text[at + indent..])?);
            }
            _ if is_heading(content.trim_start_matches(is_container_mark)) => return None,
            _ if !follows_blank && is_underline(content) => return None,
            _ => {}
        }
        follows_blank = content.is_empty();
    }
    let may_have_reference = found.iter().any(|(_, line)| line.contains('[')) && text.contains("]:");
    (!may_have_reference && !has_html_heading(text.as_bytes())).then_some(found)
}

fn is_heading(line: &str) -> bool {
    let rest = line.trim_start_matches('#');
    (1..=6).contains(&(line.len() - rest.len())) && matches!(rest.as_bytes(), [] | [b' ' | b'\t'..=b'\r', ..])
}

fn is_container_mark(c: char) -> bool {
    matches!(c, '\0'..=' ' | '>' | '-' | '+' | '*' | '0'..='9' | '.' | ')')
}

fn is_underline(line: &str) -> bool {
    let marks = line.trim_matches(|c| c <= ' ' || c == '>');
    !marks.is_empty() && marks.bytes().all(|byte| matches!(byte, b'-' | b'='))
}

fn has_html_heading(text: &[u8]) -> bool {
    let has = |tag| memmem::find_iter(text, tag).any(|at| matches!(text.get(at + 2), Some(b'1'..=b'6')));
    has("<h") || has("<H")
}

/// Takes the lines up to the fence that closes this one.
fn skip_fence<'a>(opener: &str, lines: impl Iterator<Item = &'a str>) -> Option<()> {
    let mark = opener.chars().next()?;
    let (fence, info) = opener.split_at(opener.len() - opener.trim_start_matches(mark).len());
    if info.contains('`') {
        return None;
    }
    for line in lines {
        let content = line.trim_start_matches(' ');
        if line.len() - content.len() < 4 && content.starts_with(fence) {
            match content.trim_start_matches(mark).trim_end_matches(' ') {
                "" => break,
                rest if rest.trim().is_empty() => return None,
                _ => {}
            }
        }
    }
    Some(())
}

/// How far a block that starts with this `<` may reach, if blank lines do not end it, and else 0.
fn long_block(html: &str) -> Option<usize> {
    // Bounded, since many lines may open one.
    const REACH: usize = 4096;
    let html = &html.as_bytes()[..html.len().min(REACH)];
    let starts =
        |name: &str| html.get(1..=name.len()).is_some_and(|tag| tag.eq_ignore_ascii_case(name.as_bytes()));
    match LONG_BLOCKS.iter().find(|(name, _)| starts(name)) {
        Some((name, end)) => Some(name.len() + 1 + memmem::find(&html[name.len() + 1..], end.as_bytes())?),
        None => Some(0),
    }
}

//! Finding a document's headings.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::markdown::{Markdown, is_verbatim_html};
use super::skim;
use crate::cancel::Cancel;
use crate::text;

/// A longer paragraph with `---` right under it is a paragraph and a rule, whatever CommonMark says.
const MAX_UNDERLINED_LINES: usize = 20;

/// Calls `found` with the offset, the level and the text of each heading.
pub(super) fn each(markdown: Markdown, cancel: &Cancel, mut found: impl FnMut(usize, u8, &str)) {
    let body = Some(&markdown.text[markdown.start..]).filter(|_| !markdown.is_mdx);
    let Some(lines) = body.and_then(skim::heading_lines) else { return parse(markdown, cancel, found) };
    let text: String = lines.iter().flat_map(|(_, line)| [*line, "\n"]).collect();
    let mut offsets = lines.iter().map(|(offset, _)| markdown.start + offset);
    parse(Markdown { text: &text, start: 0, is_mdx: false }, cancel, |_, level, title| {
        offsets.next().into_iter().for_each(|offset| found(offset, level, title));
    });
}

fn parse(markdown: Markdown, cancel: &Cancel, mut found: impl FnMut(usize, u8, &str)) {
    let (mut title, mut math_end) = (None::<Title>, 0);
    markdown.parse(Options::ENABLE_TABLES, cancel, |event, range, source| {
        let written = || source.get(range.clone()).unwrap_or_default();
        if matches!(event, Event::Start(Tag::Heading { .. } | Tag::Paragraph))
            && range.start >= math_end
            && let Some(length) = open_math(written()).then(|| math_length(&source[range.end..])).flatten()
        {
            math_end = range.end + length;
        }
        match (event, &mut title) {
            (Event::Start(Tag::Heading { .. }), _) => {
                let lines = text::newlines(written().trim_end());
                let is_false = lines > MAX_UNDERLINED_LINES || (lines > 0 && range.start < math_end);
                title = (!is_false).then(Title::default);
            }
            (Event::End(TagEnd::Heading(level)), Some(Title { text, .. })) => {
                found(range.start, level as u8, text.trim());
                title = None;
            }
            (Event::Start(Tag::HtmlBlock), _) if !is_verbatim_html(written()) => {
                in_html(written(), |offset, level, text| found(range.start + offset, level, text));
            }
            (event, Some(title)) => title.push(event),
            (_, None) => {}
        }
    });
}

/// A heading's text, without markup.
#[derive(Default)]
struct Title {
    text: String,
    open_images: usize,
}

impl Title {
    fn push(&mut self, event: Event) {
        match event {
            // An image in a heading is mostly a badge or a logo.
            Event::Start(Tag::Image { .. }) => self.open_images += 1,
            Event::End(TagEnd::Image) => self.open_images -= 1,
            Event::Text(piece) | Event::Code(piece) if self.open_images == 0 => self.text.push_str(&piece),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            _ => {}
        }
    }
}

/// Whether a block opens a formula with `$$` and does not close it. A line of `=` in one is no underline.
fn open_math(block: &str) -> bool {
    memchr::memchr(b'$', block.as_bytes()).is_some()
        && block.lines().any(|line| line.trim_start_matches([' ', '>']).starts_with("$$"))
        && block.matches("$$").count() % 2 == 1
}

/// How far it is to the end of the `$$` that closes a formula.
fn math_length(after: &str) -> Option<usize> {
    after[..after.floor_char_boundary(8000)].find("$$").map(|at| at + 2)
}

/// The `<h1>` to `<h6>` elements of a block of HTML.
fn in_html(html: &str, mut found: impl FnMut(usize, u8, &str)) {
    let mut at = 0;
    while let Some(start) = html[at..].find('<').map(|offset| at + offset) {
        let rest = &html[start..];
        at = start + 1;
        if rest.starts_with("<!--") {
            at = rest.find("-->").map_or(html.len(), |end| start + end);
        } else if let [_, b'h' | b'H', digit @ b'1'..=b'6', b'>' | b' ' | b'\n' | b'\t', ..] =
            *rest.as_bytes()
        {
            let closes = |&(end, _): &(usize, &str)| matches!(rest.as_bytes()[end + 2..], [b'h' | b'H', other, ..] if other == digit);
            let Some((end, _)) = rest.match_indices("</").find(closes) else { return };
            // As the content of a Markdown heading, its tags are dropped and its entities decoded.
            let mut title = Title::default();
            Parser::new(&format!("# {}", rest[..end].replace('\n', " "))).for_each(|event| title.push(event));
            let words = title.text.split_whitespace().collect::<Vec<_>>().join(" ");
            if !words.is_empty() {
                found(start, digit - b'0', &words);
            }
            at = start + end;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    const STARTS: &[&str] =
        &["", "", "", "", "", "", "", "", " ", "   ", "    ", "\t", "> ", "- ", "1. ", "\u{c}"];
    #[rustfmt::skip]
    const LINES: &[&str] = &[
        "", "", "", "", "a", "a", "# a", "# a", "## *b* #", "#", "#\tc", "#d", "####### e", "# [f]", "# `g", "# h\\",
        "```", "```", "````", "``` x", "```\t", "``` `", "~~~", "---", "===", "-", "$$", "a | b", "-|-", "# a | b",
        "<div>", "<b>", "<h2>i</h2>", "<!--", "-->", "<!-- j -->", "<pre>", "</pre>", "<?", "?>", "<!A", "<![CDATA[",
        "]]>", "[f]: k", "[f]:", "[f]: k 'l", "m'", "[n", "o]: p",
    ];

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]

        #[test]
        fn skimming_finds_what_parsing_does(lines in prop::collection::vec((select(STARTS), select(LINES)), 0..8)) {
            let text = lines.iter().map(|(start, line)| format!("{start}{line}")).collect::<Vec<_>>().join("\n");
            let (markdown, cancel) = (Markdown { text: &text, start: 0, is_mdx: false }, Cancel::default());
            let (mut skimmed, mut parsed) = (Vec::new(), Vec::new());
            each(markdown, &cancel, |offset, level, title| skimmed.push((offset, level, title.to_owned())));
            parse(markdown, &cancel, |offset, level, title| parsed.push((offset, level, title.to_owned())));
            prop_assert_eq!(skimmed, parsed, "{:?}", text);
        }
    }

    #[test]
    fn an_ordinary_document_is_skimmed() {
        let text = "# a\n\n- b\n\n<!-- c -->\n\n```sh\n# d\n```\n\n---\n\n## e";
        assert_eq!(skim::heading_lines(text), Some(vec![(0, "# a"), (text.len() - 4, "## e")]));
    }
}

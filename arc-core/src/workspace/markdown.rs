//! Running the Markdown parser in bounded memory.
//!
//! The parser builds a tree of about 50 bytes for each piece of markup. So a long document is parsed
//! a window at a time, and each window starts where a block does.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, Options, Parser, Tag};

use crate::cancel::Cancel;
use crate::text;

const WINDOW_BYTES: usize = 128 << 10;
const MAX_DEFINITIONS: usize = 100_000;
const MAX_DESTINATION_BYTES: usize = 2048;

#[derive(Debug, Clone, Copy)]
pub(super) struct Markdown<'a> {
    pub text: &'a str,
    /// Where the front matter ends.
    pub start: usize,
    pub is_mdx: bool,
}

impl Markdown<'_> {
    /// Calls `each` with every event and its range in the text, until `cancel` stops it.
    /// In MDX a range is on the right lines, but may be shifted within them.
    pub(super) fn parse(
        self,
        options: Options,
        cancel: &Cancel,
        mut each: impl FnMut(Event, Range<usize>, &str),
    ) {
        let source =
            if self.is_mdx { Cow::Owned(as_commonmark(self.text)) } else { Cow::Borrowed(self.text) };
        let (source, mut start) = (&*source, self.start);
        if source.len() - start <= WINDOW_BYTES {
            for (event, range) in Parser::new_ext(&source[start..], options).into_offset_iter() {
                each(event, start + range.start..start + range.end, source);
            }
            return;
        }

        let definitions = definitions(source, options);
        // The first line of a block that is longer than a window, and that the next window is still in.
        let mut opener = String::new();
        while start < source.len() && cancel.check().is_ok() {
            let end = window_end(source, start);
            let window = [&opener, &source[start..end]].concat();
            let define = |link: BrokenLink| {
                let destination = definitions.get(&text::fold_case(&link.reference))?;
                Some((destination.as_str().into(), "".into()))
            };
            let events: Vec<_> = Parser::new_with_broken_link_callback(&window, options, Some(define))
                .into_offset_iter()
                .collect();
            // The last block may go on past the window, so it is left for the next.
            let restart =
                last_block(&window, &events).filter(|&(_, at)| at > opener.len() && end < source.len());
            let next_opener = if restart.is_some() { "" } else { unclosed_opener(&window, &events) };
            let in_source = |offset: usize| start + offset.saturating_sub(opener.len());
            for (event, range) in events.into_iter().take(restart.map_or(usize::MAX, |(index, _)| index)) {
                each(event, in_source(range.start)..in_source(range.end), source);
            }
            (start, opener) = (restart.map_or(end, |(_, at)| in_source(at)), next_opener.to_owned());
        }
    }
}

/// After the last whole line that fits, if one does.
fn window_end(source: &str, start: usize) -> usize {
    let most = source.floor_char_boundary(start + WINDOW_BYTES);
    let line_end = source[start..most].rfind('\n').filter(|_| most < source.len());
    line_end.map_or(most, |end| start + end + 1)
}

/// The index of the event that starts the last outermost block or list item, and the start of its line.
fn last_block(window: &str, events: &[(Event, Range<usize>)]) -> Option<(usize, usize)> {
    let (mut depth, mut last) = (0, None);
    for (index, (event, range)) in events.iter().enumerate() {
        match event {
            Event::Start(tag) => {
                if depth == 0 || (depth == 1 && *tag == Tag::Item) {
                    last = Some((index, range.start));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    last.map(|(index, at)| (index, line_start(window, at)))
}

/// The line that opens a code fence or a comment which fills the whole window.
fn unclosed_opener<'a>(window: &'a str, events: &[(Event, Range<usize>)]) -> &'a str {
    let first_line =
        window.split_inclusive('\n').next().filter(|line| line.len() <= 1024).unwrap_or_default();
    let is_open = match events.first() {
        Some((Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), range)) => {
            // A closing fence is in the block's range, and in no text's.
            let text_end = events.iter().rev().find(|(event, _)| matches!(event, Event::Text(_)));
            text_end.is_some_and(|(_, text)| text.end == range.end)
        }
        Some((Event::Start(Tag::HtmlBlock), _)) => first_line.starts_with("<!--") && !window.contains("-->"),
        _ => false,
    };
    if is_open { first_line } else { "" }
}

/// The destination of each reference, by its folded label, since a link may be in another window.
fn definitions(source: &str, options: Options) -> HashMap<String, String> {
    let (mut found, mut start) = (HashMap::new(), 0);
    while start < source.len() && found.len() < MAX_DEFINITIONS {
        let window = &source[start..window_end(source, start)];
        start += window.len();
        if window.contains("]:") {
            for (label, definition) in Parser::new_ext(window, options).reference_definitions().iter() {
                if definition.dest.len() <= MAX_DESTINATION_BYTES {
                    found.entry(text::fold_case(label)).or_insert_with(|| definition.dest.to_string());
                }
            }
        }
    }
    found
}

/// MDX has no indented code, and Markdown goes on inside its components. So this moves each line's
/// indentation to its end, and blanks a line that is one tag. Every line stays where it was.
fn as_commonmark(mdx: &str) -> String {
    let mut plain = String::with_capacity(mdx.len());
    for line in mdx.split_inclusive('\n') {
        let content = line.trim_ascii();
        let tag = content.strip_prefix('<').filter(|tag| tag.ends_with('>') && !tag.contains('<'));
        let is_wrapper = tag.map(|tag| tag.trim_start_matches('/')).is_some_and(|name| {
            name.starts_with(char::is_uppercase)
                || ["div", "details", "section"].iter().any(|n| name.starts_with(n))
        });
        let (kept, newline) = (if is_wrapper { "" } else { content }, line.ends_with('\n'));
        plain.push_str(kept);
        plain.extend(std::iter::repeat_n(' ', line.len() - kept.len() - usize::from(newline)));
        plain.extend(newline.then_some('\n'));
    }
    plain
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |end| end + 1)
}

/// Whether a piece of HTML is a comment, or an element whose content is not markup.
pub(super) fn is_verbatim_html(html: &str) -> bool {
    let html = html.trim_start().as_bytes();
    let starts =
        |tag: &&str| html.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
    ["<!--", "<pre", "<script", "<style", "<textarea"].iter().any(starts)
}

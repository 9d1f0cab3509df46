//! What a document points to, and what can be pointed to in it: links, `#tags` and ids. None is in code.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Tag, TagEnd};

use super::markdown::{Markdown, is_verbatim_html};
use super::strings::{Span, Strings, StringsBuilder};
use crate::cancel::Cancel;

const MAX_TARGET_BYTES: usize = 2048;

#[derive(Debug)]
pub(super) struct References {
    /// In order of line. Links to URLs are left out.
    links: Box<[StoredLink]>,
    tags: Box<[Span]>,
    /// From `id` and `name` attributes, and `^block` marks with their caret.
    ids: Box<[Span]>,
    strings: Strings,
}

#[derive(Debug)]
struct StoredLink {
    target: Span,
    line: u32,
    is_wiki: bool,
}

/// A link as it is written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Written<'a> {
    pub target: &'a str,
    pub line: usize,
    pub is_wiki: bool,
}

impl References {
    pub(super) fn of(markdown: Markdown) -> Self {
        let strings = StringsBuilder::new(markdown.text);
        let mut found = Collector { strings, links: Vec::new(), tags: Vec::new(), ids: Vec::new() };
        if markdown.text.starts_with('-') {
            found.front_matter(&markdown.text[..markdown.start]);
        }
        let options = Options::ENABLE_WIKILINKS | Options::ENABLE_FOOTNOTES | Options::ENABLE_MATH;
        let mut in_code = false;
        markdown.parse(options, &Cancel::default(), |event, range, source| match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::InlineHtml(tag) if tag.starts_with("<code") => in_code = true,
            Event::InlineHtml(tag) if tag.starts_with("</code") => in_code = false,
            Event::End(TagEnd::CodeBlock | TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_)) => {
                in_code = false
            }
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. })
                if link_type != LinkType::Email && !in_code =>
            {
                found.link(&dest_url, range.start, matches!(link_type, LinkType::WikiLink { .. }));
            }
            Event::Text(_) if !in_code => found.text(source, range),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                found.html(source.get(range.clone()).unwrap_or_default(), range.start);
            }
            _ => {}
        });

        // Until now a link's `line` was its offset.
        let Collector { strings, mut links, tags, ids } = found;
        links.sort_by_key(|link| link.line);
        let (mut line, mut counted) = (1, 0);
        for link in &mut links {
            let before = &markdown.text.as_bytes()
                [std::mem::replace(&mut counted, link.line as usize)..link.line as usize];
            line += memchr::memchr_iter(b'\n', before).count() as u32;
            link.line = line;
        }
        Self { links: links.into(), tags: tags.into(), ids: ids.into(), strings: strings.finish() }
    }

    pub(super) fn links<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Written<'a>> {
        self.links.iter().map(|link| Written {
            target: self.strings.get(text, link.target),
            line: link.line as usize,
            is_wiki: link.is_wiki,
        })
    }

    pub(super) fn tags<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.tags.iter().map(|&tag| self.strings.get(text, tag))
    }

    pub(super) fn ids<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.ids.iter().map(|&id| self.strings.get(text, id))
    }
}

struct Collector<'a> {
    strings: StringsBuilder<'a>,
    links: Vec<StoredLink>,
    tags: Vec<Span>,
    ids: Vec<Span>,
}

impl Collector<'_> {
    fn link(&mut self, target: &str, at: usize, is_wiki: bool) {
        // In a table, the bar before a wiki link's text is written `\|`.
        let target = if is_wiki { target.trim_end_matches('\\').trim() } else { target };
        let is_url = if is_wiki { target.contains("://") } else { has_scheme(target) };
        if !is_url && (1..=MAX_TARGET_BYTES).contains(&target.len()) && !target.contains('\n') {
            self.links.push(StoredLink { target: self.strings.add(target, at), line: at as u32, is_wiki });
        }
    }

    /// A wiki link in YAML is quoted, since `[[a]]` by itself is a list in a list.
    fn front_matter(&mut self, yaml: &str) {
        for (at, _) in yaml.match_indices("[[").filter(|(at, _)| yaml[..*at].ends_with(['"', '\''])) {
            let inner = &yaml[at + 2..];
            let end = inner.find(['[', ']', '\n']).filter(|&end| inner[end..].starts_with("]]"));
            if let Some(target) = end.and_then(|end| inner[..end].split('|').next()) {
                self.link(target, at, true);
            }
        }
    }

    /// The parser cuts text at `_` and at escapes, so this looks at the source around a mark.
    fn text(&mut self, source: &str, range: Range<usize>) {
        let marks = memchr::memchr2_iter(b'#', b'^', &source.as_bytes()[range.clone()]);
        for at in marks.map(|offset| range.start + offset) {
            let (before, after) = (source[..at].chars().next_back(), &source[at + 1..]);
            let is_block_id = source.as_bytes()[at] == b'^';
            if !before.is_none_or(|c| c.is_whitespace() || (is_block_id && c == ']')) {
                continue;
            }
            let in_name = |c: char| {
                c.is_alphanumeric()
                    || matches!(c, '_' | '-' | '/')
                    || unicode_normalization::char::is_combining_mark(c)
            };
            let name = &after[..after.find(|c| !in_name(c)).unwrap_or(after.len())];
            if is_block_id && !name.is_empty() {
                self.ids.push(self.strings.add(&source[at..=at + name.len()], at));
            } else if name.contains(char::is_alphabetic) {
                self.tags.push(self.strings.add(name, at));
            }
        }
    }

    fn html(&mut self, html: &str, start: usize) {
        if is_verbatim_html(html) {
            return;
        }
        for (at, _) in html.match_indices('=') {
            let before = &html[..at];
            let name =
                &before[before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '-').len()..];
            let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
            if !["href", "id", "name"].into_iter().any(is) {
                continue;
            }
            let rest = &html[at + 1..html.floor_char_boundary(at + MAX_TARGET_BYTES + 3)];
            let value = match rest.chars().next() {
                Some(mark @ ('"' | '\'')) => rest[1..].split_once(mark),
                // Without its quotes, and not in a URL's query, where it follows `?` or `&`.
                _ => rest
                    .split_once([' ', '\n', '>'])
                    .filter(|_| before[..at - name.len()].ends_with(' ') && !rest.starts_with('{')),
            };
            match value {
                Some((value, _)) if is("href") => self.link(value, start + at, false),
                Some((value, _)) => self.ids.push(self.strings.add(value, start + at)),
                None => {}
            }
        }
    }
}

/// Whether it starts as `https:`, `mailto:` or `//host` does.
fn has_scheme(target: &str) -> bool {
    let is_scheme = |(scheme, _): (&str, &str)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'))
    };
    target.starts_with("//") || target.split_once(':').is_some_and(is_scheme)
}

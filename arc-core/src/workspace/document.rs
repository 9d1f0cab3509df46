use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::anchors;
use super::date::Date;
use super::front_matter::FrontMatter;
use super::markdown::Markdown;
use super::outline::{Outline, Section};
use super::references::References;
use crate::cancel::Cancel;
use crate::policy::DocPath;
use crate::text::{self, Decoded};

/// One state of one Markdown file. It never changes, and cloning it is cheap.
///
/// Headings, front matter and links are each parsed when they are first asked for.
#[derive(Clone)]
pub struct Document(Arc<Content>);

struct Content {
    path: DocPath,
    text: Box<str>,
    encoding_note: Option<&'static str>,
    is_buffer: bool,
    modified: Date,
    is_nfc: OnceLock<bool>,
    outline: OnceLock<Outline>,
    front_matter: OnceLock<FrontMatter>,
    references: OnceLock<Box<References>>,
}

/// A heading of a [`Document`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heading<'a> {
    /// From 1 to 6.
    pub level: u8,
    /// Its text, without markup.
    pub text: &'a str,
    /// The line on which it starts, counted from 1.
    pub line: usize,
}

impl Document {
    /// `modified` is seconds and nanoseconds since 1970.
    pub(super) fn saved(path: DocPath, decoded: Decoded, modified: (i64, i64)) -> Self {
        Self::new(path, decoded, Date::from_unix(modified), false)
    }

    pub(super) fn edited(path: DocPath, text: String) -> Self {
        Self::new(path, Decoded { text: text::normalize(text), note: None }, Date::now(), true)
    }

    fn new(path: DocPath, Decoded { text, note }: Decoded, modified: Date, is_buffer: bool) -> Self {
        Self(Arc::new(Content {
            path,
            text: text.into(),
            encoding_note: note,
            is_buffer,
            modified,
            is_nfc: OnceLock::new(),
            outline: OnceLock::new(),
            front_matter: OnceLock::new(),
            references: OnceLock::new(),
        }))
    }

    /// Its path, relative to the work folder, with `/`.
    pub fn path(&self) -> &str {
        self.0.path.as_str()
    }

    /// Its text, with no byte order mark, and with lines that end in `\n`.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Whether the text is an editor's buffer, and not the file's.
    pub fn is_buffer(&self) -> bool {
        self.0.is_buffer
    }

    /// Says how the file was decoded, if it is not UTF-8 and that was a guess.
    pub fn encoding_note(&self) -> Option<&'static str> {
        self.0.encoding_note
    }

    /// How many words a reader would count. In a script without spaces this is an estimate.
    pub fn word_count(&self) -> usize {
        text::words(self.text())
    }

    /// Its headings, in order: CommonMark's, and `<h1>` to `<h6>`. There are at most 100,000.
    pub fn headings(&self) -> impl ExactSizeIterator<Item = Heading<'_>> + DoubleEndedIterator + Clone {
        (0..self.outline().headings.len()).map(|index| self.heading(index))
    }

    /// Whether it has more headings than [`headings`](Self::headings) gives. The rest count as text.
    pub fn has_more_headings(&self) -> bool {
        self.outline().is_truncated
    }

    /// The lines of each section of that name, with its subsections, in order.
    ///
    /// The name is a heading's text or its anchor. `Setup > Linux` names a heading under another.
    pub fn sections_named(&self, name: &str) -> Vec<RangeInclusive<usize>> {
        let headings: Vec<_> = self.headings().map(|heading| (heading.level, heading.text)).collect();
        let last_line = text::lines(self.text()).count();
        let lines = |index: usize| {
            let next = (anchors::end_of(&headings, index)..headings.len()).next();
            self.heading(index).line..=next.map_or(last_line, |next| self.heading(next).line - 1)
        };
        anchors::find(&headings, name).into_iter().map(lines).collect()
    }

    /// The `title` of its front matter, or else its first heading, if that is its only one of level 1.
    pub fn title(&self) -> Option<&str> {
        self.property("title").find(|title| !title.is_empty()).or_else(|| {
            let mut headings = self.headings();
            let first = headings.next().filter(|first| first.level == 1 && !first.text.is_empty())?;
            headings.all(|other| other.level > 1).then_some(first.text)
        })
    }

    /// The `date` of its front matter, or else a date in its path, or else when it was modified, in UTC.
    pub fn date(&self) -> Date {
        self.stated_date().unwrap_or(self.0.modified)
    }

    /// Its [`date`](Self::date), unless that is only when it was modified, which a copy or a checkout resets.
    pub fn stated_date(&self) -> Option<Date> {
        self.property("date").next().and_then(Date::parse).or_else(|| Date::in_path(self.path()))
    }

    /// Each key of its YAML or TOML front matter, with each of that key's values as it is written.
    ///
    /// A nested key is joined with dots, as in `author.name`. A key with no value has an empty one.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.front_matter().fields(self.text())
    }

    /// The values of one key of its front matter, in any letter case. A list gives several.
    pub fn property(&self, key: &str) -> impl Iterator<Item = &str> {
        self.properties().filter(move |(other, _)| unicase::eq(*other, key)).map(|(_, value)| value)
    }

    /// What is wrong with its front matter, if that cannot be parsed or its `date` is no date.
    pub fn front_matter_problem(&self) -> Option<String> {
        let bad_date = || {
            let date = self
                .property("date")
                .next()
                .filter(|date| !date.is_empty() && Date::parse(date).is_none())?;
            Some(format!("the date \"{}\" is not written as 2025-01-31", text::inline(date, 40)))
        };
        self.front_matter().error.as_deref().map(str::to_owned).or_else(bad_date)
    }

    /// The `tags` of its front matter, then the `#tags` in its text, without `#`. One may come twice.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        // A single value may hold several, as in `tags: a, b` and `tags: "#a #b"`.
        let stated = self
            .property("tags")
            .chain(self.property("tag"))
            .flat_map(|tags| tags.split(','))
            .flat_map(|tags| tags.split(" #"));
        let stated = stated.map(|tag| tag.trim().trim_start_matches('#')).filter(|tag| !tag.is_empty());
        stated.chain(std::iter::once(()).flat_map(|()| self.references().tags(self.text())))
    }

    /// Its other names, from `aliases` in its front matter.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.property("aliases").chain(self.property("alias")).filter(|alias| !alias.is_empty())
    }

    /// Tells this state of the document from any other, for as long as it is held.
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn is_nfc(&self) -> bool {
        *self.0.is_nfc.get_or_init(|| text::nfc(self.text()) == self.text())
    }

    /// In order. Together they hold every line that is not blank.
    pub(crate) fn sections(&self) -> &[Section] {
        &self.outline().sections
    }

    /// Parses the headings now, in a way that can be stopped.
    pub(crate) fn parse_outline(&self, cancel: &Cancel) -> crate::Result<()> {
        if self.0.outline.get().is_none() {
            let outline = Outline::of(self.markdown(), cancel);
            cancel.check()?;
            // Another thread may have been first, with the same result.
            let _ = self.0.outline.set(outline);
        }
        Ok(())
    }

    pub(crate) fn text_of(&self, section: &Section) -> &str {
        self.text().get(section.start as usize..section.end as usize).unwrap_or_default()
    }

    /// Where the text after the front matter starts.
    pub(crate) fn body_start(&self) -> usize {
        FrontMatter::length(self.text())
    }

    pub(crate) fn heading_of(&self, section: &Section) -> Option<Heading<'_>> {
        Some(self.heading((section.headings as usize).checked_sub(1)?))
    }

    /// The section's heading and those above it, outermost first.
    pub(crate) fn trail(&self, section: &Section) -> Vec<Heading<'_>> {
        let mut trail: Vec<Heading> = Vec::new();
        for heading in (0..section.headings as usize).rev().map(|index| self.heading(index)) {
            if trail.last().is_none_or(|inner| heading.level < inner.level) {
                trail.push(heading);
            }
            if heading.level == 1 {
                break;
            }
        }
        trail.reverse();
        trail
    }

    pub(super) fn references(&self) -> &References {
        self.0.references.get_or_init(|| Box::new(References::of(self.markdown())))
    }

    fn heading(&self, index: usize) -> Heading<'_> {
        let outline = self.outline();
        let heading = &outline.headings[index];
        let text = outline.strings.get(self.text(), heading.text);
        Heading { level: heading.level, text, line: heading.line as usize }
    }

    fn outline(&self) -> &Outline {
        self.0.outline.get_or_init(|| Outline::of(self.markdown(), &Cancel::default()))
    }

    fn front_matter(&self) -> &FrontMatter {
        self.0.front_matter.get_or_init(|| FrontMatter::of(self.text()))
    }

    fn markdown(&self) -> Markdown<'_> {
        Markdown { text: self.text(), start: self.body_start(), is_mdx: self.path().ends_with(['x', 'X']) }
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("path", &self.path()).finish_non_exhaustive()
    }
}

//! Fitting files and sections into the one reply that is the starting context.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::wording::{remark, shown};
use crate::budget::{Page, Placed};
use crate::text;
use crate::tools::{Call, Line, Note, Reply};
use crate::workspace::Document;

const MAX_SECTIONS: usize = 8;
/// A share is filled in whole lines, so a larger one may grow by a little more than was added to it.
const SLACK_TOKENS: usize = 60;

/// The reply to [`Context`](crate::tools::Context).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StartingContext {
    /// What the text holds, in its order. No line is in two parts.
    pub parts: Vec<ContextPart>,
    /// What would have been in it, and is not.
    pub omitted: Vec<Omission>,
}

/// Consecutive lines of one document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ContextPart {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// The first line.
    pub start_line: usize,
    /// The last line; 0 for an empty document.
    pub end_line: usize,
    /// Why it is here.
    pub reason: ContextReason,
    /// The lines. If the last one `continues`, the rest of it is omitted.
    pub lines: Vec<Line>,
}

/// Why a part is in the starting context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ContextReason {
    /// The question names it with `@`.
    Attached,
    /// It is the open document.
    Open,
    /// It is among the sections that match the question best.
    Search,
}

/// Something that the starting context leaves out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Omission {
    /// The path, as it was given if it names no document.
    pub path: String,
    /// The first line left out, unless the document was not read at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_line: Option<usize>,
    /// The last line left out, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<usize>,
    /// Why, in words.
    pub reason: String,
}

/// Lines that ought to be in the context.
pub(super) struct Wanted {
    pub document: Document,
    pub lines: RangeInclusive<usize>,
    pub reason: ContextReason,
}

/// The files are whole if they all fit. If not, they are cut to leave up to a third for the
/// sections, which may well be their own.
pub(super) fn compose(
    call: &Call,
    files: &[Wanted],
    sections: &[Wanted],
    unread: &[Omission],
) -> Reply<StartingContext> {
    let with_files = |shares: &[usize]| {
        let context = StartingContext { parts: Vec::new(), omitted: unread.to_vec() };
        let mut writer = Writer { call, page: call.page(), context };
        files.iter().zip(shares).for_each(|(file, &share)| writer.add(file, file.lines.clone(), share));
        writer
    };
    let mut writer = with_files(&vec![usize::MAX; files.len()]);
    if writer.context.omitted.len() > unread.len() {
        let room = with_files(&[]).room();
        let needs: Vec<_> = files.iter().map(|file| writer.need(file)).collect();
        let mut trial = with_files(&fair_shares(&needs, room * 2 / 3));
        trial.add_sections(sections);
        writer = with_files(&fair_shares(&needs, room * 2 / 3 + trial.room().saturating_sub(SLACK_TOKENS)));
    }
    writer.add_sections(sections);
    writer.finish()
}

struct Writer<'a> {
    call: &'a Call,
    page: Page,
    context: StartingContext,
}

impl Writer<'_> {
    /// The tokens left, less some for saying what was left out.
    fn room(&mut self) -> usize {
        self.page.room().saturating_sub((self.page.limit() / 20).clamp(20, 200))
    }

    /// A little more than a whole file takes.
    fn need(&self, file: &Wanted) -> usize {
        let counter = &self.call.room.services.counter;
        let labels = 4 * file.lines.end() + counter.count(&title(file, &file.lines)) + 8;
        counter
            .count_within(file.document.text(), self.page.limit())
            .map_or(usize::MAX, |tokens| tokens + labels)
    }

    fn add_sections<'w>(&mut self, sections: &'w [Wanted]) {
        let unshown = |section @ Wanted { document, lines, .. }: &'w Wanted| {
            let as_file = self.context.parts.iter().filter(|part| part.path == document.path());
            let first = as_file.map(|part| part.end_line + 1).fold(*lines.start(), usize::max);
            Some((section, first..=*lines.end())).filter(|(_, lines)| !lines.is_empty())
        };
        let chosen: Vec<(&Wanted, _)> = sections.iter().filter_map(unshown).take(MAX_SECTIONS).collect();
        for (section, lines) in chosen {
            // One huge line must not crowd out the other sections.
            self.add(section, lines, (self.page.limit() / 2).max(200));
        }
    }

    /// Adds as many of the lines as `share` tokens hold, and notes the rest as omitted.
    fn add(&mut self, wanted: &Wanted, range: RangeInclusive<usize>, share: usize) {
        let share = share.min(self.room());
        let (counter, path) = (&self.call.room.services.counter, wanted.document.path());
        let (first, last) = (*range.start(), *range.end());
        let mut body =
            Page::new(counter.clone(), share.saturating_sub(counter.count(&title(wanted, &range))) + 10);
        body.reserve("");
        let mut lines = Vec::new();
        for (line, text) in range.zip(text::lines(wanted.document.text()).skip(first - 1)) {
            let label = format!("{line}:{}", if text.is_empty() { "" } else { " " });
            if body.push(&[&label, text].concat()) {
                lines.push(Line::whole(line, text));
                continue;
            } else if body.room() > 100
                && let Placed::Part(bytes) = body.place(&label, text)
            {
                lines.push(Line { line, text: text[..bytes].to_owned(), continues: true });
            }
            break;
        }

        let mut rest = first;
        let end_line = lines.last().map_or(0, |line| line.line);
        let gap = if self.context.parts.is_empty() { "" } else { "\n" };
        let item = format!("{gap}{}\n{}", title(wanted, &(first..=end_line)), body.finish());
        if (end_line > 0 || last == 0) && self.page.push(item.trim_end_matches('\n')) {
            rest = end_line + usize::from(!lines.last().is_some_and(|line| line.continues));
            self.withdraw(path, first..rest);
            let (path, reason) = (path.to_owned(), wanted.reason);
            self.context.parts.push(ContextPart { path, start_line: first, end_line, reason, lines });
        }
        let is_noted =
            |other: &Omission| other.path == path && other.lines().is_some_and(|l| l.contains(&rest));
        if rest <= last && !self.context.omitted.iter().any(is_noted) {
            self.context.omitted.push(Omission::of(path, rest..=last));
        }
    }

    /// Takes lines out of an earlier omission, now that a section shows them.
    fn withdraw(&mut self, path: &str, shown: std::ops::Range<usize>) {
        let covers = |omission: &Omission| {
            omission.path == path && omission.lines().is_some_and(|l| l.contains(&shown.start))
        };
        let Some(index) = self.context.omitted.iter().position(covers) else { return };
        let Some(lines) = self.context.omitted[index].lines() else { return };
        let pieces = [*lines.start()..=shown.start - 1, shown.end..=*lines.end()];
        let pieces =
            pieces.into_iter().filter(|piece| !piece.is_empty()).map(|piece| Omission::of(path, piece));
        self.context.omitted.splice(index..=index, pieces);
    }

    fn finish(mut self) -> Reply<StartingContext> {
        let StartingContext { parts, omitted } = &self.context;
        let nothing = (parts.is_empty() && omitted.is_empty()).then(|| match self.call.settings.folder {
            true => Note::new("no document is attached or open, and none matches the question"),
            false => Note::new("no document is attached or open, and the room's folder is switched off"),
        });
        self.page.reserve("[999 more left out]");
        // A copy of the page tells how many notes fit after the text.
        let mut trial = self.page.clone();
        let mut notes: Vec<_> =
            omitted.iter().map(Omission::note).take_while(|note| trial.push(&note.to_string())).collect();
        let unnamed = omitted.len() - notes.len();
        notes.extend((unnamed > 0).then(|| Note::new(format!("{unnamed} more left out"))));
        Reply::new(self.page.finish(), self.context).with_notes(nothing).with_notes(notes)
    }
}

fn title(Wanted { document, reason, .. }: &Wanted, lines: &RangeInclusive<usize>) -> String {
    let reason = match reason {
        ContextReason::Attached => "attached",
        ContextReason::Open => "open",
        ContextReason::Search => "matches the question",
    };
    let span =
        if lines.is_empty() { " (empty)".to_owned() } else { format!(":{}-{}", lines.start(), lines.end()) };
    format!("{}{span} ({reason}){}", shown(document.path()), remark(document))
}

/// Gives each what it needs, or an equal share of what those with smaller needs leave.
fn fair_shares(needs: &[usize], mut total: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..needs.len()).collect();
    order.sort_by_key(|&index| needs[index]);
    let mut shares = vec![0; needs.len()];
    for (served, index) in order.into_iter().enumerate() {
        shares[index] = needs[index].min(total / (needs.len() - served));
        total -= shares[index];
    }
    shares
}

impl Omission {
    fn of(path: &str, lines: RangeInclusive<usize>) -> Self {
        let (start_line, end_line) = (Some(*lines.start()), Some(*lines.end()));
        Self { path: path.to_owned(), start_line, end_line, reason: "does not fit".to_owned() }
    }

    fn lines(&self) -> Option<RangeInclusive<usize>> {
        Some(self.start_line?..=self.end_line?)
    }

    fn note(&self) -> Note {
        let span =
            self.lines().map(|lines| format!(":{}-{}", lines.start(), lines.end())).unwrap_or_default();
        Note::new(format!("left out {}{span}: {}", shown(&self.path), self.reason))
    }
}

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Serialize;

use super::lookup::{Lookup, shown};
use super::mentions;
use super::read_file::remark;
use super::search_documents::MAX_QUERY_CHARS;
use crate::budget::{Page, Placed};
use crate::error::{Code, Result};
use crate::policy::Selection;
use crate::search::{Query, Ranked};
use crate::text;
use crate::tools::arguments::length_within;
use crate::tools::{Call, Effect, Line, Needs, Reply, Spec, Tool, setters};
use crate::workspace::{Document, Fault};

/// A question may have a log pasted into it. Only its start is searched for.
const MAX_QUESTION_CHARS: usize = 1_000_000;
/// More could not each have a useful share of a reply.
const MAX_FILES: usize = 20;
const MAX_SECTIONS: usize = 8;

/// The starting context for a question: the files that it attaches with `@path`, the document that
/// is open, and the sections that match it best, as numbered lines within the agent's budget.
///
/// It is for the operator, and is in no tool list. With the room's folder switched off it holds only
/// the attached and open documents.
#[derive(Debug, Clone)]
pub struct Context {
    question: String,
    open_document: Option<String>,
}

impl Context {
    /// The context for what the user has asked. `@"a b.md"` attaches a path with spaces.
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), open_document: None }
    }

    setters! {
        /// The document that the user is looking at.
        open_document: impl Into<String>,
    }
}

/// The reply to [`Context`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StartingContext {
    /// What the text holds, in its order. No line is in two parts.
    pub parts: Vec<ContextPart>,
    /// What would have been in it, and is not.
    pub omitted: Vec<Omission>,
}

/// Consecutive lines of one document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
struct Wanted {
    document: Arc<Document>,
    lines: RangeInclusive<usize>,
    reason: ContextReason,
}

impl Tool for Context {
    type Output = StartingContext;

    const SPEC: Spec =
        Spec { name: "context", description: "", needs: Needs::Budget, effect: Effect::ReadOnly };

    async fn run(self, call: Call) -> Result<Reply<StartingContext>> {
        length_within("question", &self.question, 0..=MAX_QUESTION_CHARS)?;
        call.blocking(move |call| {
            let (lookup, (attached, words)) = (Lookup::new(call)?, mentions::split(&self.question));
            let mut writer = Writer { call, page: call.page(), context: StartingContext::default() };
            let named = attached.into_iter().map(|path| (path, ContextReason::Attached));
            let files =
                writer.read(&lookup, named.chain(self.open_document.map(|path| (path, ContextReason::Open))));
            let sections = if call.settings.folder { best_sections(&lookup, &words)? } else { Vec::new() };
            Ok(writer.write(&files, &sections))
        })
        .await
    }
}

fn best_sections(lookup: &Lookup, words: &str) -> Result<Vec<Wanted>> {
    let words: String = words.chars().take(MAX_QUERY_CHARS).collect();
    if !words.contains(char::is_alphanumeric) {
        return Ok(Vec::new());
    }
    let ranked =
        lookup.with_index(|index, _| index.search(&Query::new(&words, index), &Selection::default(), 50))?;
    let wanted = |Ranked { document, section, .. }| Wanted {
        document,
        lines: section.start_line as usize..=section.end_line as usize,
        reason: ContextReason::Search,
    };
    Ok(ranked.into_iter().map(wanted).collect())
}

struct Writer<'a> {
    call: &'a Call,
    page: Page,
    context: StartingContext,
}

impl Writer<'_> {
    /// The named documents, each once. One that cannot be had is an omission, not a refusal.
    fn read(&mut self, lookup: &Lookup, named: impl Iterator<Item = (String, ContextReason)>) -> Vec<Wanted> {
        let (mut files, mut seen) = (Vec::<Wanted>::new(), std::collections::HashSet::new());
        for (path, reason) in named.filter(|(path, _)| seen.insert(path.clone())) {
            let is_over = files.len() >= MAX_FILES && reason == ContextReason::Attached;
            let why = match (!is_over).then(|| lookup.read(&path)) {
                None => format!("over {MAX_FILES} attached files"),
                Some(Ok(Ok(document))) => {
                    if files.iter().all(|other| other.document.path != document.path) {
                        files.push(Wanted {
                            lines: 1..=text::lines(&document.text).count(),
                            document,
                            reason,
                        });
                    }
                    continue;
                }
                Some(Ok(Err(Fault::NotPlain))) => "out of scope".to_owned(),
                Some(Err(error)) if error.code() == Code::OutOfScope => "out of scope".to_owned(),
                Some(Err(error)) => error.message().to_owned(),
                Some(Ok(Err(fault))) => fault.to_string(),
            };
            let path = text::inline(&path, 200);
            self.context.omitted.push(Omission { path, start_line: None, end_line: None, reason: why });
        }
        files
    }

    fn write(mut self, files: &[Wanted], sections: &[Wanted]) -> Reply<StartingContext> {
        let (counter, limit) = (&self.call.room.services.counter, self.page.limit());
        // What is kept for saying what was left out.
        let closing = (limit / 12).clamp(40, 300);
        let room = self.page.room().saturating_sub(closing);
        let cost = |wanted: &Wanted| {
            let numbers = 4 * wanted.lines.clone().count() + counter.count(&title(wanted, &wanted.lines)) + 8;
            counter.count_within(&wanted.document.text, room).map_or(usize::MAX, |tokens| tokens + numbers)
        };
        let costs: Vec<_> = files.iter().map(cost).collect();
        // Files that do not fit anyway leave a third for the sections, which may well be their own.
        let all_fit = costs.iter().fold(0, |sum: usize, &cost| sum.saturating_add(cost)) <= room;
        let shares = fair_shares(&costs, if all_fit || sections.is_empty() { room } else { room * 2 / 3 });
        for (file, share) in files.iter().zip(shares) {
            self.add(file, file.lines.clone(), share);
        }

        let mut added = 0;
        for section in sections {
            let from_same =
                self.context.parts.iter().filter(|part| part.path == section.document.path.as_str());
            let whole_file = from_same.filter(|part| part.reason != ContextReason::Search);
            let first = whole_file.map(|part| part.end_line + 1).fold(*section.lines.start(), usize::max);
            if first <= *section.lines.end() && added < MAX_SECTIONS {
                let left = self.page.room().saturating_sub(closing);
                // One huge line must not crowd out the other sections.
                self.add(section, first..=*section.lines.end(), left.min((limit / 2).max(200)));
                added += 1;
            }
        }
        self.finish()
    }

    /// Adds as many of the lines as `share` tokens hold, and notes the rest as omitted.
    fn add(&mut self, wanted: &Wanted, range: RangeInclusive<usize>, share: usize) {
        let (counter, path) = (&self.call.room.services.counter, wanted.document.path.as_str());
        let (first, last) = (*range.start(), *range.end());
        let mut body =
            Page::new(counter.clone(), share.saturating_sub(counter.count(&title(wanted, &range))) + 10);
        body.reserve("");
        let mut lines = Vec::new();
        for (line, text) in range.zip(text::lines(&wanted.document.text).skip(first - 1)) {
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
        let item = format!("{gap}{}\n{}", title(wanted, &(first..=end_line)), body.finish(""));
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
        if parts.is_empty() && omitted.is_empty() {
            self.page.push(match self.call.settings.folder {
                true => "[no document is attached or open, and none matches the question]",
                false => "[no document is attached or open, and the room's folder is switched off]",
            });
        }
        self.page.reserve("[999 more left out]");
        let named = omitted.iter().take_while(|omission| self.page.push(&omission.describe())).count();
        let footer = if named < omitted.len() {
            format!("[{} more left out]", omitted.len() - named)
        } else {
            String::new()
        };
        Reply::new(self.page.finish(&footer), self.context)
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
    format!("{}{span} ({reason}){}", shown(document.path.as_str()), remark(document))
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

    fn describe(&self) -> String {
        let span =
            self.lines().map(|lines| format!(":{}-{}", lines.start(), lines.end())).unwrap_or_default();
        format!("[left out {}{span}: {}]", shown(&self.path), self.reason)
    }
}

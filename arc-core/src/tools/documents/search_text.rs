use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::match_rows::{MatchRows, TextMatch};
use super::narrowing::{Narrowing, Sort, filter_setters};
use super::path_mark::{self, PathMark};
use super::search_documents::MAX_QUERY_CHARS;
use super::wording::{self, shown};
use crate::budget::cursor::{changed, fingerprint};
use crate::budget::{Page, cursor};
use crate::error::{Error, Remedy, Result};
use crate::search::{self, Matches, Pattern};
use crate::text;
use crate::tools::arguments::{at_least, length_within, within};
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};
use crate::workspace::Document;

const MAX_CONTEXT_LINES: usize = 100;

/// `search_text`: every line that holds some exact text. Never waits for the index.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchText {
    text: String,
    path: Option<String>,
    #[schemars(extend("unlisted" = true))]
    paths: Option<Vec<String>>,
    glob: Option<Vec<String>>,
    #[serde(rename = "where")]
    conditions: Option<Vec<String>>,
    ignore_case: Option<bool>,
    regex: Option<bool>,
    word: Option<bool>,
    /// Lines around.
    context: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    context_paths: Option<bool>,
    files_only: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    counts: Option<bool>,
    sort: Option<Sort>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

impl SearchText {
    /// Looks for text within one line, as it is: no character is special. NFC and NFD are alike.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            path: None,
            paths: None,
            glob: None,
            conditions: None,
            ignore_case: None,
            regex: None,
            word: None,
            context: None,
            context_paths: None,
            files_only: None,
            counts: None,
            sort: None,
            limit: None,
            cursor: None,
        }
    }

    filter_setters!();

    setters! {
        /// Narrows the search to a folder or a file.
        path: impl Into<String>,
        /// Takes upper and lower case alike.
        ignore_case: bool,
        /// Reads the text as a regular expression, in ripgrep's syntax.
        regex: bool,
        /// Matches only whole words.
        word: bool,
        /// Also shows this many lines before and after each match, up to 100.
        context: usize,
        /// Starts each line of context with its path in the reply's text, as grep does.
        context_paths: bool,
        /// Gives `files` in the place of `matches`.
        files_only: bool,
        /// With `false`, the text of a reply with `files_only` is paths alone.
        counts: bool,
        /// The order of the documents.
        sort: Sort,
        /// The most matches, or files, on a page.
        limit: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`SearchText`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextMatches {
    /// The matching lines on this page, in order of document and line.
    pub matches: Vec<TextMatch>,
    /// How many lines match, on all pages.
    pub total: usize,
    /// When none does, how many would with `ignore_case`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ignoring_case: Option<usize>,
    /// Set when more remain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// With `files_only`, the matching documents on this page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<MatchingFile>>,
    /// When nothing matches, a few passages that differ only in how they are typeset or wrapped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<TextMatch>,
}

/// A document that holds the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchingFile {
    /// Its path, relative to the work folder.
    pub path: String,
    /// How many of its lines match.
    pub count: usize,
    /// Its [title](Document::title).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its [date](Document::date), as `2025-01-31`.
    pub date: String,
}

/// The next document, how many of its matches have been shown, and if any have, its fingerprint.
type Position = (PathMark, usize, u32);

impl Tool for SearchText {
    type Output = TextMatches;

    const SPEC: Spec =
        Spec::new("search_text", "Find every line with this exact text. files_only counts by file.")
            .needs(Needs::Folder)
            .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<TextMatches>> {
        length_within("text", &self.text, 1..=MAX_QUERY_CHARS)?;
        within("context", self.context.unwrap_or(0), 0..=MAX_CONTEXT_LINES)?;
        at_least("limit", self.limit.unwrap_or(1), 1)?;
        call.blocking(move |call| self.search(call)).await
    }
}

impl SearchText {
    fn search(&self, call: &Call) -> Result<Reply<TextMatches>> {
        let options =
            [self.ignore_case, self.regex, self.word, self.files_only].map(|option| option == Some(true));
        let ([ignore_case, regex, word, files_only], sort) = (options, self.sort.unwrap_or_default());
        let pattern = Pattern::builder(&self.text).ignore_case(ignore_case).regex(regex).word(word);
        let (pattern, lookup) = (pattern.build().map_err(bad_pattern)?, Lookup::new(call)?);
        let narrowing = Narrowing::new(&lookup, &self.path, [&self.paths, &self.glob, &self.conditions])?;
        let key = (Self::SPEC.name, &self.text, narrowing.key(), options, sort);
        let from = cursor::decode_optional::<Position>(&key, self.cursor.as_deref())?;

        let mut found = pattern.search(lookup.workspace()?, &narrowing.filter)?;
        sort.apply(&mut found.documents, |(document, _)| document);
        let (first, seen) = from.map_or(Ok((0, 0)), |from| resume(&found.documents, sort, &from))?;
        let total = found.documents.iter().map(|(_, count)| count).sum();
        let mut data = TextMatches { total, files: files_only.then(Vec::new), ..TextMatches::default() };
        if total == 0 {
            return Ok(self.no_matches(found, narrowing, data));
        }

        let (mut page, mut notes, (earlier, rest)) =
            (call.page(), narrowing.notes, found.documents.split_at(first));
        if sort == Sort::Newest && self.conditions.is_none() {
            notes
                .extend(wording::front_matter_problems(found.documents.iter().map(|(document, _)| document)));
        }
        wording::reserve(
            &mut page,
            &notes,
            &path_mark::sample_note(sort, rest.iter().map(|(d, _)| d.path())),
        );
        let (stop, noun, before, count, all) = if let Some(files) = &mut data.files {
            *files = self.write_files(&mut page, rest);
            (
                rest.get(files.len()).map(|(document, _)| (document, 0)),
                "file",
                first,
                files.len(),
                found.documents.len(),
            )
        } else {
            let (context, limit) = (self.context.unwrap_or(0), self.limit.unwrap_or(usize::MAX));
            let context_paths = self.context_paths == Some(true);
            let mut rows = MatchRows {
                page: &mut page,
                pattern: &pattern,
                context,
                context_paths,
                limit,
                matches: Vec::new(),
            };
            let seen_of = [seen].into_iter().chain(std::iter::repeat(0));
            let stop = rest
                .iter()
                .zip(seen_of)
                .find_map(|((document, _), seen)| Some((document, rows.add(document, seen)?)));
            data.matches = rows.matches;
            (
                stop,
                "match",
                earlier.iter().map(|(_, count)| count).sum::<usize>() + seen,
                data.matches.len(),
                total,
            )
        };

        data.next_cursor = stop.map(|(document, shown)| {
            let state = if shown > 0 { fingerprint(document.text()) } else { 0 };
            cursor::encode(&key, &(PathMark::of(sort.key(document)), shown, state))
        });
        let summary = match count {
            0 => format!("none of {} here", text::counted(all, noun)),
            _ => format!("{}-{} of {}", before + 1, before + count, text::counted(all, noun)),
        };
        notes.extend(match &data.next_cursor {
            Some(next) => Some(Note::more(summary, next)),
            None => (count < all).then(|| Note::new(summary)),
        });
        Ok(Reply::new(page.finish(), data).with_notes(notes))
    }

    fn write_files(&self, page: &mut Page, documents: &[(Document, usize)]) -> Vec<MatchingFile> {
        let write = |(document, count): &(Document, usize)| {
            let (path, date) = (shown(document.path()), document.date().to_string());
            let row = match (self.counts, self.sort) {
                (Some(false), _) => path,
                (_, Some(Sort::Newest)) => format!("{path}:{count} {}", wording::date(document)),
                _ => format!("{path}:{count}"),
            };
            let (path, title) = (document.path().to_owned(), wording::title(document));
            page.push(&row).then_some(MatchingFile { path, count: *count, title, date })
        };
        documents.iter().take(self.limit.unwrap_or(usize::MAX)).map_while(write).collect()
    }

    fn no_matches(&self, found: Matches, narrowing: Narrowing, mut data: TextMatches) -> Reply<TextMatches> {
        if found.searched == 0 && found.skipped.is_empty() {
            return Reply::new("", data).with_note(narrowing.nothing()).with_notes(narrowing.notes);
        }
        let searched = text::counted(found.searched, "document");
        let mut notes = vec![Note::new(format!(
            "no matches in {searched}; files that .gitignore ignores, and other formats than Markdown, were not searched"
        ))];
        if let Some(count @ 1..) = found.lines_ignoring_case {
            let note = Note::new(format!("{} in another letter case", text::counted(count, "match")));
            notes.push(note.with_remedy(Remedy::repeat("search again", "ignore_case", true)));
        }
        for near in &found.near_misses {
            let (path, passage) = (text::inline(&near.path, 200), text::inline(&near.text, 120));
            notes.push(Note::new(format!(
                "{path}:{} has it typeset or wrapped differently: {passage}",
                near.line
            )));
        }
        if self.regex != Some(true) && looks_like_regex(&self.text) {
            let note = Note::new("the text was taken literally, and looks like a pattern");
            notes.push(note.with_remedy(Remedy::repeat("search again", "regex", true)));
        } else if notes.len() == 1 && self.regex != Some(true) && self.text.trim().contains(' ') {
            notes.push(Note::new("").with_remedy(Remedy::call("look for its words", "search_documents")));
        }
        notes.extend(wording::skipped(found.skipped.len()));
        data.total_ignoring_case = found.lines_ignoring_case;
        data.near =
            found.near_misses.iter().map(|near| TextMatch::new(&near.path, near.line, &near.text)).collect();
        Reply::new("", data).with_notes(notes).with_notes(narrowing.notes)
    }
}

fn bad_pattern(error: search::Error) -> Error {
    match error {
        search::Error::LineBreak => {
            Error::from(error).with_remedy(Remedy::call("or check a passage", "check_quotes"))
        }
        other => other.into(),
    }
}

fn looks_like_regex(text: &str) -> bool {
    let signs =
        ["|", ".*", ".+", ".?", r"\b", r"\d", r"\s", r"\w", r"\.", "(?", "]+", "]*", "]{", ")+", ")*", ")?"];
    let has_class = text
        .split_once('[')
        .and_then(|(_, rest)| rest.split_once(']'))
        .is_some_and(|(class, _)| !class.contains(' '));
    text.starts_with('^') || text.ends_with('$') || has_class || signs.iter().any(|sign| text.contains(sign))
}

fn resume(
    documents: &[(Document, usize)],
    sort: Sort,
    (mark, shown, state): &Position,
) -> Result<(usize, usize)> {
    let (index, is_there) = mark.find(documents, |(document, _)| sort.key(document))?;
    let is_same =
        |(document, count): &(Document, usize)| shown < count && fingerprint(document.text()) == *state;
    if *shown == 0 || (is_there && documents.get(index).is_some_and(is_same)) {
        Ok((index, *shown))
    } else {
        Err(changed())
    }
}

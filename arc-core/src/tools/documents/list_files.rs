use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::{FileList, FilePage, Position};
use super::lookup::Lookup;
use super::narrowing::{Narrowing, Sort, filter_setters};
use super::{overview, path_mark, wording};
use crate::budget::cursor;
use crate::error::Result;
use crate::tools::arguments::at_least;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

/// `list_files`: the documents, each with its length and its headings.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListFiles {
    /// A folder or a file.
    path: Option<String>,
    #[schemars(extend("unlisted" = true))]
    paths: Option<Vec<String>>,
    /// As rg -g.
    glob: Option<Vec<String>>,
    /// On front matter: status!=done, tags=x, date>=2025-01.
    #[serde(rename = "where")]
    conditions: Option<Vec<String>>,
    headings: Option<bool>,
    sort: Option<Sort>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

impl ListFiles {
    /// Lists the whole work folder, in path order.
    pub fn new() -> Self {
        Self::default()
    }

    filter_setters!();

    setters! {
        /// Narrows the list to a folder or a file.
        path: impl Into<String>,
        /// With `false`, leaves the headings out, and the reply's text is paths alone.
        headings: bool,
        /// The order of the documents.
        sort: Sort,
        /// The most documents on a page.
        limit: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

impl Tool for ListFiles {
    type Output = FileList;

    const SPEC: Spec = Spec::new("list_files", "List the Markdown files, with headings unless false.")
        .needs(Needs::Folder)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<FileList>> {
        let limit = at_least("limit", self.limit.unwrap_or(usize::MAX), 1)?;
        call.blocking(move |call| self.list(call, limit)).await
    }
}

impl ListFiles {
    fn list(&self, call: &Call, limit: usize) -> Result<Reply<FileList>> {
        let (lookup, sort, with_headings) =
            (Lookup::new(call)?, self.sort.unwrap_or_default(), self.headings != Some(false));
        let narrowing = Narrowing::new(&lookup, &self.path, [&self.paths, &self.glob, &self.conditions])?;
        let key = (Self::SPEC.name, narrowing.key(), sort, with_headings);
        let from = cursor::decode_optional::<Position>(&key, self.cursor.as_deref())?;
        let selected = lookup.workspace()?.select(&narrowing.filter)?;
        if selected.is_empty() && selected.skipped().is_empty() {
            return Ok(Reply::new("", FileList::default())
                .with_note(narrowing.nothing())
                .with_notes(narrowing.notes));
        }
        let (mut documents, mut notes) = (selected.to_vec(), narrowing.notes.clone());
        sort.apply(&mut documents, |document| document);
        if sort == Sort::Newest && self.conditions.is_none() {
            notes.extend(wording::front_matter_problems(documents.iter()));
        }

        let mut page = call.page();
        wording::reserve(
            &mut page,
            &notes,
            &path_mark::sample_note(sort, documents.iter().map(|d| d.path())),
        );
        let empty = FilePage::new(page, &documents, selected.skipped(), sort, with_headings);
        let mut listing = empty.clone();
        let mut rest = listing.fill(from.as_ref(), limit)?;
        if rest.is_some() && from.is_none() && with_headings && sort == Sort::Path && self.limit.is_none() {
            let (mut opened, depth) =
                (empty, narrowing.only_path().map_or(0, |path| path.split('/').count()));
            opened.list.folders = overview::write(&mut opened.page, &documents, depth);
            let after = opened.fill(None, limit)?;
            // On a small budget the overview may leave room for no item.
            if !opened.list.files.is_empty() || !opened.list.skipped.is_empty() {
                (listing, rest) = (opened, after);
            }
        }
        Ok(listing.finish(notes, rest.map(|rest| cursor::encode(&key, &rest))))
    }
}

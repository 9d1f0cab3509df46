use std::fmt;

use super::error::{Error, Result};
use super::hits::Hits;
use super::segments::Segments;
use crate::cancel::Cancel;
use crate::policy::Language;
use crate::workspace::{Documents, Filter, Job, Workspace};

/// A BM25 index of sections, in memory.
///
/// It answers for the documents as they were at its last update. An updated index gives exactly the
/// hits of a new one, and an update costs about as much as the documents that have changed.
///
/// ```
/// use arc_core::search::Index;
/// use arc_core::workspace::Workspace;
/// use arc_core::{Language, Scope};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// let notes = Workspace::open(Scope::new(&folder)?)?;
/// let mut index = Index::new(Language::German);
///
/// notes.open_buffer("stadt.md", "Die Häuser stehen leer.")?;
/// index.update(&notes)?;
/// assert_eq!(index.search("Haus").count(), 1);
/// # Ok(()) }
/// ```
#[derive(Default)]
pub struct Index {
    segments: Segments,
    documents: Documents,
    /// False after an update that was stopped.
    is_complete: bool,
}

impl Index {
    /// Indexes all of a workspace's documents, with English stems and stop words.
    pub fn build(workspace: &Workspace) -> Result<Self> {
        let mut index = Self::default();
        index.update(workspace).map(|()| index)
    }

    /// An empty index, with that language's stems and stop words.
    pub fn new(language: Language) -> Self {
        Self { segments: Segments::new(language), ..Self::default() }
    }

    /// Makes it an index of the workspace as it is now.
    ///
    /// If this is stopped, some documents are missing until the next update, which goes on from there.
    pub fn update(&mut self, workspace: &Workspace) -> Result<()> {
        let documents = workspace.documents()?;
        workspace.job(|job| self.update_to(documents, job))
    }

    /// Makes it an index of exactly these documents.
    pub fn set_documents(&mut self, documents: Documents, cancel: &Cancel) -> Result<()> {
        self.update_to(documents, Job { cancel, progress: &|_| {} })
    }

    /// The sections that match some words or a question. There are no operators.
    pub fn search(&self, query: &str) -> Hits<'_> {
        self.search_in(query, &Filter::new())
    }

    /// The same among the documents that pass a filter.
    pub fn search_in(&self, query: &str, filter: &Filter) -> Hits<'_> {
        Hits::new(&self.segments, query, filter.clone())
    }

    /// The language of its stems and stop words.
    pub fn language(&self) -> Language {
        self.segments.language
    }

    /// What it indexes.
    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    /// How many sections those have.
    pub fn section_count(&self) -> usize {
        self.segments.section_count
    }

    fn update_to(&mut self, documents: Documents, job: Job) -> Result<()> {
        if !self.is_complete || !self.documents.is_same(&documents) {
            (self.documents, self.is_complete) = (documents, false);
            self.segments.update(&self.documents, job).map_err(Error::interrupted)?;
            self.is_complete = true;
        }
        Ok(())
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("sections", &self.section_count()).finish_non_exhaustive()
    }
}

use std::ops::Deref;
use std::sync::Arc;

use super::document::Document;
use super::error::Fault;
use crate::text;

/// Some documents at one moment, in path order. It dereferences to a slice, and cloning it is cheap.
#[derive(Debug, Clone, Default)]
pub struct Documents(Arc<(Vec<Document>, Vec<Skipped>)>);

/// A file or a folder in scope that gave no text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path, relative to the work folder.
    pub path: String,
    /// Why, in words: it is binary, too large or unreadable.
    pub reason: String,
}

impl Skipped {
    pub(super) fn new(path: &str, fault: Fault) -> Self {
        Self { path: path.to_owned(), reason: fault.to_string() }
    }
}

impl Documents {
    /// `documents` are in path order.
    pub(super) fn new(documents: Vec<Document>, mut skipped: Vec<Skipped>) -> Self {
        skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Self(Arc::new((documents, skipped)))
    }

    /// With each buffer in the place of its file, or where its file would be.
    pub(super) fn with_buffers(
        mut documents: Vec<Document>,
        mut skipped: Vec<Skipped>,
        buffers: Vec<Document>,
    ) -> Self {
        for buffer in buffers {
            let name = text::nfc(buffer.path()).into_owned();
            skipped.retain(|skipped| text::nfc(&skipped.path) != name);
            let place =
                |documents: &[Document]| documents.binary_search_by(|other| other.path().cmp(buffer.path()));
            if place(&documents).is_err() && !name.is_ascii() {
                // It was saved since it was opened, under a name in another normal form.
                documents.retain(|other| text::nfc(other.path()) != name);
            }
            match place(&documents) {
                Ok(index) => documents[index] = buffer,
                Err(index) => documents.insert(index, buffer),
            }
        }
        Self::new(documents, skipped)
    }

    /// What was left out because it could not be read, in path order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.0.1
    }

    /// Whether both came from one state of one workspace.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Documents {
    type Target = [Document];

    fn deref(&self) -> &[Document] {
        &self.0.0
    }
}

impl<'a> IntoIterator for &'a Documents {
    type Item = &'a Document;
    type IntoIter = std::slice::Iter<'a, Document>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Sorts them by path, and keeps the first of each path.
impl FromIterator<Document> for Documents {
    fn from_iter<I: IntoIterator<Item = Document>>(documents: I) -> Self {
        let mut documents: Vec<_> = documents.into_iter().collect();
        documents.sort_by(|a, b| a.path().cmp(b.path()));
        documents.dedup_by(|a, b| a.path() == b.path());
        Self::new(documents, Vec::new())
    }
}

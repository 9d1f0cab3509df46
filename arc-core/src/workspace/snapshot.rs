use std::sync::Arc;

use super::{Document, Fault};
use crate::text;

/// The documents of a folder, or of a part of it, at one moment.
#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    /// In path order.
    pub documents: Vec<Arc<Document>>,
    /// In path order.
    pub skipped: Vec<Skipped>,
}

/// A file or a folder in scope that gave no text.
#[derive(Debug)]
pub(crate) struct Skipped {
    pub path: String,
    pub fault: Fault,
}

impl Snapshot {
    pub(crate) fn is_empty(&self) -> bool {
        self.documents.is_empty() && self.skipped.is_empty()
    }

    /// Puts a buffer in the place of its file, or where its file would be.
    pub(super) fn overlay(&mut self, buffer: Arc<Document>) {
        let name = text::nfc(buffer.path.as_str()).into_owned();
        self.skipped.retain(|skipped| text::nfc(&skipped.path) != name);
        let place =
            |documents: &[Arc<Document>]| documents.binary_search_by(|other| other.path.cmp(&buffer.path));
        if place(&self.documents).is_err() && !name.is_ascii() {
            // It was saved since it was opened, under a name in another normal form.
            self.documents.retain(|other| text::nfc(other.path.as_str()) != name);
        }
        match place(&self.documents) {
            Ok(index) => self.documents[index] = buffer,
            Err(index) => self.documents.insert(index, buffer),
        }
    }
}

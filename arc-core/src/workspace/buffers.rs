//! The text of the documents that are open in an editor.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::document::Document;
use super::error::{Error, Fault, Result};
use crate::policy::DocPath;
use crate::text::{self, MAX_DOCUMENT_BYTES};

const MAX_BUFFERS: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 256 << 20;

/// Its lock is held only to look up or swap a pointer, so nothing ever waits long for it.
#[derive(Debug, Default)]
pub(super) struct Buffers(Mutex<Open>);

#[derive(Debug, Default)]
struct Open {
    /// By path in NFC.
    documents: BTreeMap<String, Document>,
    bytes: usize,
    version: u64,
}

impl Buffers {
    pub(super) fn set(&self, path: DocPath, content: String) -> Result<()> {
        if content.len() as u64 > MAX_DOCUMENT_BYTES {
            return Err(Fault::TooLarge.about(path.as_str()));
        }
        let key = text::nfc(path.as_str()).into_owned();
        let document = Document::edited(path, content);
        let mut open = self.0.lock();
        let replaced = open.documents.get(&key).map(|old| old.text().len());
        let bytes = open.bytes - replaced.unwrap_or(0) + document.text().len();
        if bytes > MAX_TOTAL_BYTES || (replaced.is_none() && open.documents.len() >= MAX_BUFFERS) {
            let limit = format!("{MAX_BUFFERS} buffers of {} MiB in all", MAX_TOTAL_BYTES >> 20);
            return Err(Error::TooManyBuffers(limit));
        }
        open.documents.insert(key, document);
        (open.bytes, open.version) = (bytes, open.version + 1);
        Ok(())
    }

    pub(super) fn remove(&self, path: &str) {
        let mut open = self.0.lock();
        if let Some(old) = open.documents.remove(&*text::nfc(path)) {
            (open.bytes, open.version) = (open.bytes - old.text().len(), open.version + 1);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().documents.is_empty()
    }

    pub(super) fn get(&self, path: &DocPath) -> Option<Document> {
        self.0.lock().documents.get(&*text::nfc(path.as_str())).cloned()
    }

    /// A number that changes whenever a buffer does.
    pub(super) fn version(&self) -> u64 {
        self.0.lock().version
    }

    /// The version, and the buffers that it stands for.
    pub(super) fn all(&self) -> (u64, Vec<Document>) {
        let open = self.0.lock();
        (open.version, open.documents.values().cloned().collect())
    }
}

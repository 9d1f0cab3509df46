//! The text of the documents that are open in an editor.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Document, Fault};
use crate::error::{Code, Error, Result};
use crate::policy::DocPath;
use crate::text::{self, MAX_DOCUMENT_BYTES};

const MAX_BUFFERS: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 256 << 20;

/// Its lock is held only to look up or swap a pointer, so nothing ever waits long for it.
#[derive(Debug, Default)]
pub(crate) struct Buffers(Mutex<Open>);

#[derive(Debug, Default)]
struct Open {
    /// By path in NFC.
    documents: BTreeMap<String, Arc<Document>>,
    bytes: usize,
    version: u64,
}

impl Buffers {
    pub(crate) fn set(&self, path: DocPath, content: String) -> Result<()> {
        if content.len() as u64 > MAX_DOCUMENT_BYTES {
            return Err(Fault::TooLarge.about(path.as_str()).with_hint("split the document"));
        }
        let key = text::nfc(path.as_str()).into_owned();
        let document = Arc::new(Document::edited(path, content));
        let mut open = self.0.lock();
        let replaced = open.documents.get(&key).map(|old| old.text.len());
        let bytes = open.bytes - replaced.unwrap_or(0) + document.text.len();
        if bytes > MAX_TOTAL_BYTES || (replaced.is_none() && open.documents.len() >= MAX_BUFFERS) {
            let limit = format!(
                "a room holds at most {MAX_BUFFERS} buffers, of {} MiB in all",
                MAX_TOTAL_BYTES >> 20
            );
            return Err(Error::new(Code::TooLarge, limit).with_hint("close the buffers of saved documents"));
        }
        open.documents.insert(key, document);
        (open.bytes, open.version) = (bytes, open.version + 1);
        Ok(())
    }

    pub(crate) fn remove(&self, path: &str) {
        let mut open = self.0.lock();
        if let Some(old) = open.documents.remove(&*text::nfc(path)) {
            (open.bytes, open.version) = (open.bytes - old.text.len(), open.version + 1);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().documents.is_empty()
    }

    pub(super) fn get(&self, path: &DocPath) -> Option<Arc<Document>> {
        self.0.lock().documents.get(&*text::nfc(path.as_str())).cloned()
    }

    /// A number that changes whenever a buffer does.
    pub(super) fn version(&self) -> u64 {
        self.0.lock().version
    }

    /// The version, and the buffers that it stands for.
    pub(super) fn all(&self) -> (u64, Vec<Arc<Document>>) {
        let open = self.0.lock();
        (open.version, open.documents.values().cloned().collect())
    }
}

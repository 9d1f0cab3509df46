use std::sync::OnceLock;

use super::outline::Outline;
use crate::policy::DocPath;
use crate::text::{self, Decoded};

/// One state of one document. It never changes: an edit makes another, so the address of a
/// `Document` that is still held tells whether anything derived from it is current.
#[derive(Debug)]
pub(crate) struct Document {
    pub path: DocPath,
    pub text: Box<str>,
    /// Set when the encoding was a guess.
    pub note: Option<&'static str>,
    pub is_buffer: bool,
    is_nfc: OnceLock<bool>,
    outline: OnceLock<Outline>,
}

impl Document {
    pub(super) fn saved(path: DocPath, Decoded { text, note }: Decoded) -> Self {
        Self {
            path,
            text: text.into(),
            note,
            is_buffer: false,
            is_nfc: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub(super) fn edited(path: DocPath, text: String) -> Self {
        Self { is_buffer: true, ..Self::saved(path, Decoded { text: text::normalize(text), note: None }) }
    }

    /// Parsed on first use.
    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    pub(crate) fn is_nfc(&self) -> bool {
        *self.is_nfc.get_or_init(|| text::nfc(&self.text) == *self.text)
    }

    pub(crate) fn text_of(&self, section: &super::Section) -> &str {
        self.text.get(section.start as usize..section.end as usize).unwrap_or_default()
    }
}

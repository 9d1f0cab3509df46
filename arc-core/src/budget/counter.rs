use std::fmt;
use std::sync::Arc;

type Count = dyn Fn(&str) -> usize + Send + Sync;

/// The longest o200k token has 128 bytes, so this many bytes for each token can never fit.
const MAX_BYTES_PER_TOKEN: usize = 128;

/// Counts tokens: as o200k does, or as the embedding application's own function does.
///
/// A text is taken to have no more tokens than bytes, so that short ones need no counting.
#[derive(Clone, Default)]
pub(crate) struct Counter(Option<Arc<Count>>);

impl Counter {
    pub(crate) fn custom(count: impl Fn(&str) -> usize + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(count)))
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        match &self.0 {
            Some(count) => count(text),
            #[cfg(feature = "tokenizer")]
            None => super::o200k::count(text),
            #[cfg(not(feature = "tokenizer"))]
            None => text.len(),
        }
    }

    /// The count, if it is at most `limit`. Costs no more for a huge text than for one that fits.
    pub(crate) fn count_within(&self, text: &str, limit: usize) -> Option<usize> {
        let mut probe = limit.saturating_mul(8).max(64);
        while probe < text.len() {
            // A prefix that is well over the limit settles it; the margin covers the cut itself.
            let over = self.count(&text[..text.floor_char_boundary(probe)]) > limit + 8;
            if over || probe > limit.saturating_mul(MAX_BYTES_PER_TOKEN) {
                return None;
            }
            probe *= 2;
        }
        Some(self.count(text)).filter(|&count| count <= limit)
    }

    pub(crate) fn fits(&self, text: &str, limit: usize) -> bool {
        text.len() <= limit || self.count_within(text, limit).is_some()
    }

    /// A prefix of at most `limit` tokens, and within a few tokens of the longest such.
    pub(crate) fn prefix<'a>(&self, text: &'a str, limit: usize) -> &'a str {
        if self.fits(text, limit) {
            return text;
        }
        let cut = |end: usize| &text[..text.floor_char_boundary(end)];
        let (mut low, mut high) = (limit, limit.max(1) * 2);
        while high < text.len() && self.fits(cut(high), limit) {
            (low, high) = (high, high * 2);
        }
        while high - low > (low / 256).max(1) {
            let middle = low + (high - low) / 2;
            *if self.fits(cut(middle), limit) { &mut low } else { &mut high } = middle;
        }
        cut(low)
    }

    /// The text, or as much of it as fits both limits with a mark where it was cut.
    pub(crate) fn cap(&self, text: String, tokens: usize, bytes: usize) -> String {
        const MARK: &str = " [cut]";
        if text.len() <= bytes && self.fits(&text, tokens) {
            return text;
        }
        let start = &text[..text.floor_char_boundary(bytes.saturating_sub(MARK.len()))];
        format!("{}{MARK}", self.prefix(start, tokens.saturating_sub(MARK.len())))
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Counter(custom)" } else { "Counter(built in)" })
    }
}

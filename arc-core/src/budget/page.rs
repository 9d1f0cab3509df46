use super::{Counter, MAX_REPLY_BYTES};

/// What is kept for the closing line unless [`Page::reserve`] says otherwise.
const DEFAULT_RESERVE: usize = 80;
/// The bytes that are kept for notes, beside those of the closing line.
const NOTES_BYTES: usize = 1000;

/// The text of one reply, which takes lines for as long as they fit.
#[derive(Debug, Clone)]
pub(crate) struct Page {
    counter: Counter,
    limit: usize,
    reserve: usize,
    /// The bytes that `text` may have.
    max_bytes: usize,
    /// The bytes of what has been set aside, which count against those.
    aside_bytes: usize,
    text: String,
    /// The tokens in `text`. `None` while its bytes alone show that it fits.
    tokens: Option<usize>,
}

/// How much of an item went on the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placed {
    Whole,
    /// This many bytes of its body. The page is full.
    Part(usize),
    /// None of it. The page is full.
    Nothing,
}

impl Page {
    pub(crate) fn new(counter: Counter, limit: usize) -> Self {
        Self {
            counter,
            limit,
            reserve: DEFAULT_RESERVE,
            max_bytes: MAX_REPLY_BYTES - NOTES_BYTES,
            aside_bytes: 0,
            text: String::new(),
            tokens: None,
        }
    }

    /// The tokens that the whole reply may have: the cap, or less when a budget is running out.
    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// Keeps room from now on for a closing line about as long as `footer`.
    pub(crate) fn reserve(&mut self, footer: &str) {
        // Another cursor of the same length may split into more tokens.
        let tokens =
            if footer.len() < DEFAULT_RESERVE / 2 { footer.len() } else { self.counter.count(footer) };
        self.reserve = tokens + tokens / 4 + 12;
        self.max_bytes = (MAX_REPLY_BYTES - NOTES_BYTES).saturating_sub(footer.len());
    }

    /// Takes the room for `text` off the limit, whatever is reserved later.
    pub(crate) fn set_aside(&mut self, text: &str) {
        if !text.is_empty() {
            self.limit = self.limit.saturating_sub(self.counter.count(text));
            self.aside_bytes += text.len();
        }
    }

    /// The tokens left for items.
    pub(crate) fn room(&mut self) -> usize {
        let used = *self.tokens.get_or_insert_with(|| self.counter.count(&self.text));
        self.limit.saturating_sub(self.reserve + used)
    }

    /// The bytes left for items. They run out before the tokens only in text such as long rules of dashes.
    pub(crate) fn bytes_left(&self) -> usize {
        self.max_bytes.saturating_sub(self.aside_bytes + self.text.len())
    }

    /// Adds an item of one or more lines if all of it fits.
    pub(crate) fn push(&mut self, item: &str) -> bool {
        self.append("", item)
    }

    /// Adds `label` and `body` as one item. One that does not fit is left for the next page,
    /// unless that would leave this one under three quarters full: then its body is cut.
    pub(crate) fn place(&mut self, label: &str, body: &str) -> Placed {
        if self.append(label, body) {
            return Placed::Whole;
        }
        let room = self.room();
        if self.tokens.is_some_and(|used| used * 4 > self.limit * 3 + 200)
            || self.bytes_left() < self.max_bytes / 4
        {
            return Placed::Nothing;
        }
        let start = &body[..body.floor_char_boundary(self.bytes_left().saturating_sub(label.len() + 1))];
        let part = self.counter.prefix(start, room.saturating_sub(self.counter.count(label) + 8));
        if !part.is_empty() && part.len() < body.len() && self.append(label, part) {
            Placed::Part(part.len())
        } else {
            Placed::Nothing
        }
    }

    fn append(&mut self, label: &str, body: &str) -> bool {
        if label.len() + body.len() >= self.bytes_left() {
            return false;
        }
        let start = self.text.len();
        let surely_fits =
            self.tokens.is_none() && start + label.len() + body.len() + self.reserve < self.limit;
        let room = if surely_fits { usize::MAX } else { self.room() };
        self.text.extend([label, body, "\n"]);
        if surely_fits {
            return true;
        }
        let item = &self.text[start..];
        // Tokens end at a newline, so counts add up, unless a slash or a blank line comes next.
        let seam =
            2 * usize::from(item.starts_with('/') || item.trim_start_matches([' ', '\t']).starts_with('\n'));
        match self.counter.count_within(item, room).map(|count| count + seam).filter(|&cost| cost <= room) {
            Some(cost) => self.tokens = self.tokens.map(|used| used + cost),
            None => self.text.truncate(start),
        }
        self.text.len() > start
    }

    /// The text, without its last line break.
    pub(crate) fn finish(mut self) -> String {
        self.text.pop();
        self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(limit: usize) -> Page {
        Page::new(Counter::custom(str::len), limit)
    }

    #[test]
    fn a_full_page_ends_between_items() {
        let mut page = page(6000);
        let placed = std::iter::repeat_with(|| page.place("1: ", "word")).find(|p| *p != Placed::Whole);
        assert_eq!(placed, Some(Placed::Nothing));
        assert!((5800..=6000).contains(&page.finish().len()));
    }

    #[test]
    fn an_overlong_item_is_cut_at_a_character() {
        let (mut page, body) = (page(6000), "é".repeat(1 << 20));
        assert!(page.push("first"));
        let Placed::Part(bytes) = page.place("2: ", &body) else { panic!("nothing was placed") };
        assert!(body.is_char_boundary(bytes));
        assert!((4500..=6000).contains(&page.finish().len()));
    }
}

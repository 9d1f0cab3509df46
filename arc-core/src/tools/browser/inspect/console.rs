use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{self, Filter};
use crate::browser::{ConsoleEntry, ConsoleLog, address};
use crate::budget::cursor;
use crate::error::Result;
use crate::text::counted;
use crate::tools::browser::reply::overrides_note;
use crate::tools::{Call, Note, Reply, Spec, Tool, setters};

/// `arc_browser_inspect` `console`: the session's latest console messages, whole, and with their stack frames in
/// the page's own sources.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListConsole {
    find: Option<String>,
    cursor: Option<String>,
}

impl ListConsole {
    /// Lists them all, oldest first.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Keeps those whose level, text or source has this text, in any letter case.
        find: impl Into<String>,
        /// Goes on from a reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`ListConsole`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConsoleMessages {
    /// Oldest first. A message that is too long for one reply goes on in the next, under the same `id`.
    pub console: Vec<ConsoleEntry>,
    /// How many messages are no longer kept.
    pub dropped: usize,
    /// Set when there are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Tool for ListConsole {
    type Output = ConsoleMessages;

    const SPEC: Spec = super::spec("console");

    async fn run(self, call: Call) -> Result<Reply<ConsoleMessages>> {
        let (filter, key) = (Filter::new(self.find.as_ref())?, ("console", &self.find));
        let position = cursor::decode_optional(&key, self.cursor.as_deref())?;
        let (first, offset): (u64, usize) = position.unwrap_or_default();
        let mut tab = call.room.sessions.page(call.agent()).await?;
        let ConsoleLog { mut entries, dropped } = tab.console().await?;
        let (staged, kept) = (overrides_note(&tab), entries.len());
        entries.retain(|ConsoleEntry { id, level, text, source, .. }| {
            *id >= first && [level, text].into_iter().chain(source).any(|text| filter.keeps(text))
        });

        let mut page = call.page();
        paging::reserve(&mut page, staged.as_ref());
        if entries.is_empty() {
            page.push(&if kept == 0 {
                "no console messages".into()
            } else {
                format!("no match in {}", counted(kept, "message"))
            });
        }
        let (mut console, mut more) = (Vec::new(), None);
        for (index, entry) in entries.iter().enumerate() {
            let start = if entry.id == first { entry.text.floor_char_boundary(offset) } else { 0 };
            let placed = paging::place(&mut page, &label(entry, start > 0), &entry.text[start..]);
            let end = start + placed.unwrap_or(0);
            console.extend(
                placed.map(|_| ConsoleEntry { text: entry.text[start..end].to_owned(), ..entry.clone() }),
            );
            if placed.is_none() || end < entry.text.len() {
                more = Some((
                    counted(entries.len() - index, "more message"),
                    cursor::encode(&key, &(entry.id, end)),
                ));
                break;
            }
        }
        let notes = [
            staged,
            (dropped > 0)
                .then(|| Note::new(format!("{dropped} messages were dropped, since only so many are kept"))),
            more.as_ref().map(|(summary, next)| Note::more(summary, next)),
        ];
        let data = ConsoleMessages { console, dropped, next_cursor: more.map(|(_, next)| next) };
        Ok(Reply::new(page.finish(), data).with_notes(notes.into_iter().flatten()))
    }
}

fn label(entry: &ConsoleEntry, continued: bool) -> String {
    let remarks = [
        (entry.count > 1).then(|| format!(" ×{}", entry.count)),
        entry.source.as_ref().map(|source| format!(" from {}", address(source, 200))),
        entry.earlier.then(|| ", on an earlier page".to_owned()),
        continued.then(|| ", continued".to_owned()),
    ];
    format!("{}{}:", entry.level, remarks.into_iter().flatten().collect::<String>())
}

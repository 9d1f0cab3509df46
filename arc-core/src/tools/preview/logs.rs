use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{excerpt, spec};
use crate::error::{Remedy, Result};
use crate::preview::Tail;
use crate::text;
use crate::tools::arguments::{at_least, length_within};
use crate::tools::{Call, Note, Reply, Spec, Tool, setters};

const DEFAULT_TAIL: usize = 100;
const MAX_FIND_CHARS: usize = 1000;

/// `arc_preview_target`, `logs`: a target's newest output, stdout and stderr together.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReadTargetLogs {
    name: String,
    /// Log lines, default 100.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    tail: Option<usize>,
    /// Filters log lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    find: Option<String>,
}

impl ReadTargetLogs {
    /// Asks for the target's last 100 lines.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), tail: None, find: None }
    }

    setters! {
        /// How many lines to ask for. If they do not all fit in a reply, the newest are kept.
        tail: usize,
        /// Only the lines that hold this text, in any letter case. The whole log is searched.
        find: impl Into<String>,
    }
}

/// The reply to [`ReadTargetLogs`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LogLines {
    /// The lines, oldest first, without terminal escapes. The first starts with `…` if it was cut.
    pub lines: Vec<String>,
    /// How many of the lines that were asked for did not fit.
    pub omitted: usize,
}

impl Tool for ReadTargetLogs {
    type Output = LogLines;

    const SPEC: Spec = spec::SPEC.action("logs");

    async fn run(self, call: Call) -> Result<Reply<LogLines>> {
        let tail = at_least("tail", self.tail.unwrap_or(DEFAULT_TAIL), 1)?;
        self.find.iter().try_for_each(|find| length_within("find", find, 0..=MAX_FIND_CHARS))?;
        call.blocking(move |call| {
            // Lines beyond one for each token could never fit, so they are not even decoded.
            let (logs, count) = (call.room.previews.logs(&self.name)?, tail.min(call.allowance));
            let Tail { lines, earlier, .. } = match &self.find {
                Some(find) => logs.find(find, count),
                None => logs.tail(count),
            };
            let total = lines.len() + earlier;
            let lines = excerpt::fit(lines, "\n", &call.room.services.counter, call.page().room());
            let omitted = tail.min(total) - lines.len();
            let note = match self.find {
                _ if omitted > 0 => {
                    Some(Note::new(format!("{} did not fit", text::counted(omitted, "earlier line"))))
                }
                None if total == 0 => Some(Note::new(format!("{} has printed nothing", self.name))),
                Some(_) if total == 0 => Some(Note::new("no line matches")),
                Some(_) if total > tail => Some(
                    Note::new(format!("the last {tail} of {total} lines that match"))
                        .with_remedy(Remedy::repeat("all", "tail", total)),
                ),
                _ => None,
            };
            Ok(Reply::new(lines.join("\n"), LogLines { lines, omitted }).with_notes(note))
        })
        .await
    }
}

//! The latest console messages, whole and within bounds.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::browser::diagnostics::ConsoleMessage;

const MAX_MESSAGES: usize = 1000;
const MAX_BYTES: usize = 8 << 20;

#[derive(Debug, Clone)]
pub(in crate::browser) struct Logged {
    pub id: u64,
    pub message: ConsoleMessage,
    /// The frames of the console's callers, innermost first.
    pub callers: Vec<String>,
    /// The id of the browser's last request when it came. A script that was loaded later is another one.
    pub after_request: u64,
    /// Its tab's channel, for as long as that shows its page.
    pub channel: Option<Arc<str>>,
}

impl Logged {
    fn size(&self) -> usize {
        self.message.text.len() + self.callers.iter().map(String::len).sum::<usize>()
    }
}

#[derive(Debug, Default)]
pub(in crate::browser) struct ConsoleLog {
    pub messages: VecDeque<Logged>,
    pub dropped: usize,
    last_id: u64,
    size: usize,
}

impl ConsoleLog {
    pub(super) fn push(
        &mut self,
        channel: &Arc<str>,
        message: ConsoleMessage,
        callers: Vec<String>,
        after_request: u64,
    ) {
        if let Some(last) = self.messages.back_mut().filter(|last| last.channel.as_ref() == Some(channel))
            && (&last.message.level, &last.message.text) == (&message.level, &message.text)
        {
            last.message.count += message.count;
            return;
        }
        self.last_id += 1;
        let logged =
            Logged { id: self.last_id, message, callers, after_request, channel: Some(Arc::clone(channel)) };
        self.size += logged.size();
        self.messages.push_back(logged);
        while self.messages.len() > MAX_MESSAGES || self.size > MAX_BYTES {
            // A page's chatter does not push its errors out, unless they fill half of the log.
            let older = self.messages.iter().take(self.messages.len().div_ceil(2)).enumerate();
            let least =
                older.min_by_key(|(_, logged)| logged.message.importance()).map_or(0, |(index, _)| index);
            let Some(gone) = self.messages.remove(least) else { break };
            self.size -= gone.size();
            self.dropped += gone.message.count;
        }
    }

    pub(super) fn leave_page(&mut self, channel: &str) {
        for logged in &mut self.messages {
            logged.channel.take_if(|own| **own == *channel);
        }
    }
}

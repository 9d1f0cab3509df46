//! How many MCP connections each agent has, so that it is ended with its last one.

use std::collections::HashMap;

use parking_lot::Mutex;

#[derive(Debug, Default)]
pub struct Attachments(Mutex<HashMap<(String, String), usize>>);

impl Attachments {
    pub fn attach(&self, room_id: &str, agent: &str) {
        *self.0.lock().entry((room_id.into(), agent.into())).or_default() += 1;
    }

    /// Returns whether that was the agent's last connection.
    pub fn detach(&self, room_id: &str, agent: &str) -> bool {
        let (mut counts, key) = (self.0.lock(), (room_id.into(), agent.into()));
        let left = counts.remove(&key).unwrap_or_default().saturating_sub(1);
        if left > 0 {
            counts.insert(key, left);
        }
        left == 0
    }
}

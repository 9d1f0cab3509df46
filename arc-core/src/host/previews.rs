//! The operator's side of a room's preview targets.

use super::Room;
use crate::error::Result;
use crate::preview::LogFollower;
use crate::room::previews::Target;

impl Room {
    /// The room's preview targets, by name.
    pub fn targets(&self) -> Vec<Target> {
        self.state.previews.targets()
    }

    /// A target's last `tail` log lines, oldest first. Unlike an agent's, they are not cut to a reply's size.
    pub fn target_logs(&self, name: &str, tail: usize) -> Result<Vec<String>> {
        Ok(self.state.previews.logs(name)?.tail(tail).lines)
    }

    /// A target's last `tail` log lines, and then each new one until the target is removed.
    ///
    /// ```no_run
    /// # async fn example(room: arc_core::Room) -> arc_core::Result<()> {
    /// let mut logs = room.follow_logs("web", 10)?;
    /// while let Some(lines) = logs.next().await {
    ///     lines.iter().for_each(|line| println!("{line}"));
    /// }
    /// # Ok(()) }
    /// ```
    pub fn follow_logs(&self, name: &str, tail: usize) -> Result<LogFollower> {
        Ok(self.state.previews.logs(name)?.follow(tail))
    }

    /// Stops a target and removes it. Returns when every process that it started has gone.
    pub async fn stop_target(&self, name: &str) -> Result<()> {
        Ok(self.state.previews.stop(name).await?)
    }
}

//! The operator's side of browser sessions.

use super::{Agent, Host, Room};
use crate::browser::BrowserInstall;
use crate::error::{Code, Error, Remedy, Result};
use crate::room::sessions::SessionStatus;

impl Room {
    /// The room's browser sessions, starting ones included, by agent.
    pub fn sessions(&self) -> Vec<SessionStatus> {
        self.state.sessions.list()
    }

    /// Closes an agent's browser session, and returns when its processes have gone. Fails with
    /// `no_session` if it has none.
    pub async fn close_session(&self, agent: &str) -> Result<()> {
        let agent = Agent::shown_name(agent);
        if self.state.sessions.close(&agent).await {
            return Ok(());
        }
        Err(Error::new(Code::NoSession, format!("{agent} has no browser session in this room"))
            .with_remedy(Remedy::operator("list those who have one", "arc session list")))
    }
}

impl Host {
    /// Finds the browser and its driver as a session would, with this process's environment.
    ///
    /// Fails with `browser_missing`, and a hint that says how to fix it, if either is absent or
    /// their major versions differ.
    pub async fn check_browser(&self) -> Result<BrowserInstall> {
        Ok(self.rooms.services.browsers.config.builder.check().await?)
    }
}

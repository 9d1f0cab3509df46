use std::sync::Arc;

use tokio::sync::mpsc;

use super::command::Command;
use super::error::{Error, ErrorKind};
use super::lifecycle::Lifecycle;
use super::logs::Logs;
use super::ports::PortClaims;
use super::server::Server;
use super::shared::Shared;
use crate::mask::Masker;
use crate::policy::FullAccess;
use crate::seal::Seal;

/// Starts servers under a permit. It is cheap to make and to clone, and its servers outlive it.
#[derive(Debug, Clone)]
pub struct Supervisor {
    permit: FullAccess,
    ports: PortClaims,
    masker: Option<Masker>,
    seal: Option<Seal>,
}

impl Supervisor {
    /// A supervisor whose servers may do all that this process's user may. Revoking the permit stops them.
    pub fn new(permit: &FullAccess) -> Self {
        Self { permit: permit.clone(), ports: PortClaims::default(), masker: None, seal: None }
    }

    /// Confines its servers to the seal. Each is still reached at its port on this machine's loopback.
    ///
    /// A command's folder must be one that the seal has. Of the variables that it inherits, it keeps those that
    /// toolchains need.
    #[must_use]
    pub fn seal(self, seal: &Seal) -> Self {
        Self { seal: Some(seal.clone()), ..self }
    }

    /// Keeps its servers off the ports of every other supervisor that is given these claims. By default
    /// they only keep off each other's.
    #[must_use]
    pub fn port_claims(self, claims: &PortClaims) -> Self {
        Self { ports: claims.clone(), ..self }
    }

    /// Teaches `masker` the secrets in each command's [`env`](Command::env) and the passwords in its
    /// arguments' URLs, and applies it to logs and statuses. By default nothing is masked.
    #[must_use]
    pub fn masker(self, masker: &Masker) -> Self {
        Self { masker: Some(masker.clone()), ..self }
    }

    /// Starts a server, and returns once it is healthy.
    ///
    /// A start that fails leaves no process. Dropping the future stops the server.
    pub async fn start(&self, command: Command) -> Result<Server, Error> {
        let server = self.spawn(command)?;
        server.ready().await?;
        Ok(server)
    }

    /// Begins to start a server, and returns at once. [`Server::ready`] tells how that ends.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    pub fn spawn(&self, mut command: Command) -> Result<Server, Error> {
        command.validate()?;
        // A restart must find the same folder, wherever this process has gone meanwhile.
        command.cwd = std::path::absolute(&command.cwd)
            .map_err(|cause| Error::from(ErrorKind::NoFolder(command.cwd.clone())).caused_by(cause))?;
        command.seal.clone_from(&self.seal);
        let claim = self.ports.claim(command.port)?;
        let hold = self.permit.hold().map_err(|_| ErrorKind::Revoked)?;
        if let Some(masker) = &self.masker {
            command.argv.iter().for_each(|word| masker.add_variable("", &word.to_string_lossy()));
            for (name, value) in &command.env {
                masker.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
            }
        }
        let masker = self.masker.clone().unwrap_or_default();
        let shared = Arc::new(Shared::new(command, Logs::new(masker.clone()), self.permit.clone()));
        let (restarts, requests) = mpsc::unbounded_channel();
        let lifecycle = Lifecycle::new(Arc::clone(&shared), masker, self.ports.clone(), claim, hold);
        tokio::spawn(lifecycle.run(requests));
        Ok(Server { shared, restarts })
    }
}

//! One agent: it picks a job, does it through the command line, and accounts for every refusal.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_core::{Code, Envelope, Error, Result};
use serde_json::{Value, json};

use super::jobs::Job;
use super::site::Site;
use super::{World, action_of};
use crate::static_server;

/// Longer than any deadline of Arc's own that these calls have.
const HANG: Duration = Duration::from_secs(150);

pub(super) struct Agent {
    pub world: Arc<World>,
    pub site: Arc<Site>,
    pub name: String,
    /// For a server that only this agent uses, which has the agent's name.
    pub port: u16,
    /// A word that only this agent uses, and only for its present job.
    pub word: String,
}

pub(super) async fn work(world: Arc<World>, site: Arc<Site>, seed: u64, port: u16) {
    let mut agent = Agent { world, site, name: format!("agent{seed}"), port, word: String::new() };
    let mut random = fastrand::Rng::with_seed(seed);
    for number in 0.. {
        // However slow the machine, each kind of job is done to its end once in each room.
        let owed = agent.site.owed.lock().unwrap().pop_front();
        if owed.is_none() && Instant::now() > agent.world.end {
            return;
        }
        let (job, began) = (owed.unwrap_or_else(|| random.choice(Job::ALL).unwrap()), Instant::now());
        agent.word = format!("zq{seed}x{number}x");
        match job.run(&agent).await {
            Ok(()) => agent.world.jobs.add(&format!("{job:?}")),
            Err(error) => {
                agent.excuse(job, began, &error);
                agent.site.owed.lock().unwrap().extend(owed);
            }
        }
        if !job.excuses().is_empty() {
            agent.tidy().await.unwrap_or_else(|error| agent.excuse(job, began, &error));
        }
        tokio::time::sleep(Duration::from_millis(random.u64(..600))).await;
    }
}

impl Agent {
    pub(super) async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let mut command =
            self.world.arc.command(&["--json", "--as", &self.name, "call", tool, &arguments.to_string()]);
        command.current_dir(self.site.folder.path());
        let output =
            tokio::time::timeout(HANG, tokio::process::Command::from(command).kill_on_drop(true).output())
                .await;
        let output = output.unwrap_or_else(|_| panic!("{tool} {arguments} hangs")).unwrap();
        let reply = serde_json::from_slice::<Envelope>(&output.stdout).unwrap().into_result();
        let reply =
            reply.map_err(|error| Error::new(error.code(), format!("{tool} {arguments:.300}: {error}")))?;
        self.world.answers.add(&action_of(tool, &arguments));
        Ok(reply.data)
    }

    /// Has the work folder served, and gives its URL.
    pub(super) async fn serve(&self, name: &str, port: u16) -> Result<String> {
        let (cwd, argv) = (self.site.folder.path(), static_server(port));
        let register = json!({"action": "register", "name": name, "cwd": cwd, "argv": argv, "port": port});
        let target = self.call("arc_preview_target", register).await?;
        assert_eq!(target["url"], format!("http://127.0.0.1:{port}/"));
        Ok(target["url"].as_str().unwrap().to_owned())
    }

    /// Closes its browser and stops its own server, if it has them.
    pub(super) async fn tidy(&self) -> Result<()> {
        self.call("arc_browser_close", json!({})).await?;
        match self.call("arc_preview_target", json!({"action": "stop", "name": self.name})).await {
            Err(error) if error.code() != Code::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// There are more agents than browser sessions. Any other refusal needs a fault to explain it.
    fn excuse(&self, job: Job, began: Instant, error: &Error) {
        let has_cause = error.code() == Code::SessionLimit || self.world.disruptions.any_since(began);
        assert!(has_cause && job.excuses().contains(&error.code()), "{job:?} got {}: {error}", error.code());
        self.world.refusals.add(error.code().as_str());
    }
}

//! One agent: it picks a job, does it through the command line, and checks every answer.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use arc_core::Code::{self, *};
use arc_core::Envelope;
use base64::Engine;
use serde_json::{Value, json};

use super::{Site, World};
use crate::static_server;

/// Longer than any deadline of Arc's own that these calls have.
const HANG: Duration = Duration::from_secs(150);

/// What the faults may rightly cause. Everything else must always work.
const SERVER_REFUSALS: &[Code] = &[FullAccessRequired, StartFailed, NotFound];
const BROWSER_REFUSALS: &[Code] =
    &[FullAccessRequired, SessionLimit, NavigationFailed, BrowserCrashed, NoSession, Timeout];

struct Agent {
    world: Arc<World>,
    site: Arc<Site>,
    name: String,
    /// A word that only this agent uses, and only for its present job.
    word: String,
}

pub(super) async fn work(world: Arc<World>, site: Arc<Site>, seed: u64) {
    let mut agent = Agent { world, site, name: format!("agent{seed}"), word: String::new() };
    let mut random = fastrand::Rng::with_seed(seed);
    for job in 0.. {
        // However slow the machine, each kind of job is done once.
        if job >= 4 && Instant::now() > agent.world.end {
            return;
        }
        agent.word = format!("zq{seed}x{job}x");
        match if job < 4 { (job + seed) % 4 } else { random.u64(..4) } {
            0 => agent.documents().await,
            1 => agent.history().await,
            2 => agent.evidence().await,
            _ => {
                agent.browse().await;
                agent.try_call("arc_browser_close", json!({}), BROWSER_REFUSALS).await;
            }
        }
        tokio::time::sleep(Duration::from_millis(random.u64(..600))).await;
    }
}

impl Agent {
    async fn try_call(&self, tool: &str, arguments: Value, excused: &[Code]) -> Option<Value> {
        let mut command =
            self.world.arc.command(&["--json", "--as", &self.name, "call", tool, &arguments.to_string()]);
        command.current_dir(self.site.folder.path());
        let output =
            tokio::time::timeout(HANG, tokio::process::Command::from(command).kill_on_drop(true).output())
                .await;
        let output = output.unwrap_or_else(|_| panic!("{tool} {arguments} hangs")).unwrap();
        match serde_json::from_slice::<Envelope>(&output.stdout).unwrap().into_result() {
            Ok(reply) => {
                self.world.answers.add(tool);
                Some(reply.data)
            }
            Err(error) => {
                assert!(excused.contains(&error.code()), "{tool} {arguments} got {}: {error}", error.code());
                self.world.refusals.add(error.code().as_str());
                None
            }
        }
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments, &[]).await.unwrap()
    }

    /// Each call must see the write that came just before it.
    async fn documents(&self) {
        let (path, word) = (format!("{}.md", self.name), &self.word);
        self.site.folder.write(&path, format!("# {word}\n\nIt says {word} now.\n"));
        assert_eq!(self.call("search_documents", json!({ "query": word })).await["hits"][0]["path"], path);
        assert_eq!(self.call("search_text", json!({ "text": word })).await["total"], 2);
        assert_eq!(
            self.call("list_files", json!({ "path": path })).await["files"][0]["headings"][0]["text"],
            *word
        );
        assert_eq!(
            self.call("read_file", json!({ "path": path })).await["lines"][0]["text"],
            format!("# {word}")
        );
        let quotes = json!({"quotes": [{"path": path, "line": 3, "text": format!("says {word}")}]});
        assert_eq!(self.call("check_quotes", quotes).await["results"][0]["status"], "exact");
    }

    async fn history(&self) {
        let landed = self.site.entries.load(Ordering::SeqCst);
        let newest = self.call("git_log", json!({"path": "log.md", "limit": 5})).await["commits"][0].take();
        let (commit, entry) = (&newest["hash"], newest["subject"].as_str().unwrap());
        assert!(entry["entry ".len()..].parse::<u64>().unwrap() >= landed, "{entry} is older than {landed}");
        let shown = self.call("show_commit", json!({"commit": commit, "path": "log.md"})).await;
        assert!(shown["files"][0]["patch"].as_str().unwrap().contains(&format!("+{entry}")));
        assert_eq!(
            self.call("file_at_commit", json!({"commit": commit, "path": "log.md"})).await["lines"][0]["text"],
            entry
        );
        let found = self.call("search_history", json!({ "text": entry })).await;
        assert!(found["commits"].as_array().unwrap().iter().any(|found| found["hash"] == *commit));
    }

    async fn evidence(&self) {
        // One pixel, and then a comment that makes the bytes unlike any others.
        let head = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0!\xfe";
        let gif = [&head[..], &[self.word.len() as u8], self.word.as_bytes(), b"\0;"].concat();
        let data = base64::engine::general_purpose::STANDARD.encode(gif);
        let put = json!({"action": "put", "data_base64": data, "alt": "A pixel", "request_id": self.word});
        let (receipt, again) =
            (self.call("arc_artifact", put.clone()).await, self.call("arc_artifact", put).await);
        assert_eq!((&again["artifact_id"], &again["replayed"]), (&receipt["artifact_id"], &json!(true)));
        self.call("arc_ui_command", json!({"verb": "open_artifact", "artifact_id": receipt["artifact_id"]}))
            .await;
        self.site.receipts.lock().unwrap().push(receipt);
    }

    /// Gives up at the first refusal.
    async fn browse(&self) -> Option<()> {
        let Site { folder, port, receipts, .. } = &*self.site;
        let site = json!({"action": "register", "name": "site", "cwd": folder.path(), "argv": static_server(*port), "port": port});
        let target = self.try_call("arc_preview_target", site, SERVER_REFUSALS).await?;
        self.try_call("arc_preview_target", json!({"action": "logs", "name": "site"}), SERVER_REFUSALS)
            .await?;

        let browser = async |tool: &str, arguments| self.try_call(tool, arguments, BROWSER_REFUSALS).await;
        let page = browser("arc_browser_open", json!({"url": target["url"]})).await?;
        let typing = json!({"action": "type", "ref": reference(&page, "textbox"), "text": self.word});
        browser("arc_browser_act", typing).await?;
        let page = browser("arc_browser_snapshot", json!({"find": "Add"})).await?;
        let page =
            browser("arc_browser_act", json!({"action": "click", "ref": reference(&page, "button")})).await?;
        assert!(page["snapshot"].as_str().unwrap().contains(&format!("Saved: {}", self.word)), "{page}");
        let receipt = browser("arc_browser_screenshot", json!({"alt": "One note"})).await?;
        receipts.lock().unwrap().push(receipt);
        Some(())
    }
}

fn reference(page: &Value, role: &str) -> String {
    let line = page["snapshot"]
        .as_str()
        .and_then(|tree| tree.lines().find(|line| line.trim_start().starts_with(role)));
    let found = line.and_then(|line| line.split(' ').find(|word| word.starts_with("@e")));
    found.unwrap_or_else(|| panic!("no {role} in {page}")).to_owned()
}

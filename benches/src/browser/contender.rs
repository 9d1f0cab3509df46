//! The same few steps in each contender's own words, each by the quickest way that it offers.

use std::process::Command;
use std::time::{Duration, Instant};

use arc_tests::browser::on_path;
use serde_json::{Value, json};

use super::mcp::Client;
use super::stage::Stage;
use crate::run_quietly;

const DEADLINE: Duration = Duration::from_secs(60);
/// Lets a browser that was closed finish going before the next contender is timed.
const SETTLE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    ArcMcp,
    ArcCli,
    /// `arc mcp` on `chromium-headless-shell`.
    ArcShell,
    Playwright,
    /// With no code and no snapshot in its replies, and no pause after an action.
    PlaywrightTuned,
    DevTools,
    AgentBrowser,
}

pub(super) struct Contender<'a> {
    pub kind: Kind,
    stage: &'a Stage,
    /// Those without one run a process for each step.
    client: Option<Client>,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ArcMcp | Self::ArcCli | Self::ArcShell => "Arc",
            Self::Playwright => "Playwright MCP",
            Self::PlaywrightTuned => "Playwright MCP, tuned",
            Self::DevTools => "Chrome DevTools MCP",
            Self::AgentBrowser => "agent-browser",
        }
    }

    /// The ref of the last node whose line holds `words`.
    pub(super) fn last_ref(self, snapshot: &str, words: &str) -> String {
        let mark = match self {
            Self::Playwright | Self::PlaywrightTuned | Self::AgentBrowser => "ref=",
            Self::DevTools => "uid=",
            _ => " @",
        };
        let mut lines = snapshot.lines().rev().filter(|line| line.contains(words));
        let (_, rest) =
            lines.find_map(|line| line.split_once(mark)).unwrap_or_else(|| panic!("no {words}: {snapshot}"));
        rest.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '_').collect()
    }

    pub(super) fn start(self, stage: &Stage) -> Contender<'_> {
        let serve = |command: &mut Command| Some(Client::start(command));
        let peer = |name, flags: &[&str]| {
            serve(
                stage.node_program(name).args(["--headless", "--isolated"]).args(flags).arg(&stage.chromium),
            )
        };
        let client = match self {
            Self::ArcMcp => serve(stage.arc_command("mcp").arg("mcp")),
            Self::ArcShell => serve(
                stage.arc_command("mcp").env("ARC_CHROME", on_path("chromium-headless-shell")).arg("mcp"),
            ),
            Self::Playwright => peer("playwright-mcp", &["--executable-path"]),
            Self::PlaywrightTuned => peer(
                "playwright-mcp",
                &["--codegen=none", "--snapshot-mode=none", "--timeout-settle=0", "--executable-path"],
            ),
            Self::DevTools => peer(
                "chrome-devtools-mcp",
                &["--no-usage-statistics", "--no-performance-crux", "--executablePath"],
            ),
            Self::ArcCli | Self::AgentBrowser => None,
        };
        Contender { kind: self, stage, client }
    }
}

impl Contender<'_> {
    /// The first snapshot of the page that shows `text`.
    pub(super) fn open(&mut self, url: &str, text: &str) -> String {
        let reply = self.navigate(url);
        self.until(reply, |page| page.contains(text))
    }

    /// `reply` if it shows what is wanted, or else the first snapshot that does.
    pub(super) fn until(&mut self, mut reply: String, shows: impl Fn(&str) -> bool) -> String {
        let began = Instant::now();
        while !shows(&reply) {
            assert!(began.elapsed() < DEADLINE, "{:?} never showed the result: {reply:.4000}", self.kind);
            reply = self.snapshot();
        }
        reply
    }

    pub(super) fn navigate(&mut self, url: &str) -> String {
        match self.kind {
            Kind::Playwright | Kind::PlaywrightTuned => self.call("browser_navigate", json!({"url": url})),
            Kind::DevTools => self.call("navigate_page", json!({"pageId": 1, "url": url})),
            Kind::AgentBrowser => self.shell(&["open", url]),
            _ => self.call("arc_browser_open", json!({"url": url})),
        }
    }

    pub(super) fn snapshot(&mut self) -> String {
        match self.kind {
            Kind::Playwright | Kind::PlaywrightTuned => self.call("browser_snapshot", json!({})),
            Kind::DevTools => self.call("take_snapshot", json!({"pageId": 1})),
            Kind::AgentBrowser => self.shell(&["snapshot"]),
            _ => self.call("arc_browser_snapshot", json!({})),
        }
    }

    /// A snapshot that needs no cursor. Arc's would otherwise be short only for being cut.
    pub(super) fn full_snapshot(&mut self) -> String {
        let snapshot = self.snapshot();
        assert!(
            self.kind != Kind::ArcMcp || arc_tests::tokens(&snapshot) < 4500,
            "the page may have been cut"
        );
        snapshot
    }

    pub(super) fn find(&mut self, text: &str) -> String {
        match self.kind {
            Kind::Playwright | Kind::PlaywrightTuned => self.call("browser_find", json!({"text": text})),
            _ => self.call("arc_browser_snapshot", json!({"find": text})),
        }
    }

    /// Types into a field and presses Enter.
    pub(super) fn submit(&mut self, field: &str, text: &str) {
        match self.kind {
            Kind::Playwright | Kind::PlaywrightTuned => {
                self.call("browser_type", json!({"target": field, "text": text, "submit": true}))
            }
            Kind::DevTools => {
                self.call("fill", json!({"pageId": 1, "uid": field, "value": text}));
                self.call("press_key", json!({"pageId": 1, "key": "Enter"}))
            }
            Kind::AgentBrowser => self.shell(&["batch", &format!("fill @{field} {text:?}"), "press Enter"]),
            _ => {
                self.call(
                    "arc_browser_act",
                    json!({"action": "type", "ref": format!("@{field}"), "text": text}),
                );
                self.call("arc_browser_act", json!({"action": "press", "key": "Enter"}))
            }
        };
    }

    /// Clicks, and returns a snapshot from the same call.
    pub(super) fn click(&mut self, target: &str) -> String {
        match self.kind {
            Kind::Playwright | Kind::PlaywrightTuned => self.call("browser_click", json!({"target": target})),
            Kind::DevTools => {
                self.call("click", json!({"pageId": 1, "uid": target, "includeSnapshot": true}))
            }
            Kind::AgentBrowser => self.shell(&["batch", &format!("click @{target}"), "snapshot"]),
            _ => self.call("arc_browser_act", json!({"action": "click", "ref": format!("@{target}")})),
        }
    }

    /// The reply, or the snapshot that it names.
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.reply(tool, arguments);
        self.snapshot_file(&reply).unwrap_or(reply)
    }

    pub(super) fn reply(&mut self, tool: &str, arguments: Value) -> String {
        match &mut self.client {
            Some(client) => client.call(tool, arguments),
            None => run_quietly(self.stage.arc_command("cli").args(["call", tool, &arguments.to_string()])),
        }
    }

    /// After an action Playwright leaves its snapshot in a file, which is quicker to read than to ask for.
    pub(super) fn snapshot_file(&self, reply: &str) -> Option<String> {
        let (file, _) = reply.split_once("[Snapshot](")?.1.split_once(')')?;
        Some(std::fs::read_to_string(self.stage.work_folder().join(file)).unwrap())
    }

    pub(super) fn shell(&self, words: &[&str]) -> String {
        run_quietly(self.stage.agent_browser().args(words))
    }
}

impl Drop for Contender<'_> {
    fn drop(&mut self) {
        self.client = None;
        let stop = |state| self.stage.arc_command(state).args(["daemon", "stop"]).output().map(drop);
        _ = match self.kind {
            Kind::ArcMcp | Kind::ArcShell => stop("mcp"),
            Kind::ArcCli => stop("cli"),
            Kind::AgentBrowser => self.stage.agent_browser().arg("close").output().map(drop),
            Kind::Playwright | Kind::PlaywrightTuned | Kind::DevTools => Ok(()),
        };
        std::thread::sleep(SETTLE);
    }
}

//! What a model reads to do the Django job when it does not know the pages.

use std::time::Duration;

use arc_tests::tokens;
use serde_json::{Value, json};

use super::contender::{Contender, Kind};
use super::django::{Control, Django, Form, JOB};
use super::stage::Stage;
use crate::{Bound, Figure, Row};

/// Given free after each form, so that on a busy machine nobody pays for a page twice.
const PAGE_LOAD: Duration = Duration::from_secs(2);

pub(super) fn rows(stage: &Stage, django: &Django) -> Vec<Row> {
    let cost = |kind: Kind, view| {
        let mut model = Model { contender: kind.start(stage), view, read: Vec::new() };
        let page = JOB.iter().fold(model.open(&django.url("")), |page, form| model.submit(&page, form));
        assert!(Django::lists_the_user(&page), "{kind:?}: {page}");
        django.check_and_reset();
        Figure::Tokens(model.read.iter().map(|reply| tokens(reply)).sum())
    };
    let [brief, changes] = ["brief", "changes"].map(|view| cost(Kind::ArcMcp, view));
    let peers = [
        (Kind::Playwright, Bound::AtMost(0.2)),
        (Kind::PlaywrightTuned, Bound::Below(1.0)),
        (Kind::DevTools, Bound::Below(1.0)),
        (Kind::AgentBrowser, Bound::Below(1.0)),
    ];
    let peers = peers.map(|(peer, bound)| (peer.name(), cost(peer, ""), bound));
    let rows = [("brief", brief), ("changes", changes)].map(|(view, arc)| {
        let what = format!("Tokens for the Django job, `view: {view}`");
        peers.map(|(peer, theirs, bound)| Row::new(&what, arc, peer, theirs, bound))
    });
    rows.into_iter().flatten().collect()
}

/// Acts only on what it has read, and reads each page once.
struct Model<'a> {
    contender: Contender<'a>,
    /// Arc's.
    view: &'static str,
    read: Vec<String>,
}

impl Model<'_> {
    fn open(&mut self, url: &str) -> String {
        match self.contender.kind {
            Kind::Playwright | Kind::PlaywrightTuned => {
                self.playwright("browser_navigate", json!({"url": url}))
            }
            Kind::DevTools => {
                self.call("navigate_page", json!({"pageId": 1, "url": url}));
                self.call("take_snapshot", json!({"pageId": 1}))
            }
            Kind::AgentBrowser => self.batch(vec![format!("open {url}")]),
            _ => self.call("arc_browser_open", json!({"url": url})),
        }
    }

    /// Returns the next page.
    fn submit(&mut self, page: &str, form: &Form) -> String {
        let kind = self.contender.kind;
        let target = |control: Control| kind.last_ref(page, &control.words());
        match kind {
            Kind::Playwright | Kind::PlaywrightTuned => {
                if !form.fields.is_empty() {
                    self.call("browser_fill_form", form.playwright_fields(target));
                }
                self.playwright("browser_click", json!({"target": target(form.button)}))
            }
            Kind::DevTools => {
                let field = |&(field, value)| json!({"uid": target(field), "value": value});
                let elements: Vec<_> = form.fields.iter().map(field).collect();
                if !elements.is_empty() {
                    self.call("fill_form", json!({"pageId": 1, "elements": elements}));
                }
                self.call("click", json!({"pageId": 1, "uid": target(form.button), "includeSnapshot": true}))
            }
            Kind::AgentBrowser => {
                self.batch(form.agent_browser_commands(|control| format!("@{}", target(control))))
            }
            _ => {
                form.controls().for_each(|control| self.assert_was_shown(control));
                let mut steps = form.arc_steps();
                steps.push(json!({"action": "wait", "seconds": PAGE_LOAD.as_secs()}));
                self.call("arc_browser_steps", json!({"steps": steps, "view": self.view}))
            }
        }
    }

    /// A description needs no ref, so nothing else would stop it from naming what was never read.
    fn assert_was_shown(&self, control: Control) {
        let shows =
            |line: &str| line.contains(&control.words()) && line.contains(control.row.unwrap_or_default());
        assert!(
            self.read.iter().flat_map(|reply| reply.lines()).any(shows),
            "{}: {:#?}",
            control.words(),
            self.read
        );
    }

    /// An action, and then the snapshot: the file that the reply names, or else that of `main` alone.
    fn playwright(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments);
        match self.contender.snapshot_file(&reply) {
            Some(snapshot) => self.count(snapshot),
            None => {
                std::thread::sleep(PAGE_LOAD);
                self.call("browser_snapshot", json!({"target": "main"}))
            }
        }
    }

    fn batch(&mut self, commands: Vec<String>) -> String {
        let words: Vec<_> = ["batch"].into_iter().chain(commands.iter().map(String::as_str)).collect();
        self.count(self.contender.shell(&words));
        std::thread::sleep(PAGE_LOAD);
        self.contender.shell(&["wait", "main"]);
        self.count(self.contender.shell(&["snapshot", "-i", "-c", "-s", "main"]))
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.contender.reply(tool, arguments);
        self.count(reply)
    }

    fn count(&mut self, reply: String) -> String {
        self.read.push(reply.clone());
        reply
    }
}

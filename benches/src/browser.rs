//! Arc's browser tools beside Playwright MCP, Chrome DevTools MCP and agent-browser.
//! docs/benchmarks.md has the method.

mod changes;
mod contender;
mod django;
mod job_time;
mod job_tokens;
mod layout;
mod mcp;
mod server;
mod stage;
mod turns;

use std::collections::BTreeSet;
use std::time::Duration;

use arc_tests::browser::apps;
use arc_tests::{static_server, tokens};

use crate::{Bound, Figure, Row, Setup, timed};
use contender::{Contender, Kind};
use django::Django;
pub use layout::run as layout;
use server::Server;
use stage::Stage;
use turns::take_turns;

const PEERS: [Kind; 3] = [Kind::Playwright, Kind::DevTools, Kind::AgentBrowser];
const INPUT: &str = "What needs to be done?";
const CONTROLS: [&str; 7] = ["link", "button", "textbox", "searchbox", "checkbox", "radio", "combobox"];
const ALL: [Kind; 4] = [Kind::ArcMcp, PEERS[0], PEERS[1], PEERS[2]];

fn stage_and_site(setup: &Setup) -> (Stage, Server) {
    (Stage::new(setup), Server::start(apps::folder(), static_server))
}

/// The tokens of a small page's tree, and what it keeps of Chromium's.
pub fn sizes(setup: &Setup) -> Vec<Row> {
    let (stage, site) = stage_and_site(setup);
    let mut all = ALL.map(|kind| kind.start(&stage));
    let mut rows = size("TodoMVC", &mut all, &site.url(apps::TODOMVC[0]), INPUT);
    rows.extend(size("Swagger UI", &mut all, &site.url(apps::SWAGGER), apps::LAST_OPERATION));
    rows
}

/// The tokens of a job in Django's admin.
pub fn job_tokens(setup: &Setup) -> Vec<Row> {
    job_tokens::rows(&Stage::new(setup), &Django::serve())
}

/// The time of the same job.
pub fn job_time(setup: &Setup) -> Vec<Row> {
    job_time::rows(&Stage::new(setup), &Django::serve())
}

/// A click's changes beside the tree.
pub fn changes(setup: &Setup) -> Vec<Row> {
    let (stage, site) = stage_and_site(setup);
    changes::rows(&stage, &site, &Django::serve())
}

fn beside(what: &str, arc: Duration, peer: Kind, theirs: Duration, bound: Bound) -> Row {
    Row::new(what, Figure::Time(arc), peer.name(), Figure::Time(theirs), bound)
}

/// A row for each peer, of which the fastest sets the target.
fn beside_all(what: &str, arc: Duration, peers: [Duration; 3], bound: Bound) -> [Row; 3] {
    let bound_for = |time| if peers.iter().min() == Some(&time) { bound } else { Bound::None };
    std::array::from_fn(|index| beside(what, arc, PEERS[index], peers[index], bound_for(peers[index])))
}

/// From no process to the first tree.
pub fn start(setup: &Setup) -> Vec<Row> {
    let (stage, site) = stage_and_site(setup);
    let mut kinds = [Kind::ArcMcp, Kind::ArcShell, PEERS[0], PEERS[1], PEERS[2]];
    let [[arc, shell, peers @ ..]] = take_turns(5, &mut kinds, |kind, _| {
        let (_running, took) = timed(|| {
            let mut contender = kind.start(&stage);
            contender.open(&site.url(apps::TODOMVC[0]), INPUT);
            contender
        });
        [took]
    });
    let mut rows = Vec::from(beside_all("Start to first snapshot", arc, peers, Bound::AtMost(1.0)));
    let (shell, arc) = (Figure::Time(shell), Figure::Time(arc));
    rows.push(Row::new(
        "Start to first snapshot, headless shell",
        shell,
        "Arc on Chromium",
        arc,
        Bound::None,
    ));
    rows
}

/// A click, and the tree after it.
pub fn click(setup: &Setup) -> Vec<Row> {
    let (stage, site) = stage_and_site(setup);
    let mut players = [Kind::ArcMcp, Kind::ArcCli, PEERS[0], PEERS[1], PEERS[2]].map(|kind| {
        let mut contender = kind.start(&stage);
        let page = contender.open(&site.url(apps::TODOMVC[0]), INPUT);
        contender.submit(&contender.kind.last_ref(&page, "textbox"), "Buy milk");
        let page = contender.until(String::new(), |page| plain(page).contains("1 item left"));
        (contender, page)
    });
    let [[arc, arc_cli, playwright, devtools, agent_browser]] =
        take_turns(21, &mut players, |(player, page), round| {
            let (checkbox, result) =
                (player.kind.last_ref(page, "checkbox"), ["0 items left", "1 item left"][round % 2]);
            // The item's colour fades for 400 ms, which would take processor time from the next contender.
            std::thread::sleep(std::time::Duration::from_millis(500));
            let (next, took) = timed(|| {
                let reply = player.click(&checkbox);
                player.until(reply, |page| plain(page).contains(result))
            });
            *page = next;
            [took]
        });
    let what = "Click and snapshot, TodoMVC";
    vec![
        beside(what, arc, Kind::Playwright, playwright, Bound::AtMost(0.25)),
        beside(what, arc, Kind::DevTools, devtools, Bound::AtMost(0.25)),
        beside(
            &format!("{what}, from a shell"),
            arc_cli,
            Kind::AgentBrowser,
            agent_browser,
            Bound::AtMost(1.5),
        ),
    ]
}

/// Reading and searching the standard library's `Vec` page.
pub fn long_page(setup: &Setup) -> Vec<Row> {
    const SUMMARY: &str = "A contiguous growable array type";
    let (stage, site) = stage_and_site(setup);
    let mut all = ALL.map(|kind| kind.start(&stage));
    let [[arc, peers @ ..], [arc_opening, peers_opening @ ..]] = take_turns(3, &mut all, |contender, _| {
        contender.navigate(&site.url("blank.html"));
        let (reply, loading) = timed(|| contender.navigate(&site.url(apps::VEC)));
        let (_, snapshot) = timed(|| contender.until(String::new(), |page| page.contains(SUMMARY)));
        [snapshot, if reply.contains(SUMMARY) { loading } else { loading + snapshot }]
    });
    let mut rows = Vec::from(beside_all("First snapshot of the `Vec` page", arc, peers, Bound::AtMost(0.25)));
    rows.extend(beside_all(
        "Opening the `Vec` page, to its first tree",
        arc_opening,
        peers_opening,
        Bound::None,
    ));

    let [arc, playwright] = [0, 1].map(|index| {
        let found = all[index].find("retain_mut");
        assert!(!all[index].kind.last_ref(&found, "link \"retain_mut\"").is_empty());
        Figure::Tokens(tokens(&found))
    });
    let what = "Finding `retain_mut` on the `Vec` page";
    rows.push(Row::new(what, arc, "limit", Figure::Tokens(1000), Bound::Below(1.0)));
    rows.push(Row::new(what, arc, Kind::Playwright.name(), playwright, Bound::None));
    rows
}

fn size(app: &str, all: &mut [Contender; 4], url: &str, ready: &str) -> Vec<Row> {
    let [arc, peers @ ..] = all.each_mut().map(|contender| {
        contender.open(url, ready);
        // What the app adds after its first paint should be there for every contender.
        std::thread::sleep(Duration::from_secs(1));
        contender.snapshot();
        contender.full_snapshot()
    });
    let count = |snapshot: &str| Figure::Tokens(tokens(snapshot));
    let row = |(peer, theirs): (Kind, &String)| {
        Row::new(format!("Tokens for {app}"), count(&arc), peer.name(), count(theirs), Bound::Below(1.0))
    };
    let mut rows: Vec<_> = PEERS.into_iter().zip(&peers).map(row).collect();
    let [_, tree, _] = &peers;
    for (what, share) in [("Words", words_kept(&arc, tree)), ("Controls", controls_kept(&arc, tree))] {
        let (kept, whole) = (Figure::Percent(share * 100.0), Figure::Percent(100.0));
        rows.push(Row::new(
            format!("{what} kept of {app}"),
            kept,
            "Chromium's tree",
            whole,
            Bound::AtLeast(1.0),
        ));
    }
    rows
}

/// The share of the distinct words in the tree's names and texts that Arc shows.
fn words_kept(arc: &str, tree: &str) -> f64 {
    let names = tree.lines().filter_map(|line| line.split('"').nth(1));
    let words: BTreeSet<_> = names.flat_map(|name| name.split(|c: char| !c.is_alphanumeric())).collect();
    let lost: Vec<_> = words.iter().filter(|word| !arc.contains(**word)).collect();
    if !lost.is_empty() {
        eprintln!("words that Arc's snapshot lacks: {lost:?}");
    }
    1.0 - lost.len() as f64 / words.len() as f64
}

/// The share of the tree's controls that have a ref in Arc's snapshot, counted role by role.
fn controls_kept(arc: &str, tree: &str) -> f64 {
    let count = |text: &str, role, position, mark| {
        text.lines()
            .filter(|line| line.split_whitespace().nth(position) == Some(role) && line.contains(mark))
            .count()
    };
    let counts = CONTROLS.map(|role| (count(arc, role, 0, " @e"), count(tree, role, 1, "uid=")));
    let kept: usize = counts.iter().map(|(arc, tree)| arc.min(tree)).sum();
    kept as f64 / counts.iter().map(|(_, tree)| tree).sum::<usize>() as f64
}

/// TodoMVC's count with each contender's markup taken out, such as `strong [ref=e9]: "1"`.
fn plain(snapshot: &str) -> String {
    let words = snapshot.split([' ', '\n', '"']);
    words.filter(|word| ["0", "1", "item", "items", "left"].contains(word)).collect::<Vec<_>>().join(" ")
}

//! The layout sweep, on saved sites whose faults ReDeCheck's authors have labelled.

use std::collections::HashSet;
use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};

use arc_core::browser::FaultKind;
use arc_core::tools::{CloseBrowser, InspectLayout, LayoutFaults, ListedFault, OpenPage, Reply};
use arc_tests::browser::apps;
use arc_tests::{Fixture, Folder, static_server, tokens};

use super::server::Server;
use crate::{Bound, Figure, Row, Setup, median};

const SITES: [&str; 9] = [
    "BugMeNot",
    "CloudConvert",
    "Duolingo",
    "Pepfeed",
    "Days-Old",
    "Dictation",
    "Honey",
    "Mailinator",
    "Pocket",
];
const ROUNDS: usize = 3;

/// A line of faults.tsv.
struct Label {
    site: String,
    is_collision: bool,
    from: u32,
    to: u32,
}

impl Label {
    /// Whether a report is of its kind, at some of its widths.
    fn fits(&self, fault: &ListedFault) -> bool {
        let kinds: &[_] = if self.is_collision {
            &[FaultKind::Overlap]
        } else {
            &[FaultKind::Overflow, FaultKind::Clipped]
        };
        let whole = [[fault.from_width, fault.to_width]];
        let ranges = if fault.ranges.is_empty() { &whole[..] } else { &fault.ranges };
        kinds.contains(&fault.kind) && ranges.iter().any(|&[from, to]| from <= self.to && self.from <= to)
    }
}

/// How many labelled faults a sweep finds, what else it reports, and what it costs.
pub fn run(setup: &Setup) -> Vec<Row> {
    let (corpus, folder) = (setup.corpus("layout-pages").join("layout-pages"), apps::folder());
    symlink(&corpus, folder.join("sites")).unwrap();
    let labels = labels_in(&std::fs::read_to_string(corpus.join("faults.tsv")).unwrap());
    let server = Server::start(folder, static_server);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let fixture = runtime.block_on(async { Fixture::new(Folder::empty()).full().await });

    let sites = SITES.map(|site| (site, format!("sites/{site}/index.html")));
    let others = [("Swagger UI", apps::SWAGGER), ("Bootstrap", apps::BOOTSTRAP)];
    let (mut rows, mut found, mut paired, mut unlabelled, mut most_tokens) = (Vec::new(), 0, 0, 0, 0);
    for (name, path) in sites.into_iter().chain(others.map(|(name, path)| (name, path.to_owned()))) {
        let (reply, [opening, sweep]) = runtime.block_on(measure(&fixture, &server.url(&path)));
        eprintln!("{name}: {}", reply.text);
        let own: Vec<_> = labels.iter().filter(|label| label.site == name).collect();
        found += own.iter().filter(|label| reply.faults.iter().any(|fault| label.fits(fault))).count();
        paired += pairs(&own, &reply.faults, &mut HashSet::new());
        if own.is_empty() && SITES.contains(&name) {
            unlabelled += reply.faults.len() + reply.omitted;
        }
        most_tokens = most_tokens.max(tokens(&reply.text));
        let (what, peer) = (format!("A sweep of {name}"), "opening it in a new session");
        rows.push(Row::new(what, Figure::Time(sweep), peer, Figure::Time(opening), Bound::AtMost(2.0)));
    }
    let count = |count: usize| Figure::Count(count as u64);
    let all = count(labels.len());
    let totals = [
        Row::new("Labelled faults found", count(found), "labelled", all, Bound::AtLeast(0.8)),
        Row::new("The same, if a report counts for one label", count(paired), "labelled", all, Bound::None),
        Row::new(
            "Reports on the five other sites",
            count(unlabelled),
            "the limit",
            count(5),
            Bound::AtMost(1.0),
        ),
        Row::new(
            "The longest reply",
            Figure::Tokens(most_tokens),
            "the limit",
            Figure::Tokens(500),
            Bound::AtMost(1.0),
        ),
    ];
    totals.into_iter().chain(rows).collect()
}

/// The last sweep, and the median times of opening the page and of sweeping it.
async fn measure(fixture: &Fixture, url: &str) -> (Reply<LayoutFaults>, [Duration; 2]) {
    let (mut times, mut reply) = ([Vec::new(), Vec::new()], None);
    for _ in 0..ROUNDS {
        let began = Instant::now();
        fixture.agent.call(OpenPage::new(url)).await.unwrap();
        let opened = Instant::now();
        reply = Some(fixture.agent.call(InspectLayout::new()).await.unwrap());
        times[0].push(opened - began);
        times[1].push(opened.elapsed());
        fixture.agent.call(CloseBrowser::new()).await.unwrap();
    }
    (reply.unwrap(), times.map(median))
}

/// The most labels that can each have a report of their own.
fn pairs(labels: &[&Label], faults: &[ListedFault], taken: &mut HashSet<usize>) -> usize {
    let Some((label, rest)) = labels.split_first() else { return 0 };
    let mut most = pairs(rest, faults, taken);
    for (index, fault) in faults.iter().enumerate() {
        if label.fits(fault) && taken.insert(index) {
            most = most.max(1 + pairs(rest, faults, taken));
            taken.remove(&index);
        }
    }
    most
}

fn labels_in(table: &str) -> Vec<Label> {
    let label = |line: &str| {
        let [site, kind, from, to] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line:?}") };
        Label {
            site: site.into(),
            is_collision: kind == "collision",
            from: from.parse().unwrap(),
            to: to.parse().unwrap(),
        }
    };
    table.lines().skip(1).map(label).collect()
}

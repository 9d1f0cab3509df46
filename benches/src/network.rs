//! What it costs to record requests: a click's time, and the host's memory. docs/benchmarks.md has the method.

use std::time::{Duration, Instant};

use arc_core::FullAccess;
use arc_core::browser::{Browser, Expectation, Page};
use arc_core::tools::{Click, Expect, InspectRequest, ListRequests, OpenPage, RegisterTarget};
use arc_tests::browser::Site;
use arc_tests::{Fixture, Folder, free_port, static_server};
use tokio::runtime::Runtime;

use crate::{Bound, Figure, Row, Setup, median, resident_bytes};

const CLICKS: usize = 200;
const RESPONSES: usize = 2000;
const RESPONSE_BYTES: usize = 500_000;

/// A click that saves a form and loads three lists, in a browser that records requests and in one that does not.
pub fn click(_: &Setup) -> Vec<Row> {
    let rows: Vec<_> =
        (0..1000).map(|id| serde_json::json!({"id": id, "name": format!("Item {id}")})).collect();
    let page = "<!doctype html><button id=save>Save</button><p id=out></p><script>let saved = 0;
        save.onclick = async () => {
          await fetch('/echo/200', {method: 'POST', body: JSON.stringify({note: 'x'.repeat(2000)})}).then((it) => it.json());
          await Promise.all([1, 2, 3].map((page) => fetch('list.json?' + page).then((it) => it.json())));
          out.textContent = `Saved ${++saved} times`;
        }</script>";
    let folder = Folder::with(&[("index.html", page), ("list.json", &serde_json::to_string(&rows).unwrap())]);
    let [recording, not_recording] = Runtime::new().unwrap().block_on(async {
        let (site, permit) = (Site::serve(folder.path()).await, FullAccess::grant());
        let open = async |record| {
            let browser = Browser::builder().record_requests(record).launch(&permit).await.unwrap();
            (browser.open(site.url("index.html")).await.unwrap(), Vec::new())
        };
        let mut both: [(Page, Vec<Duration>); 2] = [open(true).await, open(false).await];
        for round in 1..=CLICKS {
            // Each goes first in turn.
            for which in [round % 2, 1 - round % 2] {
                let ((page, times), start) = (&mut both[which], Instant::now());
                page.click("button").await.unwrap();
                times.push(start.elapsed());
                page.expect(&Expectation::new().text(format!("Saved {round} times"))).await.unwrap();
            }
        }
        assert_eq!(both[0].0.requests().await.unwrap().requests.len(), 1 + 4 * CLICKS);
        assert!(both[1].0.requests().await.unwrap().requests.is_empty());
        both.map(|(_, times)| Figure::Time(median(times)))
    });
    vec![Row::new(
        "A click that makes four requests",
        recording,
        "not recording",
        not_recording,
        Bound::AtMost(1.1),
    )]
}

/// The most that this process grows by while a page loads 1 GB, and an agent then reads the last of it.
pub fn memory(_: &Setup) -> Vec<Row> {
    let page = format!(
        "<!doctype html><button id=load>Load</button><script>load.onclick = async () => {{
          for (let n = 0; n < {RESPONSES}; n++) await fetch('rows.json?' + n).then((it) => it.text());
          load.after('Loaded');
        }}</script>"
    );
    let rows = r#"{"id": 1, "name": "Item"}"#.repeat(RESPONSE_BYTES / 25);
    let folder = Folder::with(&[("index.html", &page), ("rows.json", &rows)]);
    let grown = Runtime::new().unwrap().block_on(async {
        let (Fixture { agent, folder, host, .. }, port) = (Fixture::new(folder).full().await, free_port());
        let site =
            agent.call(RegisterTarget::new("site", folder.path(), static_server(port), port)).await.unwrap();
        agent.call(OpenPage::new(&site.url)).await.unwrap();
        let resident = || resident_bytes(std::process::id());
        let (before, mut most) = (resident(), 0);
        agent.call(Click::new("button")).await.unwrap();
        while let Err(error) = agent.call(Expect::new().text("Loaded").at_most(Duration::from_secs(1))).await
        {
            assert_eq!(error.code(), arc_core::Code::ExpectationFailed, "{error}");
            most = most.max(resident());
        }
        let list = agent.call(ListRequests::new().find(format!("?{}", RESPONSES - 1))).await.unwrap();
        let last = agent.call(InspectRequest::new(list.requests[0].id)).await.unwrap();
        assert_eq!(last.request.bytes, RESPONSE_BYTES as u64);
        assert!(rows.starts_with(last.response_body.as_ref().unwrap()));
        let grown = most.max(resident()).saturating_sub(before);
        host.shutdown().await;
        grown
    });
    let what = "The host's growth over 1 GB of responses";
    vec![Row::new(what, Figure::Bytes(grown), "the limit", Figure::Bytes(64_000_000), Bound::AtMost(1.0))]
}
